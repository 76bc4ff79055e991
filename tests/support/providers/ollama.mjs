// Ollama's own API, at its defaults.
import { EMBEDDING_MODEL, MODELS, USAGE, demand, pieces } from "./shared.mjs";

const USUAL_CONTEXT = 4096;
const BYTES_PER_TOKEN = 4;

function check({ messages, tools, options, truncate }) {
  for (const { content, images = [], tool_calls = [] } of messages) {
    demand(typeof content === "string", "json: cannot unmarshal array into Go struct field ChatRequest.messages.content of type string");
    demand(images.every((image) => /^[\w+/=]+$/.test(image)), "illegal base64 data");
    demand(tool_calls.every((call) => typeof call.function.arguments === "object"), "json: cannot unmarshal string into Go struct field arguments");
  }
  // The real one would not refuse these, but cut the conversation and say nothing.
  const tokens = JSON.stringify([messages.map(({ content }) => content), tools]).length / BYTES_PER_TOKEN;
  demand(truncate === false && tokens <= (options?.num_ctx ?? USUAL_CONTEXT), "The start of this request would be dropped.");
}

function events({ text, calls, reasoning }) {
  const line = (message, rest) => `${JSON.stringify({ message: { role: "assistant", content: "", ...message }, done: false, ...rest })}\n`;
  return [
    ...pieces(reasoning).map((thinking) => line({ thinking })),
    ...pieces(text).map((content) => line({ content })),
    ...calls.map(({ id, name, input }, index) => line({ tool_calls: [{ id, function: { index, name, arguments: input } }] })),
    line({}, { done: true, done_reason: "stop", prompt_eval_count: USAGE.input, eval_count: USAGE.output }),
  ];
}

export const ollama = {
  base: "",
  route: "/api/chat",
  listRoute: "/api/tags",
  contentType: "application/x-ndjson",
  list: { models: [EMBEDDING_MODEL, ...MODELS].map((name) => ({ name, model: name })) },
  admit: ({ origin }) => demand(!origin, "", 403),
  check,
  events,
  error: (_, error) => ({ error }),
  full: "the input length exceeds the context length",
  read: ({ messages, tools }) => ({
    results: messages.filter(({ role }) => role === "tool").map(({ content }) => content),
    tools: tools.map((tool) => tool.function.name),
    pictures: messages.flatMap(({ images }) => images ?? []).length,
    reasoning: messages.flatMap(({ thinking }) => thinking ?? []),
  }),
};
