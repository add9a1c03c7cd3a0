// The platforms that the programs are shipped for.

import { join } from "node:path";

/** Rust's target, by npm's names for the system and the CPU. With musl a program needs no library of the system's. */
const TARGETS = {
  "linux-x64": "x86_64-unknown-linux-musl",
  "linux-arm64": "aarch64-unknown-linux-musl",
  "darwin-x64": "x86_64-apple-darwin",
  "darwin-arm64": "aarch64-apple-darwin",
  "win32-x64": "x86_64-pc-windows-gnu",
};
const TARGET_DIR = process.env.CARGO_TARGET_DIR ?? join(import.meta.dirname, "../target");

/** @typedef {typeof PLATFORMS[number]} Platform */
export const PLATFORMS = Object.entries(TARGETS).map(([name, target]) => {
  const [os, cpu] = name.split("-");
  const programs = ["vtable-hub", "vtable-shim"].map((program) => (os === "win32" ? `${program}.exe` : program));
  return { name, os, cpu, target, programs, folder: join(TARGET_DIR, target, "release") };
});

/** By default, this machine's. */
export function platformNamed(name = `${process.platform}-${process.arch}`) {
  const platform = PLATFORMS.find((platform) => platform.name === name);
  if (!platform) throw new Error(`${name} is not one of ${Object.keys(TARGETS).join(", ")}.`);
  return platform;
}
