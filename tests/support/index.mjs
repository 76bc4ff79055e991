// What a suite imports. Set up with top-level `await` before the first `test`; whatever was
// started is ended after the last one. TABREINS_TRACE=1 prints every call and its result.
import { after } from "node:test";
import { teardown } from "./teardown.mjs";

export { startAgent } from "./agent.mjs";
export { startChromium } from "./chromium.mjs";
export { connected, everyday, installed } from "./everyday.mjs";
export { launched, watchedBrowser } from "./launched.mjs";
export { COLOURS, pictureOf, square } from "./pictures.mjs";
export { family, killAll, processes, survivors } from "./processes.mjs";
export { BINARY, DIST, EXTENSION, FULL, IN_FIREFOX, ROOT } from "./product.mjs";
export { recording } from "./recording.mjs";
export { assertHas, assertLacks, cursorOf, refOf, refsOf, tabOf, valueOf } from "./results.mjs";
export { scratch } from "./scratch.mjs";
export { shell, startCommand } from "./shell.mjs";
export { deadUrl, startSite } from "./site.mjs";
export { onTeardown } from "./teardown.mjs";
export { until } from "./until.mjs";

after(teardown);
