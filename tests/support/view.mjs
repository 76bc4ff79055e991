import { writeFile } from "node:fs/promises";
import { evaluate } from "./devtools.mjs";
import { until } from "./until.mjs";

/**
 * A page, cross-process frame or worker as the person sees it, without going through the product.
 * It attaches for one step at a time, so it keeps nothing awake and never sees a dialog.
 */
export class View {
  #devtools;

  constructor(devtools, targetId) {
    this.#devtools = devtools;
    this.targetId = targetId;
  }

  /** Runs `work(send)` with a DevTools session on this target. */
  async session(work) {
    const send = await this.#devtools.attach(this.targetId);
    try {
      return await work(send);
    } finally {
      await send.detach();
    }
  }

  /** The value of an expression, or of a function given JSON arguments, in the page's world. */
  read(script, ...args) {
    return this.session((send) => evaluate(send, script, ...args));
  }

  /** Waits for `script` to be truthy, and gives its value. */
  until(script, ...args) {
    return until(`${script}`, () => this.read(script, ...args));
  }

  /** A real click on the control whose text or label is `label`, or on `css=SELECTOR`. */
  async click(label) {
    const point = await until(`a control for ${label}`, () => this.read(centreOfControl, label));
    const event = { ...point, button: "left", clickCount: 1 };
    await this.session(async (send) => {
      const types = ["mousePressed", "mouseReleased"];
      const sent = types.map((type) => send("Input.dispatchMouseEvent", { type, ...event }));
      // A click may close its own page before it is acknowledged.
      await Promise.all(sent).catch((error) => error.gone || Promise.reject(error));
    });
  }

  /** Types into whatever has the focus. */
  type(text) {
    return this.session((send) => send("Input.insertText", { text }));
  }

  /** Presses Enter, Escape or Tab. */
  press(key) {
    const event = { key, windowsVirtualKeyCode: { Enter: 13, Escape: 27, Tab: 9 }[key] };
    return this.session(async (send) => {
      await send("Input.dispatchKeyEvent", { type: "keyDown", text: key === "Enter" ? "\r" : undefined, ...event });
      await send("Input.dispatchKeyEvent", { type: "keyUp", ...event });
    });
  }

  /** Saves a PNG of the page, which must be in front. */
  screenshot(path, { colorScheme = "light" } = {}) {
    return this.session(async (send) => {
      const features = [{ name: "prefers-color-scheme", value: colorScheme }];
      await send("Emulation.setEmulatedMedia", { features });
      await writeFile(path, (await send("Page.captureScreenshot")).data, "base64");
    });
  }

  bringToFront() {
    return this.#devtools.send("Target.activateTarget", { targetId: this.targetId });
  }

  close() {
    return this.#devtools.send("Target.closeTarget", { targetId: this.targetId });
  }
}

// Runs in the page.
export function centreOfControl(label) {
  const bySelector = label.startsWith("css=");
  const selector = bySelector ? label.slice(4) : "button, a, label, summary, input, [role]";
  const control = [...document.querySelectorAll(selector)].find((element) => {
    const names = [element.textContent.trim(), element.ariaLabel];
    return (bySelector || names.includes(label)) && !element.disabled && element.checkVisibility();
  });
  if (!control) return null;
  control.scrollIntoView({ block: "nearest" });
  const box = control.getBoundingClientRect();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}
