// The tests that parts of different builds work together, or say which of them to update.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answered, openOptions, showing } from "../support/controls.mjs";
import { connected } from "../support/everyday.mjs";
import { enterCode, httpAgent } from "../support/hub.mjs";
import { assertHas, assertLacks } from "../support/results.mjs";
import { addRule } from "../support/web-app.mjs";
import { current } from "./builds.mjs";
import { FULL_ACCESS, GRANTED, SECRET, run, startBrowser, surroundings } from "./use.mjs";

/** The advice that is right when that part is the old one. */
const ADVICE = {
  binary: /Update tabreins|Run `tabreins install`/,
  extension: /`tabreins extension install`|[Uu]pdate the extension/,
};
const BYTES = Buffer.from(Array.from({ length: 1000 }, (_, index) => index % 256));
const PAGED = `<table><tr><th>Row</th><th>Name</th></tr><tr><td id="row">1</td><td>Mug</td></tr></table>
  <button onclick="this.disabled = ++row.textContent === 3">Next</button>`;

/** Each gets `{ok, open, file, site}`, and judges by the files or the server. */
const WORK = {
  async "a secret is typed and hidden"({ ok, site, open }) {
    await open(`<form action="/echo"><input name="key" aria-label="Key"></form>`);
    site.route("/echo", ({ query }) => `<h1>You sent ${query.key}</h1>`);
    site.requests.length = 0;
    const result = await ok("fill", { fields: [{ target: 'textbox "Key"', value: "{{secret:PW}}" }], submit: true });
    assert.equal((await site.received("/echo")).query.key, SECRET);
    assertLacks(result + (await ok("snapshot")), SECRET);
  },
  async "a download is saved"({ ok, site, open, file }) {
    const headers = { "content-type": "application/octet-stream", "content-disposition": "attachment; filename=report.bin" };
    site.route("/report", () => ({ headers, body: BYTES }));
    await open(`<a href="/report">Report</a>`);
    await ok("click", { target: 'link "Report"', download: "report.bin" });
    assert.deepEqual(file("report.bin"), BYTES);
  },
  async "a table is saved and appended to"({ ok, open, file }) {
    await open(PAGED);
    await ok("read", { save: "rows.csv" });
    await ok("click", { target: 'button "Next"' });
    await ok("read", { save: "rows.csv", append: true });
    assert.deepEqual(rowsOf(file("rows.csv")), ["Row,Name", "1,Mug", "2,Mug"]);
  },
  async "a batch repeats"({ ok, open, file }) {
    await open(PAGED);
    const steps = [{ tool: "read", args: { save: "all.csv", append: true } }, { tool: "click", args: { target: 'button "Next"' } }];
    await ok("batch", { steps, repeat: 9 });
    assert.deepEqual(rowsOf(file("all.csv")), ["Row,Name", "1,Mug", "2,Mug", "3,Mug"]);
  },
  async "a screenshot and a script's value are saved"({ ok, open, file }) {
    await open("<title>Still</title><h1>Still</h1>");
    await ok("screenshot", { format: "png", save: "still.png" });
    await ok("evaluate", { script: "[document.title]", save: "value.json" });
    assert.deepEqual([file("still.png").toString("latin1", 1, 4), JSON.parse(file("value.json"))], ["PNG", ["Still"]]);
  },
  async "the logs are read"({ ok, open }) {
    await open(`<script>console.log("Said"); fetch("/asked").then(() => document.write("Done"))</script>`);
    await ok("wait", { text: "Done" });
    assertHas(await ok("inspect", { what: "console" }), "Said");
    assertHas(await ok("inspect", { what: "network" }), "/asked");
  },
};

const rowsOf = (bytes) => bytes.toString().trim().split(/\r?\n/);

class Refusal extends Error {}

/** `installed` runs the native host and the hub. An agent is started from each build, as one may outlive an update. */
export function testMixed(title, { installed, extension, released }) {
  const older = installed === released ? "binary" : "extension";
  test(title, async (t) => {
    const setUp = await surroundings(installed);
    const { account, site, hub } = setUp;
    await run(account, ["secret", "set", "PW", "--site", GRANTED], { input: SECRET });
    await startBrowser(setUp, extension);
    const { person } = setUp;
    await addRule(await openOptions(person), GRANTED, FULL_ACCESS);

    for (const [age, build] of Object.entries({ released, current })) {
      const agent = await account.startAgent({ command: build.binary });
      await connected(agent);
      // A released agent beside a newer host is itself a binary to update.
      const advice = build === released ? ADVICE.binary : ADVICE[older];
      const ok = async (tool, args) => {
        const { text, isError } = await agent.call(tool, args);
        if (isError) throw new Refusal(text);
        return text;
      };
      const open = (html) => ok("navigate", { url: site.page(html, { host: GRANTED }) });
      const file = (name) => readFileSync(join(agent.cwd, name));
      for (const [name, work] of Object.entries(WORK)) {
        await t.test(`with the ${age} agent, ${name}`, (t) => {
          return work({ ok, open, file, site }).catch((error) => {
            if (!(error instanceof Refusal && error.message.startsWith("unsupported:") && advice.test(error.message))) throw error;
            t.diagnostic(error.message);
          });
        });
      }
      await agent.close();
    }

    await t.test("the hub pairs and serves a call", async (t) => {
      const { code, token } = await hub.offer("Build bot");
      const page = await enterCode(person, hub.url, code);
      const shown = await page.until("/Build bot|Update/.test(document.body.innerText) && document.body.innerText");
      if (shown.includes("Update")) return t.diagnostic(shown.match(/.*Update.*/)[0]);
      await page.click("Pair");
      await showing(page, "Paired.");
      const url = site.page("<h1>From afar</h1>", { host: GRANTED });
      assertHas(await answered(person, "Allow this session", (await httpAgent(hub.url, token)).ok("navigate", { url })), "From afar");
    });
    await setUp.browser.quit();
  });
}
