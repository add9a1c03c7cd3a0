// The compiler forbids a cycle among the bridge's crates. This holds the rest of the rule: who may use whom.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

const BELOW_PAGE = ["bridge-engine"];
const BELOW_GRID = [...BELOW_PAGE, "bridge-page"];

/** By a crate's folder in page-bridge-wasm. The first that fits counts, and the shell may use them all. */
const MAY_USE = [
  [/^(engine|unpack)$/, []],
  [/^page$/, BELOW_PAGE],
  [/^grid$/, BELOW_GRID],
  [/^runtimes\/grid$/, [...BELOW_GRID, "bridge-grid"]],
  [/^runtimes\//, BELOW_GRID],
  [/^adapters\/records$/, BELOW_GRID],
  [/^adapters\/elements$/, [...BELOW_GRID, "bridge-grid"]],
  [/^adapters\//, [...BELOW_GRID, "bridge-grid", "bridge-records", "bridge-elements"]],
];

const metadata = execFileSync("cargo", ["metadata", "--no-deps", "--offline", "--format-version=1"], { cwd: new URL("../..", import.meta.url) });
const crates = JSON.parse(metadata).packages.flatMap(({ manifest_path: path, dependencies }) => {
  const folder = path.replaceAll("\\", "/").match(/page-bridge-wasm\/(.+)\/Cargo.toml$/)?.[1];
  return folder && folder !== "shell" ? [{ folder, uses: dependencies.map(({ name }) => name) }] : [];
});

test("each of the bridge's crates uses only the layers that it may know", () => {
  assert.ok(crates.length >= MAY_USE.length);
  for (const { folder, uses } of crates) {
    const allowed = MAY_USE.find(([pattern]) => pattern.test(folder))?.[1];
    assert.ok(allowed, `${folder} is in no layer`);
    assert.deepEqual(uses.filter((name) => name.startsWith("bridge-") && !allowed.includes(name)), [], folder);
  }
});

test("the engine has no JavaScript", () => {
  const { uses } = crates.find(({ folder }) => folder === "engine");
  assert.deepEqual(uses.filter((name) => /^(js-sys|web-sys|wasm-bindgen)/.test(name)), []);
});
