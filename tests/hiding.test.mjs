// What was typed into a password or card field, and credentials, reach no result, flow, picture or file. Other data
// stays as it is.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, assertLacks, launched, shell } from "./support/index.mjs";
import { framesOf } from "./support/pictures.mjs";

const CARD = "5555555555554444";
const { site, agent, open, visit } = await launched({ flags: ["--block", "closed.localhost"] });
const run = (args, input) => shell(args, { home: agent.home, cwd: agent.cwd, input });
const file = (name) => readFileSync(join(agent.cwd, name), "utf8");
const fill = (fields, more) => ({ fields: Object.entries(fields).map(([id, value]) => ({ target: `css=#${id}`, value })), ...more });

/** Each test has a site of its own, since a typed value is sought only there. */
async function withSecret(name, value) {
  const host = `${name}.localhost`;
  assert.equal((await run(["secret", "set", name, "--site", host], value)).status, 0);
  return { host };
}

/** The whole text of all that can be asked about the tab. */
async function everything() {
  const log = await agent.ok("inspect", { what: "network", limit: 4 });
  const exchanges = [...log.matchAll(/^id=(\d+)/gm)].map(([, id]) => ["inspect", { what: "network", id }]);
  const results = [log];
  for (const [tool, args] of [["snapshot", { scope: "page" }], ["tabs"], ["read", { scope: "page" }], ["inspect", { what: "console" }], ...exchanges]) {
    results.push(await agent.ok(tool, args));
  }
  return results.join("\n");
}

async function recorded(name, work) {
  await agent.ok("record", { action: "start", format: "flow" });
  await work();
  await agent.ok("record", { action: "stop", save: name });
  return file(name);
}

const SIGN_IN = `<form action="/in" method="post"><input id="user" name="user"><input id="pw" name="pw" type="password"><button>Go</button></form>`;
site.route("/in", () => "<h1>In</h1>");

test("a password becomes a variable in a flow however the keyboard reaches it, and the flow replays", async () => {
  const url = site.page(SIGN_IN, { host: "flow.localhost" });
  const flow = await recorded("keys.json", async () => {
    for (const args of [
      { target: "css=#pw", text: "Zq7first\n" },
      { target: "css=#pw", text: "Zq7second " },
      { target: "css=#pw", keys: "Z q 7 t h i r d" },
      { target: "css=#user", text: "ada\tZq7fourth\r\n" },
    ]) {
      await agent.ok("navigate", { url });
      assertLacks(await agent.ok("keyboard", args), "Zq7", "q 7");
    }
  });
  assertLacks(flow, "Zq7", "q 7");
  assertHas(flow, '"{{var:password}}\\n"', '"{{var:password2}} "', '"ada\\t{{var:password4}}\\r\\n"');
  const variables = ["password=a", "password2=b", "password3=c", "password4=d"].flatMap((it) => ["--var", it]);
  const replay = await run(["run", "keys.json", ...variables]);
  assert.equal(replay.status, 0, replay.stdout + replay.stderr);
  assert.deepEqual(site.requestsTo("/in").at(-1).fields, { user: "ada", pw: "d" });
});

test("a card is a variable whatever its field is called, and an equal value elsewhere is not", async () => {
  await open(`<input id="n" aria-label="Number"><input id="cvc" aria-label="CVC"><input id="count" aria-label="Count">`, { host: "card.localhost" });
  const flow = await recorded("card.json", () => agent.ok("fill", fill({ n: "4242 4242 4242 4242", cvc: "737", count: "737" })));
  assert.deepEqual(JSON.parse(flow).steps[0].args.fields.map(({ value }) => value), ["{{var:password}}", "{{var:password2}}", "737"]);
});

test("the field that is masked is the one that took the secret", async () => {
  const page = await open(`<input id="user"><input id="key">`, await withSecret("tabbed", "Wk4tabbed"));
  await agent.ok("keyboard", { target: "css=#user", text: "ada\t{{secret:tabbed}}" });
  const drawn = "[user, key].map((it) => [it.value, getComputedStyle(it).webkitTextSecurity])";
  assert.deepEqual(await page.read(drawn), [["ada", "none"], ["Wk4tabbed", "disc"]]);
  assertHas(await agent.ok("snapshot"), 'value="ada"');
});

