// A short soak, and proof that each of its checks can fail.

import assert from "node:assert/strict";
import { test } from "node:test";
import { randomness } from "../support/page/random.js";
import { KINDS, LOCKED_ID } from "./calls.js";
import { FAULTS } from "./faults.js";
import { Ledger } from "./ledger.js";
import { trends } from "./memory.js";
import { soak } from "./soak.js";

test("900 calls, through each kind of fault, keep every promise", async () => {
  const { violations, calls, faults, writes } = await soak({ calls: 900, rounds: Object.keys(FAULTS).length, seed: 1 });
  assert.deepEqual([violations, calls], [[], 900]);
  assert.deepEqual(Object.keys(faults).sort(), Object.keys(FAULTS).sort());
  assert.ok(writes.acknowledged > 0 && writes["in doubt and applied"] > 0, JSON.stringify(writes));
});

const FIRST = { id: "a", before: "", after: "w1 " };
const SECOND = { id: "a", before: "w1 ", after: "w1 w1 " };
const acknowledged = (change = FIRST) => ({ result: { tab: "x", edit: "e1", changes: [change] } });

/** The rules that are broken when call 1 goes to tab x, pages report `changes` by tab, and the caller hears `outcome`. */
function broken(kind, changes, outcome) {
  const ledger = new Ledger();
  for (const tab of ["x", "y"]) ledger.reported({ event: "loaded", tab, changes: [{ id: "a", after: "" }], count: 1 });
  const answered = ledger.sending({ ...KINDS[kind](1, { ...randomness(1), pick: () => "a" }), number: 1, tab: "x" });
  for (const [tab, change] of changes) ledger.reported({ event: "applied", tab, call: 1, changes: [change], count: 1 });
  answered(outcome);
  ledger.close();
  return ledger.violations.map((violation) => violation.split(":")[0]);
}

test("the ledger tells each broken promise from a kept one", () => {
  const doubt = { code: "outcome_unknown" };
  for (const [rules, ...story] of [
    [[], "update", [["x", FIRST]], acknowledged()],
    [[], "update", [["x", FIRST]], doubt],
    [[], "update", [], doubt],
    [[], "query", [], { result: { tab: "x", rows: [[1, "a", ""]] } }],
    [["wrong reply"], "query", [], { result: { tab: "x", rows: [[2, "a", ""]] } }],
    [["wrong reply"], "query", [], { result: { tab: "y", rows: [[1, "a", ""]] } }],
    [["wrong reply"], "query", [], acknowledged()],
    [["wrong reply"], "update", [["x", FIRST]], acknowledged(SECOND)],
    [["lost"], "update", [], acknowledged()],
    [["applied twice"], "update", [["x", FIRST], ["x", SECOND]], doubt],
    [["applied in another tab"], "update", [["y", FIRST]], acknowledged()],
    [["refused but applied"], "update", [["x", FIRST]], { code: "tab_gone" }],
    [["wrong change"], "update", [["x", { ...FIRST, after: "w2 " }]], doubt],
    [["changed by no write"], "query", [["x", FIRST]], { code: "tab_gone" }],
    [["wrong refusal"], "update", [], { code: "page_error" }],
    [["hung"], "query", [], { code: "hung" }],
  ]) {
    assert.deepEqual(broken(...story), rules, JSON.stringify(story));
  }
});

test("in a tab with a server, a write must be stored there by the time that it is acknowledged", () => {
  for (const [isStored, rules] of [[true, []], [false, ["acknowledged but not saved"]]]) {
    const ledger = new Ledger();
    ledger.reported({ event: "loaded", tab: "x", changes: ["a", LOCKED_ID].map((id) => ({ id, after: "" })), count: 2 });
    const answered = ledger.sending({ ...KINDS.update(1, { pick: () => "a" }), number: 1, tab: "x" });
    ledger.reported({ event: "applied", tab: "x", call: 1, changes: [FIRST], count: 2 });
    if (isStored) ledger.stored("x", "a", FIRST.after);
    answered(acknowledged());
    assert.deepEqual(ledger.violations.map((violation) => violation.split(":")[0]), rules);
  }
});

test("memory that keeps growing is told from memory that has filled up", () => {
  const grows = (bytesAt) => trends(Array.from({ length: 50 }, (_, at) => ({ hub: bytesAt(at), heap: bytesAt(at), wasm: bytesAt(at) }))).map(({ grows }) => grows);
  assert.deepEqual(grows((at) => Math.min(at, 10) * 1e6), [false, false, false]);
  assert.deepEqual(grows((at) => at * 150_000), [true, true, true]);
});
