// Builds a random table, takes random steps as an agent and as a user, and compares the app with model.js.

import { Model, outline, read } from "./model.js";
import { randomness } from "./random.js";

const STEPS = 8;
const GROUPS = ["x", "y", "z"];

function expect(what, actual, expected) {
  const [is, should] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (is !== should) throw new Error(`${what}: ${is}\nexpected: ${should}`);
}

/** VTable failed by itself, which ends a sequence: its table is then in no state that the model knows. */
class VTableFault extends Error {}

function asUser(work) {
  try {
    return work();
  } catch (cause) {
    throw new VTableFault("", { cause });
  }
}

function randomTable({ below, chance, pick }, newRecord) {
  const kind = pick(["list", "list", "tree", "tree", "grouped", "grouped", "transposed", "pivot"]);
  const branch = (depth) => ({ ...newRecord(), ...(kind === "tree" && depth < 2 && chance(50) && { children: forest(1 + below(2), depth + 1) }) });
  const forest = (count, depth) => Array.from({ length: count }, () => branch(depth));
  const records = forest(3 + below(kind === "tree" ? 2 : 5), 0);
  const editor = validating((value) => !(value < 0));
  const options = { records, ...(chance(50) && { pagination: { perPageCount: 2 + below(2), currentPage: below(2) } }) };
  if (kind === "pivot") {
    const indicators = [{ indicatorKey: "n", title: "N", editor }];
    return { kind, fields: ["n"], options: { ...options, rows: ["id"], columns: ["g"], indicators, indicatorsAsCol: chance(50) } };
  }
  const hasTicks = chance(40);
  const total = chance(30) && kind !== "grouped" && { aggregation: { aggregationType: "SUM", showOnTop: chance(50) } };
  const data = [{ field: "n", editor, sort: true, ...total }, { field: "g", editor, sort: true, mergeCell: kind === "list" && chance(25) }, { field: "s.q", editor }];
  Object.assign(options, {
    columns: [{ field: "id", sort: true, tree: kind === "tree" }, ...(chance(30) ? [{ title: "Data", columns: data }] : data), ...(hasTicks ? [{ field: "ok", cellType: "checkbox" }] : [])],
    hierarchyExpandLevel: 1 + below(3),
    showHeader: !chance(15),
    transpose: kind === "transposed",
    enableCheckboxCascade: false,
    ...(kind === "grouped" && { groupBy: "g" }),
    ...(kind !== "transposed" && chance(30) && { rowSeriesNumber: {} }),
    ...(chance(25) && { frozenColCount: 1, bottomFrozenRowCount: kind === "transposed" ? 0 : 1 }),
    ...(chance(40) && { sortState: { field: "n", order: pick(["asc", "desc"]) } }),
  });
  return { kind, fields: ["n", "g", "s.q", ...(hasTicks ? ["ok"] : [])], options };
}

class Sequence {
  log = [];
  /** By edit id: its state, and the change that reverts it. */
  #edits = new Map();
  #ids = 0;

  constructor(seed, bridge, tally) {
    Object.assign(this, { random: randomness(seed), bridge, tally });
    const { kind, fields, options } = randomTable(this.random, () => this.#newRecord());
    this.log.push(`${kind} ${options.records.map(outline)}`, JSON.stringify(options, (key, value) => (key === "editor" || key === "records" ? undefined : value)));
    this.model = new Model(structuredClone(options.records), { grouped: kind === "grouped", pivot: kind === "pivot" });
    Object.assign(this, { kind, fields, table: asUser(() => mount(options, kind === "pivot" ? { Table: VTable.PivotTable } : {})) });
  }

  #newRecord() {
    const { below, pick } = this.random;
    // Few distinct values, so that a write to the wrong record can't hide behind uniqueness.
    return { id: `r${this.#ids++}`, n: below(4), g: pick(GROUPS), s: { q: below(3) } };
  }

  async run() {
    const { pick, chance } = this.random;
    (await window.VTableBridge.attachBridge({ tables: { t: this.table } })).detach();
    const structural = this.kind === "pivot" ? [] : [this.insert, this.remove, this.userEdit];
    const steps = [this.update, this.update, this.update, this.revert, this.revert, this.agentView, this.userView, ...structural];
    if (chance(40)) this.userFilter();
    for (let step = 0; step < STEPS && this.model.roots.length > 0; step++) {
      const act = pick(steps);
      await act.call(this);
      await this.compareData();
      // What is drawn wrong straight after the user's own step is VTable's doing.
      if (act === this.userView) asUser(() => this.compareScreen());
      else this.compareScreen();
    }
  }

