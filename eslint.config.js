import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target", "static/dist"]),
  js.configs.recommended,
  { files: ["**/*.ts"], extends: [typescript.configs.recommended] },
  { files: ["*.js", "scripts/**", "tests/**"], languageOptions: { globals: globals.node } },
  // Tests hand functions to the page with `page.evaluate`.
  { files: ["static/**", "tests/**"], languageOptions: { globals: globals.browser } },
  { files: ["page-bridge-wasm/js/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
);
