// No tool of either dialect reaches a blocked site or another session's tab.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertLacks, launched, onTeardown, shell, startAgent } from "./support/index.mjs";

const [BLOCKED, CONTENT] = ["vault.localhost", "Crown jewels"];
const { site, agent: opener, open } = await launched({ flags: ["--session", "work"] });
const { home } = opener;
onTeardown(() => shell(["end", "--mcp", "--session", "work"], { home }));

const WATCHED_PAGE = `<title>${CONTENT}</title><body style="height: 300vh"><h1>${CONTENT}</h1>
  <button>Go</button><input id="text"><input type="file"><script>console.error("${CONTENT}");
  for (const type of ["pointerdown", "pointermove", "keydown", "input", "change", "scroll", "wheel", "focusin", "drop"])
    addEventListener(type, () => navigator.sendBeacon("/touched", type), true);</script>`;
const [url, coordinate, script] = [site.url("/vault", BLOCKED), [20, 20], "fetch('/touched')"];
const pointing = ["left_click", "right_click", "double_click", "triple_click", "hover", "left_click_drag", "scroll"];

/** Each tool with its calls on a tab. One without calls concerns no page. */
const CALLS = {
  claude: {
    tabs_context_mcp: [],
    tabs_create_mcp: [],
    tabs_close_mcp: [],
    update_plan: [],
    browser_batch: [],
    gif_creator: [],
    shortcuts_list: [],
    shortcuts_execute: [],
    navigate: [{ url }, { url: "reload" }],
    computer: [
      ...pointing.map((action) => ({ action, coordinate, start_coordinate: [9, 9], scroll_direction: "down" })),
      ...["type", "key"].flatMap((action) => ["x", "Enter"].map((text) => ({ action, text }))),
      { action: "screenshot" },
      { action: "zoom", region: [0, 0, 99, 99] },
      { action: "wait", duration: 0 },
      { action: "scroll_to", ref: "css=button" },
    ],
    read_page: [{}],
    find: [{ query: "jewels" }],
    form_input: [{ ref: "css=#text", value: "x" }],
    get_page_text: [{}],
    javascript_tool: [{ text: script }],
    read_console_messages: [{}],
    read_network_requests: [{}],
    resize_window: [{ width: 500, height: 500 }],
    file_upload: [{ ref: "css=[type=file]", paths: ["note.txt"] }],
    upload_image: [{ imageId: "ss_1", ref: "css=[type=file]" }, { imageId: "ss_1", coordinate }],
  },
  claudezilla: {
    ...Object.fromEntries(
      `create_window get_tabs close_tab close_window start_loop stop_loop loop_status request_tab_space grant_tab_space
       get_slot_requests diagnose`.split(/\s+/).map((name) => [`firefox_${name}`, []]),
    ),
    firefox_navigate: [{ url }, { url: "reload" }],
    firefox_resize_window: [{ width: 500, height: 500 }],
    firefox_set_viewport: [{ device: "pixel-7" }],
    firefox_get_content: [{}, { selector: "h1", includeHtml: true }],
    firefox_click: [{ selector: "button" }],
    firefox_type: [true, false].map((clear) => ({ selector: "#text", text: "x", clear })),
    firefox_press_key: [{ key: "Enter" }, { key: "x", selector: "#text" }],
    firefox_scroll: [{ y: 300 }, { selector: "button" }],
    firefox_wait_for: [{ text: "jewels" }, { url: "vault" }, { selector: "button" }],
    firefox_screenshot: [{}, { skipReadiness: true }],
    firefox_get_page_state: [{}],
    firefox_diff_page_state: [{}],
    firefox_get_accessibility_snapshot: [{}],
    firefox_get_element: [{ selector: "h1" }],
    firefox_evaluate: [{ expression: script }],
    firefox_get_console: [{}],
    firefox_get_network: [{}, { includeHeaders: true }],
  },
};
const OTHER_NAMES = {
  claude: { list: "tabs_context_mcp", close: "tabs_close_mcp", opening: ["navigate", { url }] },
  claudezilla: { list: "firefox_get_tabs", close: "firefox_close_tab", opening: ["firefox_create_window", { url }] },
};
const CALLERS = { blocked: ["--session", "work", "--block", BLOCKED], not_yours: [] };

for (const [dialect, calls] of Object.entries(CALLS)) {
  for (const [code, flags] of Object.entries(CALLERS)) {
    test(`every tool of ${dialect} answers ${code}, and the page hears nothing`, async () => {
      const caller = await startAgent({ home, flags: ["--dialect", dialect, ...flags] });
      const { tools } = await caller.client.listTools();
      assert.deepEqual(tools.map(({ name }) => name).sort(), Object.keys(calls).sort());
      if (dialect === "claude") {
        writeFileSync(join(caller.cwd, "note.txt"), "note");
        await caller.ok("navigate", { url: site.page("<p>Something to picture") });
        await caller.ok("computer", { action: "screenshot" });
      }
      const { tab: tabId } = await open(WATCHED_PAGE, { host: BLOCKED });
      site.requests.length = 0;

      const { list, close, opening } = OTHER_NAMES[dialect];
      const onTab = Object.entries(calls).flatMap(([name, all]) => all.map((args) => [name, { ...args, tabId }]));
      const batched = calls.browser_batch ? onTab.map(([name, input]) => ["browser_batch", { actions: [{ name, input }] }]) : [];
      for (const [name, args] of [...onTab, ...batched, code === "blocked" ? opening : [close, { tabId }]]) {
        const { text, images, code: got } = await caller.call(name, args);
        assert.deepEqual([got, images], [code, []], `${name} ${JSON.stringify(args)} gave: ${text}`);
        assertLacks(text, CONTENT);
      }
      assertLacks(await caller.ok(list), CONTENT, BLOCKED);
      assert.deepEqual(site.requests, []);
      await opener.ok("click", { tab: tabId, target: "css=button" });
      await site.received("/touched");
      await opener.ok("tabs", { action: "close", tab: tabId });
      await caller.close();
    });
  }
}
