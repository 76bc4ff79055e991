// OpenAI, whose reasoning models take tools only in the Responses API.
import { EMBEDDING_MODEL, MODELS, USAGE, demand, demandBearer, demandOnly, demandPlainTools, namedEvent, pieces } from "./shared.mjs";

const itemsOf = ({ input }, type) => input.filter((item) => item.type === type);

function check(body, { reasoned }) {
  demandOnly(body, ["model", "stream", "store", "include", "instructions", "tools", "input"], "body");
  demandPlainTools(body.tools.map(({ name, parameters }) => [name, parameters]));
  demand(body.tools.every(({ strict }) => strict === false), "Invalid schema: 'additionalProperties' is required to be supplied and to be false.");
  const [called, answered] = ["function_call", "function_call_output"].map((type) => itemsOf(body, type).map((it) => it.call_id));
  demand(`${called}` === `${answered}`, "No tool output found for function call.");
  demand(called.every((id) => id.length <= 64), "Invalid 'call_id': string too long.");
  body.input.forEach((item, place) => {
    if (item.type === "reasoning") {
      demand(item.encrypted_content, `Item with id '${item.id}' not found. Items are not persisted when \`store\` is set to false.`, 404);
      demand(reasoned.includes(item.encrypted_content), `The encrypted content for item ${item.id} could not be verified.`);
      demand(body.input[place + 1]?.id, `Item '${item.id}' of type 'reasoning' was provided without its required following item.`);
    }
    const needed = item.id?.match(/_after_(.*)/)?.[1];
    demand(!needed || body.input.some(({ id }) => id === needed), `Item '${item.id}' was provided without its required 'reasoning' item.`);
  });
}

function events({ text, calls, reasoning, number }) {
  const after = reasoning ? `_after_rs_${number}` : "";
  const content = [{ type: "output_text", text, annotations: [] }];
  const output = [
    reasoning && { type: "reasoning", id: `rs_${number}`, summary: [], encrypted_content: reasoning },
    text && { type: "message", id: `msg_${number}${after}`, role: "assistant", status: "completed", phase: calls.length ? "commentary" : "final_answer", content },
    ...calls.map(({ id, name, input }) => ({ type: "function_call", id: `fc_${id}${after}`, call_id: id, name, arguments: JSON.stringify(input), status: "completed" })),
  ].filter(Boolean);
  const deltas = (item) => {
    const type = item.type === "message" ? "response.output_text.delta" : "response.function_call_arguments.delta";
    return pieces(item.content?.[0].text ?? item.arguments).map((delta) => ({ type, item_id: item.id, delta }));
  };
  const usage = { input_tokens: USAGE.input, input_tokens_details: { cached_tokens: USAGE.cached }, output_tokens: USAGE.output };
  return [
    { type: "response.created", response: { status: "in_progress", output: [], error: null, usage: null } },
    ...output.flatMap((item, output_index) =>
      [{ type: "response.output_item.added", item: { type: item.type, id: item.id } }, ...deltas(item), { type: "response.output_item.done", item }]
        .map((event) => ({ ...event, output_index })),
    ),
    { type: "response.completed", response: { status: "completed", output, error: null, incomplete_details: null, usage } },
  ].map((event, sequence_number) => namedEvent({ ...event, sequence_number }));
}

export const responses = {
  base: "/v1",
  route: "/responses",
  otherRoutes: "Function tools with reasoning_effort are not supported in /v1/chat/completions. To use function tools, use /v1/responses.",
  list: { data: [EMBEDDING_MODEL, ...MODELS].map((id, place) => ({ id, created: 9 - place })) },
  admit: demandBearer,
  check,
  events,
  error: (code, message) => ({ error: { type: "invalid_request_error", code, message } }),
  full: "Your input exceeds the context window of this model.",
  read(body) {
    const outputs = itemsOf(body, "function_call_output").map(({ output }) => output);
    const parts = [...outputs, ...body.input.map(({ content }) => content)].flat();
    return {
      results: outputs.map((output) => output[0].text ?? output),
      tools: body.tools.map(({ name }) => name),
      pictures: parts.filter((part) => part?.type === "input_image").length,
      reasoning: itemsOf(body, "reasoning").map((item) => item.encrypted_content),
    };
  },
};
