// A hub in a network namespace of its own, with one cable to the browser and another to the agent.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { X509Certificate, createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setDefaultCACertificates } from "node:tls";
import { openShop } from "../demo/shop.mjs";
import { STEPS, assertTaskDone } from "../demo/task.mjs";
import { LOOPBACK_ONLY } from "../support/chromium.mjs";
import { answered, badgeBecomes, hasIndicator } from "../support/controls.mjs";
import { httpAgent, pair, startHub } from "../support/hub.mjs";
import { assertHas, onTeardown, scratch, startAgent, startChromium, startSite, until } from "../support/index.mjs";

const PORT = 18793;
const run = (...line) => execFileSync(line[0], line.slice(1));
const ip = (line, through = []) => run(...through, "ip", ...line.split(" "));

assert.doesNotMatch(String(ip("-oneline address")), /inet /, "run this through hub-network.test.mjs, which gives it an empty network");
ip("link set lo up");
const holder = spawn("unshare", ["--net", "sh", "-c", "echo; cat"]);
onTeardown(() => holder.stdin.end());
await once(holder.stdout, "data");
const AT_HUB = ["nsenter", "--net", `--target=${holder.pid}`];

function cable(number) {
  const network = `198.18.${number}`;
  ip(`link add near${number} type veth peer name far${number} netns ${holder.pid}`);
  ip(`address add ${network}.1/30 dev near${number}`);
  ip(`link set near${number} up`);
  ip(`address add ${network}.2/30 dev far${number}`, AT_HUB);
  const set = (state) => ip(`link set far${number} ${state}`, AT_HUB);
  set("up");
  return { host: `${network}.2`, url: `https://${network}.2:${PORT}`, set };
}

function certificateFor(hosts) {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(scratch(), name));
  const names = `subjectAltName=${hosts.map((host) => `IP:${host}`).join()}`;
  const made = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=hub -addext basicConstraints=CA:FALSE";
  execFileSync("openssl", [...made.split(" "), "-addext", names, "-out", cert, "-keyout", key], { stdio: "ignore" });
  const pem = readFileSync(cert, "utf8");
  const pin = createHash("sha256").update(new X509Certificate(pem).publicKey.export({ type: "spki", format: "der" })).digest("base64");
  return { cert, key, pem, pin };
}

test("the demo task goes through over TLS, and a cut link and a restarted hub repeat nothing", async () => {
  const [toBrowser, toAgent] = [cable(0), cable(1)];
  const { cert, key, pem, pin } = certificateFor([toBrowser.host, toAgent.host]);
  const flags = ["--listen", "0.0.0.0", "--tls-cert", cert, "--tls-key", key];
  const options = { home: scratch(), flags, through: AT_HUB };
  const trusting = [`--ignore-certificate-errors-spki-list=${pin}`, `${LOOPBACK_ONLY}, EXCLUDE ${toBrowser.host}`, "--no-proxy-server"];
  const [site, hub, { person }] = await Promise.all([startSite(), startHub(options), startChromium({ flags: trusting })]);
  const { code, token } = await hub.offer("Cloud agent");
  await pair(person, toBrowser.url, code);
  setDefaultCACertificates([pem]);
  const [agent, shop] = [await httpAgent(toAgent.url, token), openShop(site)];
  await answered(person, "Allow this session", agent.ok("navigate", { url: shop.url }));
  for (const [, tool, args] of STEPS) await agent.ok(tool, args);
  assertTaskDone(site, shop);

  // This browser has no native host, and the person must be able to see and stop the agent all the same.
  const page = await person.page(shop.url);
  await page.bringToFront();
  await page.until(hasIndicator);
  await badgeBecomes(person, await page.read("location.href"), "ON");

  const paid = Promise.withResolvers();
  site.route("/pay", async () => {
    toBrowser.set("down");
    hub.command.child.kill("SIGKILL");
    await hub.command.finished;
    paid.resolve();
    return "<h1>Paid</h1>";
  });
  await agent.ok("navigate", { url: site.page(`<form method="post" action="/pay"><button>Next</button></form>`) });
  await assert.rejects(agent.call("click", { target: 'button "Next"' }));
  await paid.promise;
  const restarted = await startHub(options);
  toBrowser.set("up");
  await until("the browser to dial again", () => restarted.command.stderr.includes("connected"), 60_000);

  assertHas(await agent.ok("snapshot"), "Paid");
  const env = { TABREINS_HUB_TOKEN: token, SSL_CERT_FILE: cert, SSL_CERT_DIR: undefined };
  await (await startAgent({ flags: ["--hub", toAgent.url], env })).ok("tabs");
  assertHas(await (await startAgent({ flags: ["--hub", toAgent.url], env: { TABREINS_HUB_TOKEN: token } })).fails("no_browser", "tabs"), "certificate");
  assert.equal(site.requestsTo("/pay").length, 1);
  assertTaskDone(site, shop);
});
