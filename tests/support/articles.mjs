// The labelled articles in ../shared/data/articles, and the score that their authors use.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { ROOT } from "./product.mjs";

export const ARTICLES_FOLDER = join(ROOT, "../shared/data/articles");
const HEADERS = { "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'" };

/** Gives `{name, url, truth}` for each article, in the order of their names. None if the set is missing. */
export function serveArticles(site) {
  if (!existsSync(ARTICLES_FOLDER)) return [];
  const labels = JSON.parse(readFileSync(join(ARTICLES_FOLDER, "ground-truth.json")));
  return Object.keys(labels)
    .sort()
    .map((name) => {
      const body = () => gunzipSync(readFileSync(join(ARTICLES_FOLDER, `${name}.html.gz`)));
      const url = site.route(`/${name}.html`, () => ({ body: body(), headers: HEADERS }));
      return { name, url, truth: labels[name].articleBody };
    });
}

/** All that `read` says of an article but the tab's heading, so its notes count against it. */
export async function readArticle(agent) {
  const result = await agent.ok("read", { format: "text", max_tokens: 1_000_000 });
  return result.slice(result.indexOf("\n") + 1);
}

function runsOfFour(text) {
  const words = text.match(/[\p{L}\p{N}_]+/gu) ?? [];
  return words.slice(3).map((_, start) => words.slice(start, start + 4).join(" "));
}

/** Precision and recall over runs of four words, each averaged over `[{text, truth}]`, and their F1. */
export function score(pages) {
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const counts = pages.map(({ text, truth }) => {
    const [found, wanted] = [runsOfFour(text), runsOfFour(truth)];
    const unmatched = Map.groupBy(wanted, (run) => run);
    return { right: found.filter((run) => unmatched.get(run)?.pop()).length, found: found.length, wanted: wanted.length };
  });
  const precision = mean(counts.filter(({ found }) => found > 0).map(({ right, found }) => right / found));
  const recall = mean(counts.map(({ right, wanted }) => right / wanted));
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall) };
}
