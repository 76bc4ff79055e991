// OpenAI's Chat Completions API, as any server speaks it, and as four providers do that have demands of their own.
import { EMBEDDING_MODEL, KEY, MODELS, USAGE, demand, demandBearer, demandOnly, demandPlainTools, pieces } from "./shared.mjs";

const partsOf = (messages, type) => messages.flatMap(({ content }) => content ?? []).filter((part) => part.type === type);
const repliesOf = ({ messages }) => messages.filter(({ role }) => role === "assistant");
const usage = { prompt_tokens: USAGE.input, completion_tokens: USAGE.output, prompt_tokens_details: { cached_tokens: USAGE.cached } };
const chunk = (delta, finish_reason = null) => ({ object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] });
const wholeCall = ({ id, name, input }) => ({ id, type: "function", function: { name, arguments: JSON.stringify(input) } });
const callInPieces = ({ id, name, input }, index) => [
  { tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] },
  ...pieces(JSON.stringify(input)).map((part) => ({ tool_calls: [{ index, function: { arguments: part } }] })),
];

/**
 * `replyField` is the provider's own field of a reply, `thinking` gives the deltas of its reasoning, and `reasoningOf`
 * finds that in a reply that is sent back.
 */
function speaking({ replyField, thinking = () => [], reasoningOf = () => [], calling, check: checkMore, ...rest }) {
  function check(body, provider) {
    demandOnly(body, ["model", "stream", "stream_options", "tools", "messages"], "body");
    demandPlainTools(body.tools.map(({ function: { name, parameters } }) => [name, parameters]));
    let unanswered = [];
    for (const message of body.messages) {
      if (message.role === "tool") {
        demand(unanswered.shift() === message.tool_call_id, "Messages with role 'tool' must answer a preceding message with 'tool_calls'");
        demand(typeof message.content === "string", "A tool's message holds only text.");
        continue;
      }
      demand(unanswered.length === 0, "An assistant message with 'tool_calls' must be followed by tool messages");
      demandOnly(message, ["role", "content", "tool_calls", replyField], "messages");
      demand(message.content?.length > 0 || message.tool_calls?.length > 0, "A message must have either content or tool_calls");
      unanswered = message.tool_calls?.map(({ id }) => id) ?? [];
    }
    demand(["user", "tool"].includes(body.messages.at(-1).role) && unanswered.length === 0, "Expected last role User or Tool");
    checkMore?.(body, provider);
  }
  function events(reply) {
    const { text, calls, reasoning } = reply;
    const deltas = [
      { role: "assistant", content: null },
      ...(reasoning ? thinking(reasoning) : []),
      ...pieces(text).map((content) => ({ content })),
      ...(calling?.(reply) ?? calls.flatMap(callInPieces)),
    ];
    const chunks = [...deltas.map((delta) => chunk(delta)), chunk({}, calls.length ? "tool_calls" : "stop"), { choices: [], usage }];
    return [...chunks.map((it) => JSON.stringify(it)), "[DONE]"].map((data) => `data: ${data}\n\n`);
  }
  return {
    base: "/v1",
    route: "/chat/completions",
    list: { data: [EMBEDDING_MODEL, ...MODELS].map((id) => ({ id })) },
    admit: demandBearer,
    check,
    events,
    error: (type, message) => ({ error: { type, code: type, message } }),
    full: "This model's maximum context length is 8192 tokens.",
    read: (body) => ({
      results: body.messages.filter(({ role }) => role === "tool").map(({ content }) => content),
      tools: body.tools.map((tool) => tool.function.name),
      pictures: partsOf(body.messages, "image_url").length,
      reasoning: repliesOf(body).flatMap(reasoningOf).filter(Boolean),
    }),
    ...rest,
  };
}

export const compatible = speaking({
  replyField: "reasoning_content",
  thinking: (reasoning) => pieces(reasoning).map((reasoning_content) => ({ reasoning_content })),
  reasoningOf: (reply) => reply.reasoning_content,
});

