// Builds a random AG Grid, takes random steps as an agent and as a user, and compares the app with model.js.

import { Model, outline, read } from "./model.js";
import { randomness } from "./random.js";

const STEPS = 8;
const GROUPS = ["x", "y", "z"];
const FIELDS = ["n", "g", "s.q"];

const frame = () => new Promise(requestAnimationFrame);

function expect(what, actual, expected) {
  const [is, should] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (is !== should) throw new Error(`${what}: ${is}\nexpected: ${should}`);
}

/** A store outside React, which gives the grid a new array for each change. */
function onCellEditRequest({ api, data, colDef, newValue }) {
  app.records = app.records.map((row) => (row.id === data.id ? app.withValue(row, colDef.field, newValue) : row));
  api.setGridOption("rowData", app.records);
}

function randomGrid({ below, chance, pick }, newRecord) {
  const owner = pick(["array", "array", "array", "store", "React", "React's state"]);
  const editable = chance(30) ? ({ data }) => data.id !== "r1" : true;
  const data = [
    { field: "n", editable, cellEditorParams: { min: 0 }, ...(chance(30) && { valueSetter: ({ data, newValue }) => ((data.n = newValue), true) }), ...(chance(40) && { initialSort: pick(["asc", "desc"]) }) },
    { field: "g", editable, filter: true, cellEditor: "agSelectCellEditor", cellEditorParams: { values: GROUPS } },
    { field: "s.q", editable },
  ];
  const options = {
    rowData: Array.from({ length: 3 + below(7) }, newRecord),
    columnDefs: [{ field: "id", pinned: chance(25) }, ...(chance(30) ? [{ headerName: "Data", children: data }] : data)],
    defaultColDef: { width: 120 },
    // The bridge waits for the timer that ends a row's animation.
    animateRows: chance(3),
    ...(chance(50) && { getRowId: ({ data }) => data.id }),
    ...(chance(50) && { pagination: true, paginationPageSize: 2 + below(2), paginationPageSizeSelector: false }),
    ...(chance(25) && { pinnedTopRowData: [{ id: "pinned", n: 0, g: "x", s: { q: 0 } }] }),
    ...(chance(15) && { editType: "fullRow" }),
    ...(owner === "store" && { readOnlyEdit: true, onCellEditRequest }),
    ...(owner === "React's state" && { readOnlyEdit: true }),
  };
  return { owner, options, lockedId: editable === true ? undefined : "r1" };
}

class Sequence {
  log = [];
  /** By edit id: its state, and the change that reverts it. */
  #edits = new Map();
  #ids = 0;

  constructor(seed, bridge, tally) {
    Object.assign(this, { random: randomness(seed), bridge, tally });
    Object.assign(this, randomGrid(this.random, () => this.#newRecord()));
    this.log.push(`${this.owner} ${this.options.rowData.map(outline)}`, JSON.stringify({ ...this.options, rowData: undefined }, (_, value) => (value instanceof Function ? "a function" : value)));
    this.model = new Model(structuredClone(this.options.rowData), {});
  }

  #newRecord() {
    const { below, pick } = this.random;
    // Few distinct values, so that a write to the wrong record can't hide behind uniqueness.
    return { id: `r${this.#ids++}`, n: below(4), g: pick(GROUPS), s: { q: below(3) } };
  }

  async run() {
    await mountGrid(this.options, { react: this.owner.startsWith("React") });
    (await window.VTableBridge.attachBridge({ tables: { t: app.api } })).detach();
    this.heard = [];
    const event = this.options.readOnlyEdit ? "cellEditRequest" : "cellValueChanged";
    app.api.addEventListener(event, ({ data, colDef, newValue }) => this.heard.push(["change", data.id, colDef.field, newValue]));
    const steps = [this.update, this.update, this.update, this.revert, this.revert, this.agentView, this.userView, this.insert, this.remove, this.userEdit];
    for (let step = 0; step < STEPS && this.model.roots.length > 0; step++) {
      await this.random.pick(steps).call(this);
      await this.compare();
    }
  }

  #someId() {
    return this.random.pick(this.model.roots).id;
  }

