// Model providers on loopback. Each speaks its provider's documented format, refuses what that provider is known to
// refuse, and otherwise replies as a test has scripted.
import { anthropic } from "./providers/anthropic.mjs";
import { compatible, deepseek, gemini, mistral, openrouter } from "./providers/completions.mjs";
import { ollama } from "./providers/ollama.mjs";
import { responses } from "./providers/responses.mjs";
import { MODELS, Refusal, demand } from "./providers/shared.mjs";
import { startSite } from "./site.mjs";

export { KEY, MODELS } from "./providers/shared.mjs";

/** By the value that the panel's choice of provider has. */
const APIS = { anthropic, "openai-responses": responses, gemini, mistral, deepseek, openrouter, ollama, openai: compatible };
export const PROVIDERS = Object.keys(APIS);
const TRIAL = "This is a test of the connection.";

/**
 * Each request takes the next reply from `script`, which is one of:
 * - `{text, calls}`, with `drop` to break off half way, `hold` to stall there, or a promise `after` to wait for first;
 * - `{full: true}`, for the provider's words about a full context;
 * - `{status, type, message, details, headers}`, or `{status, html}` for a proxy's error page.
 *
 * `asked` has what each request held, and `refused` the words for those that broke the provider's rules. Connect's
 * question is apart: it takes its replies from `trialScript`, and is noted in `tried`. With `reasons`, each reply that
 * has calls comes with reasoning, which `reasoned` lists.
 */
export async function startProvider(name, { reasons = false } = {}) {
  const [site, api] = [await startSite(), APIS[name]];
  const provider = { api: name, address: site.url(api.base), script: [], asked: [], trialScript: [], tried: [], refused: [], reasoned: [] };
  let replies = 0;

  const serve = (path, answer) =>
    site.route(path, async (request, response) => {
      try {
        api.admit(request.headers, provider);
        return await answer(request, response);
      } catch (error) {
        provider.refused.push(error.message);
        return { status: error instanceof Refusal ? error.status : 400, json: api.error("invalid_request_error", error.message) };
      }
    });

  function stream({ text, calls = [] }, body) {
    const number = ++replies;
    const reasoning = reasons && calls.length > 0 ? `Thought ${number} of ${name}, “é”` : undefined;
    if (reasoning) provider.reasoned.push(reasoning);
    const withId = ([tool, input], place) => ({ name: tool, input, id: api.callId?.(number, place) ?? `call_${name}_${number}_${place}` });
    return api.events({ text, calls: calls.map(withId), reasoning, number }, body);
  }

  serve("*", () => demand(false, api.otherRoutes ?? "Not found", api.otherRoutes ? 400 : 404));
  serve(api.listRoute ?? `${api.base}/models`, () => ({ json: api.list }));
  serve(api.base + api.route, async ({ text }, response) => {
    const body = JSON.parse(text);
    demand(MODELS.includes(body.model), `${body.model} is not a chat model.`, 404);
    api.check(body, provider);
    const [isTrial, asked] = [text.includes(TRIAL), { body, text, ...api.read(body), at: Date.now(), isOver: false }];
    (isTrial ? provider.tried : provider.asked).push(asked);
    response.on("close", () => (asked.isOver = true));
    const reply = isTrial ? (provider.trialScript.shift() ?? { text: "Ready" }) : (provider.script.shift() ?? { status: 400, message: "The script has ended." });
    await reply.after;
    if (reply.full) return { status: 400, json: api.error("invalid_request_error", api.full) };
    if (reply.html) return { status: reply.status, body: reply.html };
    if (reply.status) return { status: reply.status, headers: reply.headers, json: api.error(reply.type, reply.message, reply.details) };
    const events = stream(reply, body);
    response.writeHead(200, { "content-type": api.contentType ?? "text/event-stream" });
    if (!reply.drop && !reply.hold) return void response.end(events.join(""));
    return void response.write(events.slice(0, Math.ceil(events.length / 2)).join(""), () => reply.drop && response.socket.end());
  });
  return provider;
}
