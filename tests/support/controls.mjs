// The person's side of staying in control: our own pages, the toolbar button and the indicator.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./product.mjs";
import { until } from "./until.mjs";

const PICTURES = join(ROOT, "target", "screens");

export async function extensionUrl(person, page) {
  return (await person.worker()).read((page) => chrome.runtime.getURL(page), page);
}

export async function openOptions(person) {
  const options = await person.open(await extensionUrl(person, "options.html"));
  await options.until("document.querySelector('section') !== null");
  return options;
}

/** Waits until the page's text holds `text`, and gives all of it. */
export function showing(view, text) {
  return view.until((text) => document.body?.innerText.includes(text) && document.body.innerText, text);
}

export function promptClosed(person) {
  return until("the prompt to close", async () => (await person.pages("prompt.html")).length === 0);
}

/** Clicks `label` in the prompt that `call` brings up, and gives the call's result. */
export async function answered(person, label, call) {
  const [result] = await Promise.all([call, person.answer(label)]);
  await promptClosed(person);
  return result;
}

/** Presses the toolbar button over the tab at `url`. */
export async function pressToolbar(person, url) {
  if (person.pressToolbar) return (await person.page(url)).bringToFront().then(() => person.pressToolbar());
  const id = await (await person.worker()).read("chrome.runtime.id");
  const { targetInfos } = await person.devtools.send("Target.getTargets", { filter: [{ type: "tab" }] });
  const { targetId } = targetInfos.find((tab) => tab.url === url);
  await person.devtools.send("Extensions.triggerAction", { id, targetId });
}

export async function badgeBecomes(person, url, text) {
  const worker = await person.worker();
  const badge = async (url, text) => {
    const tab = (await chrome.tabs.query({})).find((tab) => tab.url === url);
    return tab && (await chrome.action.getBadgeText({ tabId: tab.id })) === text;
  };
  await worker.until(badge, url, text);
}

/** The centre of the indicator's button named `label`, if it is shown. Its shadow root is closed to scripts. */
export function indicatorButton(view, label) {
  return view.session(async (send) => {
    const { nodes } = await send("Accessibility.getFullAXTree");
    const button = nodes.find(({ role, name }) => role?.value === "button" && name?.value === label);
    if (!button) return undefined;
    // The bar may change between the two questions.
    const box = await send("DOM.getBoxModel", { backendNodeId: button.backendDOMNodeId }).catch(() => undefined);
    if (!box) return undefined;
    const { content } = box.model;
    return { x: (content[0] + content[4]) / 2, y: (content[1] + content[5]) / 2 };
  });
}

export async function pressIndicator(view, label) {
  const point = await until(`the indicator's ${label}`, () => indicatorButton(view, label));
  await view.session(async (send) => {
    for (const type of ["mousePressed", "mouseReleased"]) {
      await send("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount: 1 });
    }
  });
}

/** The value of `script` run on the indicator's closed shadow root. */
export function inIndicator(view, script) {
  return view.session(async (send) => {
    const { result } = await send("Runtime.evaluate", { expression: "document.querySelector('tabreins-indicator')" });
    const { node } = await send("DOM.describeNode", { objectId: result.objectId, pierce: true });
    const { object } = await send("DOM.resolveNode", { backendNodeId: node.shadowRoots[0].backendNodeId });
    const call = { functionDeclaration: `${script}`, objectId: object.objectId, arguments: [{ objectId: object.objectId }] };
    return (await send("Runtime.callFunctionOn", { ...call, returnByValue: true })).result.value;
  });
}

export const hasIndicator = () => document.querySelector("tabreins-indicator") !== null;

/** With TABREINS_SCREENS=1, leaves pictures of the page in target/screens for someone to look at. */
export async function photograph(view, name) {
  if (!process.env.TABREINS_SCREENS) return;
  await view.until("!document.querySelector('button:disabled')");
  mkdirSync(PICTURES, { recursive: true });
  for (const colorScheme of ["light", "dark"]) {
    await view.screenshot(join(PICTURES, `${name}-${colorScheme}.png`), { colorScheme });
  }
}
