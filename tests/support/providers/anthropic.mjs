// Anthropic's Messages API.
import { createHash } from "node:crypto";
import { KEY, MODELS, USAGE, demand, demandOnly, demandPlainTools, namedEvent, pieces } from "./shared.mjs";

const MOST_PICTURES = 100;
const blocksOf = (messages, type) => messages.flatMap(({ content }) => content).filter((block) => block.type === type);
const picturesIn = ({ messages }) => blocksOf([...messages, ...blocksOf(messages, "tool_result")], "image");

/** A thought is signed together with all that came before it. */
function signature(thinking, before) {
  const text = JSON.stringify([thinking, before], (key, value) => (key === "cache_control" ? undefined : value));
  return createHash("sha256").update(text).digest("base64");
}

function check(body) {
  const { messages } = body;
  demandOnly(body, ["model", "max_tokens", "stream", "system", "tools", "messages"], "body");
  demand(body.max_tokens > 0, "max_tokens: Field required");
  demandPlainTools(body.tools.map(({ name, input_schema }) => [name, input_schema]));
  demand(messages[0].role === "user" && messages.at(-1).role === "user", "messages: must start and end with a user message");
  demand(picturesIn(body).length <= MOST_PICTURES, `Too much media: ${picturesIn(body).length} images > ${MOST_PICTURES}`);
  demand(JSON.stringify(body).split('"cache_control"').length <= 5, "A maximum of 4 blocks with cache_control may be provided.");
  const ids = blocksOf(messages, "tool_use").map(({ id }) => id);
  demand(ids.every((id) => /^[\w-]+$/.test(id)) && new Set(ids).size === ids.length, "tool_use ids must be unique and match the pattern");
  messages.forEach((message, place) => {
    const at = `messages.${place}`;
    demand(message.content.length > 0, `${at}: all messages must have non-empty content`);
    demand(blocksOf([message], "text").every(({ text }) => text.trim()), `${at}: text content blocks must be non-empty`);
    const called = blocksOf(messages.slice(0, place).slice(-1), "tool_use").map(({ id }) => id);
    const results = blocksOf([message], "tool_result");
    demand(`${called}` === `${results.map((it) => it.tool_use_id)}`, `${at}: tool_use ids were found without tool_result blocks immediately after`);
    demand(results.every((it) => !it.is_error || it.content.every(({ type }) => type === "text")), `${at}: all content must be type text if is_error is true`);
    for (const thought of blocksOf([message], "thinking")) {
      demand(thought.signature === signature(thought.thinking, messages.slice(0, place)), `${at}: Invalid \`signature\` in \`thinking\` block`);
    }
  });
}

function events({ text, calls, reasoning }, body) {
  const blocks = [
    reasoning && [{ type: "thinking", thinking: "", signature: "" }, [
      ...pieces(reasoning).map((thinking) => ({ type: "thinking_delta", thinking })),
      { type: "signature_delta", signature: signature(reasoning, body.messages) },
    ]],
    text && [{ type: "text", text: "" }, pieces(text).map((text) => ({ type: "text_delta", text }))],
    ...calls.map(({ id, name, input }) => [
      { type: "tool_use", id, name, input: {} },
      pieces(JSON.stringify(input)).map((partial_json) => ({ type: "input_json_delta", partial_json })),
    ]),
  ];
  const usage = { input_tokens: USAGE.input - USAGE.cached, cache_read_input_tokens: USAGE.cached, output_tokens: 1 };
  return [
    { type: "message_start", message: { id: "msg_1", type: "message", role: "assistant", content: [], usage } },
    { type: "ping" },
    ...blocks.filter(Boolean).flatMap(([content_block, deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: calls.length ? "tool_use" : "end_turn" }, usage: { output_tokens: USAGE.output } },
    { type: "message_stop" },
  ].map(namedEvent);
}

export const anthropic = {
  base: "/v1",
  route: "/messages",
  list: { data: MODELS.map((id) => ({ type: "model", id })) },
  /** A test can give the stand-in a `workspace` that its key needs, or set `forbidsBrowsers`. */
  admit(headers, { workspace, forbidsBrowsers }) {
    demand(headers["x-api-key"] === KEY, `Incorrect key: ${headers["x-api-key"]}`, 401);
    demand("anthropic-version" in headers, "anthropic-version: header is required");
    demand(!headers.origin || "anthropic-dangerous-direct-browser-access" in headers, "CORS requests must set a header", 401);
    demand(!headers.origin || !forbidsBrowsers, "CORS requests are not allowed for this Organization because of its settings.", 401);
    demand(headers["anthropic-workspace-id"] === workspace, "anthropic-workspace-id is required when authenticating with an identity-linked API key");
  },
  check,
  events,
  error: (type, message, details) => ({ type: "error", error: { type, message, details } }),
  full: "prompt is too long: 210000 tokens > 200000 maximum",
  read: (body) => ({
    results: blocksOf(body.messages, "tool_result").map(({ content }) => content[0].text),
    tools: body.tools.map(({ name }) => name),
    pictures: picturesIn(body).length,
    reasoning: blocksOf(body.messages, "thinking").map(({ thinking }) => thinking),
  }),
};
