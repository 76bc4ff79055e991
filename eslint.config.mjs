import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/", "target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "prefer-const": "error" } },
  // tsc checks the extension's names, with types.
  { files: ["extension-shell/**", "docs/bridge-example/**"], rules: { "no-undef": "off" } },
  {
    // The worker wraps the scripts for the page, so a name may be used elsewhere.
    files: ["extension-shell/page-world/**"],
    languageOptions: { sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local" }], "prefer-const": "off" },
  },
  { files: ["**/*.jsx"], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } } },
  { files: ["packaging/**"], languageOptions: { globals: globals.node } },
  // Tests run in Node and send functions into pages and the worker.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser, ...globals.webextensions } } },
];
