// What a Playwright script does. Each scenario gets `{page, browser, endpoint, site, pages}`. Those under `changing`
// leave their page altered, and so get one of their own.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { until } from "../support/until.mjs";
import { taken } from "./pages.mjs";
import { BLUE, RED, outline } from "./pictures.mjs";

const fetched = (page, path) => page.evaluate((path) => fetch(path).then((reply) => reply.json(), String), path);

const visiting = {
  async "navigates and reads the response"({ page, pages }) {
    const response = await page.goto(pages.plain);
    assert.deepEqual([response.status(), await page.title()], [200, "Plain"]);
    assert.match(await response.text(), /<h1>Plain/);
  },
  async "follows a redirect to another site, and goes back and forward"({ page, pages }) {
    await page.goto(pages.plain);
    await page.goto(pages.hop);
    assert.equal(await page.evaluate("location.href"), pages.far);
    await page.goBack();
    assert.equal(await page.textContent("h1"), "Plain");
    await page.goForward();
    assert.equal(await page.textContent("h1"), "Far");
  },
  async "passes values and handles to scripts, and gets their errors"({ page }) {
    const handle = await page.evaluateHandle(() => ({ text: "é😀" }));
    assert.deepEqual(await page.evaluate(([it, more]) => [it.text, more], [handle, 2]), ["é😀", 2]);
    await assert.rejects(page.evaluate("missing()"), /missing is not defined/);
  },
  async "sends and receives a value too long for one native message"({ page }) {
    const text = '"ü'.repeat(250_000);
    assert.ok((await page.evaluate((text) => text + "!", text)) === `${text}!`);
  },
  async "fills in a form and submits it"({ page, pages, site }) {
    await page.goto(pages.form);
    await page.getByRole("textbox").fill("Ada");
    await page.getByRole("checkbox").check();
    await page.getByRole("combobox").selectOption("team");
    await page.getByRole("button", { name: "Send" }).click();
    assert.deepEqual((await taken(site, "/sent")).fields, { name: "Ada", terms: "on", plan: "team" });
  },
  async "types key by key"({ page, pages, site }) {
    await page.goto(pages.form);
    await page.focus("[name=name]");
    await page.keyboard.type("Adam");
    for (const key of ["Backspace", "Enter"]) await page.keyboard.press(key);
    await page.waitForURL("**/sent");
    assert.equal((await taken(site, "/sent")).fields.name, "Ada");
  },
  async "hovers and turns the wheel"({ page, pages, site }) {
    await page.goto(pages.tall);
    await page.mouse.wheel(0, 300);
    await page.waitForFunction("scrollY === 300");
    await page.hover("p");
    await taken(site, "/hovered");
  },
  async "waits for an element that comes late"({ page, pages }) {
    await page.goto(pages.late, { waitUntil: "commit" });
    assert.equal(await page.locator("h2").textContent(), "Late");
  },
  async "sets content and takes an ARIA snapshot"({ page, pages }) {
    await page.goto(pages.plain);
    await page.setContent("<button>Made</button>");
    assert.equal(await page.locator("body").ariaSnapshot(), '- button "Made"');
  },
  async "reads a frame of the same process"({ page, pages }) {
    await page.goto(pages.sameProcess);
    assert.equal(await page.frameLocator("iframe").locator("h1").textContent(), "Plain");
  },
  async "types and clicks in a cross-process frame"({ page, pages, site }) {
    await page.goto(pages.framed);
    const frame = page.frameLocator("iframe");
    await frame.locator("input").fill("inside");
    await frame.locator("button").click();
    assert.deepEqual((await taken(site, "/far-press")).query, { inside: "" });
  },
  async "reaches a frame within a frame, each of another site"({ page, pages }) {
    await page.goto(pages.nested);
    assert.equal(await page.frameLocator("iframe").frameLocator("iframe").locator("h1").textContent(), "Far");
  },
  async "evaluates in a worker, and hears it end"({ page, pages }) {
    const [worker] = await Promise.all([page.waitForEvent("worker"), page.goto(pages.worker)]);
    assert.equal(await worker.evaluate("answer"), 42);
    await Promise.all([new Promise((ended) => worker.once("close", ended)), page.evaluate("worker.terminate()")]);
  },
  async "gets a popup with its opener"({ page, pages }) {
    await page.goto(pages.opener);
    const [popup] = await Promise.all([page.waitForEvent("popup"), page.click("button")]);
    assert.equal(await popup.textContent("h1"), "Plain");
    assert.equal(await popup.opener(), page);
    await Promise.all([popup.waitForEvent("close"), popup.evaluate("setTimeout(close)")]);
  },
  async "gets the tab that a link opens on another site"({ page, pages }) {
    await page.goto(pages.opener);
    const [opened] = await Promise.all([page.context().waitForEvent("page"), page.click("text=Link")]);
    assert.equal(await opened.textContent("h1"), "Far");
    await opened.close();
  },
  async "answers dialogs"({ page, pages, site }) {
    await page.goto(pages.dialogs);
    const answer = (dialog) => (dialog.message() === "Sure?" ? dialog.dismiss() : dialog.accept("Ada"));
    page.on("dialog", answer);
    await page.click("button");
    assert.deepEqual((await taken(site, "/answer")).query, { false: "", Ada: "" });
    page.off("dialog", answer);
  },
  async "hears the console and uncaught errors"({ page }) {
    const heard = Promise.all([page.waitForEvent("console", (it) => it.type() === "warning"), page.waitForEvent("pageerror")]);
    await page.evaluate("console.warn('low', 3); setTimeout(() => { throw new Error('Late') })");
    const [line, error] = await heard;
    assert.deepEqual([line.text(), error.message], ["low 3", "Late"]);
  },
  async "fulfils, aborts and alters requests, and stops doing so"({ page, pages }) {
    await page.goto(pages.plain);
    await page.route("**/data", (route) => route.fulfill({ json: { from: "script" } }));
    await page.route("**/gone", (route) => route.abort());
    await page.route("**/echo", (route) => route.continue({ headers: { ...route.request().headers(), mark: "1" } }));
    assert.deepEqual(await fetched(page, "/data"), { from: "script" });
    assert.match(await fetched(page, "/gone"), /Failed to fetch/);
    assert.equal((await fetched(page, "/echo")).mark, "1");
    await page.unrouteAll();
    assert.deepEqual(await fetched(page, "/data"), { from: "server" });
  },
  async "fulfils a navigation"({ page, site }) {
    await page.route("**/made", (route) => route.fulfill({ contentType: "text/html", body: "<h1>Made</h1>" }), { times: 1 });
    await page.goto(site.url("/made"));
    assert.deepEqual([await page.textContent("h1"), site.requestsTo("/made")], ["Made", []]);
  },
  async "pictures the whole page and one element"({ page, pages }) {
    await page.goto(pages.tall);
    assert.deepEqual(outline(await page.screenshot({ fullPage: true })).slice(1), [2000, RED, BLUE]);
    assert.deepEqual(outline(await page.locator("p").screenshot()), [120, 500, BLUE, BLUE]);
  },
  async "prints a PDF"({ page, pages }) {
    await page.goto(pages.plain);
    assert.equal((await page.pdf()).subarray(0, 5).toString(), "%PDF-");
  },
  async "sets and reads cookies"({ page, pages }) {
    await page.goto(pages.plain);
    await page.context().addCookies([{ name: "by", value: "playwright", url: pages.plain }]);
    assert.match((await fetched(page, "/echo")).cookie, /by=playwright/);
    assert.ok((await page.context().cookies()).some(({ value }) => value === "playwright"));
  },
  async "gives a file chooser some bytes"({ page }) {
    await page.setContent("<input type=file>");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("input")]);
    await chooser.setFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("Bytes") });
    assert.equal(await page.$eval("input", (input) => input.files[0].text()), "Bytes");
  },
  async "hears of a download"({ page, pages }) {
    await page.goto(pages.opener);
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#file")]);
    assert.deepEqual([download.suggestedFilename(), await download.failure()], ["report.txt", null]);
  },
  async "opens a second CDP session, which leaves the first as it was"({ page, pages }) {
    await page.goto(pages.plain);
    const [session, contexts] = [await page.context().newCDPSession(page), []];
    session.on("Runtime.executionContextCreated", ({ context }) => contexts.push(context.origin));
    await session.send("Runtime.enable");
    assert.equal((await session.send("Runtime.evaluate", { expression: "document.title" })).result.value, "Plain");
    assert.ok(contexts.includes(new URL(pages.plain).origin));
    for (const method of ["Runtime.disable", "Page.disable"]) await session.send(method);
    await session.detach();
    await page.goto(pages.far);
    assert.equal(await page.textContent("h1"), "Far");
  },
};

