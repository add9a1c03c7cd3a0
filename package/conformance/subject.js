// The grid under test: reading it through its adapter, changing it, and putting it back.

/**
 * @typedef {any} Row
 * @typedef {import("../adapter.js").GridColumn} Column
 * @typedef {{ row: number, field: string, value: unknown }} Value
 */

export class NotApplicable extends Error {}

/** @type {(condition: unknown, cause: string) => asserts condition} */
export function expect(condition, cause) {
  if (!condition) throw new Error(cause);
}

/** @type {(condition: unknown, cause: string) => asserts condition} */
export function assume(condition, cause) {
  if (!condition) throw new NotApplicable(cause);
}

/** @type {(record: Row, field: string) => any} */
export const valueOf = (record, field) => (field in record ? record[field] : field.split(".").reduce((holder, key) => holder?.[key], record));

/** @type {(value: unknown) => string} */
export const show = (value) => JSON.stringify(value ?? null, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner));

/** @type {(one: readonly unknown[], other: readonly unknown[]) => boolean} */
export const areSame = (one, other) => one.length === other.length && one.every((item, index) => item === other[index]);

const POLL_MS = 20;

export class Subject {
  /** What puts back each change of the running check, oldest first. @type {(() => Promise<void>)[]} */
  #undos = [];
  /** @type {any} */
  grid;
  /** The values and the view before the first change. @type {{ values: Value[], view: string } | undefined} */
  found;

  /**
   * @param {import("../adapter.js").GridAdapter} adapter
   * @param {import("../conformance.js").ConformanceOptions<Row>} options
   */
  constructor(adapter, options) {
    this.adapter = adapter;
    this.options = options;
  }

  /** @type {(method: string, ...args: unknown[]) => any} */
  ask(method, ...args) {
    try {
      return /** @type {any} */ (this.adapter)[method](this.grid, ...args);
    } catch (error) {
      throw new Error(`\`${method}\` threw: ${error instanceof Error ? error.message : error}`, { cause: error });
    }
  }

  /** @type {(method: string) => Row[]} */
  list(method) {
    const list = this.ask(method);
    expect(Array.isArray(list) && list.every((item) => Object(item) === item), `\`${method}\` must return an array of objects.`);
    return [...list];
  }

  /** @param {(keyof import("../adapter.js").GridAdapter)[]} methods */
  needs(...methods) {
    for (const method of methods) assume(this.adapter[method], `The adapter has no \`${method}\`.`);
  }

  records = () => this.list("records");
  /** @type {() => Column[]} */
  columns = () => this.list("columns");
  shown = () => this.list(this.adapter.shown ? "shown" : "records");
  /** @type {() => import("../adapter.js").GridView} */
  view = () => (this.adapter.view ? this.ask("view") : {});
  isPartial = () => Boolean(this.adapter.total) && this.ask("total") !== undefined;
  describeView = () => show([this.view().sort ?? [], this.view().filters?.length ?? 0, this.view().paging?.page]);

  onPage() {
    const { paging } = this.view();
    if (this.adapter.onPage) return this.list("onPage");
    return paging && !this.isPartial() ? this.shown().slice((paging.page - 1) * paging.size, paging.page * paging.size) : this.shown();
  }

  /** @param {string} field */
  column(field) {
    const column = this.columns().find((own) => own.field === field);
    expect(column, `\`columns\` has no field "${field}".`);
    return column;
  }

  /** Every value of the columns' fields, by the record's place in `records`. */
  values() {
    const fields = this.columns().flatMap(({ field }) => field ?? []);
    return this.records().flatMap((record, row) => fields.map((field) => ({ row, field, value: valueOf(record, field) })));
  }

  /** Those of `values` that are not so any more. @param {Value[]} values */
  changedSince(values) {
    const records = this.records();
    return values.filter(({ row, field, value }) => !records[row] || show(valueOf(records[row], field)) !== show(value));
  }

  /** Returns whether the condition came to hold in time. @param {() => unknown} condition */
  async until(condition) {
    const end = performance.now() + (this.options.waitMs ?? 2000);
    while (!condition() && performance.now() < end) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    return Boolean(condition());
  }

  /** @param {(subject: Subject) => unknown} check */
  async thenRestore(check) {
    /** @type {unknown[]} */
    const failures = [];
    await Promise.resolve(this).then(check).catch((error) => failures.push(error));
    for (const undo of this.#undos.splice(0).reverse()) await undo().catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  }

  /** Changes the view, and notes how to put it back, with the page, which the change may turn. @type {(method: string, args: unknown[], back: unknown[]) => Promise<void>} */
  async #change(method, args, back) {
    const page = this.view().paging?.page;
    assume((await this.ask(method, ...args)) !== false, `\`${method}\` says that this grid can't.`);
    this.#undos.push(async () => {
      await this.ask(method, ...back);
      if (this.adapter.turnTo && this.view().paging?.page !== page) await this.ask("turnTo", page);
    });
  }

  /** @type {(field: string, order: "asc" | "desc") => Promise<void>} */
  sort = (field, order) => this.#change("sort", [[{ field, order }]], [this.view().sort ?? []]);
  /** @type {(test: (record: Row) => boolean) => Promise<void>} */
  filter = (test) => this.#change("filter", [test, true], [test, false]);
  /** @type {(page: number) => Promise<void>} */
  turnTo = (page) => this.#change("turnTo", [page], [this.view().paging?.page]);

  /** @type {(row: number, field: string, value: unknown) => void} */
  write(row, field, value) {
    const before = this.values().filter((own) => own.field === field);
    // By the same call, so that even a write that went astray is taken back where it landed.
    this.#undos.push(async () => {
      const [changed] = this.changedSince(before);
      if (!changed) return;
      this.ask("write", this.records()[row], this.column(field), changed.value);
      await this.until(() => this.changedSince(before).length === 0);
    });
    this.ask("write", this.records()[row], this.column(field), value);
  }
}
