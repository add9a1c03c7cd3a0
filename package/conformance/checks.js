// What the bridge relies on in an adapter. A check throws its cause.

import { areSame, assume, expect, show, valueOf } from "./subject.js";

/**
 * @typedef {import("./subject.js").Subject} Subject
 * @typedef {import("./subject.js").Row} Row
 * @typedef {import("./subject.js").Column} Column
 */

/** How many records are tried for a value to write, and how many rows' cells are looked at. */
const SAMPLE = 50;

/** @type {(column: Column, record: Row) => unknown} */
const isEditable = ({ field, hidden, editable }, record) => field && !hidden && (typeof editable === "function" ? editable(record) : editable);

/** @type {(column: Column, record: Row, value: unknown) => Promise<boolean>} */
const accepts = async (column, record, value) =>
  (column.options?.some((option) => String(option ?? "") === String(value ?? "")) ?? true) && (!column.validate || (await column.validate(record, value)) === true);

/** @param {Subject} subject */
function reads(subject) {
  const { adapter, options } = subject;
  expect(typeof adapter?.name === "string" && adapter.name.trim(), "The adapter needs a `name`.");
  const grids = subject.list("grids");
  expect(areSame(grids, subject.list("grids")), "`grids` must return the same objects each time.");
  subject.grid = options.grid ?? grids[0];
  expect(grids.includes(subject.grid), "`grids` does not list the grid.");
  expect(subject.ask("element")?.nodeType === Node.ELEMENT_NODE, "`element` must return an element.");
  expect(subject.columns().every(({ field, text }) => (typeof field === "string" && field) || (field == null && text)), "Each column needs a `field` or a `text`.");
  expect(subject.records().length > 0, "`records` gives none. The test needs a grid that has some.");
  subject.found = { values: subject.values(), view: subject.describeView() };
}

/** @param {Subject} subject */
function keepsRecords(subject) {
  const records = subject.records();
  expect(new Set(records).size === records.length, "`records` lists an object twice.");
  expect(areSame(records, subject.records()), "`records` makes copies. It must return the same objects until the app changes them.");
  const all = new Set(records);
  for (const method of /** @type {const} */ (["shown", "onPage"]).filter((own) => subject.adapter[own])) {
    const some = subject.list(method);
    expect(some.every((record) => all.has(record)) && new Set(some).size === some.length, `\`${method}\` must return the very objects that \`records\` does, each once.`);
  }
}

/** @param {Subject} subject */
async function listsUndrawn(subject) {
  const [records, expected] = [subject.records(), subject.options.records];
  expect(expected === undefined || records.length === expected, `\`records\` gives ${records.length} of the app's ${expected} records.`);
  const element = subject.ask("element");
  const scroller = [element, ...element.querySelectorAll("*")].find((own) => own.scrollHeight > own.clientHeight * 1.5 && /auto|scroll/.test(getComputedStyle(own).overflowY));
  assume(scroller || expected !== undefined, "The grid does not scroll. Pass `records`.");
  if (!scroller || subject.isPartial()) return;
  const { scrollTop } = scroller;
  /** A grid draws its rows in the frame after a scroll. A hidden tab has no frames. @param {number} top */
  const scrollTo = (top) => new Promise((resolve) => {
    scroller.scrollTo({ top, behavior: "instant" });
    requestAnimationFrame(() => requestAnimationFrame(resolve));
    setTimeout(resolve, 500);
  });
  try {
    await scrollTo(scrollTop > scroller.scrollHeight / 2 ? 0 : scroller.scrollHeight);
    expect(areSame(records, subject.records()), "`records` changes as the grid scrolls. It must also give those that are not drawn.");
  } finally {
    await scrollTo(scrollTop);
  }
}

/** @param {Subject} subject */
function counts(subject) {
  subject.needs("total");
  const total = subject.ask("total");
  expect(total == null || (Number.isInteger(total) && total >= subject.records().length), `\`total\` is ${show(total)}. It must be null, undefined, or no less than what is loaded.`);
}

/** @param {Subject} subject */
function formats(subject) {
  const formatted = subject.columns().filter(({ text }) => text);
  assume(formatted.length > 0, "No column has a `text`.");
  for (const column of formatted) {
    expect(subject.records().every((record) => typeof column.text?.(record) === "string"), `The \`text\` of "${column.title ?? column.field}" must return a string.`);
  }
}

/** Sorts so that the screen's order is not that of `records`. @param {Subject} subject */
async function sortAnew(subject) {
  subject.needs("sort", "view", "shown");
  const shown = subject.shown();
  const distinct = (/** @type {string} */ field) => new Set(shown.map((record) => show(valueOf(record, field)))).size;
  const [field] = subject.columns().flatMap((column) => (column.hidden ? [] : (column.field ?? []))).sort((one, other) => distinct(other) - distinct(one));
  assume(field && distinct(field) > 1, "No column has two different values.");
  const order = () => show(subject.shown().map((record) => valueOf(record, field)));
  await subject.sort(field, "asc");
  const ascending = order();
  await subject.sort(field, "desc");
  expect(await subject.until(() => order() !== ascending), `\`shown\` has one order whether \`sort\` by "${field}" is "asc" or "desc".`);
  expect(show(subject.view().sort?.map((key) => [key.field, key.order])) === show([[field, "desc"]]), "`view` does not report the sort.");
  if (subject.shown()[0] === subject.records()[0]) await subject.sort(field, "asc");
}

