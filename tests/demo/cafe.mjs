// A café's page with ten faults, planted so that there is something to find. `/cafe?fixed` has none of them.
import { setTimeout as sleep } from "node:timers/promises";

export const FAULTS = ["hero", "shift", "task", "styles", "click", "api", "exception", "label", "contrast", "alt"];

const CIRCLES = Array.from({ length: 150 }, (_, n) => `<circle cx="${(n * 137) % 800}" cy="${(n * 71) % 300}" r="30" fill="hsl(${n} 50% 50%)"/>`);
/** The browser takes a picture with few bytes for a placeholder. */
export const PICTURE = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 300">${CIRCLES.join("")}</svg>`;

const page = (has, query) => `<!doctype html><html lang="en"><title>Corner Café</title>
<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/cafe/theme.css${query}">
<header><div id="offer" style="height: ${has("shift") ? 0 : 300}px"></div></header>
<main><h1>Corner Café</h1>
  <img id="hero" src="/cafe/hero.svg${query}" width="800" height="300" alt="Our counter">
  <p id="hours" style="color: ${has("contrast") ? "#bbb" : "#444"}">Open daily from 8 to 18</p>
  <p><img id="logo" src="/cafe/logo.svg" width="64" height="24" ${has("alt") ? "" : 'alt="Fair trade"'}>
    ${has("label") ? "Table" : '<label for="table">Table</label>'} <input id="table">
    <button id="order">Add a coffee</button> <output id="cups">0</output>
  <ul id="menu"></ul>
</main>
<script src="/cafe/app.js${query}"></script>`;

const script = (has, query) => `const work = (ms) => { for (const end = performance.now() + ms; performance.now() < end; ); };
function rankDishes() { ${has("task") ? "work(700);" : ""} }
function showOffer() { offer.style.height = "300px"; offer.textContent = "Two coffees for the price of one"; }
function addCoffee() { ${has("click") ? "work(600);" : ""} cups.value++; }
function greet() { document.title = localStorage.guest${has("exception") ? "" : "?"}.trim() ?? document.title; }
async function loadMenu() {
  const reply = await fetch("/cafe/menu${query}");
  if (reply.ok) for (const dish of await reply.json()) menu.appendChild(document.createElement("li")).textContent = dish;
}
setTimeout(rankDishes, 100);
setTimeout(showOffer, 1500);
order.addEventListener("click", addCoffee);
loadMenu();
greet();`;

/** Gives the set of faults that are fixed, which a test may add to. */
export function openCafe(site) {
  const fixed = new Set();
  /** Serves what `answer` gives, after a delay while the `slow` fault is there. */
  function serve(path, type, answer, [slow, ms] = []) {
    site.route(path, async ({ query }) => {
      const has = (fault) => !("fixed" in query) && !fixed.has(fault);
      if (slow && has(slow)) await sleep(ms);
      return { headers: { "content-type": `${type}; charset=utf-8` }, body: answer(has, "fixed" in query ? "?fixed" : "") };
    });
  }
  serve("/cafe", "text/html", page);
  serve("/cafe/app.js", "text/javascript", script);
  serve("/cafe/theme.css", "text/css", () => "body { font: 18px sans-serif; display: flow-root }", ["styles", 1000]);
  serve("/cafe/hero.svg", "image/svg+xml", () => PICTURE, ["hero", 4200]);
  serve("/cafe/logo.svg", "image/svg+xml", () => PICTURE);
  site.route("/cafe/menu", ({ query }) =>
    "fixed" in query || fixed.has("api") ? { json: ["Espresso", "Flat white"] } : { status: 500, json: { error: "no such table: dishes" } },
  );
  return fixed;
}
