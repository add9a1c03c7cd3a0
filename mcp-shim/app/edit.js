// A `vtable_edit` result as a diff. A dry run can be applied from here, and then undone.
/* global element, count, notice, showValue, scrollingTable */
/* exported editView */

/** @typedef {{ table: string, _row: number, key: Value, field?: string, before?: Value, after?: Value, inserted?: number, deleted?: number }} Change */
/**
 * @typedef {object} EditResult
 * @property {string} tab
 * @property {string | null} edit
 * @property {boolean} [dry_run]
 * @property {number} matched
 * @property {number} updated
 * @property {number} inserted
 * @property {number} deleted
 * @property {number} cells
 * @property {Change[]} changes
 * @property {{ cells: number }} [side_effects]
 */

/** @param {EditResult} result */
const sizeOf = ({ cells, inserted, deleted }) => cells + inserted + deleted;

/** @param {EditResult} result */
const totalsOf = ({ matched, updated, inserted, deleted, cells }) => [matched, updated, inserted, deleted, cells];

/** @type {(one: unknown, other: unknown) => boolean} */
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * Without `_row` and `key`, which the edit itself may change.
 * @param {EditResult} result
 */
const cellsOf = ({ changes }) => changes.flatMap(({ field, before, after }) => (field === undefined ? [] : [[field, before, after]]));

/** @type {(one: unknown[], other: unknown[]) => boolean} whether two samples are the same, as far as both go */
const agree = (one, other) => isSame(one.slice(0, other.length), other.slice(0, one.length));

