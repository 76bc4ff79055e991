import assert from "node:assert/strict";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { assertHas, assertLacks, cursorOf, launched, refOf } from "./support/index.mjs";

const { agent, open } = await launched();
// An unoptimised build is slow on pages this large, and speed is the benchmarks' subject.
const call = agent.call.bind(agent);
agent.call = (tool, args) => call(tool, { timeout_ms: 120_000, ...args }, { timeout: 180_000 });

const times = (count, html) => Array.from({ length: count }, (_, n) => html(n)).join("");
const orders = (count) =>
  `<table>${times(count, (n) => `<tr><td>Order ${n}<td><button onclick="refunded = ${n}">Refund</button>`)}</table>`;

test("a 5,000-row table fits each budget, says how to get the rest, and find reaches its end", async () => {
  const page = await open(`<h1>Orders</h1>${orders(5000)}`);
  assertHas(page.snapshot, 'row "Order 0"', "screens below");
  for (const [args, budget] of [
    [{}, 4000],
    [{ filter: "interactive" }, 4000],
    [{ max_tokens: 300 }, 300],
  ]) {
    const cut = await agent.ok("snapshot", { scope: "page", ...args });
    assert.ok(cursorOf(cut), cut);
    assert.ok(countTokens(cut) <= budget && countTokens(cut) > budget / 2, `${countTokens(cut)} tokens for ${budget}`);
  }
  const found = await agent.ok("find", { query: "refund order 4987" });
  await agent.ok("click", { target: refOf(found.split("\n")[1], 'button "Refund"') });
  assert.equal(await page.read("refunded"), 4987);
});

test("cursors page through one frozen capture, each line once", async () => {
  const page = await open(orders(300));
  const pages = [await agent.ok("snapshot", { scope: "page", max_tokens: 1000 })];
  await page.read("document.querySelector('table').remove()");
  while (cursorOf(pages.at(-1)))
    pages.push(await agent.ok("snapshot", { cursor: cursorOf(pages.at(-1)), max_tokens: 1000 }));
  assert.ok(pages.length > 3);
  assert.equal(
    pages
      .join("\n")
      .match(/(?<=row "Order )\d+/g)
      .join(),
    times(300, (n) => `${n},`).slice(0, -1),
  );
  assertHas(await agent.fails("invalid_argument", "snapshot", { cursor: "nonsense" }), "take a new one");
});

test("text in any script keeps to the budget", async () => {
  const samples = [
    "日本語の長い文章です。",
    "Длинный русский текст. ",
    "😀🎉👩‍👩‍👧 ",
    "a8F3kQ9zXb71+/Zq",
    "1,234.56 | ",
    "नमस्ते दुनिया ",
  ];
  for (const sample of samples) {
    await open(times(200, () => `<p>${sample.repeat(8)}</p>`));
    const cut = await agent.ok("snapshot", { scope: "page", max_tokens: 1000 });
    assert.ok(countTokens(cut) <= 1000, `${countTokens(cut)} tokens of ${sample}`);
  }
});

test("a select with 2,000 options lists a few, and find and fill reach the rest", async () => {
  const page = await open(
    `<select id="town" aria-label="Town">${times(2000, (n) => `<option>Town ${n}`)}</select><button>Send</button>`,
  );
  assertHas(page.snapshot, "options=2000", 'button "Send"');
  assertLacks(page.snapshot, "Town 1999");
  assertHas(
    await agent.ok("find", { query: "town 1999" }),
    `option "Town 1999" of combobox "Town" [${page.ref("combobox")}]`,
  );
  assertHas(await agent.ok("snapshot", { target: page.ref("combobox") }), "Town 200");
  assertHas(await agent.ok("fill", { fields: [{ target: "combobox", value: "Town 1999" }] }), 'value="Town 1999"');
});

test("on a large page, changes by script, by CSS alone and to controls are all reported", async () => {
  await open(`<style>.menu p, #box ~ p { display: none } .menu:hover p, #box:checked ~ p { display: block } .dark #night { display: block }</style>
    <button onclick="far.firstChild.data = 'Far changed'; field.value = 'Typed afar'; host.shadowRoot.append('In shadow')">Script</button>
    <button onclick="document.body.className = 'dark'">Theme</button><div class="menu"><b>Menu</b><p>Hovered item</p></div>
    <label for="box">Details</label>${orders(2000)}<p id="far">Far</p><input id="field"><p id="night" hidden>Night mode</p>
    <div id="host"><template shadowrootmode="open"></template></div><div><input id="box" type="checkbox" hidden><p>Unfolded</p></div>`);
  assertHas(await agent.ok("click", { target: 'button "Script"' }), "Far changed", 'value="Typed afar"', "In shadow");
  assertHas(await agent.ok("click", { target: 'button "Theme"' }), '+ text "Night mode"');
  assertHas(await agent.ok("mouse", { action: "hover", target: "text=Menu" }), '+ text "Hovered item"');
  assertHas(await agent.ok("click", { target: "css=label" }), '+ text "Unfolded"');
  assertHas(await agent.ok("click", { target: 'row "Order 1500" >> button' }), "Nothing changed");
});

test("a document nested 5,000 deep is seen to its bottom", async () => {
  // Boxes that deep overflow the browser's own layout, so the wrappers have none.
  const page = await open(`<body><script>
    let inner = Object.assign(document.createElement("button"), { textContent: "Bottom", onclick: () => document.body.append("Reached") });
    for (let depth = 0; depth < 5000; depth++) {
      const outer = document.createElement("div");
      outer.style.display = "contents";
      outer.append(inner);
      inner = outer;
    }
    document.body.append(inner);
  </script>`);
  assertHas(await agent.ok("find", { query: "bottom" }), page.ref('button "Bottom"'));
  assertHas(await agent.ok("click", { target: "text=Bottom" }), '+ text "Reached"');
});

test("past 300,000 elements the whole page is too_large, and the viewport still works", async () => {
  const page = await open(
    `<button onclick="hit = true">Top</button><div style="height: 3000px"></div><div hidden>${"<br>".repeat(300_001)}</div>`,
  );
  assertHas(await agent.fails("too_large", "snapshot", { scope: "page" }), "300000");
  await agent.fails("too_large", "find", { query: "top" });
  assertHas(await agent.ok("click", { target: page.ref('button "Top"') }), "Outside the viewport");
  assert.equal(await page.read("hit"), true);
});

test("on a large page, what is clickable only by a listener is found behind thousands of others", async () => {
  const links = `<a href="#">Link</a>`.repeat(3500);
  const page = await open(`${links}<div id="plain">Plain tile</div><div id="host"></div><script>
    for (const link of document.links) link.addEventListener("click", () => {});
    const inner = host.attachShadow({ mode: "open" }).appendChild(document.createElement("div"));
    inner.textContent = "Shadow tile";
    for (const tile of [plain, inner]) tile.addEventListener("click", () => (window.pressed = tile.textContent));
    scrollTo(0, document.body.scrollHeight)</script>`);
  for (const name of ["Plain tile", "Shadow tile"]) {
    await agent.ok("click", { target: page.ref(`"${name}"`) });
    assert.equal(await page.read("pressed"), name);
  }
});
