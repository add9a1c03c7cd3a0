// Builds elements. Text only ever becomes a text node.
/* exported element, count, notice, showValue, scrollingTable */

/** @typedef {string | number | boolean | null} Value */
/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<NoInfer<HTMLElementTagNameMap[Tag]>>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * @param {"good" | "warn" | "bad"} tone
 * @param {string} text
 */
function notice(tone, text) {
  return element("p", { className: `notice ${tone}`, role: tone === "bad" ? "alert" : null }, text);
}

/** @param {Value | undefined} value */
function showValue(value = null) {
  if (value === null || value === "") return element("span", { className: "absent" }, value === null ? "null" : "empty");
  return element("bdi", {}, String(value));
}

/**
 * @param {HTMLElement[]} headings
 * @param {HTMLElement} body
 */
function scrollingTable(headings, body) {
  return element("div", { className: "scroller" }, element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body));
}