/** @param {EditResult} result */
function summaryOf({ cells, updated, inserted, deleted }) {
  const parts = [
    cells && `${count(cells, "cell")} in ${count(updated, "record")}`,
    inserted && `${count(inserted, "record")} added`,
    deleted && `${count(deleted, "record")} deleted`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** @param {EditResult} result */
function diffOf(result) {
  const { changes } = result;
  const hasSeveralTables = changes.some(({ table }) => table !== changes[0]?.table);
  const lines = changes.map(({ table, _row, key, field, before, after, inserted, deleted }) => {
    const cells =
      field === undefined
        ? ["", deleted ? element("del", {}, `${count(deleted, "record")} deleted`) : "", inserted ? element("ins", {}, `${count(inserted, "record")} added`) : ""]
        : [field, element("del", {}, showValue(before)), element("ins", {}, showValue(after))];
    const record = element("td", {}, hasSeveralTables && element("span", { className: "faint" }, `${table} `), showValue(key ?? `#${_row + 1}`));
    return element("tr", {}, record, ...cells.map((cell) => element("td", {}, cell)));
  });
  const headings = ["Record", "Field", "Before", "After"].map((name) => element("th", {}, name));
  const shown = changes.reduce((sum, { inserted, deleted }) => sum + (inserted ?? deleted ?? 1), 0);
  const sample = `This is a sample: ${shown} of ${count(sizeOf(result), "change")}.${result.dry_run ? " Apply makes all of them." : ""}`;
  return [lines.length > 0 && scrollingTable(headings, element("tbody", { className: "diff" }, ...lines)), shown < sizeOf(result) && notice("warn", sample)];
}

/**
 * @param {EditResult} first
 * @param {Record<string, unknown> | undefined} args of the call that gave it
 * @param {Host} host
 */
function editView(first, args, host) {
  const diff = element("section", {});
  const status = element("section", { ariaLive: "polite" });
  const actions = element("section", {});

  /**
   * @param {string} title
   * @param {EditResult} result
   */
  function show(title, result) {
    const heading = sizeOf(result) > 0 ? [title, summaryOf(result)] : ["Nothing to change", `${count(result.matched, "record")} matched`];
    const effects = result.side_effects && notice("warn", `The app changed ${count(result.side_effects.cells, "more cell")} in turn.`);
    diff.replaceChildren(element("section", {}, element("h1", {}, heading[0], element("small", {}, heading[1])), ...diffOf(result), effects));
  }

  /**
   * A button that works once. `work` offers the next one, if there is to be any.
   * @param {[label: string, busyLabel: string]} labels
   * @param {string} className
   * @param {() => Promise<void>} work
   */
  function offer([label, busyLabel], className, work) {
    const button = element("button", { className }, label);
    const row = element("div", { className: "row" }, button);
    button.onclick = async () => {
      Object.assign(button, { disabled: true, onclick: null, textContent: busyLabel });
      status.replaceChildren();
      await work();
      row.remove();
    };
    actions.replaceChildren(row);
  }

  /** @param {EditResult} result */
  function preview(result) {
    show("Proposed edit", result);
    if (sizeOf(result) === 0) return;
    if (host.canCallTools && args) offer(["Apply", "Applying…"], "primary", () => apply(result));
    else status.replaceChildren(element("p", { className: "faint" }, "Nothing has been changed. To apply this edit, ask the agent."));
  }

  /**
   * @param {Refusal} error
   * @param {() => void} offerAgain
   */
  function reportWrite({ code, message }, offerAgain) {
    // Without a code it is the host that failed, perhaps after it had passed the call on.
    const isInDoubt = code === undefined || code === "outcome_unknown";
    status.replaceChildren(notice("bad", `${isInDoubt ? "It may or may not have run: look at the grid." : "Refused."} ${message}`));
    if (isInDoubt) host.tellModel("The user pressed a button in the edit's preview, and its outcome is unknown. Read the data before writing.");
    else offerAgain();
  }

  /** @param {EditResult} shown */
  async function apply(shown) {
    const others = Object.entries(args ?? {}).filter(([name]) => name !== "expect_records");
    const call = { ...Object.fromEntries(others), tab: shown.tab };
    // The preview may be hours old, and a count alone would let other records or values through.
    const check = await host.call("vtable_edit", { ...call, dry_run: true });
    if (check.error) {
      status.replaceChildren(notice("bad", `Not applied. ${check.error.message}`));
      return preview(shown);
    }
    if (!isSame([totalsOf(check.result), check.result.changes], [totalsOf(shown), shown.changes])) {
      status.replaceChildren(notice("warn", "Not applied: the statements no longer give the changes that you saw. Above is what they would do now."));
      return preview(check.result);
    }
    const outcome = await host.call("vtable_edit", { ...call, dry_run: false, expect_records: shown.matched });
    if (outcome.error) return reportWrite(outcome.error, () => preview(shown));
    /** @type {EditResult} */
    const done = outcome.result;
    show("Applied edit", done);
    // A host may ask the user about each call, so much time may lie between the two.
    const isAsShown = isSame(totalsOf(done), totalsOf(shown)) && agree(cellsOf(done), cellsOf(shown));
    status.replaceChildren(isAsShown ? notice("good", "Applied.") : notice("warn", "Applied, but not as previewed: the data changed at the last moment, or the app adjusted a value. Above is what was really done."));
    host.tellModel(`The user applied the previewed edit in tab ${done.tab}, as edit ${done.edit}: ${summaryOf(done)}. Do not apply it again.`);
    if (done.edit) offerUndo(done);
  }

  /** @param {EditResult} done */
  function offerUndo(done) {
    offer(["Undo", "Undoing…"], "", async () => {
      const { error } = await host.call("page_history", { tab: done.tab, action: "undo", edit: done.edit });
      if (error) return reportWrite(error, () => offerUndo(done));
      show("Undone edit", done);
      status.replaceChildren(notice("good", "Undone."));
      host.tellModel(`The user applied the previewed edit in tab ${done.tab}, as edit ${done.edit}, and then undid it.`);
    });
  }

  if (first.dry_run) preview(first);
  else show("Applied edit", first);
  return element("section", {}, diff, status, actions);
}
