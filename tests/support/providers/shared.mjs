// What the stand-ins for model providers have in common.
export const KEY = "sk-test-4f1d09c7a2";
export const MODELS = ["small-model", "large-model"];
export const EMBEDDING_MODEL = "text-embedding-model";
export const USAGE = { input: 100, cached: 60, output: 7 };

/** Text in pieces of a few characters, so that nothing arrives whole. */
export const pieces = (text = "") => text.match(/[^]{1,7}/gu) ?? [];

export const namedEvent = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

/** A request that the real provider would refuse, with its words. */
export class Refusal extends Error {
  constructor(message, status = 400) {
    super(message);
    this.status = status;
  }
}

export function demand(condition, message, status) {
  if (!condition) throw new Refusal(message, status);
}

export function demandOnly(object, fields, what, status) {
  const unknown = Object.keys(object).find((field) => !fields.includes(field));
  demand(!unknown, `${what}.${unknown}: Extra inputs are not permitted`, status);
}

export function demandBearer({ authorization }) {
  demand(authorization === `Bearer ${KEY}`, `Incorrect key: ${authorization}`, 401);
}

/** `tools` has each tool's name and schema. */
export function demandPlainTools(tools) {
  demand(new Set(tools.map(([name]) => name)).size === tools.length, "tools: Tool names must be unique.");
  for (const [name, schema] of tools) {
    demand(/^[\w-]{1,64}$/.test(name), `tools.name: ${name} does not match the pattern`);
    demand(schema.type === "object", `${name}: the schema must have the type 'object'`);
    demand(!["oneOf", "allOf", "anyOf"].some((word) => word in schema), `${name}: input_schema does not support oneOf, allOf, or anyOf at the top level`);
  }
}
