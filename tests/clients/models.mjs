// Scripted models in OpenAI's Responses and Gemini's wire formats. Each makes the given calls, one a turn.
const events = (list) => ({
  headers: { "content-type": "text/event-stream" },
  body: list.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""),
});

/** `calls` are `[tool, args]`. Gives the base address, and `results()` as the agent sent them back. */
export function responsesModel(site, calls) {
  let results = [];
  site.route("/v1/responses", ({ text }) => {
    const { input, tools } = JSON.parse(text);
    results = input.filter(({ type }) => type === "function_call_output").map(({ output }) => JSON.stringify(output));
    const [name, args] = calls[results.length] ?? [];
    const namespace = tools.find((tool) => tool.type === "namespace" && tool.name.includes("tabreins"))?.name;
    const item = name
      ? { type: "function_call", call_id: `call_${results.length}`, namespace, name, arguments: JSON.stringify(args) }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "The mug is in the cart." }] };
    const response = { id: `response_${results.length}` };
    return events([
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ]);
  });
  return { url: site.url("/v1"), results: () => results };
}

export function geminiModel(site, calls) {
  let [results, declarations] = [[], []];
  site.route("/v1beta/models/scripted:streamGenerateContent", ({ text }) => {
    const { contents, tools } = JSON.parse(text);
    declarations = tools.flatMap((tool) => tool.functionDeclarations ?? []).filter(({ name }) => name.includes("tabreins"));
    results = contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse).map((part) => JSON.stringify(part));
    const [tool, args] = calls[results.length] ?? [];
    const name = declarations.find((declared) => declared.name.endsWith(`_${tool}`))?.name;
    const part = tool ? { functionCall: { name, args } } : { text: "The mug is in the cart." };
    return events([{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }]);
  });
  return { url: site.url(""), results: () => results, declarations: () => declarations };
}
