// `--hub` and `--grid` behind a company's proxy.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { startHub } from "./support/hub.mjs";
import { assertHas, assertLacks, onTeardown, scratch, shell, startAgent, startSite } from "./support/index.mjs";

const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(scratch(), name));
const making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=hub -addext basicConstraints=CA:FALSE";
const names = "subjectAltName=DNS:hub.localhost,IP:127.0.0.1";
execFileSync("openssl", [...making.split(" "), "-addext", names, "-out", cert, "-keyout", key], { stdio: "ignore" });
const [hub, grid] = await Promise.all([startHub({ flags: ["--port", "0", "--tls-cert", cert, "--tls-key", key] }), startSite()]);
const [{ port }, { token }] = [new URL(hub.url), await hub.offer("Bot")];

const tunnels = [];
const proxy = createServer().on("connect", ({ url, headers }, client) => {
  client.on("error", () => {});
  if (headers["proxy-authorization"] !== `Basic ${btoa("ada:p@ss")}`) return client.end("HTTP/1.1 407 Who\r\ncontent-length: 0\r\n\r\n");
  tunnels.push(url);
  const server = connect(url.split(":")[1], "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
  client.pipe(server.on("error", () => {})).pipe(client);
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
onTeardown(() => proxy.close());
const through = (user = "ada:p%40ss") => `http://${user}@127.0.0.1:${proxy.address().port}`;

const NONE = Object.fromEntries(Object.keys(process.env).filter((name) => /_proxy$/i.test(name)).map((name) => [name, undefined]));

/** Gives what `tabs` said, and the tunnels that it asked for. */
async function tabs(flags, variables) {
  const env = { ...NONE, TABREINS_HUB_TOKEN: token, SSL_CERT_FILE: cert, ...variables };
  const { stdout, stderr } = await shell(["tabs", ...flags], { env });
  return { said: stdout + stderr, asked: [...new Set(tunnels.splice(0))] };
}
const BY_NAME = ["--hub", `https://hub.localhost:${port}`];

test("a hub is reached through HTTPS_PROXY, with the proxy's password", async () => {
  const { said, asked } = await tabs(BY_NAME, { HTTPS_PROXY: through() });
  assertHas(said, "not yet paired");
  assert.deepEqual(asked, [`hub.localhost:${port}`]);
});

test("a proxy that refuses, or is of another kind, is named without its password", async () => {
  const { said } = await tabs(BY_NAME, { https_proxy: through("ada:mistyped") });
  assertHas(said, `proxy http://127.0.0.1:${proxy.address().port}`, "407");
  assertLacks(said, "mistyped");
  assertHas((await tabs(BY_NAME, { ALL_PROXY: through().replace("http", "socks5") })).said, "only http and https proxies");
});

test("this machine and the hosts in NO_PROXY are reached directly", async () => {
  const { said, asked } = await tabs(["--hub", `https://127.0.0.1:${port}`], { HTTPS_PROXY: through() });
  assertHas(said, "not yet paired");
  assert.deepEqual([asked, (await tabs(BY_NAME, { HTTPS_PROXY: through(), NO_PROXY: ".localhost" })).asked], [[], []]);
});

test("a grid is reached through HTTP_PROXY", async () => {
  grid.route("/session", () => ({ status: 500, json: { value: { message: "No node is free" } } }));
  const agent = await startAgent({ flags: ["--grid", grid.url("/", "grid.localhost")], env: { ...NONE, HTTP_PROXY: through() } });
  assertHas(await agent.fails("no_browser", "tabs"), "No node is free");
  assert.ok(tunnels.includes(`grid.localhost:${grid.port}`));
});
