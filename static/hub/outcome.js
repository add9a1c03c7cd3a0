// Shows a result or an error.

import { copyButton, counted, duration, h, pill, size } from "./dom.js";

const ROWS_SHOWN = 500;
const LINE_CHARS = 64;

/** @param {import("./api.js").Failure} error */
export const failure = ({ code, message }) => h("p", { className: "failure" }, h("b", {}, code), " ", message);

/** @param {string} json which the hub may have cut */
export function jsonBlock(json) {
  try {
    return h("pre", {}, layOut(JSON.parse(json)));
  } catch {
    return h("pre", {}, json);
  }
}

/**
 * Indented JSON in which whatever is short keeps to one line.
 * @param {unknown} value
 * @returns {string}
 */
function layOut(value, indent = "") {
  const compact = JSON.stringify(value);
  if (compact.length <= LINE_CHARS || typeof value !== "object" || !value) return compact;
  const [inner, isList] = [`${indent}  `, Array.isArray(value)];
  const lines = Object.entries(value).map(([key, item]) => inner + (isList ? "" : `${JSON.stringify(key)}: `) + layOut(item, inner));
  return `${compact.at(0)}\n${lines.join(",\n")}\n${indent}${compact.at(-1)}`;
}

/**
 * @param {import("./api.js").Reply<Record<string, unknown>>} reply
 * @param {number} ms
 */
export function outcomeOf(reply, ms) {
  if (!reply.ok) return [failure(reply.error)];
  const json = JSON.stringify(reply.result);
  const { image, ...rest } = reply.result;
  const view = pictureOf(image, rest.media_type) ?? tableOf(rest.columns, rest.rows);
  const block = jsonBlock(view ? JSON.stringify(rest) : json);
  const facts = [duration(ms), size(new Blob([json]).size), Array.isArray(rest.rows) && counted(rest.rows.length, "row")];
  if ("next_offset" in rest) facts.push(`more from offset ${rest.next_offset}`);
  return [
    h("div", { className: "actions" }, pill("ok", "good"), h("small", {}, facts.filter(Boolean).join(" · ")), copyButton(json, "the result")),
    ...(view ? [view, h("details", {}, h("summary", {}, "JSON"), block)] : [block]),
  ];
}

/**
 * @param {unknown} base64
 * @param {unknown} type
 */
function pictureOf(base64, type) {
  if (typeof base64 !== "string" || (type !== "image/png" && type !== "image/jpeg")) return undefined;
  return h("img", { src: `data:${type};base64,${base64}`, alt: "The picture that the tool returned" });
}

/**
 * @param {unknown} columns
 * @param {unknown} rows
 */
function tableOf(columns, rows) {
  if (!Array.isArray(rows) || !rows.every(Array.isArray)) return undefined;
  /** @param {unknown} value */
  const cell = (value) =>
    h("td", { className: value === null ? "null" : typeof value }, typeof value === "string" ? value : JSON.stringify(value));
  const table = h(
    "table",
    {},
    rows.length > ROWS_SHOWN && h("caption", {}, `The first ${ROWS_SHOWN} rows; the JSON has them all`),
    Array.isArray(columns) &&
      h("thead", {}, h("tr", {}, ...columns.map((name, at) => h("th", { className: typeof rows[0]?.[at] }, `${name}`)))),
    h("tbody", {}, ...rows.slice(0, ROWS_SHOWN).map((row) => h("tr", {}, ...row.map(cell)))),
  );
  return h("div", { className: "grid", tabIndex: 0 }, table);
}
