// Holds what the agents were told against what the pages reported of their own records. No I/O.

import { LOCKED_ID } from "./calls.js";

/** Refusals that any call may get while tabs and the hub come and go. They promise that nothing was changed. */
const LINK_CODES = ["no_hub", "tab_gone", "not_primary", "unresponsive", "timeout"];
/** After these a write may have been applied, but only once. The second is an agent that hung up. */
const DOUBTS = ["outcome_unknown", "abandoned"];

export class Ledger {
  /** As "rule: detail". */
  violations = [];
  /** Each tab's records, by id, after each of its reports. */
  #versions = new Map();
  /** The writes, by number. */
  #writes = new Map();
  /** What the servers have stored, as "tab id mark". A deletion has no mark. */
  #stored = [];
  #reloaded = new Set();

  /** Takes a server's report. */
  stored(tab, id, mark) {
    this.#stored.push(`${tab} ${id} ${mark}`);
  }

  idsIn(tab) {
    return [...this.#versions.get(tab).at(-1).keys()];
  }

  /** Takes a page's report. */
  reported({ event, tab, call, changes, count, isReloaded }) {
    if (isReloaded) this.#reloaded.add(tab);
    if (event === "loaded") this.#versions.set(tab, [new Map()]);
    const versions = this.#versions.get(tab);
    const records = new Map(versions.at(-1));
    for (const { id, after } of changes) after === undefined ? records.delete(id) : records.set(id, after);
    if (changes.length > 0) versions.push(records);
    if (records.size !== count) this.#flag("applied twice", `tab ${tab} holds an id twice`);
    // The locked record changes until its server has refused. The audit checks that it is back.
    if (event === "loaded" || changes.every(({ id }) => id === LOCKED_ID)) return;
    const write = this.#writes.get(call);
    if (write) write.applied.push(...changes.map((change) => ({ ...change, tab })));
    else this.#flag("changed by no write", `tab ${tab}: ${JSON.stringify(changes)}`);
  }

  /** Notes a call that is about to be sent. Returns the function that takes its `{ result }` or `{ code, message }`. */
  sending(call) {
    const entry = { call, applied: [], oldest: this.#versions.get(call.tab).length - 1, storedBefore: this.#stored.length };
    if (!call.fits) this.#writes.set(call.number, entry);
    return (outcome) => this.#answered(Object.assign(entry, outcome));
  }

  #answered(entry) {
    const { call, result, code, oldest } = entry;
    if (code === "hung") return this.#flagCall("hung", entry);
    if (code) {
      const possible = [...LINK_CODES, ...(call.fits ? ["abandoned"] : DOUBTS), ...(call.mayGet ?? []), call.refusal];
      if (this.#reloaded.has(call.tab)) possible.push(...(call.mayGetAfterReload ?? []));
      return possible.includes(code) || this.#flagCall("wrong refusal", entry);
    }
    // A change is reported before its reply is sent, so a read saw one of the versions since it was sent.
    const isTrue = !call.fits || this.#versions.get(call.tab).slice(oldest).some((records) => holds(() => call.fits(result, records)));
    if (result.tab !== call.tab || call.refusal || !isTrue) this.#flagCall("wrong reply", entry);
    else if (!call.fits && entry.applied.length === 0) this.#flagCall("lost", entry);
    else if (!call.fits && this.idsIn(call.tab).includes(LOCKED_ID) && !this.#isStored(entry)) this.#flagCall("acknowledged but not saved", entry);
  }

  #isStored({ applied, storedBefore }) {
    return applied.every(({ tab, id, after }) => this.#stored.includes(`${tab} ${id} ${after}`, storedBefore));
  }

  /** Judges the writes, once no page can apply another. Returns how many were applied, and what became of those in doubt. */
  close() {
    const writes = [...this.#writes.values()];
    const edits = new Map(writes.filter(({ call, result }) => result && call.tool === "vtable_edit").map(({ result, applied }) => [`${result.tab} ${result.edit}`, applied[0]]));
    const applied = writes.filter(({ applied }) => applied.length > 0);
    for (const entry of applied) {
      const { call, result, code, applied: [change, again] } = entry;
      if (again) this.#flagCall("applied twice", entry);
      else if (change.tab !== call.tab) this.#flagCall("applied in another tab", entry);
      else if (call.refusal || (code && ![...DOUBTS, "hung"].includes(code))) this.#flagCall("refused but applied", entry);
      else if (!call.intends(change)) this.#flagCall("wrong change", entry);
      else if (result && !holds(() => call.tells(result, change, (edit) => edits.get(`${call.tab} ${edit}`)))) this.#flagCall("wrong reply", entry);
    }
    const inDoubt = (entries) => entries.filter(({ code }) => DOUBTS.includes(code)).length;
    return { acknowledged: applied.length - inDoubt(applied), "in doubt and applied": inDoubt(applied), "in doubt and not applied": inDoubt(writes) - inDoubt(applied) };
  }

  #flagCall(rule, { call, result, code, message, applied }) {
    this.#flag(rule, JSON.stringify({ call: call.number, tool: call.tool, args: call.args, result, code, message, applied }));
  }

  #flag(rule, detail) {
    this.violations.push(`${rule}: ${detail}`);
  }
}

/** The reply to another tool has another shape, which makes a check throw. */
function holds(check) {
  try {
    return check();
  } catch {
    return false;
  }
}
