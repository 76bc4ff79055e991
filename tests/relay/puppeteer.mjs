// What a Puppeteer script does, in the same form as Playwright's scenarios.
import assert from "node:assert/strict";
import { connect as connectTo } from "puppeteer-core";
import { taken } from "./pages.mjs";
import { BLUE, RED, outline } from "./pictures.mjs";

const connect = (browserWSEndpoint) => connectTo({ browserWSEndpoint });
const next = (source, event) => new Promise((heard) => source.once(event, heard));
const heading = (where) => where.locator("h1").map((element) => element.textContent).wait();
const json = (page, path) => page.evaluate(`fetch("${path}").then((reply) => reply.json(), String)`);

const visiting = {
  async "navigates and reads the response"({ page, pages }) {
    const response = await page.goto(pages.plain);
    assert.match(await response.text(), /<h1>Plain/);
    assert.deepEqual([await page.title(), page.target().url()], ["Plain", pages.plain]);
  },
  async "tells the browser's version and lists its page"({ page, browser }) {
    assert.match(await browser.version(), /Chrome\/\d+/);
    assert.ok((await browser.pages()).includes(page));
  },
  async "follows a redirect to another site, and goes back"({ page, pages }) {
    await page.goto(pages.plain);
    const response = await page.goto(pages.hop);
    assert.deepEqual([response.request().redirectChain().length, await heading(page)], [1, "Far"]);
    await page.goBack();
    assert.equal(await heading(page), "Plain");
  },
  async "reloads, and sees a navigation within the document"({ page, pages }) {
    await page.goto(pages.plain);
    await page.evaluate("window.mark = 1");
    await page.reload();
    await Promise.all([page.waitForNavigation(), page.evaluate("history.pushState(0, '', '#on')")]);
    assert.deepEqual([await page.evaluate("window.mark"), page.url()], [undefined, `${pages.plain}#on`]);
  },
  async "reports a navigation that fails, and goes on"({ page, pages, site }) {
    const broken = site.route("/broken", (_, response) => void response.destroy());
    await assert.rejects(page.goto(broken), /net::ERR_/);
    await page.waitForFunction("location.protocol === 'chrome-error:'");
    await page.goto(pages.far);
    assert.equal(await heading(page), "Far");
  },
  async "works with handles, and gets a script's error"({ page }) {
    const handle = await page.evaluateHandle(() => ({ list: [1, 2] }));
    assert.deepEqual(await (await handle.getProperty("list")).jsonValue(), [1, 2]);
    await assert.rejects(page.evaluate("missing()"), /missing is not defined/);
  },
  async "fills in a form and submits it"({ page, pages, site }) {
    await page.goto(pages.form);
    await page.type("[name=name]", "Ada");
    await page.click("[name=terms]");
    await page.select("select", "team");
    await Promise.all([page.waitForNavigation(), page.click("button")]);
    assert.deepEqual((await taken(site, "/sent")).fields, { name: "Ada", terms: "on", plan: "team" });
  },
  async "finds a control by its accessible name"({ page, pages }) {
    await page.goto(pages.form);
    assert.equal(await page.$eval("::-p-aria(Send)", (element) => element.tagName), "BUTTON");
    assert.match(JSON.stringify(await page.accessibility.snapshot()), /"role":"checkbox"/);
  },
  async "scrolls to an element and hovers"({ page, pages, site }) {
    await page.goto(pages.tall);
    await page.hover("p");
    await taken(site, "/hovered");
  },
  async "waits for an element that comes late"({ page, pages }) {
    await page.goto(pages.late);
    assert.equal(await (await page.waitForSelector("h2", { visible: true })).evaluate((it) => it.textContent), "Late");
  },
  async "sets content and adds a script"({ page, pages }) {
    await page.goto(pages.plain);
    await page.setContent("<h1>Made</h1>");
    await page.addScriptTag({ content: "document.querySelector('h1').append('!')" });
    assert.equal(await heading(page), "Made!");
  },
  async "reads a frame of the same process"({ page, pages }) {
    await page.goto(pages.sameProcess);
    assert.equal(await heading(await (await page.$("iframe")).contentFrame()), "Plain");
  },
  async "types in a cross-process frame and presses its button"({ page, pages, site }) {
    await page.goto(pages.framed);
    const frame = await page.waitForFrame(pages.far);
    await frame.type("input", "inside");
    await frame.locator("button").click();
    assert.deepEqual((await taken(site, "/far-press")).query, { inside: "" });
  },
  async "reaches a frame within a frame, each of another site"({ page, pages }) {
    await page.goto(pages.nested);
    assert.equal(await heading(await page.waitForFrame(pages.far)), "Far");
  },
  async "evaluates in a worker, and hears it end"({ page, pages }) {
    const [worker] = await Promise.all([next(page, "workercreated"), page.goto(pages.worker)]);
    assert.equal(await worker.evaluate("new Promise((done) => setTimeout(() => done(self.answer)))"), 42);
    await Promise.all([next(page, "workerdestroyed"), page.evaluate("worker.terminate()")]);
  },
  async "gets a popup with its opener"({ page, pages }) {
    await page.goto(pages.opener);
    const [popup] = await Promise.all([next(page, "popup"), page.click("button")]);
    assert.equal(await heading(popup), "Plain");
    assert.equal(popup.target().opener(), page.target());
    await popup.close();
  },
  async "waits for the target that a link opens, and hears it close"({ page, browser, pages }) {
    await page.goto(pages.opener);
    const isOpened = (target) => target.type() === "page" && target.url() === pages.far;
    const [target] = await Promise.all([browser.waitForTarget(isOpened), page.click("a")]);
    await (await target.page()).close();
    assert.ok(!browser.targets().includes(target));
  },
  async "answers dialogs"({ page, pages, site }) {
    await page.goto(pages.dialogs);
    page.on("dialog", (dialog) => dialog.accept(dialog.type()));
    await page.click("button");
    assert.deepEqual((await taken(site, "/answer")).query, { true: "", prompt: "" });
    page.off("dialog");
  },
  async "hears the console and uncaught errors"({ page, pages }) {
    await page.goto(pages.plain);
    const heard = Promise.all([next(page, "console"), next(page, "pageerror")]);
    await page.evaluate("console.log('low', 3); setTimeout(() => { throw new Error('Late') })");
    const [line, error] = await heard;
    assert.match(`${line.text()} ${error.message}`, /^low 3 .*Late/);
  },
  async "waits for a response and reads it"({ page, pages }) {
    await page.goto(pages.plain);
    const [response] = await Promise.all([page.waitForResponse((it) => it.url().endsWith("/data")), json(page, "/data")]);
    assert.deepEqual(await response.json(), { from: "server" });
  },
  async "pictures the viewport, the whole page and one element"({ page, pages }) {
    await page.goto(pages.tall);
    assert.deepEqual(outline(await page.screenshot()), [800, 600, RED, RED]);
    assert.deepEqual(outline(await page.screenshot({ fullPage: true })).slice(1), [2000, RED, BLUE]);
    assert.deepEqual(outline(await (await page.$("p")).screenshot()), [120, 500, BLUE, BLUE]);
  },
  async "prints a PDF"({ page, pages }) {
    await page.goto(pages.plain);
    assert.equal(Buffer.from(await page.pdf()).toString("latin1", 0, 5), "%PDF-");
  },
  async "sets, reads and deletes cookies"({ page, browser, pages }) {
    await page.goto(pages.plain);
    await browser.setCookie({ name: "via", value: "puppeteer", domain: "127.0.0.1" });
    assert.match((await json(page, "/echo")).cookie, /via=puppeteer/);
    await browser.deleteCookie(...(await browser.cookies()).filter(({ name }) => name === "via"));
    assert.doesNotMatch(await page.evaluate("document.cookie"), /via=/);
  },
  async "runs a screencast in a second CDP session, and still takes pictures after it"({ page, pages }) {
    await page.goto(pages.tall);
    const session = await page.createCDPSession();
    const [{ data }] = await Promise.all([next(session, "Page.screencastFrame"), session.send("Page.startScreencast", { format: "png" })]);
    assert.equal(outline(Buffer.from(data, "base64"))[2], RED);
    await session.send("Page.stopScreencast");
    await session.detach();
    await page.evaluate("document.querySelector('div').style.background = 'blue'");
    assert.equal(outline(await page.screenshot())[2], BLUE);
  },
};

