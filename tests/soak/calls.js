// The mix of calls, and what makes each one's reply right.

import { isDeepStrictEqual as same } from "node:util";

/** A call's number travels as its `max_bytes` less this, since every tool of a page takes that argument. */
export const FIRST_MAX_BYTES = 100_000;
export const MOST_CALLS = 900_000;
export const FIXED_IDS = ["a", "b", "c", "d"];
/** Only a tab with a server has it. The server refuses every change to it. */
export const LOCKED_ID = "z";
const MOST_RECORDS = 8;

/** A mark is a trail of the record's latest writers, so a write that ran twice would change it twice. */
const update = (mark, id, expect_records = 1) => ({ sql: `UPDATE t SET mark = substr('${mark} ' || mark, 1, 24) WHERE id = '${id}'`, expect_records });
const sorted = (rows) => rows.map(String).sort();

/**
 * Each kind makes a call from its number, the randomness and the ids in the tab.
 * - A read has `fits(result, records)`: whether the result is true of those records.
 * - A write has `intends(change)` and `tells(result, change, changeOf)`, where `changeOf` looks up an edit's id.
 * - One that must be refused has `refusal`, the code of a page that gets to see it.
 */
export const KINDS = {
  query: (number) => ({
    tool: "vtable_query",
    args: { sql: `SELECT ${number}, id, mark FROM t` },
    fits: ({ rows }, records) => same(sorted(rows), sorted([...records].map((record) => [number, ...record]))),
  }),
  read_cells: () => ({
    tool: "vtable_read_cells",
    args: { col: 0, row: 0, width: 2, height: FIXED_IDS.length },
    fits: ({ rows }, records) => same(rows, FIXED_IDS.map((id) => [id, records.get(id)])),
  }),
  find(number, { below }) {
    const text = `w${below(10)}`;
    return { tool: "vtable_find", args: { text }, fits: ({ total }, records) => total === [...records.values()].filter((mark) => mark.includes(text)).length };
  },
  meta: () => ({ tool: "vtable_meta", args: {}, fits: ({ tables }, records) => tables[0].records === records.size }),
  update(number, { pick }) {
    const id = pick(FIXED_IDS);
    return {
      tool: "vtable_edit",
      args: update(`w${number}`, id),
      intends: (change) => change.id === id && change.after === `w${number} ${change.before}`.slice(0, 24),
      tells: ({ changes: [told] }, { before, after }) => told.before === before && told.after === after,
    };
  },
  insert: (number) => ({
    tool: "vtable_edit",
    // A second run would make another id, and so not be refused as a duplicate.
    args: { sql: `INSERT INTO t (id, mark) SELECT 'r${number}.' || count(*), 'w${number}' FROM t`, expect_records: 1 },
    intends: ({ before, after }) => before === undefined && after === `w${number}`,
    tells: ({ inserted, changes }, { id }) => inserted === 1 && JSON.stringify(changes).includes(id),
  }),
  delete(number, { pick }, ids) {
    const id = pick(ids.filter((id) => !FIXED_IDS.includes(id) && id !== LOCKED_ID));
    return {
      tool: "vtable_edit",
      args: { sql: `DELETE FROM t WHERE id = '${id}'`, expect_records: 1 },
      mayGet: ["count_mismatch"],
      intends: (change) => change.id === id && change.after === undefined,
      tells: ({ deleted, changes }) => deleted === 1 && JSON.stringify(changes).includes(id),
    };
  },
  undo: () => ({
    tool: "page_history",
    args: { action: "undo" },
    mayGet: ["not_found"],
    // The history outlasts a reload, and this app's records do not.
    mayGetAfterReload: ["unsupported", "conflict"],
    intends: () => true,
    tells({ edit, state }, { id, before, after }, changeOf) {
      // The id of an edit whose reply was lost is not known.
      const undone = changeOf(edit) ?? { id, before: after, after: before };
      return state === "undone" && same([undone.id, undone.after, undone.before], [id, before, after]);
    },
  }),
  invalid: (number, { pick }) => ({ tool: "vtable_edit", args: update(`bad${number}`, pick(FIXED_IDS)), refusal: "invalid_value" }),
  miscounted: (number, { pick }) => ({ tool: "vtable_edit", args: update(`w${number}`, pick(FIXED_IDS), 2), refusal: "count_mismatch" }),
  locked: (number) => ({ tool: "vtable_edit", args: update(`w${number}`, LOCKED_ID), refusal: "rejected" }),
};

const SHARES = { query: 49, read_cells: 16, find: 8, meta: 4, update: 13, insert: 4, undo: 3, invalid: 1, miscounted: 1, locked: 1 };
const DECK = Object.entries(SHARES).flatMap(([kind, share]) => Array(share).fill(kind));

/** `view` is what the agent last heard of the tabs. Some writes go to an observer, which must refuse them. */
export function nextCall(number, random, view, idsIn) {
  let kind = random.pick(DECK);
  const isRead = ["query", "read_cells", "find", "meta"].includes(kind);
  const tab = isRead || random.chance(3) ? random.pick(view.tabs) : view.primary;
  const ids = idsIn(tab);
  if (kind === "insert" && ids.length >= MOST_RECORDS) kind = "delete";
  if (kind === "locked" && !ids.includes(LOCKED_ID)) kind = "invalid";
  const call = KINDS[kind](number, random, ids);
  return { ...call, kind, number, tab, args: { ...call.args, tab, max_bytes: FIRST_MAX_BYTES + number } };
}