/** Hides the first of the shown records. @param {Subject} subject */
async function filterAnew(subject) {
  subject.needs("filter", "view", "shown");
  const [[first], before] = [subject.shown(), subject.shown().length];
  assume(before > 1, "The grid shows fewer than two records.");
  const test = (/** @type {Row} */ record) => record !== first;
  await subject.filter(test);
  expect(!subject.shown().includes(first), "`shown` still has a record that `filter` was to hide.");
  expect(subject.shown().length === before - 1, `\`shown\` went from ${before} to ${subject.shown().length} records when \`filter\` was to hide one. The app's own filters must stay.`);
  expect(subject.view().filters?.includes(test), "The `filters` of `view` must have the very function that `filter` was given.");
}

/** @param {Subject} subject */
async function turnAnew(subject) {
  subject.needs("turnTo", "view");
  const { paging } = subject.view();
  assume(paging && paging.pages > 1, "The grid has one page.");
  const [page, [first]] = [paging.page === 2 ? 1 : 2, subject.onPage()];
  await subject.turnTo(page);
  expect(subject.view().paging?.page === page, `\`view\` does not report page ${page} after \`turnTo\`. Pages count from 1.`);
  expect(await subject.until(() => subject.onPage().length > 0 && subject.onPage()[0] !== first), `Page ${page} has no records of its own. \`shown\` must cover all pages.`);
}

/** @type {(change: (subject: Subject) => Promise<void>) => (subject: Subject) => Promise<void>} */
const keepingRecords = (change) => async (subject) => {
  const records = subject.records();
  await change(subject);
  expect(subject.isPartial() || areSame(records, subject.records()), "`records` changed with the view. It must give all records, in the app's own order.");
};

/** A cell of one of `records` and a new value that the adapter accepts for it. @type {(subject: Subject, records: Row[]) => Promise<{ record: Row, field: string, value: unknown }>} */
async function findEdit(subject, records) {
  const { edit } = subject.options;
  for (const column of edit ? [subject.column(edit.field)] : subject.columns()) {
    const { field = "" } = column;
    const others = subject.records().slice(0, SAMPLE).map((other) => valueOf(other, field));
    for (const record of records.filter((own) => isEditable(column, own)).slice(0, SAMPLE)) {
      const old = valueOf(record, field);
      const near = typeof old === "number" ? [old + 1, old - 1] : typeof old === "string" ? [`${old}1`] : [];
      for (const value of edit?.value === undefined ? [...near, ...others, ...(column.options ?? [])] : [edit.value]) {
        if (value != null && show(value) !== show(old) && (await accepts(column, record, value)) && (await accepts(column, record, old))) return { record, field, value };
      }
    }
  }
  assume(false, "No editable cell takes another value. Pass `edit`.");
}

/** @type {(subject: Subject, records: Row[]) => Promise<void>} */
async function writesOneOf(subject, records) {
  const { record, field, value } = await findEdit(subject, records);
  const [row, before] = [subject.records().indexOf(record), subject.values().filter((own) => own.field === field)];
  expect(row >= 0, "The record to write is not among `records`.");
  subject.write(row, field, value);
  expect(await subject.until(() => subject.changedSince(before).length > 0), `\`write\` of ${show(value)} to "${field}" of record ${row} changed no record.`);
  const astray = subject.changedSince(before).find((own) => own.row !== row);
  expect(!astray, `\`write\` to "${field}" of record ${row} changed record ${astray?.row}. It must find a record by the object, not by a position.`);
}

/** @type {(change?: (subject: Subject) => Promise<void>) => (subject: Subject) => Promise<void>} */
const writesAfter = (change) => async (subject) => {
  subject.needs("write");
  await change?.(subject);
  // Best are those whose place on screen is not their place in `records`.
  const records = subject.records();
  const moved = subject.onPage().filter((record, place) => records[place] !== record);
  await writesOneOf(subject, [...moved, ...subject.onPage()]);
};

/** @param {Subject} subject */
async function writesUnseen(subject) {
  subject.needs("write");
  const onPage = new Set(subject.onPage());
  const shown = subject.shown().reverse();
  await writesOneOf(subject, [...shown.filter((record) => !onPage.has(record)), ...shown]);
}

/** @param {Subject} subject */
function locks(subject) {
  const { locked } = subject.options;
  subject.needs("write");
  assume(locked, "Pass `locked`: a cell that the user can't edit.");
  const records = subject.records().filter((record) => locked.where?.(record) ?? true);
  expect(records.length > 0, "No record matches `locked.where`.");
  const column = subject.column(locked.field);
  expect(!records.some((record) => isEditable(column, record)), `\`editable\` allows an edit of "${locked.field}" that the app does not.`);
}