const changing = {
  async "intercepts requests, documents included"({ page, pages, site }) {
    await page.setRequestInterception(true);
    page.on("request", (request) => {
      if (request.url().endsWith("/gone")) return request.abort();
      return request.url().endsWith("/made") ? request.respond({ contentType: "text/html", body: "<h1>Made</h1>" }) : request.continue();
    });
    await page.goto(site.url("/made"));
    assert.deepEqual([await heading(page), await json(page, "/data")], ["Made", { from: "server" }]);
    assert.match(await json(page, "/gone"), /Failed to fetch/);
    await page.setRequestInterception(false);
    page.off("request");
    assert.ok((await page.goto(pages.plain)).ok());
  },
  async "signs in by HTTP authentication, with its own headers"({ page, site }) {
    const challenge = { status: 401, headers: { "www-authenticate": "Basic" } };
    const locked = site.route("/locked", ({ headers }) => (headers.authorization ? `<h1>${headers.mark} ${headers["user-agent"]}</h1>` : challenge));
    await page.authenticate({ username: "ada", password: "1843" });
    await page.setExtraHTTPHeaders({ mark: "Marked" });
    await page.setUserAgent({ userAgent: "Robot" });
    await page.goto(locked.replace("127.0.0.1", "locked.localhost"));
    assert.equal(await heading(page), "Marked Robot");
  },
  async "runs an init script and an exposed function, in another time zone"({ page, pages }) {
    await page.evaluateOnNewDocument("window.seed = 20");
    await page.exposeFunction("double", (number) => number * 2);
    await page.emulateTimezone("Asia/Tokyo");
    await page.goto(pages.far);
    assert.deepEqual(await page.evaluate("Promise.all([double(seed), new Date(0).getHours()])"), [40, 9]);
  },
};

async function reconnects({ endpoint, pages }) {
  const first = await connect(endpoint);
  const page = await first.newPage();
  await page.goto(`${pages.worker}?puppeteer`);
  await page.evaluate("window.kept = 7");
  await first.disconnect();
  const second = await connect(endpoint);
  const again = (await second.pages()).find((page) => page.url().endsWith("?puppeteer"));
  assert.equal(await again.evaluate("kept"), 7);
  await again.close();
  await second.disconnect();
}

export const puppeteer = {
  name: "Puppeteer",
  connect,
  newPage: (browser) => browser.newPage(),
  disconnect: (browser) => browser.disconnect(),
  visiting,
  changing,
  reconnects,
};
