import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./scratch.mjs";

/** The folder of a password manager. It shows its menu in a page, or at a click on an element, that is marked for it. */
export function passwordManager() {
  const folder = scratch();
  for (const [name, content] of Object.entries({
    "manifest.json": JSON.stringify({
      manifest_version: 3,
      name: "Keyring",
      version: "1",
      content_scripts: [{ matches: ["<all_urls>"], js: ["content.js"] }],
      web_accessible_resources: [{ matches: ["<all_urls>"], resources: ["menu.html"] }],
    }),
    "menu.html": `<body style="background: blue"><button>Saved password</button>`,
    "content.js": `const show = () => document.body.append(
        Object.assign(document.createElement("iframe"), { id: "menu", src: chrome.runtime.getURL("menu.html") }));
      if (document.querySelector("[data-menu=always]")) show();
      document.querySelector("[data-menu=on-click]")?.addEventListener("click", show);`,
  })) {
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
