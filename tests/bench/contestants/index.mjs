// A contestant has a `name`, `connect(browser)`, `join(running)`, `ref(snapshot, label)`, and these actions, each
// taking `call(tool, args)` first: open, listTabs, snapshot, wholeSnapshot, click, fill, evaluate, screenshot,
// submitForm and batch. Its measures for an action that it lacks are left blank.
import { agentBrowser } from "./agent-browser.mjs";
import { chromeDevtools, tunedChromeDevtools } from "./chrome-devtools.mjs";
import { playwright, tunedPlaywright } from "./playwright.mjs";
import { rawCdp } from "./raw-cdp.mjs";
import { tabreins } from "./tabreins.mjs";

export const CONTESTANTS = [tabreins, playwright, tunedPlaywright, chromeDevtools, tunedChromeDevtools, agentBrowser, rawCdp];