test("a secret is hidden when a field spaces it, changes its case or cuts it", async () => {
  const [spaced, upper, cut] = [await withSecret("spaced", CARD), await withSecret("upper", "gb29nwbk6016"), await withSecret("cut", "Xv9long/enough")];
  const echoing = (attributes, change) => `<input id="f" ${attributes} oninput="value = ${change}; out.append(value); console.log(value)"><p id="out">Got </p>`;
  for (const [where, html, held, telltale] of [
    [spaced, echoing("", "value.replace(/(\\d{4})(?=\\d)/g, '$1 ')"), "5555 5555 5555 4444", "5555 "],
    [upper, echoing("", "value.toUpperCase().replace(/(....)(?=.)/g, '$1.')"), "GB29.NWBK.6016", "NWBK"],
    [cut, echoing('maxlength="8"', "value"), "Xv9long/", "Xv9"],
  ]) {
    const page = await open(html, where);
    const { text } = await agent.call("fill", fill({ f: `{{secret:${where.host.split(".")[0]}}}` }));
    // The field that cut it is put back, but the page has shown what it got.
    assert.equal(await page.read("out.textContent"), `Got ${held}`);
    assertLacks(text + (await everything()), telltale);
  }
});

test("a code that a page spreads over boxes is hidden in each, and its digits nowhere else", async () => {
  const boxes = Array.from({ length: 6 }, () => `<input maxlength="1" oninput="nextElementSibling?.focus()">`).join("");
  const page = await open(`<p>Step 8 of 9</p><div>${boxes}</div>`, await withSecret("boxes", "839204"));
  await agent.ok("keyboard", { target: "css=input:first-child", text: "{{secret:boxes}}" });
  assert.equal(await page.read("[...document.querySelectorAll('input')].map((it) => it.value).join('')"), "839204");
  const snapshot = await agent.ok("snapshot");
  assert.equal(snapshot.match(/value=\(hidden\)/g)?.length, 6, snapshot);
  assertHas(snapshot, "Step 8 of 9");
});

test("a typed password and card are in no address, link, log, echo or alert", async () => {
  const password = 'Jm3 "quo\\te"/é';
  site.route("/get", ({ query }) => `<meta charset="utf-8"><p>You sent ${query.x} and ${query.n.replace(/(\d{4})/g, "$1-")}</p><a href="">Again</a>
    <button onclick="alert(new URLSearchParams(location.search).get('x'))">Tell</button>
    <script>const x = new URLSearchParams(location.search).get("x"); console.log({ x }, "a".repeat(1980) + x);
      fetch("/api?q=" + encodeURIComponent(x), { method: "POST", body: JSON.stringify({ q: x }) })</script>`);
  site.route("/api", ({ text }) => ({ json: { echo: text } }));
  await open(`<meta charset="utf-8"><form action="/get"><input id="x" name="x" type="password"><input id="n" name="n" aria-label="Number"><button>Go</button></form>`, { host: "get.localhost" });
  const results = [await agent.ok("fill", fill({ x: password, n: "4000056655665556" }, { submit: true }))];
  assert.equal((await site.received("/api")).query.q, password);
  results.push(await everything(), await agent.ok("evaluate", { script: "[location.href, document.body.innerText]" }));
  results.push(await agent.ok("click", { target: 'button "Tell"' }), (await agent.call("dialog")).text);
  assertHas(results.join("\n"), "You sent (hidden) and (hidden)", "/get?x=(hidden)&n=(hidden)");
  assertLacks(results.join("\n"), "Jm3", "quo", "4000");
});

test("a validation message does not quote a password, however short", async () => {
  await open(`<form><input id="pw" type="password" oninput="setCustomValidity(value + ' is too weak')"><button>Go</button></form>`, { host: "weak.localhost" });
  assertHas(await agent.fails("rejected", "fill", fill({ pw: "k9x" }, { submit: true })), "(hidden) is too weak");
});