const changing = {
  async "runs an init script and an exposed function, in frames too"({ page, pages }) {
    await page.addInitScript("window.seed = 20");
    await page.exposeFunction("double", (number) => number * 2);
    await page.goto(pages.framed);
    assert.deepEqual(await Promise.all(page.frames().map((frame) => frame.evaluate("double(seed)"))), [40, 40]);
  },
  async "emulates a viewport and a colour scheme"({ page, pages }) {
    await page.setViewportSize({ width: 500, height: 400 });
    await page.emulateMedia({ colorScheme: "dark" });
    await page.goto(pages.tall);
    assert.ok(await page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches"));
    assert.deepEqual(outline(await page.screenshot()), [500, 400, RED, RED]);
  },
};

/** The page is this scenario's own, and so is the connection. */
async function reconnects({ endpoint, pages }) {
  const first = await chromium.connectOverCDP(endpoint);
  const page = await first.contexts()[0].newPage();
  await page.goto(`${pages.framed}?playwright`);
  await page.evaluate("window.kept = 7");
  await first.close();
  const second = await chromium.connectOverCDP(endpoint);
  const again = second.contexts()[0].pages().find((page) => page.url().endsWith("?playwright"));
  assert.equal(await again.evaluate("kept"), 7);
  await until("the frame to be known again", () => again.frames().some((frame) => frame.url() === pages.far));
  assert.equal(await again.frameLocator("iframe").locator("h1").textContent(), "Far");
  await again.close();
  await second.close();
}

export const playwright = {
  name: "Playwright",
  connect: (endpoint) => chromium.connectOverCDP(endpoint),
  newPage: (browser) => browser.contexts()[0].newPage(),
  disconnect: (browser) => browser.close(),
  visiting,
  changing,
  reconnects,
};
