// `make dist`: packs the built programs, the demo and the manual into an archive, beside the npm tarball.

import { execFileSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { noticesOf, ofBridge, ofDemo, ofPrograms } from "./notices.js";
import { HUB } from "./programs.js";

const ROOT = join(import.meta.dirname, "..");
const DIST = join(ROOT, "target/dist");
const CONTENTS = {
  "vtable-hub": HUB,
  "vtable-shim": join(dirname(HUB), "vtable-shim"),
  demo: join(ROOT, "static/dist"),
  docs: join(ROOT, "docs"),
  LICENSE: join(ROOT, "LICENSE"),
  "README.md": join(ROOT, "scripts/dist-readme.md"),
};

const version = execFileSync(HUB, ["--version"], { encoding: "utf8" }).trim().split(" ").at(-1);
const name = `vtable-bridge-${version}-${process.platform}-${process.arch}`;

rmSync(DIST, { recursive: true, force: true });
for (const [entry, source] of Object.entries(CONTENTS)) cpSync(source, join(DIST, name, entry), { recursive: true });
writeFileSync(join(DIST, name, "THIRD-PARTY.txt"), noticesOf([...ofPrograms(), ...ofBridge(), ...ofDemo()]));
execFileSync("tar", ["-czf", `${name}.tar.gz`, name], { cwd: DIST });
rmSync(join(DIST, name), { recursive: true });
console.log(join(DIST, `${name}.tar.gz`));
execFileSync(process.execPath, [join(ROOT, "scripts/package.js"), DIST], { stdio: "inherit" });
