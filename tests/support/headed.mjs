// A screen with a window manager, a real mouse and a real keyboard, for what a headless browser hides.
//
//   const desktop = await startDesktop();
//   const { person } = await everyday({ chromium: desktop.chromium });
//   await desktop.click(await openOptions(person), "Stop all");
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { PNG } from "pngjs";
import { evaluate } from "./devtools.mjs";
import { ROOT } from "./product.mjs";
import { scratch } from "./scratch.mjs";
import { onTeardown } from "./teardown.mjs";
import { until } from "./until.mjs";
import { centreOfControl } from "./view.mjs";

class Desktop {
  #display;
  #folder;

  constructor(display, folder) {
    this.#display = display;
    this.#folder = folder;
    /** The options that make `startChromium` open its windows here. */
    this.chromium = { display };
  }

  /** Runs xdotool, and gives what it prints. */
  async xdotool(...args) {
    const env = { ...process.env, DISPLAY: this.#display };
    return (await promisify(execFile)("xdotool", args.map(String), { env })).stdout.trim();
  }

  /** Where on the screen a point of a page, side panel or extension screen is. */
  async onScreen(view, { x, y }) {
    const { left, top, zoom } = await until("the page's place on the screen", () => view.session(placeOnScreen));
    return { x: Math.round(left + x * zoom), y: Math.round(top + y * zoom) };
  }

  /** Where on the screen the control is whose text or label is `label`, or `css=SELECTOR`, once it has come to rest. */
  find(view, label) {
    let last;
    return until(`a control for ${label}`, async () => {
      const [before, inPage] = [last, await view.read(centreOfControl, label)];
      last = inPage && (await this.onScreen(view, inPage));
      return last && before?.x === last.x && before.y === last.y && last;
    });
  }

  /** Clicks whatever is on top where that control is. */
  async click(view, label, options) {
    await this.clickAt(await this.find(view, label), options);
  }

  doubleClick(view, label) {
    return this.click(view, label, { count: 2 });
  }

  /** Clicks a point of the screen. The button stays down for `holdMs`, and up for `gapMs` between two clicks. */
  async clickAt({ x, y }, { count = 1, holdMs = 40, gapMs = 100 } = {}) {
    const click = ["mousedown", 1, "sleep", holdMs / 1000, "mouseup", 1];
    const further = Array.from({ length: count - 1 }, () => ["sleep", gapMs / 1000, ...click]);
    await this.xdotool("mousemove", x, y, ...click, ...further.flat());
  }

  /** Presses keys by their X names: `press("alt+shift+s")`, `press("Tab", "Return")`. */
  press(...keys) {
    return this.xdotool("key", ...keys);
  }

  type(text) {
    return this.xdotool("type", "--", text);
  }

  /** The title of the window that has the keyboard, or "" while none has. */
  frontWindow() {
    return this.xdotool("getactivewindow", "getwindowname").catch(() => "");
  }

  /** What the screen shows now, as a `PNG` of pngjs. */
  picture() {
    // Xvfb keeps its screen in this file, in XWD format: a header, a colour map, then rows of blue, green, red and padding.
    const dump = readFileSync(join(this.#folder, "Xvfb_screen0"));
    const [headerBytes, width, height, rowBytes, colours] = [0, 4, 5, 12, 19].map((field) => dump.readUInt32BE(field * 4));
    const picture = new PNG({ width, height });
    for (let pixel = 0; pixel < width * height; pixel++) {
      const from = headerBytes + colours * 12 + Math.floor(pixel / width) * rowBytes + (pixel % width) * 4;
      picture.data.writeUInt32BE(((dump.readUInt32LE(from) << 8) | 0xff) >>> 0, pixel * 4);
    }
    return picture;
  }

  /** The colour that the screen shows at a point, as `#rrggbb`. */
  colourAt({ x, y }) {
    const { data, width } = this.picture();
    return `#${data.toString("hex", (y * width + x) * 4, (y * width + x) * 4 + 3)}`;
  }

  /** With TABREINS_SCREENS=1, leaves a picture of the screen in target/screens for someone to look at. */
  photograph(name) {
    if (!process.env.TABREINS_SCREENS) return;
    const path = join(ROOT, "target", "screens", `${name}.png`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, PNG.sync.write(this.picture()));
  }
}

/** A page knows where its window is, but not where it lies in that window. A mouse event tells it. */
async function placeOnScreen(send) {
  await evaluate(send, () => {
    const note = ({ screenX, screenY, clientX, clientY }) => {
      const zoom = devicePixelRatio;
      if (clientX <= 1 && clientY <= 1) window.placeOnScreen = { left: screenX - clientX * zoom, top: screenY - clientY * zoom, zoom };
    };
    // A frame in that corner would take the event, so then the page is taken to fill the bottom of its window.
    const border = (outerWidth - innerWidth) / 2;
    const guess = { left: screenX + border, top: screenY + outerHeight - innerHeight - border, zoom: 1 };
    window.placeOnScreen = document.elementFromPoint(1, 1)?.localName === "iframe" && guess;
    addEventListener("pointermove", note, { capture: true, once: true });
  });
  await send("Input.dispatchMouseEvent", { type: "mouseMoved", x: 1, y: 1 });
  return evaluate(send, "window.placeOnScreen");
}

async function start(program, args, options) {
  const child = spawn(program, args, { stdio: "ignore", ...options });
  await once(child, "spawn").catch(() => {
    throw new Error(`${program} is missing. On Debian: sudo apt-get install xvfb openbox xdotool`);
  });
  const ended = once(child, "exit");
  onTeardown(() => child.kill() && ended);
  return child;
}

/** Starts a screen of this suite's own. Off Linux it reports the suite as skipped and ends it, so call it first. */
export async function startDesktop({ width = 1400, height = 1000 } = {}) {
  if (process.platform !== "linux") {
    await test(`${process.argv[1]} needs Xvfb, which only Linux has`, { skip: true });
    process.exit(0);
  }
  const folder = scratch();
  const screen = ["-screen", "0", `${width}x${height}x24`, "-fbdir", folder];
  // Xvfb picks a free display, and writes its number once it is ready.
  const server = await start("Xvfb", [...screen, "-nolisten", "tcp", "-noreset", "-nocursor", "-displayfd", "1"], { stdio: ["ignore", "pipe", "ignore"] });
  let number = "";
  server.stdout.on("data", (text) => (number += text));
  await until("Xvfb to start", () => number.endsWith("\n"));
  const display = `:${number.trim()}`;
  await start("openbox", ["--sm-disable"], { env: { PATH: process.env.PATH, HOME: folder, DISPLAY: display } });
  const desktop = new Desktop(display, folder);
  await until("the window manager", () => desktop.xdotool("get_num_desktops").catch(() => false));
  return desktop;
}
