// The licences of the code that is built into what is shipped.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";

const ROOT = join(import.meta.dirname, "..");
const LICENCE_FILE = /^(licen[cs]e|copying|copyright|notice|unlicense)/i;
const INTRODUCTION = `This includes SQLite, which is in the public domain, and Rust's standard library (MIT OR Apache-2.0). Programs for Linux
include musl (MIT; copyright Rich Felker and others), and those for Windows the runtime of MinGW-w64
(https://www.mingw-w64.org). It also includes code of these projects.`;

/** @typedef {{ name: string, version: string, license?: string, folder: string }} Dependency */

/** @type {(program: string, args: string[]) => string} */
const run = (program, args) => execFileSync(program, args, { cwd: ROOT, encoding: "utf8", maxBuffer: Infinity });

/**
 * @param {string[]} roots crates of this workspace
 * @param {string} target
 * @returns {Dependency[]}
 */
function cratesOf(roots, target) {
  const tree = run("cargo", ["tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", `--target=${target}`, ...roots.map((root) => `--package=${root}`)]);
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  /** @type {{ packages: (Dependency & { source: string | null, manifest_path: string })[] }} */
  const { packages } = JSON.parse(run("cargo", ["metadata", "--locked", "--format-version=1", `--filter-platform=${target}`]));
  return packages.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`)).map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

export const ofBridge = () => cratesOf(["vtable-page-bridge", "bridge-unpack"], "wasm32-unknown-unknown");

/** @param {string} target */
export const ofPrograms = (target) => cratesOf(["vtable-hub", "vtable-shim"], target);

/** @returns {Dependency[]} */
export function ofDemo() {
  /** @type {{ packages: Record<string, Dependency & { dev?: boolean, link?: boolean }> }} */
  const { packages } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
  return Object.entries(packages)
    .filter(([path, { dev, link }]) => path && !dev && !link && existsSync(join(ROOT, path)))
    .map(([path, entry]) => ({ ...entry, name: path.replace(/.*node_modules\//, ""), folder: join(ROOT, path) }));
}

/**
 * Lists them, and then gives each distinct licence text once.
 * @param {Dependency[]} dependencies
 */
export function noticesOf(dependencies) {
  const byTitle = new Map(dependencies.map((one) => [`${one.name} ${one.version}`, one]));
  /** @type {Map<string, string[]>} */
  const usersByText = new Map();
  for (const [title, { folder }] of byTitle) {
    for (const file of readdirSync(folder, { withFileTypes: true }).filter((file) => file.isFile() && LICENCE_FILE.test(file.name))) {
      const text = readFileSync(join(folder, file.name), "utf8").trim();
      usersByText.set(text, [...(usersByText.get(text) ?? []), title]);
    }
  }
  const list = [...byTitle].map(([title, { license }]) => `${title}: ${license ?? "see its own text"}`).sort();
  const texts = [...usersByText].map(([text, users]) => `${"=".repeat(80)}\n${users.join(", ")}\n\n${text}`);
  return `${[INTRODUCTION, list.join("\n"), ...texts].join("\n\n")}\n`;
}