export const deepseek = speaking({
  replyField: "reasoning_content",
  thinking: (reasoning) => pieces(reasoning).map((reasoning_content) => ({ content: null, reasoning_content })),
  reasoningOf: (reply) => reply.reasoning_content,
  check(body) {
    demand(repliesOf(body).every((reply) => "reasoning_content" in reply), "The `reasoning_content` in the thinking mode must be passed back to the API.");
    demand(partsOf(body.messages, "image_url").length === 0, "Failed to deserialize the JSON body: unknown variant `image_url`, expected `text`");
  },
});

const UNSIGNED = "skip_thought_signature_validator";
const signatureOf = (call) => call.extra_content?.google.thought_signature;

export const gemini = speaking({
  base: "/v1beta/openai",
  list: { data: [EMBEDDING_MODEL, ...MODELS].map((id) => ({ id: `models/${id}` })) },
  admit: ({ authorization }) => demand(authorization === `Bearer ${KEY}`, "API key not valid. Please pass a valid API key."),
  error: (status, message) => [{ error: { status, message } }],
  full: "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
  // Calls come whole and with no index, and only the first is signed.
  calling: ({ calls, reasoning }) =>
    calls.map((call, place) => {
      const extra_content = place === 0 && reasoning ? { google: { thought_signature: reasoning } } : undefined;
      return { tool_calls: [{ ...wholeCall(call), extra_content }] };
    }),
  reasoningOf: (reply) => reply.tool_calls?.map(signatureOf).filter((it) => it !== UNSIGNED) ?? [],
  check(body, { reasoned }) {
    for (const signature of repliesOf(body).filter((reply) => reply.tool_calls).map((reply) => signatureOf(reply.tool_calls[0]))) {
      demand(signature, "Function call is missing a thought_signature in functionCall parts.");
      demand([UNSIGNED, ...reasoned].includes(signature), "Corrupted thought signature.");
    }
  },
});

const MISTRAL_PICTURES = 8;

export const mistral = speaking({
  list: { data: ["reader-model", ...MODELS].map((id) => ({ id, capabilities: { function_calling: MODELS.includes(id) } })) },
  error: (type, message) => ({ object: "error", type, message }),
  full: "Prompt contains 140000 tokens, too large for model with 131072 maximum context length",
  callId: (number, place) => `m${number}x${place}`.padEnd(9, "Z"),
  thinking: (reasoning) => pieces(reasoning).map((text) => ({ content: [{ type: "thinking", thinking: [{ type: "text", text }] }] })),
  calling: ({ calls }) => [{ content: "", tool_calls: calls.map((call, index) => ({ ...wholeCall(call), index })) }],
  reasoningOf: (reply) => partsOf([reply], "thinking").map(({ thinking }) => thinking.map(({ text }) => text).join("")),
  check(body) {
    demand(!("stream_options" in body), "stream_options: Extra inputs are not permitted", 422);
    demand(partsOf(body.messages, "image_url").length <= MISTRAL_PICTURES, `Total number of images exceeds the maximum allowed of ${MISTRAL_PICTURES}.`);
    body.messages.forEach(({ role, tool_calls = [] }, place) => {
      demand(role !== "user" || body.messages[place - 1]?.role !== "tool", "Unexpected role 'user' after role 'tool'");
      for (const call of tool_calls) {
        demand(/^[a-zA-Z0-9]{9}$/.test(call.id), `Tool call id was ${call.id} but must be a-z, A-Z, 0-9, with a length of 9.`);
        demandOnly(call, ["id", "type", "function"], "tool_calls", 422);
      }
    });
  },
});

const detail = (fields) => ({ reasoning_details: [{ type: "reasoning.text", format: "anthropic-claude-v1", index: 0, ...fields }] });

export const openrouter = speaking({
  base: "/api/v1",
  list: { data: ["plain-model", ...MODELS].map((id) => ({ id, supported_parameters: MODELS.includes(id) ? ["tools"] : [] })) },
  replyField: "reasoning_details",
  thinking: (reasoning) => [...pieces(reasoning).map((text) => detail({ text })), detail({ signature: `signed ${reasoning}` })],
  reasoningOf: (reply) => reply.reasoning_details?.map(({ text }) => text) ?? [],
  check(body) {
    const details = repliesOf(body).flatMap((reply) => reply.reasoning_details ?? []);
    demand(details.every(({ text, signature }) => signature === `signed ${text}`), "Invalid `signature` in `thinking` block");
  },
});
