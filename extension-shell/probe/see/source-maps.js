// Fetches a script's source map, as the page itself could.

/** @import { Operations } from "../operations.js" */
import { bytesWithin } from "./reading.js";

/**
 * A redirect could lead to a site that the gate has not judged.
 * @param {string} url
 * @param {RequestCache} cache
 * @param {number} maxBytes
 */
async function fetched(url, cache, maxBytes) {
  const response = await fetch(url, { cache, redirect: "error" }).catch(() => null);
  const content = response?.ok && response.body && (await bytesWithin(response.body, maxBytes));
  return content ? { headers: response.headers, text: await content.text() } : null;
}

/** @type {Operations["findSourceMap"]} */
export const findSourceMap = async ({ script, maxBytes }) => {
  const file = await fetched(script, "force-cache", maxBytes);
  const comment = [...(file?.text.matchAll(/^\/\/[#@] ?sourceMappingURL=(\S+)\s*$/gm) ?? [])].at(-1)?.[1];
  const written = file?.headers.get("sourcemap") ?? file?.headers.get("x-sourcemap") ?? comment;
  return (written && URL.parse(written, script)?.href) || null;
};

/** @type {Operations["fetchSourceMap"]} */
export const fetchSourceMap = async ({ url, maxBytes }) => (await fetched(url, "no-cache", maxBytes))?.text ?? null;
