import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertLacks, launched, refOf, refsOf } from "./support/index.mjs";

const { site, agent, open } = await launched();

/** The nodes of a snapshot, without its heading, its notes and the numbers of its refs. */
const nodesOf = (text) =>
  text
    .split("\n")
    .filter((line) => !/^[[(]/.test(line))
    .join("\n")
    .replace(/ref_\d+/g, "ref");

for (const [behaviour, html, expected] of [
  [
    "a form reads as the contract shows it",
    `<h1>Create your account</h1><form><div><label>Email <input required value="a@b.example"></label></div>
      <label for="pw">Password</label><input id="pw" type="password" value="hunter2">
      <label>Plan <select><option>Free<option>Team</select></label>
      <label><input type="checkbox" checked> I agree</label><button disabled>Create account</button></form>
      <p>Already a member? <a href="/login">Sign in</a></p>`,
    `heading "Create your account" level=1
form
 textbox "Email" [ref] value="a@b.example" required
 textbox "Password" [ref] value=(hidden)
 combobox "Plan" [ref]
  option "Free" (selected)
  option "Team"
 checkbox "I agree" [ref] (checked)
 button "Create account" [ref] (disabled)
text "Already a member?"
link "Sign in" [ref] href="/login"`,
  ],
  [
    "a sentence stays whole, with its links under it",
    `<div><div><p>Read <em>the</em> <a href="/terms">terms</a> and the <a href="/faq">FAQ</a> first.</p></div></div>`,
    `text "Read the terms and the FAQ first."\n link "terms" [ref] href="/terms"\n link "FAQ" [ref] href="/faq"`,
  ],
  [
    "a menu is its links and nothing else",
    `<nav><ul><li><a href="/a"><span>Home</span></a><li><a href="/b">Shop</a></ul></nav><nav></nav><p><a href="/c">Help</a> | <a href="/d">Jobs</a>`,
    `navigation\n link "Home" [ref] href="/a"\n link "Shop" [ref] href="/b"\nlink "Help" [ref] href="/c"\nlink "Jobs" [ref] href="/d"`,
  ],
  [
    "a table is a line for each row",
    `<table><caption>Cart</caption><tr><th>Item<th>Note<th>Price<th></tr><tr><td>Mug<td><td><b>$</b>9<td><button>Delete</button></table>`,
    `table "Cart"\n row "Item | Note | Price"\n row "Mug | | $9"\n  button "Delete" [ref]`,
  ],
  [
    "a long address is shortened",
    `<a href="https://example.com/deals?${"utm=x&".repeat(40)}">Deals</a>`,
    `link "Deals" [ref] href="https://example.com/deals?…"`,
  ],
  [
    "text that a name leaves out is still shown",
    `<button aria-label="Cart"><span>3 items</span></button><p style="margin: 0"><span aria-hidden="true">$9</span></p>`,
    `button "Cart" [ref]\n text "3 items"\ntext "$9"`,
  ],
  [
    "code keeps its lines, and generated text is read",
    `<style>p::after { content: " (sold out)" }</style><pre>if x:\n  <b>go</b>()</pre><p>Mug</p>`,
    `text "if x:\\n  go()"\ntext "Mug (sold out)"`,
  ],
  [
    "order and case are those on the screen",
    `<div style="display: flex; flex-direction: column-reverse"><p>Newest<p style="order: -1">Last<p style="text-transform: uppercase">Oldest</div>`,
    `text "OLDEST"\ntext "Newest"\ntext "Last"`,
  ],
  [
    "an editor is one field",
    `<div contenteditable aria-label="Message"><p>Dear Ann,</p><p>hello</p></div>`,
    `textbox "Message" [ref] value="Dear Ann,\\nhello"`,
  ],
  [
    "states come from ARIA, from HTML and from classes",
    `<div role="tab" aria-selected="true">One</div><details><summary>More</summary>Folded<p>away</p></details>
      <button class="chip chip--active">Red</button><div role="alert"><p>Saved</p></div>`,
    `tab "One" [ref] (selected)\nbutton "More" [ref] (collapsed)\nbutton "Red" [ref] (active)\nalert "Saved"`,
  ],
]) {
  test(behaviour, async () => assert.equal(nodesOf((await open(html)).snapshot), expected));
}

test("shadow roots, slots and frames of every kind are one tree in order, with working refs", async () => {
  const button = (name) => `<button onclick="fetch('/pressed?name=${name}')">${name}</button>`;
  const frame = (html, host) => `<iframe height="70" src="${site.page(html, { host })}"></iframe>`;
  const nested = button("Cross") + frame(button("Nested"), "inner.localhost");
  const page = await open(`
    <div><template shadowrootmode="open">${button("Open")}</template></div>
    <div><template shadowrootmode="closed"><slot name="a"></slot>${button("Closed")}<slot></slot></template>
      <span>${button("Second")}</span><span slot="a">${button("First")}</span><p slot="none">Unslotted</p></div>
    ${frame(button("Same"))}<iframe width="500" src="${site.page(nested, { host: "other.localhost" })}"></iframe>
    <iframe srcdoc="${button("Inline").replaceAll('"', "&quot;")}"></iframe>${button("Last")}`);
  const names = ["Open", "First", "Closed", "Second", "Same", "Cross", "Nested", "Inline", "Last"];
  assert.deepEqual(page.snapshot.match(/(?<=button ")\w+/g), names);
  assertLacks(page.snapshot, "Unslotted");
  for (const name of names) await agent.ok("click", { target: page.ref(`button "${name}"`) });
  assert.deepEqual(
    site.requestsTo("/pressed").map(({ query }) => query.name),
    names,
  );
});

test("what takes clicks without a role has a ref, and what only delegates has none", async () => {
  const page = await open(`<div id="app"><div id="plain">Listener</div><div style="cursor: pointer"><b>Pointer</b></div>
    <span onclick="">Attribute</span><p>Prose</p><button>Real</button></div>
    <script>plain.addEventListener("click", () => (window.hit = true)); app.addEventListener("click", () => {})</script>`);
  assert.deepEqual(page.snapshot.match(/(?<=clickable ")\w+/g), ["Listener", "Pointer", "Attribute"]);
  await agent.ok("click", { target: page.ref("Listener") });
  assert.equal(await page.read("hit"), true);
});

test("the entries of a list with one listener are each a target", async () => {
  const entries = (tag) => ["Wedge", "Throw", "Glaze"].map((name) => `<${tag}>${name} ${tag}</${tag}>`).join("");
  const page = await open(`<ul>${entries("li")}</ul><section>${entries("div")}</section><script>var hits = [];
    for (const list of document.querySelectorAll("ul, section")) list.addEventListener("click", (event) => hits.push(event.target.textContent))</script>`);
  for (const target of ["text=Wedge li", page.ref("Glaze li"), "text=Glaze div", page.ref("Wedge div")])
    await agent.ok("click", { target });
  assert.deepEqual(await page.read("hits"), ["Wedge li", "Glaze li", "Glaze div", "Wedge div"]);
});

test("an icon-only button has the best name available", async () => {
  const svg = (inside) => `<svg width="16" height="16">${inside}</svg>`;
  const page = await open(`<button title="Print">${svg("")}</button><button>${svg("<title>Share</title>")}</button>
    <button><i class="fa fa-fw fa-trash"></i></button><button onclick="hit = true">${svg('<use href="#icon-zoom-in"/>')}</button>`);
  assertHas(nodesOf(page.snapshot), 'button "Print"', 'button "Share"', 'button [ref] hint="trash"', 'hint="zoom in"');
  await agent.ok("click", { target: 'button "zoom in"' });
  assert.equal(await page.read("hit"), true);
});

const BEHIND = `<button onclick="hit = true">Behind</button><button>Save</button><p>Article</p>`;
const INSIDE = `<h2>Sure?</h2><button onclick="saved = true">Save</button>`;
const CENTRED = "position: fixed; inset: 30%; background: white";
const BACKDROP = `<div style="position: fixed; inset: 0; background: #0006"></div>`;
for (const [kind, html] of Object.entries({
  native: `${BEHIND}<dialog aria-label="Confirm">${INSIDE}</dialog><script>document.querySelector("dialog").showModal()</script>`,
  scripted: `${BEHIND}${BACKDROP}<div role="dialog" aria-modal="true" aria-label="Confirm" style="${CENTRED}">${INSIDE}</div>`,
  inert: `<main inert>${BEHIND}</main><div role="dialog" aria-label="Confirm" style="${CENTRED}">${INSIDE}</div>`,
})) {
  test(`a ${kind} modal comes first, and what it shuts off is not offered`, async () => {
    const page = await open(html);
    assert.match(nodesOf(page.snapshot), /^dialog "Confirm"/);
    assertLacks(page.snapshot + (await agent.ok("find", { query: "behind" })), '"Behind"');
    await agent.ok("click", { target: 'button "Save"' });
    assert.equal(await page.read("saved"), true);
  });
}

test("a list that floats above a modal is offered, and a banner that calls itself modal hides nothing", async () => {
  const list = `<div role="listbox" style="position: fixed; top: 5px; background: white"><div role="option">Red</div></div>`;
  const dialog = (style) => `<div role="dialog" aria-modal="true" style="${style}">${INSIDE}</div>`;
  assertHas((await open(BEHIND + BACKDROP + dialog(CENTRED) + list)).snapshot, 'option "Red"');
  assertHas((await open(BEHIND + dialog("position: fixed; bottom: 0"))).snapshot, 'button "Behind"');
});

for (const [kind, wrap, row] of [
  ["table", "table", (name) => `<tr><td>${name}<td><button>Delete</button>`],
  ["plain boxes", "div", (name) => `<div><div>${name}</div><div><button>Delete</button></div></div>`],
]) {
  test(`ten identical buttons in ${kind} are told apart by their rows`, async () => {
    const names = Array.from({ length: 10 }, (_, n) => `Invoice ${n + 1}`);
    await open(`<${wrap}>${names.map(row).join("")}</${wrap}>`);
    const controls = await agent.ok("snapshot", { filter: "interactive" });
    assert.deepEqual(controls.match(/(?<=button "Delete" \[ref_\d+\] in=")[^"]+/g), names);
  });
}

test("the viewport is the default scope, and the snapshot says what lies outside", async () => {
  const page = await open(`<h1>Top</h1><p style="margin-top: 3000px">Bottom</p>
    <footer>Small print<button style="position: fixed; top: 0; right: 0">Chat</button></footer>`);
  assertHas(page.snapshot, "Top", "Chat", "2 more lines", "screens below");
  assertLacks(page.snapshot, "Bottom");
  assertHas(await agent.ok("snapshot", { scope: "page" }), "Top", "Bottom");
  await page.read("scrollTo(0, 9999)");
  assert.equal(
    nodesOf(await agent.ok("snapshot")),
    `text "Bottom"\ncontentinfo\n text "Small print"\n button "Chat" [ref]`,
  );
});

test("a pane that scrolls by itself has a ref, and only its visible part is in the viewport", async () => {
  const page = await open(`<div style="height: 100px; overflow: auto">${"<p>Early</p>".repeat(9)}<p>Late</p></div>`);
  assert.equal(refsOf(page.snapshot, "scrollable").length, 1);
  assertLacks(page.snapshot, "Late");
  assertHas(await agent.ok("snapshot", { target: page.ref("scrollable") }), "Late");
});

test("target, depth and filter narrow a snapshot, and refs stay the same", async () => {
  const page = await open(
    `<h1>Shop</h1><form aria-label="Pay"><fieldset><legend>Card</legend><input aria-label="Name"></fieldset></form>`,
  );
  const form = await agent.ok("snapshot", { target: 'form "Pay"' });
  assert.equal(nodesOf(form), `form "Pay"\n group "Card"\n  textbox "Name" [ref]`);
  assert.equal(refOf(form, "textbox"), page.ref("textbox"));
  const shallow = await agent.ok("snapshot", { depth: 1 });
  assert.equal(nodesOf(shallow), `heading "Shop" level=1\nform "Pay"`);
  assertHas(shallow, "2 deeper lines");
  assert.equal(nodesOf(await agent.ok("snapshot", { filter: "interactive" })), `group "Card"\n textbox "Name" [ref]`);
});

test("a strict CSP, Trusted Types, overwritten built-ins and shadowed properties change nothing", async () => {
  const headers = {
    "content-security-policy": "default-src 'none'; script-src 'nonce-n'; require-trusted-types-for 'script'",
  };
  const page = await open(
    `<form><input name="children" aria-label="Kids"><input name="id" hidden><input name="matches" hidden><input name="attributes" hidden>
      <input name="disabled" hidden><input name="labels" hidden><input name="style" hidden><button type="button">Go</button></form><p></p>
    <script nonce="n">
      const out = document.querySelector("p");
      document.querySelector("button").onclick = () => out.append("Went");
      JSON.stringify = Array.prototype.map = Element.prototype.getBoundingClientRect = window.getComputedStyle = () => { throw 1 };
    </script>`,
    { headers },
  );
  assertHas(page.snapshot, 'textbox "Kids"');
  assertHas(await agent.ok("click", { target: 'button "Go"' }), '+ text "Went"');
});
