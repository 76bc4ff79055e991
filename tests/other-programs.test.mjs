// An address that only another program opens is named to the agent and not opened, and the tab goes on working.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertLacks, launched } from "./support/index.mjs";

const { agent, open } = await launched();

const WAYS = {
  "mailto:link@example.test": (url) => `<a href="${url}">`,
  "tel:5550100": (url) => `<a href="${url}" target="_blank" onclick="event.stopPropagation()">`,
  "kiln://assigned": (url) => `<button onclick="location.href = '${url}'">`,
  "kiln://opened": (url) => `<button onclick="window.open('${url}')">`,
  "kiln://framed": (url) => `<button onclick="document.body.append(Object.assign(document.createElement('iframe'), { src: '${url}' }))">`,
};

test("no way of asking for another program opens it or costs the tab its input", async () => {
  const controls = Object.entries(WAYS).map(([url, start], at) => `<p>${start(url)}Way ${at}</a></button></p>`);
  const page = await open(`${controls.join("")}<a href="mailto:own@example.test" onclick="window.copied = true; return false">Copy</a>`);
  for (const [at, url] of Object.keys(WAYS).entries()) {
    assertHas(await agent.ok("click", { target: `text=Way ${at}` }), "Clicked", `"${url}", which only another program opens`);
  }
  assertLacks(await agent.ok("click", { target: 'link "Copy"' }), "another program");
  assert.equal(await page.read("window.copied"), true);
  assert.equal((await agent.ok("tabs")).match(/^\[tab /gm).length, 1);
});
