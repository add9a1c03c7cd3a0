// What a table should hold after each step, worked out with no VTable and no SQL.

/** The fields of a record that steps change. `s.q` is nested. */
export const read = (record, field) => (field === "s.q" ? record.s.q : record[field]);
const write = (record, field, value) => (field === "s.q" ? (record.s.q = value) : (record[field] = value));

/** A record's data as text, with its descendants. */
export const outline = ({ id, n, g, s, children, ...rest }) =>
  `${id}(${n} ${g} ${JSON.stringify(s)}${Object.keys(rest).map((key) => ` STRAY ${key}`)}${children?.length ? ` [${children.map(outline)}]` : ""})`;

export class Model {
  /** Which records VTable shows is settled when it filters, and does not follow later edits. */
  shown = new Set();
  ticks = new Set();
  #parkedTicks = new Map();
  #passes = () => true;

  constructor(roots, { grouped, pivot }) {
    Object.assign(this, { roots, grouped, pivot });
    this.refilter();
  }

  /** Depth first, as `{ record, siblings, parent }`. */
  all(siblings = this.roots, parent = undefined) {
    return siblings.flatMap((record) => [{ record, siblings, parent }, ...this.all(record.children ?? [], record)]);
  }

  find(id) {
    return this.all().find(({ record }) => record.id === id);
  }

  family(id) {
    return this.all([this.find(id).record]).map(({ record }) => record.id);
  }

  ancestors(id) {
    const { parent } = this.find(id);
    return parent ? [parent.id, ...this.ancestors(parent.id)] : [];
  }

  /** VTable drops the ticks when it filters. The bridge keeps them, and gives hidden records theirs back later. */
  refilter({ passes = this.#passes, byUser = false } = {}) {
    if (!byUser) for (const id of this.shown) this.#parkedTicks.set(id, this.ticks.has(id));
    this.#passes = passes;
    this.shown = new Set();
    for (const { record, parent } of this.all()) if (passes(record) && (!parent || this.shown.has(parent.id))) this.shown.add(record.id);
    this.ticks = new Set(byUser ? [] : [...this.shown].filter((id) => this.#parkedTicks.get(id)));
    if (!byUser) for (const id of this.shown) this.#parkedTicks.delete(id);
  }

  value(id, field) {
    return field === "ok" ? Number(this.ticks.has(id)) : read(this.find(id).record, field);
  }

  set(id, field, value) {
    if (field === "ok") this.ticks[value ? "add" : "delete"](id);
    else write(this.find(id).record, field, value);
  }

  /**
   * The codes with which a change may be refused; none if it must go through. A change is `{ cells }`, each
   * `{ id, field, before, after }`, or `{ add }` or `{ remove }`, each `{ record, parentId, index, wasLeftAs }`.
   */
  refusals({ cells = [], add, remove }) {
    const codes = cells.flatMap(({ id, field, before }) => {
      if (!this.find(id)) return ["conflict"];
      return [this.value(id, field) !== before && "conflict", !this.shown.has(id) && "hidden_by_filter"];
    });
    if (add?.parentId && !this.find(add.parentId)) codes.push("conflict");
    if (remove?.wasLeftAs) codes.push((!this.find(remove.record.id) || outline(remove.record) !== remove.wasLeftAs) && "conflict");
    else if (remove) codes.push(this.family(remove.record.id).some((id) => !this.shown.has(id)) && "hidden_by_filter");
    return codes.filter(Boolean);
  }

  /** Returns the events that the app must see, and the change that takes it back. */
  apply({ cells, add, remove }) {
    if (cells) {
      for (const { id, field, after } of cells) this.set(id, field, after);
      if (this.pivot || (this.grouped && cells.some(({ field }) => field === "g"))) this.refilter();
      const event = ({ id, field, after }) => (field === "ok" ? ["checkbox_state_change", id, field, Boolean(after)] : ["change", id, field, after]);
      return { events: cells.map(event), inverse: { cells: cells.map((cell) => ({ ...cell, before: cell.after, after: cell.before })) } };
    }
    const { record } = add ?? remove;
    let inverse;
    if (add) {
      const siblings = add.parentId ? (this.find(add.parentId).record.children ??= []) : this.roots;
      siblings.splice(add.index, 0, record);
      inverse = { remove: { record, wasLeftAs: outline(record) } };
    } else {
      const { siblings, parent } = this.find(record.id);
      inverse = { add: { record, parentId: parent?.id, index: siblings.indexOf(record) } };
      siblings.splice(inverse.add.index, 1);
    }
    this.refilter();
    return { events: [[add ? "add_record" : "delete_record", record.id]], inverse };
  }
}
