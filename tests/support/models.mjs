// Model providers on loopback. Each speaks its API's documented stream format, and replies as a test has scripted.
import { startSite } from "./site.mjs";

export const KEY = "sk-test-4f1d09c7a2";
export const MODELS = ["small-model", "large-model"];
const USAGE = { input: 100, cached: 60, output: 7 };

/** Text in pieces of a few characters, so that nothing arrives whole. */
const pieces = (text) => text.match(/[^]{1,7}/gu) ?? [];

function anthropicEvents({ text, calls = [] }, ids) {
  const block = (index, content_block, deltas) => [
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
  const usage = { input_tokens: USAGE.input - USAGE.cached, cache_read_input_tokens: USAGE.cached, output_tokens: 1 };
  const events = [
    { type: "message_start", message: { id: "msg_1", type: "message", role: "assistant", content: [], usage } },
    { type: "ping" },
    ...(text ? block(0, { type: "text", text: "" }, pieces(text).map((text) => ({ type: "text_delta", text }))) : []),
    ...calls.flatMap(([name, input], index) => {
      const deltas = pieces(JSON.stringify(input)).map((partial_json) => ({ type: "input_json_delta", partial_json }));
      return block(index + (text ? 1 : 0), { type: "tool_use", id: ids[index], name, input: {} }, deltas);
    }),
    { type: "message_delta", delta: { stop_reason: calls.length ? "tool_use" : "end_turn" }, usage: { output_tokens: USAGE.output } },
    { type: "message_stop" },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
}

function openAiEvents({ text = "", calls = [] }, ids) {
  const chunk = (delta, finish_reason = null) => ({ object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] });
  const usage = { prompt_tokens: USAGE.input, completion_tokens: USAGE.output, prompt_tokens_details: { cached_tokens: USAGE.cached } };
  const chunks = [
    chunk({ role: "assistant", content: null }),
    ...pieces(text).map((content) => chunk({ content })),
    ...calls.flatMap(([name, input], index) => [
      chunk({ tool_calls: [{ index, id: ids[index], type: "function", function: { name, arguments: "" } }] }),
      ...pieces(JSON.stringify(input)).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
    ]),
    chunk({}, calls.length ? "tool_calls" : "stop"),
    { object: "chat.completion.chunk", choices: [], usage },
  ];
  return [...chunks.map((it) => JSON.stringify(it)), "[DONE]"].map((data) => `data: ${data}\n\n`);
}

const APIS = {
  anthropic: {
    route: "/v1/messages",
    events: anthropicEvents,
    hasKey: (headers) => headers["x-api-key"] === KEY && "anthropic-version" in headers,
    error: (type, message) => ({ type: "error", error: { type, message } }),
    results: ({ messages }) =>
      messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result").map(({ content }) => content[0].text),
    tools: ({ tools }) => tools.map(({ name }) => name),
  },
  openai: {
    route: "/v1/chat/completions",
    events: openAiEvents,
    hasKey: (headers) => headers.authorization === `Bearer ${KEY}`,
    error: (type, message) => ({ error: { type, code: type, message } }),
    results: ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => content),
    tools: ({ tools }) => tools.map((tool) => tool.function.name),
  },
};

/**
 * Gives `{api, address, script, asked}`. Each request takes the next reply from `script`: `{text, calls}`, with `drop`
 * to break off half way or `hold` to stall there, or else `{status, type, message, headers}`. `asked` has what each
 * request held.
 */
export async function startProvider(api) {
  const [site, { route, events, hasKey, error, results, tools }] = [await startSite(), APIS[api]];
  const provider = { api, address: site.url("/v1"), script: [], asked: [] };
  const refusal = ({ headers }) => {
    const sent = headers["x-api-key"] ?? headers.authorization;
    return hasKey(headers) ? undefined : { status: 401, json: error("authentication_error", `Incorrect key: ${sent}`) };
  };
  site.route("/v1/models", (request) => refusal(request) ?? { json: { data: MODELS.map((id) => ({ id })) } });
  site.route(route, (request, response) => {
    const body = JSON.parse(request.text);
    const asked = { body, text: request.text, results: results(body), tools: tools(body), at: Date.now(), isOver: false };
    const number = provider.asked.push(asked);
    response.on("close", () => (asked.isOver = true));
    const reply = provider.script.shift() ?? { status: 400, type: "invalid_request_error", message: "The script has ended." };
    if (refusal(request) || reply.status) {
      return refusal(request) ?? { status: reply.status, headers: reply.headers, json: error(reply.type, reply.message) };
    }
    const stream = events(reply, reply.calls?.map((_, index) => `call_${number}_${index}`));
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (!reply.drop && !reply.hold) return void response.end(stream.join(""));
    response.write(stream.slice(0, Math.ceil(stream.length / 2)).join(""), () => reply.drop && response.socket.end());
    return undefined;
  });
  return provider;
}
