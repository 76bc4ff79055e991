// A contestant has a `name`, `connect(browser)`, `ref(snapshot, label)`, and these actions, each
// taking `call(tool, args)` first: open, snapshot, wholeSnapshot, click, fill, evaluate, screenshot
// and submitForm. Its measures for an action that it lacks are left blank.
import { agentBrowser } from "./agent-browser.mjs";
import { chromeDevtools } from "./chrome-devtools.mjs";
import { playwright, tunedPlaywright } from "./playwright.mjs";
import { rawCdp } from "./raw-cdp.mjs";
import { tabreins } from "./tabreins.mjs";

export const CONTESTANTS = [tabreins, playwright, tunedPlaywright, chromeDevtools, agentBrowser, rawCdp];