  #displayed() {
    return Array.from({ length: app.api.getDisplayedRowCount() }, (_, row) => app.api.getDisplayedRowAtIndex(row));
  }

  /** Makes a call that should apply `change`, or be refused with one of `refusals`. Returns the inverse if it applied. */
  async #attempt(tool, args, change, refusals = []) {
    this.log.push(JSON.stringify(args));
    // When AG Grid filters again is its own affair, so its API says what passes.
    this.model.shown = new Set(this.#displayed().map(({ data }) => data.id));
    const allowed = [...refusals, ...this.model.refusals(change)];
    const screen = () => [app.api.paginationGetCurrentPage(), this.#displayed().map(({ data }) => data.id)];
    const before = screen();
    this.heard.length = 0;
    const result = await this.bridge.call(tool, args).catch((error) => error);
    if (result.code || allowed.length > 0) {
      if (!allowed.includes(result.code)) throw new Error(`${result.code}: ${result.message}\nexpected: ${allowed.join(" or ") || "success"}`);
      await new Promise((resolve) => setTimeout(resolve));
      expect("the screen and the events after a refusal", [screen(), this.heard], [before, []]);
      this.tally.refused++;
      return {};
    }
    const { events, inverse } = this.model.apply(change);
    expect("events", this.heard.map(String).sort(), change.cells ? events.map(String).sort() : []);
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
    const fields = [...new Set([pick(FIELDS), pick(FIELDS)])];
    const values = { n: chance(8) ? -1 : 4 + below(50), g: chance(8) ? "w" : pick(GROUPS), "s.q": below(4) };
    const cells = ids.flatMap((id) => fields.map((field) => ({ id, field, before: this.model.value(id, field), after: values[field] }))).filter(({ before, after }) => before !== after);
    if (cells.length === 0) return;
    const assignments = fields.map((field) => `"${field}" = ${field === "g" ? `'${values.g}'` : values[field]}`);
    const refusals = cells.flatMap(({ id, after }) => [(after < 0 || after === "w") && "invalid_value", id === this.lockedId && "not_editable"]);
    await this.#edit(`UPDATE t SET ${assignments} WHERE id IN (${ids.map((id) => `'${id}'`)})`, ids.length, { cells }, refusals.filter(Boolean));
  }

  #structureRefusals() {
    return this.owner === "array" ? [] : ["unsupported"];
  }

  async insert() {
    const record = this.#newRecord();
    const sql = `INSERT INTO t(id, n, g, "s.q") VALUES ('${record.id}', ${record.n}, '${record.g}', ${record.s.q})`;
    await this.#edit(sql, 1, { add: { record, index: Infinity } }, this.#structureRefusals());
  }

  async remove() {
    const id = this.#someId();
    await this.#edit(`DELETE FROM t WHERE id = '${id}'`, 1, { remove: { record: this.model.find(id).record } }, this.#structureRefusals());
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
    const args = pick([
      { action: "filter", where: `g <> '${g}'` },
      { action: "filter" },
      { action: "reset" },
      { action: "sort", field: pick(["id", "n"]), order: pick(["asc", "desc", "none"]) },
      ...(this.options.pagination ? [{ action: "page", page: 1 + below(app.api.paginationGetTotalPages()) }] : []),
    ]);
    this.log.push(JSON.stringify(args));
    await this.bridge.call("vtable_view", args);
    if (args.action !== "filter" || app.api.getGridOption("quickFilterText")) return;
    const passing = this.model.roots.filter((record) => !args.where || record.g !== g);
    expect("the rows after a filter", this.#displayed().map(({ data }) => data.id).sort(), passing.map(({ id }) => id).sort());
  }

  async userView() {
    const { pick, below } = this.random;
    const [method, ...args] = pick([
      ["setFilterModel", pick([null, { g: { type: "notEqual", filter: pick(GROUPS) } }])],
      ["setGridOption", "quickFilterText", pick(["", ...GROUPS])],
      ["applyColumnState", { state: [{ colId: pick(["id", "n"]), sort: pick(["asc", "desc"]) }], defaultState: { sort: null } }],
      ["paginationGoToPage", below(2)],
    ]);
    this.log.push(`the user: ${method} ${JSON.stringify(args)}`);
    app.api[method](...args);
    await frame();
  }

  async userEdit() {
    const node = this.random.pick(this.#displayed());
    if (!node) return;
    const [{ id }, value] = [node.data, 100 + this.random.below(3)];
    this.log.push(`the user sets n of ${id} to ${value}`);
    node.setDataValue("n", value);
    this.model.set(id, "n", value);
    await new Promise((resolve) => setTimeout(resolve));
    await this.#until(() => this.#gridsRecords().some((record) => record.id === id && record.n === value));
  }

  #gridsRecords() {
    const records = [];
    app.api.forEachLeafNode(({ data }) => records.push(data));
    return records;
  }

  /** React draws a little later. The comparison that follows reports what never came true. */
  async #until(holds) {
    for (let frames = 0; frames < 120 && !holds(); frames++) await frame();
  }

  async compare() {
    const { roots } = this.model;
    expect("the app's records", app.records.map(outline), roots.map(outline));
    expect("the grid's records", this.#gridsRecords().map(outline), roots.map(outline));
    const { rows } = await this.bridge.call("vtable_query", { sql: `SELECT id, _order, ${FIELDS.map((field) => `"${field}"`)} FROM t` });
    const order = (id) => this.#displayed().find(({ data }) => data.id === id)?.rowIndex ?? null;
    expect("the query", rows, roots.map((record) => [record.id, order(record.id), ...FIELDS.map((field) => read(record, field))]));
    const drawn = () => app.api.getRenderedNodes().map((node) => app.container.querySelector(`[row-id="${node.id}"]:not(.ag-opacity-zero) [col-id=n]`)?.textContent);
    const expected = () => app.api.getRenderedNodes().map(({ data }) => String(this.model.value(data.id, "n")));
    await this.#until(() => drawn().join() === expected().join());
    expect("n on screen", drawn(), expected());
  }
}

/** Runs each seed. Returns what was done, and a report for each sequence that went wrong. */
export async function runSequences(seeds) {
  const bridge = await window.VTableBridge.attachBridge();
  const tally = { applied: 0, refused: 0, failures: [] };
  for (const seed of seeds) {
    const sequence = new Sequence(seed, bridge, tally);
    await sequence.run().catch((error) => tally.failures.push([`seed ${seed}`, ...sequence.log, error.code ? error.message : error.stack].join("\n")));
  }
  bridge.detach();
  return tally;
}
