/* global ChromeUtils, Components, WebExtensionPolicy, content, sendAsyncMessage */
// What `view.mjs` is for Chromium. There is no `session`, because Firefox does not speak CDP.
import { writeFile } from "node:fs/promises";
import { until } from "./until.mjs";
import { centreOfControl } from "./view.mjs";

/** An expression for the value of `script`, awaited and wrapped as JSON. */
function asJson(script, args) {
  const value = typeof script === "function" ? `(${script})(...${JSON.stringify(args)})` : script;
  return { value, wrap: "async (value) => JSON.stringify([await value].filter((it) => it !== undefined))" };
}

export async function evaluateIn(bidi, context, script, ...args) {
  const { value, wrap } = asJson(script, args);
  const common = { target: { context }, awaitPromise: true };
  const checked = ({ result, exceptionDetails }) => {
    if (exceptionDetails) throw new Error(exceptionDetails.text);
    return result;
  };
  const result = checked(await bidi.send("script.evaluate", { ...common, expression: value, resultOwnership: "root" }));
  if (!result.handle) return result.type === "null" ? null : result.type === "number" ? +result.value : result.value;
  const call = { ...common, functionDeclaration: wrap, arguments: [{ handle: result.handle }] };
  return JSON.parse(checked(await bidi.send("script.callFunction", call)).value)[0];
}

/** A web page or frame. */
export class WebView {
  constructor(person, context) {
    Object.assign(this, { person, context });
  }

  read(script, ...args) {
    return evaluateIn(this.person.bidi, this.context, script, ...args);
  }

  until(script, ...args) {
    return until(`${script}`, () => this.read(script, ...args));
  }

  async click(label) {
    await this.press(await until(`a control for ${label}`, () => this.read(centreOfControl, label)));
  }

  press({ x, y }) {
    const steps = ["pointerMove", "pointerDown", "pointerUp"].map((type) => ({ type, x, y, button: 0 }));
    return this.#perform("pointer", steps);
  }

  type(text) {
    const steps = [...text].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value })));
    return this.#perform("key", steps);
  }

  async screenshot(path) {
    await writeFile(path, (await this.#send("browsingContext.captureScreenshot")).data, "base64");
  }

  bringToFront() {
    return this.#send("browsingContext.activate");
  }

  close() {
    return this.#send("browsingContext.close");
  }

  #perform(type, actions) {
    return this.#send("input.performActions", { actions: [{ type, id: type, actions }] });
  }

  #send(method, params) {
    return this.person.bidi.send(method, { context: this.context, ...params });
  }
}

/** A page of the extension, its "sidebar", or its event page when `context` is its id. BiDi reaches none, so a frame script does. */
export class ExtensionView extends WebView {
  async read(script, ...args) {
    const { value, wrap } = asJson(script, args);
    return JSON.parse((await this.#inFrame(evaluateHere, `(${wrap})(${value})`)) ?? "[]")[0];
  }

  press(point) {
    return this.#inFrame(pressHere, point);
  }

  type(text) {
    return this.read((text) => document.execCommand("insertText", false, text), text);
  }

  #inFrame(work, argument) {
    const script = `(${answerWith})(NAME, () => (${work})(${JSON.stringify(argument)}))`;
    return this.person.inBrowser(runFrameScript, this.context, script);
  }
}

// Runs in the browser's window. A page that is not there, or closes, gives nothing.
function runFrameScript(context, script) {
  const { NavigableManager } = ChromeUtils.importESModule("chrome://remote/content/shared/NavigableManager.sys.mjs");
  const eventPage = WebExtensionPolicy.getByID(context)?.extension.backgroundContext?.xulBrowser;
  const sidebar = context === "sidebar" && window.SidebarController.browser.contentDocument.querySelector("browser");
  const messages = (sidebar || (eventPage ?? NavigableManager.getBrowserById(context)))?.messageManager;
  if (!messages) return undefined;
  const name = crypto.randomUUID();
  return new Promise((resolve, reject) => {
    messages.addMessageListener(name, ({ data }) => (data.error ? reject(data.error) : resolve(data.value)), true);
    messages.loadFrameScript(`data:,${encodeURIComponent(script.replace("NAME", JSON.stringify(name)))}`, false);
  });
}

// These run as a frame script.
async function answerWith(name, work) {
  try {
    sendAsyncMessage(name, { value: await work() });
  } catch (error) {
    sendAsyncMessage(name, { error: `${error}` });
  }
}

function evaluateHere(expression) {
  const sandbox = Components.utils.Sandbox(content, { sandboxPrototype: content, wantXrays: false });
  return Components.utils.evalInSandbox(expression.replaceAll("globalThis", "window"), sandbox);
}

function pressHere({ x, y }) {
  for (const type of ["mousedown", "mouseup"]) content.synthesizeMouseEvent(type, x, y, { clickCount: 1 });
}
