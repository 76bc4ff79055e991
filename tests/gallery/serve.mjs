// Bundles the gallery's pages, once for each version of them, and serves them.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { build } from "esbuild";
import { AUTHORS, matching } from "./shared/data.mjs";
import { LARGE, install } from "./install.mjs";

const HERE = import.meta.dirname;
const CACHE = join(HERE, "node_modules/.cache/pages");
const read = (path) => readFileSync(join(HERE, path), "utf8");
const filesIn = (folder) => readdirSync(join(HERE, folder)).map((file) => `${folder}/${file}`);

function describe(file) {
  const large = LARGE.some((name) => read(file).includes(`from "${name}`));
  return { name: parse(file).name, file, large };
}

/** The pages of a folder, as `{name, file, large}`. A large one needs a library that only the full run has. */
export const pagesIn = (folder) => filesIn(folder).map(describe);

async function bundle({ file }) {
  const sources = [file, "package-lock.json", "serve.mjs", ...filesIn("shared")].map(read);
  const cached = join(CACHE, createHash("sha256").update(sources.join()).digest("hex"));
  if (existsSync(cached)) return JSON.parse(readFileSync(cached, "utf8"));
  const { outputFiles } = await build({
    entryPoints: [join(HERE, file)],
    outdir: "bundled",
    bundle: true,
    minify: true,
    write: false,
    jsx: "automatic",
    // The settings of this repository would put every library into strict mode.
    tsconfigRaw: {},
    loader: { ".ttf": "dataurl", ".png": "dataurl", ".svg": "dataurl" },
    define: { "process.env.NODE_ENV": '"production"' },
  });
  const text = (ending) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
  const bundled = { script: text(".js"), style: text(".css") };
  mkdirSync(CACHE, { recursive: true });
  // Another suite may be reading it.
  writeFileSync(`${cached}.${process.pid}`, JSON.stringify(bundled));
  renameSync(`${cached}.${process.pid}`, cached);
  return bundled;
}

/** Serves a page, named like `tasks/sortable`, and gives its address. */
export async function servePage(site, path) {
  const { dir, name } = parse(path);
  const page = pagesIn(dir).find((it) => it.name === name);
  install(page.large);
  const { script, style } = await bundle(page);
  const serve = (type, body) => () => ({ headers: { "content-type": `${type}; charset=utf-8` }, body });
  site.route(`/${path}.js`, serve("text/javascript", script));
  site.route(`/${path}.css`, serve("text/css", style));
  site.route("/authors", ({ query }) => ({ json: matching(AUTHORS, query.q ?? "").slice(0, 10) }));
  const head = `<html lang="en"><title>${name}</title><link rel="stylesheet" href="/${path}.css">`;
  return site.page(`${head}<main></main><script src="/${path}.js"></script>`, { path: `/${path}.html` });
}
