// A `vtable_query` result, as a sortable table or a bar chart.
/* global element, count, notice, showValue, scrollingTable, barChart */
/* exported queryView */

/** @typedef {{ columns: string[], rows: Value[][], truncated?: boolean, notes?: string[] }} QueryResult */

const MAX_ROWS_DRAWN = 1000;
const COLLATOR = new Intl.Collator(undefined, { numeric: true });

/**
 * Numbers go before text, as in SQL. Empty cells go last in both directions.
 * @param {Value | undefined} one
 * @param {Value | undefined} other
 * @param {number} direction
 */
function compare(one, other, direction) {
  const [isEmpty, isOtherEmpty] = [one, other].map((value) => value === null || value === "");
  if (isEmpty || isOtherEmpty) return Number(isEmpty) - Number(isOtherEmpty);
  if (typeof one === "string" && typeof other === "string") return direction * COLLATOR.compare(one, other);
  return direction * (Number(typeof one === "string") - Number(typeof other === "string") || Number(one) - Number(other));
}

/**
 * @param {QueryResult} result
 * @param {number} offset
 */
function queryView({ columns, rows, truncated }, offset) {
  /** @param {number} column */
  const holdsNumbers = (column) => {
    const values = rows.map((row) => row[column]).filter((value) => value !== null && value !== "");
    return values.length > 0 && values.every((value) => typeof value === "number");
  };
  const numeric = [...columns.keys()].filter(holdsNumbers);
  /** @param {number} column */
  const aligned = (column) => ({ className: numeric.includes(column) ? "number" : "" });
  let sorted = rows;

  const body = element("tbody", {});
  const headings = columns.map((name, column) => element("th", aligned(column), element("button", { onclick: () => sortBy(column) }, name)));
  const drawn = rows.length > MAX_ROWS_DRAWN && element("p", { className: "faint" }, `The first ${count(MAX_ROWS_DRAWN, "row")} in this order.`);
  const table = element("section", {}, scrollingTable(headings, body), drawn);

  function drawRows() {
    /** @param {Value[]} row */
    const line = (row) => element("tr", {}, ...row.map((value, column) => element("td", aligned(column), showValue(value))));
    body.replaceChildren(...sorted.slice(0, MAX_ROWS_DRAWN).map(line));
  }

  /** @param {number} column up, then down, then back to the query's order */
  function sortBy(column) {
    const was = headings[column]?.ariaSort;
    const order = was === "ascending" ? "descending" : was ? null : "ascending";
    headings.forEach((heading, index) => (heading.ariaSort = index === column ? order : null));
    sorted = order ? rows.toSorted((one, other) => compare(one[column], other[column], order === "ascending" ? 1 : -1)) : rows;
    drawRows();
  }

  const chart = barChart(columns, numeric);
  const content = element("section", {}, table);
  const switches = Object.entries({ Table: () => table, Chart: () => chart(sorted) }).map(([name, view]) => {
    const button = element("button", { ariaPressed: String(name === "Table") }, name);
    button.onclick = () => {
      for (const other of switches) other.ariaPressed = String(other === button);
      content.replaceChildren(view());
    };
    return button;
  });

  drawRows();
  const isPartial = truncated || offset > 0;
  return element(
    "section",
    {},
    element("header", {}, element("h1", {}, count(rows.length, "row")), numeric.length > 0 && element("div", { className: "switch" }, ...switches)),
    isPartial && rows.length > 0 && notice("warn", `Only rows ${offset + 1} to ${offset + rows.length} of a longer result are shown and sorted.`),
    content,
  );
}
