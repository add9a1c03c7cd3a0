// Compares what the programs offer with what was released, as lists of facts. A fact may be added, but none may go.
// After a release, UPDATE_SURFACE=1 adds its facts to the stored ones.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

/** `found` has a list of facts for each subject, as `released/surface/PART.json` does. */
export function assertHoldsSurface(part, found) {
  const file = new URL(`../released/surface/${part}.json`, import.meta.url);
  if (process.env.UPDATE_SURFACE) addFacts(file, found);
  const lost = Object.entries(readFacts(file)).flatMap(([subject, facts]) =>
    facts.filter((fact) => !found[subject]?.some((own) => own === fact || requiresLess(own, fact))).map((fact) => `${subject} | ${fact}`),
  );
  assert.ok(lost.length === 0, `This was released, and has gone or changed:\n${lost.join("\n")}`);
}

/** A tool that requires only some of what it did still takes every call that it took. */
function requiresLess(fact, released) {
  const [now, then] = [fact, released].map((text) => /^requires: (.*)/.exec(text)?.[1].split(", "));
  return Boolean(then && now?.every((name) => name === "nothing" || then.includes(name)));
}

const readFacts = (file) => JSON.parse(readFileSync(file, "utf8"));

function addFacts(file, found) {
  const stored = existsSync(file) ? readFacts(file) : {};
  for (const [subject, facts] of Object.entries(found)) stored[subject] = [...new Set([...(stored[subject] ?? []), ...facts])].sort();
  writeFileSync(file, `${JSON.stringify(stored, null, 2)}\n`);
}

/** The keys of a JSON value at every depth, each with its type, as "tabs[].role: string". */
export function shapeOf(value, path = "") {
  const type = value === null ? "null" : Array.isArray(value) ? "list" : typeof value;
  const own = path ? [`${path}: ${type}`] : [];
  if (type === "list") return [...own, ...value.flatMap((item) => shapeOf(item, `${path}[]`))];
  if (type === "object") return [...own, ...Object.entries(value).flatMap(([key, item]) => shapeOf(item, path ? `${path}.${key}` : key))];
  return own;
}
