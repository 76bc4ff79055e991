import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { family, killAll, onTeardown, startAgent, startSite, survivors, until } from "./support/index.mjs";

const site = await startSite();

for (const [ending, end] of Object.entries({
  "the client quits": (agent) => agent.client.close(),
  "Ctrl-C": (agent) => process.kill(agent.pid, "SIGINT"),
  "a request to terminate": (agent) => process.kill(agent.pid, "SIGTERM"),
  "a kill": (agent) => process.kill(agent.pid, "SIGKILL"),
})) {
  test(`after ${ending}, no browser process or profile is left`, async () => {
    const agent = await startAgent({ flags: ["--launch"] });
    await agent.ok("navigate", { url: site.page("<h1>Working</h1>") });
    const started = family(agent.pid);
    onTeardown(() => killAll(started));
    const profile = started.flatMap(({ command }) => command.match(/(?<=--user-data-dir=)\S+/) ?? [])[0];
    assert.ok(existsSync(profile), "the browser has a profile while it runs");

    await end(agent);
    await until("every process to end", () => survivors(started).length === 0);
    await until("the profile to go", () => !existsSync(profile));
  });
}
