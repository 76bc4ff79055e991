// A launched browser whose agent speaks a dialect, with a check that each of its tools was put to work.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startAgent } from "./agent.mjs";
import { launched } from "./launched.mjs";

/** Gives `launched()`'s `site` and `person`, `native` for our own tools, and `agent` for the dialect's. */
export async function speaking(dialect) {
  const { site, person, agent: native } = await launched();
  const join = (name) => startAgent({ home: native.home, name, flags: ["--dialect", dialect] });
  const agent = await join("First");
  const [worked, call] = [new Set(), agent.call.bind(agent)];
  agent.call = async (name, ...rest) => {
    const result = await call(name, ...rest);
    if (!result.isError) worked.add(name);
    return result;
  };

  /** Call this after the suite's last test. */
  function testThatEveryToolWasTested() {
    test("every listed tool worked in a test above, and has a flat schema", async () => {
      const { tools } = await agent.client.listTools();
      assert.deepEqual(tools.map(({ name }) => name).sort(), [...worked].sort());
      assert.doesNotMatch(JSON.stringify(tools), /"(oneOf|anyOf|\$ref|\$schema)":/);
    });
  }
  return { site, person, native, agent, join, testThatEveryToolWasTested };
}
