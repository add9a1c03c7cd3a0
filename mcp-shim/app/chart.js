// One column of a result as bars, labelled by another.
/* global element, count, showValue */
/* exported barChart */

const MAX_BARS = 50;

/**
 * @param {string[]} columns
 * @param {number[]} numeric the columns that hold numbers
 */
function barChart(columns, numeric) {
  const labels = columns.map((_, index) => index);
  const value = chooser(numeric, numeric.at(-1));
  const label = chooser(labels, labels.find((index) => !numeric.includes(index)) ?? 0);
  const drawing = element("section", {});
  const choices = element("div", { className: "row" }, element("label", {}, "Show", value), element("label", {}, "by", label));
  const view = element("section", {}, choices, drawing);

  /**
   * @param {number[]} indexes
   * @param {number | undefined} chosen
   * @returns {HTMLSelectElement}
   */
  function chooser(indexes, chosen) {
    const options = indexes.map((index) => element("option", { value: String(index), selected: index === chosen }, columns[index]));
    return element("select", {}, ...options);
  }

  /** @param {Value[][]} rows */
  function draw(rows) {
    const points = rows.slice(0, MAX_BARS).map((row) => ({ name: row[Number(label.value)], amount: row[Number(value.value)] }));
    const amounts = points.map(({ amount }) => Number(amount));
    const [least, most] = [Math.min(0, ...amounts), Math.max(0, ...amounts)];
    /** @param {number} length */
    const percent = (length) => `${(100 * length) / (most - least || 1)}%`;
    const items = points.map(({ name, amount }) => {
      const size = Number(amount);
      const bar = element("div", { className: size < 0 ? "bar negative" : "bar" });
      Object.assign(bar.style, { marginLeft: percent(Math.min(size, 0) - least), width: percent(Math.abs(size)) });
      return element(
        "li",
        {},
        element("span", { className: "label", title: String(name) }, showValue(name)),
        element("div", { className: "track" }, bar),
        element("span", { className: "number" }, showValue(amount)),
      );
    });
    drawing.replaceChildren(element("ol", { className: "chart scroller" }, ...items));
    if (rows.length > MAX_BARS) drawing.append(element("p", { className: "faint" }, `The first ${MAX_BARS} of ${count(rows.length, "row")}, in the table's order.`));
  }

  /** @param {Value[][]} rows */
  return (rows) => {
    choices.onchange = () => draw(rows);
    draw(rows);
    return view;
  };
}
