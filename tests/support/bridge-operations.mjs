// All nine operations of the page bridge, as one walk that each flavour must pass.
import assert from "node:assert/strict";
import { bandsIn } from "./bands.mjs";
import { assertHas, assertLacks } from "./results.mjs";
import { APP_HOST, APP_HTML, openApp } from "./web-app.mjs";

export const PAGE_HOST = "pages.localhost";
const STRICT = { "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; require-trusted-types-for 'script'" };
const STORY = "The keeper climbed the stairs each night, trimmed the wick, and wrote the weather in his book. ";

export const bandsOf = (dataUrl) => bandsIn(Buffer.from(dataUrl.replace("data:image/png;base64,", ""), "base64"));
const coloursOf = (dataUrl) => bandsOf(dataUrl).map(([colour]) => colour);

/** Opens a drawn page, an article with a form under a strict CSP, and then the app. */
export async function openScene(person, site) {
  const drawnUrl = site.page(`<title>Drawn</title><body style="margin: 0">
    <div style="position: fixed; top: 0; width: 100%; height: 30px; background: lime"></div>
    <div style="height: 100vh; background: red"></div><div style="height: 100vh; background: blue"></div>`, { host: PAGE_HOST });
  const articleUrl = site.page(`<title>Lighthouse</title><article><h1>Lighthouse</h1><p>${STORY.repeat(6)}</p>
    <p hidden>Unseen words</p></article><form id="form"><input id="name" value="Ada"><input id="town" value="Old">
    <input type="password" value="hunter2"><input id="agree" type="checkbox"><button disabled>Send</button></form>
    <a href="/one">One</a> <a id="low" href="/two" style="position: absolute; top: 3000px">Two</a>`, { host: PAGE_HOST, headers: STRICT });
  const [drawn, article] = [await person.open(drawnUrl), await person.open(articleUrl)];
  const appUrl = site.page(APP_HTML, { host: APP_HOST });
  const app = await openApp(person, appUrl);
  const [drawnId, articleId] = [await app.tabAt(drawnUrl), await app.tabAt(articleUrl)];
  return { app, appUrl, drawn, drawnUrl, drawnId, article, articleUrl, articleId };
}

const SCRIPT = `const { dom } = aiAssistant;
  window.__scriptHandlers = { async fillIn() {
    await dom.type("#name", " L.");
    await dom.setValue("#town", "{{secret:TOWN}}");
    await Promise.all([dom.waitFor("#agree:checked"), dom.click("#agree")]);
    await dom.scrollIntoView("#low");
    return {
      heading: await dom.getText("h1"), first: (await dom.query("a")).text, links: (await dom.queryAll("a")).length,
      href: await dom.getAttr("#low", "href"), town: await dom.getValue("#town"), password: await dom.getValue("[type=password]"),
      absent: [await dom.exists("#none"), await dom.query("#none")], refusal: await dom.click("button").catch(({ code }) => code),
    };
  } };`;

export async function driveAllOperations(person, scene) {
  const { app, appUrl, drawn, drawnUrl, drawnId, article, articleUrl, articleId } = scene;
  assert.deepEqual(await app.ok("PING"), { alive: true, version: 1 });
  const listed = await app.ok("LIST_TABS");
  assert.deepEqual(listed.find(({ id }) => id === drawnId), { id: drawnId, title: "Drawn", url: drawnUrl, favIconUrl: "", active: false });
  assert.ok(listed.every(({ url }) => url.startsWith("http:")));
  assert.equal((await app.ok("GET_TAB_INFO")).url, appUrl);

  const extracted = await app.ok("EXTRACT_TAB", { tabId: articleId });
  assert.deepEqual([extracted.title, extracted.url, typeof extracted.contentType], ["Lighthouse", articleUrl, "string"]);
  assertHas(extracted.content, STORY.trim());
  assertLacks(extracted.content, "Unseen words", "hunter2");

  assert.deepEqual(coloursOf((await app.ok("CAPTURE_SCREENSHOT", { tabId: drawnId })).dataUrl), ["lime", "red"]);
  await drawn.read("scrollTo(0, 123)");
  const whole = await app.send("CAPTURE_FULL_PAGE", { tabId: drawnId });
  const { screenshots, ...place } = await app.payloadOf(whole);
  assert.deepEqual(screenshots.map(coloursOf), [["lime", "red"], ["blue"]]);
  assert.deepEqual(place, { pageTitle: "Drawn", pageUrl: drawnUrl, truncated: false });
  assert.deepEqual((await app.progressOf(whole)).map(({ step, total, tabId }) => [step, total, tabId]), [[1, 2, drawnId], [2, 2, drawnId]]);
  assert.deepEqual([await drawn.read("scrollY"), await person.frontTabs()], [123, [appUrl]]);

  const wishes = [[articleId, "auto"], [1, "dom"], [drawnId, "auto"], [drawnId, "ocr"]].map(([tabId, mode]) => ({ tabId, mode }));
  const many = await app.send("CAPTURE_MULTI_TAB", { tabs: wishes });
  const gist = ({ title, content, screenshots, error }) => [title, content.includes("keeper"), screenshots.length, error?.code];
  assert.deepEqual((await app.payloadOf(many)).results.map(gist), [
    ["Lighthouse", true, 0, undefined], ["", false, 0, "TAB_NOT_FOUND"], ["Drawn", false, 2, undefined], ["Drawn", false, 1, undefined],
  ]);
  assert.deepEqual((await app.progressOf(many)).map(({ tabId }) => tabId), wishes.map(({ tabId }) => tabId));
  // The drawn page has been in front since, but not by the person's choice.
  assert.equal((await app.ok("EXTRACT_CURRENT_PAGE")).url, articleUrl);

  assert.deepEqual((await app.ok("EXECUTE_SCRIPT", { tabId: articleId, code: SCRIPT, action: "fillIn" })).result, {
    heading: "Lighthouse", first: "One", links: 2, href: "/two", town: "{{secret:TOWN}}", password: "(hidden)",
    absent: [false, null], refusal: "disabled",
  });
  const fields = "[form.elements.name.value, town.value, agree.checked]";
  assert.deepEqual(await article.read(fields), ["Ada L.", "{{secret:TOWN}}", true]);
  await app.assertAnsweredOnce();
}
