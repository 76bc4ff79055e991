import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertLacks, launched, refOf, refsOf } from "./support/index.mjs";

const { site, agent, open } = await launched();

const RECORDING = `<script>addEventListener("click", (event) => { hit = event.composedPath()[0].closest("[id]").id; event.preventDefault() }); var hit</script>`;
const remove = (id) => `<button id="${id}">Delete</button>`;

test("every form of target presses the element it names", async () => {
  const page =
    await open(`${RECORDING}<h1>Sign in</h1><button id="submit"><b>Sign</b> in</button><a id="forgot" href="/f">Forgot password?</a>
    <label>Email * <input id="email" placeholder="you@example.com"></label><input id="search" type="search" aria-label="Site">
    <p id="prose">Plain words</p><div><template shadowrootmode="open"><button id="shadow" class="deep">Deep</button></template></div>
    <table><tr><td>Item 1<td>${remove("one")}<tr><td>Item 10<td>${remove("ten")}<tr><td>The blue mug, large<td>${remove("mug")}</table>
    <div><div><h3>Tea</h3><p>${remove("tea")}</p></div><div><h3>Jam</h3><p>${remove("jam")}</p></div></div>
    <section aria-label="Danger">${remove("danger")}</section>`);
  for (const [target, id] of [
    ['BUTTON " sign  IN "', "submit"],
    ["text=Sign in", "submit"],
    ["text=Forgot password", "forgot"],
    ["text=Email", "email"],
    ['textbox "you@example.com"', "email"],
    ['textbox "Site"', "search"],
    ["searchbox", "search"],
    ["text=plain words", "prose"],
    ["css=.deep", "shadow"],
    ['row "Item 1" >> button "Delete"', "one"],
    ['row "Item 10" >> button', "ten"],
    ['row "blue mug" >> text=Delete', "mug"],
    ['text=Jam >> button "Delete"', "jam"],
    ['region "Danger" >> css=button', "danger"],
    ['css=table >> row "Item 1" >> button', "one"],
    [`button "Deep" [${page.ref("Deep")}]`, "shadow"],
  ]) {
    await agent.ok("click", { target });
    assert.equal(await page.read("hit"), id, target);
  }
});

test("names, texts and selectors reach into frames and closed shadow roots", async () => {
  const inner = `<div><template shadowrootmode="closed"><button class="pay" onclick="fetch('/paid')">Pay</button></template></div>`;
  await open(`<iframe title="Checkout" src="${site.page(inner, { host: "pay.localhost" })}"></iframe>`);
  const targets = ['button "Pay"', "text=Pay", "css=.pay", 'iframe "Checkout" >> button'];
  for (const target of targets) await agent.ok("click", { target });
  assert.equal(site.requestsTo("/paid").length, targets.length);
});

test("a target that names no one element presses nothing, and says why", async () => {
  const page = await open(`${RECORDING}<button id="a" hidden>Undo</button><button id="b">Subscribe</button>
    <div><div><span>Tea</span>${remove("tea")}</div><div><span>Jam</span>${remove("jam")}</div><div><span>Locked</span></div></div>
    <ul><li>Item 10 ${remove("ten")}<li>Pinned</ul>`);
  const refusal = (code, target) => agent.fails(code, "click", { target });
  assertHas(await refusal("not_found", 'button "Subscibe"'), `button "Subscribe" [${page.ref("Subscribe")}]`);
  assertHas(await refusal("ambiguous", 'button "Delete"'), 'in="Tea"', 'in="Jam"', 'in="Item 10"');
  await refusal("not_visible", 'button "Undo"');
  await refusal("invalid_argument", "css=a:has-text(");
  for (const row of ["text=Locked", 'listitem "Item 1"', "text=Pinned"])
    await refusal("not_found", `${row} >> button "Delete"`);
  assert.equal(await page.read("hit ?? null"), null);
});

const PEOPLE = ["Ann", "Bob", "Cy", "Di", "Eve"];
for (const [kind, row] of Object.entries({
  "table rows": (name) => `<table><tr><td>Customer<td class="name">${name}<td><button>Go</button></table>`,
  "plain boxes": (name) => `<div><span class="name">${name}</span><button>Go</button></div>`,
  "bare entries": (name) => `<div class="name" style="cursor: pointer">${name}</div>`,
})) {
  test(`a ref into recycled ${kind} is stale, and the report gives the new one`, async () => {
    const shift = `<script>var hit; addEventListener("click", () => { hit = true; document.querySelector(".name").textContent = "Zoe" })</script>`;
    const page = await open(`${shift}<div>${PEOPLE.map(row).join("").replaceAll("</table><table>", "")}</div>`);
    const [first] = refsOf(page.snapshot, /button|clickable/);
    const [fresh] = refsOf(await agent.ok("click", { target: first }), /^[~+] (button|clickable)/);
    await page.read("hit = false");
    assertHas(await agent.fails("stale_ref", "click", { target: first }), "Ann");
    assert.equal(await page.read("hit"), false);
    await agent.ok("click", { target: fresh });
    assert.equal(await page.read("hit"), true);
  });
}