  #someId() {
    return this.random.pick(this.model.all()).record.id;
  }

  /** Makes a call that should apply `change`, or be refused with one of `refusals`. Returns the inverse if it applied. */
  async #attempt(tool, args, change, refusals = []) {
    this.log.push(JSON.stringify(args));
    const allowed = [...refusals, ...this.model.refusals(change)];
    const before = screenOf(this.table);
    app.events.length = 0;
    const result = await this.bridge.call(tool, args).catch((error) => error);
    if (result.code || allowed.length > 0) {
      if (!allowed.includes(result.code)) throw new Error(`${result.code}: ${result.message}\nexpected: ${allowed.join(" or ") || "success"}`);
      expect("the screen and the events after a refusal", [screenOf(this.table), app.events], [before, []]);
      this.tally.refused++;
      return {};
    }
    const { events, inverse } = this.model.apply(change);
    expect("events", app.events.map(String).sort(), events.map(String).sort());
    expect("the page", screenOf(this.table).page, before.page);
    this.tally.applied++;
    return { edit: result.edit, inverse };
  }

  async #edit(sql, expect_records, change, refusals) {
    const { edit, inverse } = await this.#attempt("vtable_edit", { sql, expect_records }, change, refusals);
    if (edit) this.#edits.set(edit, { action: "undo", inverse });
  }

  async update() {
    const { below, pick, chance } = this.random;
    const ids = [...new Set(Array.from({ length: 1 + below(3) }, () => this.#someId()))];
    const fields = [...new Set([pick(this.fields), pick(this.fields)])];
    const values = { n: chance(8) ? -1 : 4 + below(50), g: pick(GROUPS), "s.q": below(4), ok: below(2) };
    const cells = ids.flatMap((id) => fields.map((field) => ({ id, field, before: this.model.value(id, field), after: values[field] }))).filter(({ before, after }) => before !== after);
    if (cells.length === 0) return;
    const assignments = fields.map((field) => `"${field}" = ${field === "g" ? `'${values.g}'` : values[field]}`);
    const sql = `UPDATE t SET ${assignments} WHERE id IN (${ids.map((id) => `'${id}'`)})`;
    await this.#edit(sql, ids.length, { cells }, cells.some(({ after }) => after < 0) ? ["invalid_value"] : []);
  }

  async insert() {
    const record = this.#newRecord();
    const parentId = this.kind === "tree" && this.random.chance(60) ? this.#someId() : undefined;
    const parent = `(SELECT _row FROM t WHERE id = '${parentId}')`;
    const sql = `INSERT INTO t(id, n, g, "s.q", _parent) VALUES ('${record.id}', ${record.n}, '${record.g}', ${record.s.q}, ${parent})`;
    await this.#edit(sql, 1, { add: { record, parentId, index: Infinity } });
  }

  async remove() {
    const id = this.#someId();
    const family = this.model.family(id);
    await this.#edit(`DELETE FROM t WHERE id IN (${family.map((id) => `'${id}'`)})`, family.length, { remove: { record: this.model.find(id).record } });
  }

  async revert() {
    if (this.#edits.size === 0) return this.update();
    const [edit, { action, inverse: change }] = this.random.pick([...this.#edits]);
    const { inverse } = await this.#attempt("page_history", { action, edit }, change);
    if (inverse) this.#edits.set(edit, { action: action === "undo" ? "redo" : "undo", inverse });
  }

  async agentView() {
    const { pick, below } = this.random;
    const g = pick(GROUPS);
    const { paging } = (await this.bridge.call("vtable_meta")).tables[0];
    const args = pick([
      { action: "filter", where: `g <> '${g}'` },
      { action: "filter" },
      { action: "sort", field: pick(this.kind === "pivot" ? ["id"] : ["id", "n"]), order: pick(["asc", "desc", "none"]) },
      ...(paging ? [{ action: "page", page: 1 + below(paging.pages) }] : []),
      ...(["tree", "grouped"].includes(this.kind) ? [{ action: "expand" }, { action: "collapse", where: `g = '${g}'` }] : []),
    ]);
    this.log.push(JSON.stringify(args));
    await this.bridge.call("vtable_view", args);
    if (args.action !== "filter") return;
    const matched = this.model.all().map(({ record }) => record).filter((record) => record.g !== g);
    const ids = new Set(matched.flatMap(({ id }) => [id, ...this.model.ancestors(id)]));
    this.model.refilter({ passes: ({ id }) => !args.where || ids.has(id) });
  }

  userFilter() {
    const hidden = this.random.pick([...GROUPS, undefined]);
    this.log.push(`the user hides g = ${hidden}`);
    const passes = ({ g }) => g !== hidden;
    if (this.kind === "pivot") this.table.internalProps.dataConfig ??= {};
    asUser(() => this.table.updateFilterRules(hidden ? [{ filterFunc: passes }] : []));
    this.model.refilter({ passes, byUser: true });
  }

  userView() {
    const { pick, below } = this.random;
    const toggleRow = [...Array(this.table.rowCount).keys()].findLast((row) => this.kind !== "pivot" && this.#nodeAt(row)?.children?.length);
    const act = pick(["filter", ...(this.kind === "pivot" ? [] : ["sort"]), ...(this.table.pagination ? ["page"] : []), ...(toggleRow >= 0 ? ["toggle"] : [])]);
    if (act === "filter") return this.userFilter();
    this.log.push(`the user: ${act}`);
    if (act === "sort") asUser(() => this.table.updateSortState({ field: pick(["id", "n"]), order: pick(["asc", "desc"]) }));
    if (act === "toggle") asUser(() => this.table.toggleHierarchyState(...this.#cell(0, toggleRow)));
    if (act === "page") {
      asUser(() => this.table.updatePagination({ currentPage: below(2) }));
      this.model.ticks.clear();
    }
  }

  #cell(line, along) {
    const col = line + (this.table.options.rowSeriesNumber ? 1 : 0);
    return this.kind === "transposed" ? [along, line] : [col, along];
  }

  #nodeAt(along) {
    const cell = this.#cell(0, along);
    return along >= (this.kind === "transposed" ? this.table.colCount : this.table.rowCount) || this.table.isHeader(...cell) || this.table.isAggregation(...cell) ? undefined : this.table.getCellOriginRecord(...cell);
  }

  /** The lines that show a record, with the id written in them. */
  #lines() {
    const alongs = [...Array(this.kind === "transposed" ? this.table.colCount : this.table.rowCount).keys()];
    return alongs.filter((along) => this.#nodeAt(along)?.id).map((along) => ({ along, id: this.table.getCellValue(...this.#cell(0, along)) }));
  }

  userEdit() {
    const line = this.random.pick(this.#lines());
    if (!line) return;
    const value = 100 + this.random.below(3);
    this.log.push(`the user sets n of ${line.id} to ${value}`);
    this.table.changeCellValue(...this.#cell(1, line.along), value);
    this.model.set(line.id, "n", value);
  }

  async compareData() {
    const { model } = this;
    expect("the app's records", plain(app.records).map(outline), model.roots.map(outline));
    const { rows } = await this.bridge.call("vtable_query", { sql: `SELECT id, _shown, ${this.fields.map((field) => `"${field}"`)} FROM t` });
    const ids = model.all().map(({ record }) => record.id);
    expect("the query", rows, ids.map((id) => [id, Number(model.shown.has(id)), ...this.fields.map((field) => model.value(id, field))]));
  }

  compareScreen() {
    const { model } = this;
    if (this.kind === "pivot") return;
    for (const { along, id } of this.#lines()) {
      expect(`whether ${id} may be on screen`, model.shown.has(id), true);
      const cell = this.#cell(1, along);
      const isDrawn = this.table.scenegraph.getCell(...cell).role === "cell";
      expect(`n of ${id} on screen`, isDrawn ? drawnText(this.table, ...cell) : String(this.table.getCellValue(...cell)), String(read(model.find(id).record, "n")));
    }
  }
}

/** Runs each seed. Returns what was done, and a report for each sequence that went wrong. */
export async function runSequences(seeds) {
  const bridge = await window.VTableBridge.attachBridge();
  const tally = { applied: 0, refused: 0, cutShort: 0, failures: [] };
  for (const seed of seeds) {
    let sequence;
    try {
      sequence = new Sequence(seed, bridge, tally);
      await sequence.run();
    } catch (error) {
      if (error instanceof VTableFault) tally.cutShort++;
      else tally.failures.push([`seed ${seed}`, ...(sequence?.log ?? []), error.code ? error.message : error.stack].join("\n"));
    }
    // VTable has timers of its own running, which fail on a released table.
    await new Promise((resolve) => setTimeout(resolve));
  }
  bridge.detach();
  return tally;
}
