// `--launch --browser firefox`: what it starts, what it may reach, and what it leaves.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { connect } from "node:net";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import {
  FULL,
  assertHas,
  family,
  killAll,
  onTeardown,
  scratch,
  startAgent,
  startSite,
  survivors,
  until,
} from "./support/index.mjs";

const LAUNCH = ["--launch", "--browser", "firefox"];
const launchedIn = (home) => readdirSync(join(home, "launched")).map((name) => join(home, "launched", name));

/** A proxy that notes what it is asked for and passes nothing on. Gives `{asked, env}`. */
async function deadEnd() {
  const asked = [];
  const server = createServer((request, response) => response.writeHead(502).end(void asked.push(request.url)));
  server.on("connect", (request, socket) => socket.destroy(void asked.push(request.url)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTeardown(() => server.close().closeAllConnections());
  const proxy = `http://127.0.0.1:${server.address().port}`;
  return { asked, env: { http_proxy: proxy, https_proxy: proxy, all_proxy: proxy, no_proxy: "localhost,127.0.0.1" } };
}

test("a launched Firefox answers, keeps no port open, asks the network for nothing and leaves nothing", async () => {
  const [user, temporary, { asked, env }] = [scratch(), scratch(), await deadEnd()];
  // A page that Firefox is told to open shows that its requests do come to the proxy.
  const control = { TABREINS_BROWSER_ARGS: "http://control.invalid/" };
  const agent = await startAgent({ flags: LAUNCH, env: { ...env, ...control, HOME: user, TMPDIR: temporary } });
  assertHas(await agent.ok("tabs", { action: "open" }), "Opened a blank tab");
  assertHas(await agent.ok("tabs", { action: "open", private: true }), "Opened a blank tab");
  assertHas(await agent.ok("tabs"), "(private)");
  const started = family(agent.pid);
  assert.ok(started.some(({ command }) => /firefox.*--headless/.test(command)));

  const port = readFileSync(join(launchedIn(agent.home)[0], "profile/MarionetteActivePort"), "utf8");
  await assert.rejects(once(connect(Number(port), "127.0.0.1"), "connect"), { code: "ECONNREFUSED" });
  // Firefox starts most of its own requests once it has been idle for a while.
  if (FULL) await new Promise((resolve) => setTimeout(resolve, 90_000));
  await until("the proxy to be asked", () => asked.length > 0);
  assert.deepEqual(asked.filter((address) => !address.includes("control.invalid")), []);

  await agent.close();
  assert.deepEqual(survivors(started), []);
  assert.deepEqual([launchedIn(agent.home), readdirSync(user), readdirSync(temporary)], [[], [], []]);
});

// Each start of Firefox takes seconds.
if (FULL) {
  test("when its keeper is killed, Firefox ends too, and the next launch clears its folder away", async () => {
    const agent = await startAgent({ flags: LAUNCH, env: (await deadEnd()).env });
    await agent.ok("tabs");
    const [started, [folder]] = [family(agent.pid), launchedIn(agent.home)];
    killAll(started.filter(({ pid, parent }) => parent === agent.pid || pid === agent.pid).reverse());
    await until("Firefox to end", () => survivors(started).length === 0);
    const next = await startAgent({ home: agent.home, flags: ["--launch", "--browser", "netscape"] });
    await next.fails("no_browser", "tabs");
    await until("the folder to go", () => !existsSync(folder));
  });

  test("--profile-dir keeps Firefox's cookies", async () => {
    const [site, { env }, flags] = [await startSite(), await deadEnd(), [...LAUNCH, "--profile-dir", scratch()]];
    site.route("*", () => ({ headers: { "set-cookie": "user=ada; Max-Age=3600" }, body: "In" }));
    for (const path of ["/sign-in", "/account"]) {
      const agent = await startAgent({ flags, env });
      await agent.ok("navigate", { url: site.url(path) });
      await agent.close();
    }
    assert.equal((await site.received("/account")).headers.cookie, "user=ada");
  });
}

test("firefox_set_viewport gives the page that size", async () => {
  const site = await startSite();
  const agent = await startAgent({ flags: [...LAUNCH, "--dialect", "claudezilla"] });
  await agent.ok("firefox_create_window", { url: site.page("<p>Sized") });
  await agent.ok("firefox_set_viewport", { width: 700, height: 500 });
  const { result } = JSON.parse(await agent.ok("firefox_evaluate", { expression: "innerWidth" }));
  assert.equal(result, 700);
});