test("a ref outlives changes that leave its element the same thing", async () => {
  const row = (name, n) =>
    `<tr><td>${name}<td>${n}<td><button onclick="this.parentNode.previousSibling.textContent++">More</button>`;
  const page = await open(`<table>${PEOPLE.map(row).join("")}</table>
    <button onclick="this.textContent = this.textContent == 'Play' ? 'Pause' : 'Play'">Play</button><button>Stop</button>`);
  for (const target of [refsOf(page.snapshot, "More")[0], page.ref("Play")]) {
    for (let round = 0; round < 3; round++) await agent.ok("click", { target });
  }
  assert.equal(
    await page.read(
      "document.querySelector('td + td').textContent + document.querySelector('table + button').textContent",
    ),
    "3Pause",
  );
});

test("a list that is drawn again reports only what differs, and a new order is reported as a move", async () => {
  const page = await open(`<ul id="list"></ul><button onclick="draw(names.concat('Newcomer'))">Add</button>
    <button onclick="draw(['Newcomer', ...names])">Sort</button>
    <script>var names = ["Alpha", "Bravo", "Charlie"], draw = (all) => (list.innerHTML = all.map((it) => "<li>" + it).join("")); draw(names)</script>`);
  const added = await agent.ok("click", { target: page.ref("Add") });
  assertHas(added, '+ listitem "Newcomer"');
  assertLacks(added, "Alpha", "Bravo");
  assertHas(await agent.ok("click", { target: page.ref("Sort") }), '~ listitem "Newcomer" (moved to the top)');
});

test("the focus is reported when it moves by itself", async () => {
  await open(`<input aria-label="First"><input aria-label="Second">`);
  assert.match(
    await agent.ok("keyboard", { target: 'textbox "First"', keys: "Tab" }),
    /^~ textbox "Second".*\(focused\)/m,
  );
});

test("find puts the element that a person means in the top three", async () => {
  const product = (name) =>
    `<div><h3><a href="/p">${name}</a></h3><p>Dishwasher safe.</p><button id="${name}">Add to cart</button></div>`;
  const products = ["Red mug", "Blue plate", "Green mug", "Blue bowl", "Blue mug", "White mug", "Black jug"];
  const page =
    await open(`<header><a href="/s">Search tips</a><a href="/b">Gift box</a><input id="q" name="q" placeholder="Search products">
    <a id="login" href="/l">Login</a><a id="basket" href="/c">Basket</a><button id="x"><i class="icon-close"></i></button></header>
    <p>Use the search to find a mug, blue or not, and add it to your cart.</p><main>${products.map(product).join("")}</main>
    <form><h2>Newsletter</h2><label>Email address <input id="email"></label><label><input id="terms" type="checkbox">I accept the terms</label>
    <label>Country <select id="country"><option>France</select></label><span>Postcode</span><input id="zip"><button id="join">Subscribe</button>
    <button id="cjk">お問い合わせを送信</button></form>`);
  for (const [query, id] of [
    ["search box", "q"],
    ["add to cart for the blue mug", "Blue mug"],
    ["blue plate add button", "Blue plate"],
    ["emial adress", "email"],
    ["subscibe", "join"],
    ["log in", "login"],
    ["sign in link", "login"],
    ["close button", "x"],
    ["terms checkbox", "terms"],
    ["country dropdown", "country"],
    ["postcode field", "zip"],
    ["newsletter button", "join"],
    ["送信", "cjk"],
  ]) {
    const found = await agent.ok("find", { query });
    const wanted = refOf(await agent.ok("snapshot", { target: `css=[id="${id}"]` }), "[ref_");
    assert.ok(
      refsOf(found, "[ref_").slice(0, 3).includes(wanted),
      `${query} should give ${wanted} of ${page.url}:\n${found}`,
    );
  }
  assertHas(await agent.ok("find", { query: "zeppelin button" }), "No matches");
  await agent.fails("invalid_argument", "find", { query: " " });
});