/** @param {Subject} subject */
async function validates(subject) {
  const { invalid } = subject.options;
  subject.needs("write");
  assume(invalid, "Pass `invalid`: a value that the app's editor refuses.");
  const [column, before] = [subject.column(invalid.field), subject.values()];
  const record = subject.records().find((own) => isEditable(column, own));
  expect(record, `No cell of "${invalid.field}" is editable.`);
  expect(!(await accepts(column, record, invalid.value)), `\`options\` and \`validate\` accept ${show(invalid.value)} in "${invalid.field}", which the app does not.`);
  expect(subject.changedSince(before).length === 0, "`validate` changed a record.");
}

/** @type {(subject: Subject, record: Row, column: Column) => void} */
function checkCell(subject, record, column) {
  const cell = subject.ask("cell", record, column);
  if (!cell) return;
  const [where, value] = [`"${column.title ?? column.field}" of record ${subject.records().indexOf(record)}`, column.text ? column.text(record) : valueOf(record, column.field ?? "")];
  expect(subject.ask("element").contains(cell), `The \`cell\` for ${where} is not in the grid's element.`);
  const squeezed = (/** @type {unknown} */ text) => String(text).replace(/\s/g, "");
  const isText = ["string", "number"].includes(typeof value) && !cell.querySelector("input, textarea, select");
  expect(!isText || squeezed(cell.textContent).includes(squeezed(value)), `The \`cell\` for ${where} shows ${show(cell.textContent)}, not ${show(value)}.`);
  expect(!column.selector || cell.closest(column.selector), `The column's \`selector\` misses the cell for ${where}, so a mask would too.`);
}

/** @type {(change?: (subject: Subject) => Promise<void>) => (subject: Subject) => Promise<void>} */
const findsCellsAfter = (change) => async (subject) => {
  subject.needs("cell");
  await change?.(subject);
  const columns = subject.columns().filter(({ hidden }) => !hidden);
  const drawn = () => subject.onPage().filter((record) => columns.some((column) => subject.ask("cell", record, column)));
  expect(await subject.until(() => drawn().length > 0), "`cell` gives no element for any record of the page.");
  for (const record of drawn().slice(0, SAMPLE)) columns.forEach((column) => checkCell(subject, record, column));
};

/** @param {Subject} subject */
async function followsEditor(subject) {
  subject.needs("cell", "editing", "openEditor");
  assume(!subject.ask("editing"), "An editor is open.");
  const cells = subject.onPage().slice(0, SAMPLE).flatMap((record) => subject.columns().map((column) => ({ record, column })));
  const found = cells.find(({ record, column }) => isEditable(column, record) && subject.ask("cell", record, column));
  assume(found, "No editable cell is drawn.");
  subject.ask("openEditor", found.record, found.column);
  expect(await subject.until(() => subject.ask("editing")), "`editing` reports no editor after `openEditor`.");
  const open = subject.ask("editing");
  open.cancel();
  expect(open.record === found.record && open.field === found.column.field, "`editing` reports another cell than `openEditor` was given.");
  expect(await subject.until(() => !subject.ask("editing")), "The editor is still open after its `cancel`.");
}

/** @param {Subject} subject */
function isAsFound(subject) {
  const left = subject.changedSince(subject.found?.values ?? []).slice(0, 5);
  expect(left.length === 0, `Put back by hand: ${left.map(({ row, field, value }) => `"${field}" of record ${row} was ${show(value)}`).join("; ")}.`);
  expect(subject.describeView() === subject.found?.view, `The sort, the number of filters and the page were ${subject.found?.view}, and are ${subject.describeView()}.`);
}

/** @type {[string, (subject: Subject) => unknown][]} */
export const CHECKS = [
  ["gives a grid, its columns and its records", reads],
  ["gives the same records each time", keepsRecords],
  ["gives the records that are not drawn", listsUndrawn],
  ["counts the server's records", counts],
  ["gives displayed text", formats],
  ["sorts", keepingRecords(sortAnew)],
  ["filters", keepingRecords(filterAnew)],
  ["turns pages", keepingRecords(turnAnew)],
  ["refuses a locked cell", locks],
  ["refuses an invalid value", validates],
  ["writes to a record", writesAfter()],
  ["writes to a record out of sight", writesUnseen],
  ["writes to the right record under a sort", writesAfter(sortAnew)],
  ["writes to the right record under a filter", writesAfter(filterAnew)],
  ["writes to the right record on another page", writesAfter(turnAnew)],
  ["finds a record's cells", findsCellsAfter()],
  ["finds a record's cells under a sort", findsCellsAfter(sortAnew)],
  ["finds a record's cells on another page", findsCellsAfter(turnAnew)],
  ["opens and closes an editor", followsEditor],
  ["is left as it was found", isAsFound],
];