test("a short value is hidden in its field and its request, and saved data keeps it", async () => {
  const table = `<table><tr><th>Item<th>Price<tr><td><a href="/item?id=4921">4921</a><td>14921.50</table>`;
  site.route("/pin", () => `${table}<a href="">Here</a>`);
  await open(`${table}<form action="/pin"><input id="p" name="p"><button>Go</button></form>`, await withSecret("pin", "4921"));
  await agent.ok("fill", fill({ p: "{{secret:pin}}" }, { submit: true }));
  assert.equal((await site.received("/pin")).query.p, "4921");
  const all = await everything();
  assertLacks(all, "p=4921");
  assertHas(all, "14921.50");
  assertLacks(await agent.ok("read", { save: "prices.csv" }), "hidden");
  assert.equal(file("prices.csv").replaceAll("\r", ""), "Item,Price\n4921,14921.50\n");
});

test("a typed value is sought only on its site, and a file that lost something says so", async () => {
  const html = `<input id="pw" type="password"><table><tr><th>Plan<tr><td>Summer2031</table>`;
  await open(html, { host: "own.localhost" });
  await agent.ok("fill", fill({ pw: "Summer2031" }));
  assertHas(await agent.ok("read", { save: "own.csv" }), "hidden in 1 place");
  assertLacks(file("own.csv"), "Summer2031");
  await open(html, { host: "other.localhost" });
  assertLacks(await agent.ok("read", { save: "other.csv" }), "hidden");
  assertHas(file("other.csv"), "Summer2031");
});

test("a password that is a word of its page leaves the page's words alone", async () => {
  await open(`<label>Password <input id="pw" type="password"></label><a href="/f">Forgot your password?</a>`, { host: "word.localhost" });
  await agent.ok("fill", fill({ pw: "password" }));
  assertHas(await agent.ok("snapshot"), 'textbox "Password"', "Forgot your password?");
});

test("a download is saved byte for byte although it holds a secret", async () => {
  const body = "key\nRb5download\n";
  site.route("/keys.csv", () => ({ body, headers: { "content-disposition": "attachment" } }));
  await open(`<input id="k"><a href="/keys.csv">Keys</a>`, await withSecret("download", "Rb5download"));
  await agent.ok("fill", fill({ k: "{{secret:download}}" }));
  await agent.ok("click", { target: 'link "Keys"', download: "keys.csv" });
  assert.equal(file("keys.csv"), body);
});

test("a picture does not depend on a password that the page shows", async () => {
  const html = `<body style="caret-color: transparent; font: 16px monospace"><input id="pw" type="password" spellcheck="false">
    <button id="show" onclick="pw.type = 'text'; tail.before(pw.value); [a.textContent, b.textContent] = [pw.value.slice(0, 4), pw.value.slice(4)]">Show</button>
    <button id="ask" onclick="out.textContent = pw.value">Echo</button><p><b id="a"></b><i id="b"></i></p><p id="out"></p><span id="tail">Stays</span>`;
  const shown = async (password) => {
    const page = await open(html, { host: "shown.localhost" });
    await agent.ok("fill", fill({ pw: password }));
    await agent.ok("click", { target: "css=#show" });
    await agent.ok("click", { target: "css=#ask" });
    const picture = async (args) => (await agent.call("screenshot", { format: "png", ...args })).images[0].data;
    const pictures = [await picture(), await picture({ full_page: true })];
    const read = await agent.ok("screenshot", { ocr: true });
    assertHas(read, "Stays", "left blank");
    assert.deepEqual(await page.read("[pw.value, pw.getAttribute('style'), document.getAnimations().length]"), [password, null, 0]);
    return pictures;
  };
  const [first, second] = [await shown("Hn2picture"), await shown("Ty6unlike!")];
  assert.ok(first.every((picture, place) => picture === second[place]), "the pictures differ");
});

