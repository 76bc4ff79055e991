// On a large page an action reads only what changed. Nothing that a whole reading would find may get past it.
import { test } from "node:test";
import { assertHas, launched } from "./support/index.mjs";

const { agent, open } = await launched();
const PATIENT = { timeout_ms: 60_000 };
const row = (_, n) => `<div class="row"><a href="/${n}">Order ${n}</a> <b>New</b> <i>Hint ${n}</i></div>`;
const page = await open(`<style>.off, .row:not(:hover) i { display: none }</style>
  <main id="list">${Array.from({ length: 900 }, row).join("\n")}</main>`);
const report = () => agent.ok("wait", { ms: 1, ...PATIENT });
await agent.ok("snapshot", { scope: "page", ...PATIENT });

// Runs in the page.
function changeAtRandom(seed) {
  let state = seed * 7919;
  const pick = (among) => among[(state = (state * 48271) % 2147483647) % among.length];
  const list = document.getElementById("list");
  const changes = [
    (row) => row.remove(),
    (row) => row.classList.toggle("off"),
    (row) => pick(list.children).after(row),
    (row) => row.before(`Note ${state}`),
    (row) => [...list.childNodes].filter((node) => node.data?.trim()).forEach((note) => row.append(note)),
    (row) => (row.firstElementChild.textContent = `Renamed ${state}`),
    (row) => row.insertAdjacentHTML("beforeend", `<input id="f${state}"><label for="f${state}">Field ${state}</label>`),
    () => [...list.querySelectorAll("input")].forEach((field) => (field.value = state)),
    () => list.querySelector("label")?.remove(),
    () => list.setAttribute("aria-label", `List ${state}`),
  ];
  for (let count = 0; count < 4; count++) pick(changes)(pick(list.children));
}

test("a row in the middle of a long list shows what only :hover reveals", async () => {
  await agent.ok("mouse", { action: "hover", target: 'link "Order 450"', ...PATIENT });
  assertHas(await agent.ok("mouse", { action: "hover", target: 'link "Order 452"', ...PATIENT }), "Hint 452");
});

test("a child that is placed far from its neighbours is read while it is in view", async () => {
  const tip = `<p id="tip" style="position: absolute; right: 0">Free delivery</p>`;
  await page.read((tip) => document.getElementById("list").children[800].insertAdjacentHTML("afterend", tip), tip);
  await page.read("tip.style.top = `${scrollY + 100}px`");
  assertHas(await report(), '+ text "Free delivery"');
  await page.read("void document.styleSheets[0].insertRule('#tip { visibility: hidden }')");
  assertHas(await report(), '- text "Free delivery"');
});

test("a dialog that is added later, or gets its role later, shuts the list off", async () => {
  const cover = `<div id="cover" aria-modal="true" style="position: fixed; inset: 0; background: #0008"><button>Agree</button></div>`;
  for (const html of [cover, cover.replace("<div", `<div role="dialog"`)]) {
    await page.read((html) => document.body.insertAdjacentHTML("beforeend", html), html);
    await report();
    await page.read("cover.setAttribute('role', 'dialog')");
    assertHas(await agent.ok("snapshot", PATIENT), "behind the modal dialog");
    await page.read("cover.remove()");
    await report();
  }
});

test("after random changes, a reading of the whole page finds nothing that was not reported", async () => {
  await page.read("document.querySelector('style').append('.row i { display: none }')");
  for (let seed = 1; seed <= 12; seed++) {
    await page.read(changeAtRandom, seed);
    await report();
    if (seed % 4 > 0) continue;
    // A new style sheet has everything read again.
    await page.read("void document.head.append(document.createElement('style'))");
    assertHas(await report(), "Nothing changed on the page");
  }
});
