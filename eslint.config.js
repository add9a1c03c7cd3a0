import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

/** Defined by tests/support/page/app.js and the scripts before it. */
const TEST_APP = "VTable InputEditor ListEditor app mount mountGrid mountControls addTable baseRecords baseColumns validating drawnText screenOf plain".split(" ");

export default defineConfig(
  globalIgnores(["target", "static/dist"]),
  js.configs.recommended,
  { files: ["**/*.{ts,tsx}"], extends: [typescript.configs.recommended] },
  { files: ["*.js", "bench/**", "examples/**", "launcher/**", "scripts/**", "tests/**"], languageOptions: { globals: globals.node } },
  // Tests hand functions to the page with `page.evaluate`.
  { files: ["package/**", "static/**", "tests/**"], languageOptions: { globals: globals.browser } },
  // The test app's globals, which those functions use.
  { files: ["tests/browser/**", "tests/extension/**", "tests/managed/**", "tests/released/**", "tests/support/**"], languageOptions: { globals: Object.fromEntries(TEST_APP.map((name) => [name, "readonly"])) } },
  { files: ["page-bridge-wasm/js/*.js", "mcp-shim/app/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
);