test("neither a GIF's frames nor its labels depend on a password", async () => {
  const html = `<body style="caret-color: transparent; font: 16px monospace"><input id="pw" type="password" spellcheck="false"
    oninput="echo.textContent = pw.value"><p role="button" id="echo" onclick="pw.type = 'text'">Nothing yet</p>`;
  const filmed = async (password, name) => {
    await open(html, { host: "filmed.localhost" });
    await agent.ok("record", { action: "start", format: "gif" });
    await agent.ok("keyboard", { target: "css=#pw", keys: [...password].join(" ") });
    await agent.ok("click", { target: "css=#echo" });
    await agent.ok("record", { action: "stop", save: name });
    return framesOf(readFileSync(join(agent.cwd, name))).map(({ pixels }) => createHash("sha256").update(pixels).digest("hex"));
  };
  const first = await filmed("hn2filmed", "first.gif");
  assert.ok(first.length >= 4);
  assert.deepEqual(await filmed("ty6unlike", "second.gif"), first);
});

test("credentials under other names are hidden in the network log, and ordinary values are not", async () => {
  site.route("/oauth", () => ({ json: { refreshToken: "MADEUP1aaaaaaaa", code: "US" } }));
  await open(`<script>fetch("/oauth?code=MADEUP2aaaaaaaa&X-Amz-Signature=MADEUP3aaaaaaaa&page=2", { method: "POST",
    headers: { "x-session-id": "MADEUP4aaaaaaaa", authorization: "Basic MADEUP" }, body: "SAMLResponse=MADEUP5aaaaaaaa&item=teapot" })</script>`, { host: "names.localhost" });
  await site.received("/oauth");
  const all = await everything();
  assertHas(all, "page=2", "item=teapot");
  assertLacks(all, "MADEUP");
});

test("a site that asks for a user name and password is named as such, and the password is not repeated", async () => {
  site.route("/staging", ({ headers }) =>
    headers.authorization === `Basic ${btoa("ada:Pw8@basic")}`
      ? `<h1>Staging home</h1><a href="/staging?more">More</a>`
      : { status: 401, headers: { "www-authenticate": 'Basic realm="staging"' }, body: "No" });
  const url = site.url("/staging", "basic.localhost");
  assertHas(await agent.fails("navigation_failed", "navigate", { url }), "asks for a user name and password");
  let text;
  const flow = await recorded("basic.json", async () => (text = await agent.ok("navigate", { url: url.replace("//", "//ada:Pw8%40basic@") })));
  assertHas(text, "Staging home");
  assertLacks(flow + text + (await everything()) + (await agent.ok("evaluate", { script: "document.URL" })), "Pw8");
  const before = site.requestsTo("/staging").length;
  assert.equal((await run(["run", "basic.json", "--var", "password=Pw8@basic"])).status, 0);
  assert.ok(site.requestsTo("/staging").length > before);
});

test("a blocked site's answer is not given out, whether it is asked directly or by a redirect", async () => {
  const closed = site.route("/balance", () => ({ body: "Balance 9041", headers: { "content-type": "text/plain" } }), { host: "closed.localhost" });
  site.route("/hop", () => ({ status: 302, headers: { location: closed } }));
  const whoami = site.route("/me", () => ({ status: 302, headers: { location: site.url("/user/ada9041", "asker.localhost") } }), { host: "closed.localhost" });
  const page = await visit(site.page("<h1>Asker</h1>", { host: "asker.localhost" }));
  await agent.ok("inspect", { what: "network", clear: true });
  await page.read((urls) => Promise.allSettled(urls.map((url) => fetch(url, { mode: "no-cors" }).then((it) => it.blob()))), [closed, "/hop", whoami]);
  const log = await agent.ok("inspect", { what: "network" });
  const answers = [];
  for (const [, id] of log.matchAll(/^id=(\d+)/gm)) answers.push(await agent.call("inspect", { what: "network", id }));
  assert.ok(answers.some(({ code }) => code === "blocked"), log);
  assertLacks(log + answers.map(({ text }) => text).join("\n"), "Balance", "ada9041");
});
