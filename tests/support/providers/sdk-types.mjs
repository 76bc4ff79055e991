// Checks requests against the types in the providers' own SDKs, with the TypeScript compiler.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromNpm } from "../../apps/install.mjs";
import { ROOT } from "../product.mjs";
import { scratch } from "../scratch.mjs";

const OPENAI = ["openai", "6.49.0"];
const completions = (...ownFields) => [OPENAI, "resources/chat/completions/completions.js", "ChatCompletionCreateParamsStreaming", ownFields];

/** The package, the module, the type, and the fields that the provider documents beyond that type. */
const TYPES = {
  anthropic: [["@anthropic-ai/sdk", "1.25.0"], "resources/messages/messages.js", "MessageCreateParamsStreaming", []],
  "openai-responses": [OPENAI, "resources/responses/responses.js", "ResponseCreateParamsStreaming", []],
  mistral: [["@mistralai/mistralai", "2.7.0"], "esm/models/components/chatcompletionstreamrequest.js", "ChatCompletionStreamRequest$Outbound", []],
  // Its type for a tool's schema has no room for nested objects, which the server takes.
  ollama: [["ollama", "0.6.4"], "dist/browser.js", "ChatRequest", ["truncate", "shift", "parameters"]],
  gemini: completions("extra_content"),
  deepseek: completions("reasoning_content"),
  openrouter: completions("reasoning_details"),
  openai: completions("reasoning_content"),
};

/** That type is of a request once the SDK has filled in what may be left out. */
function withMistralsDefaults(value) {
  if (value?.role === "assistant") return { prefix: false, ...value };
  return value?.function?.arguments ? { index: 0, ...value } : value;
}

export async function assertFitsSdk({ api, asked, tried }) {
  const [[name, version], module, type, ownFields] = TYPES[api];
  const path = join(await fromNpm(name, version).install(), "node_modules", name, module);
  const filled = api === "mistral" ? withMistralsDefaults : (value) => value;
  const literal = (body) => JSON.stringify(body, (key, value) => (ownFields.includes(key) ? undefined : filled(value)));
  const lines = [
    `import type { ${type} as Request } from ${JSON.stringify(path)};`,
    ...[...tried, ...asked].map(({ body }, place) => `export const request${place}: Request = ${literal(body)};`),
    // If the type had not been found, anything would fit.
    "// @ts-expect-error",
    `export const wrong: Request = ${literal({ ...asked[0].body, unheard_of: 1 })};`,
  ];
  const folder = scratch();
  writeFileSync(join(folder, "requests.ts"), lines.join("\n"));
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--pretty", "false", "--module", "preserve", "--target", "esnext"];
  const { status, stdout } = spawnSync(join(ROOT, "node_modules/.bin/tsc"), [...flags, "requests.ts"], { cwd: folder, encoding: "utf8" });
  assert.equal(status, 0, stdout);
}
