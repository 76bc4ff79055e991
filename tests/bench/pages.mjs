// What the contestants work on.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { openShop } from "../demo/shop.mjs";

const WORKBENCH = `<title>Workbench</title><script>var clicks = 0, evaluations = 0</script>
  <button style="position: fixed; inset: 0 auto auto 0; width: 90px; height: 40px"
    onclick="count.textContent = 'Pressed ' + ++clicks">Press</button>
  <h1 style="margin-top: 60px">Workbench</h1><p id="count">Pressed 0</p>
  <label>Note <input id="field"></label>`;

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

function table(site) {
  const row = (_, n) => `<tr><td><a href="/orders/${n}">Order ${n}</a></td><td>Customer ${n % 97}</td>
    <td>$${n % 400}.50</td><td><button>Refund</button></td></tr>`;
  const rows = Array.from({ length: 2000 }, row).join("");
  return { name: "2,000-row table", url: site.page(`<h1>Orders</h1><table>${rows}</table>`), nearEnd: "Order 1999" };
}

/** Two real pages from rustup's `rust-docs` component, where that is installed. */
function rustDocs(site) {
  const index = spawnSync("rustup", ["doc", "--path"], { encoding: "utf8" }).stdout?.trim();
  if (!index || !existsSync(index)) {
    console.error("Skipping the Rust documentation pages; `rustup component add rust-docs` adds them.");
    return [];
  }
  site.route("*", async ({ path }) => {
    const file = join(dirname(index), path);
    const headers = { "content-type": TYPES[extname(path)] ?? "application/octet-stream" };
    return existsSync(file) ? { headers, body: await readFile(file) } : { status: 404 };
  });
  return [
    { name: "Rust book 4.1", url: site.url("/book/ch04-01-what-is-ownership.html"), nearEnd: "too much ceremony" },
    { name: "`Vec` docs", url: site.url("/std/vec/struct.Vec.html"), nearEnd: "Blanket Implementations" },
  ];
}

export function servePages(site) {
  return {
    workbench: site.page(WORKBENCH),
    shop: openShop(site),
    signUp: site.url("/join"),
    documents: [table(site), ...rustDocs(site)],
  };
}
