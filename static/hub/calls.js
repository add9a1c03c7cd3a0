// The live log of calls, newest first. A row is updated in place, so that an open one stays open.

import { byId, control, counted, duration, h, pill, setText, size, timeOfDay } from "./dom.js";
import { failure, jsonBlock } from "./outcome.js";

/** @typedef {import("./api.js").Call} Call */

/** @type {Map<number, { call: Call, row: HTMLElement, summary: HTMLElement, body: HTMLElement }>} */
const entries = new Map();
const filter = control("filter", HTMLInputElement);
const errorsOnly = control("errors-only", HTMLInputElement);
filter.oninput = errorsOnly.oninput = applyFilter;

/** @param {import("./api.js").Log} log */
export function showCalls({ oldest, calls }) {
  for (const [id, { row }] of entries) {
    if (id >= oldest) break;
    row.remove();
    entries.delete(id);
  }
  for (const call of calls) {
    const known = entries.get(call.id);
    const entry = known ?? addRow(call);
    entries.set(call.id, { ...entry, call });
    entry.summary.replaceChildren(...summaryOf(call));
    if (!known || !call.stage) entry.body.replaceChildren(...detailsOf(call));
  }
  if (calls.length > 0) applyFilter();
}

/** @param {Call} call */
function addRow(call) {
  const [summary, body] = [h("summary"), h("div", { className: "details" })];
  const row = h("li", {}, h("details", {}, summary, body));
  byId("calls").prepend(row);
  return { call, row, summary, body };
}

/** @param {Call} call */
function summaryOf({ time, tool, tab, args, client, ms, stage, error }) {
  const state = stage ? pill(stage.replace("_", " "), "busy") : error ? pill(error.code, "bad") : pill("ok", "good");
  return [
    h("time", { dateTime: time }, timeOfDay(time)),
    h("span", { className: "what" }, h("b", {}, tool), " ", h("code", {}, gistOf(args))),
    h("span", { className: "client", title: client }, client, tab && h("code", {}, tab)),
    h("span", { className: ms < 1000 ? "ms" : "ms slow" }, duration(ms)),
    state,
    ...(error ? [h("span", { className: "why" }, error.message)] : []),
  ];
}

/** @param {string} args as JSON, which the hub may have cut */
function gistOf(args) {
  try {
    const { sql, ...rest } = JSON.parse(args);
    const pairs = Object.entries(rest).filter(([name]) => name !== "tab");
    return String(sql ?? pairs.map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(" "));
  } catch {
    return args;
  }
}

/** @param {Call} call */
function detailsOf({ client, tab, args, bytes, result, error }) {
  const facts = [`From ${client}`, tab && `tab ${tab}`, bytes !== null && `result of ${size(bytes)}`];
  return [
    h("small", {}, facts.filter(Boolean).join(" · ")),
    h("h3", {}, "Arguments"),
    jsonBlock(args),
    ...(result ? [h("h3", {}, "Result"), jsonBlock(result)] : []),
    ...(error ? [failure(error)] : []),
  ];
}

function applyFilter() {
  const wanted = filter.value.trim().toLowerCase();
  let [errors, matches] = [0, 0];
  for (const { call, row } of entries.values()) {
    const text = [call.tool, call.client, call.tab, call.args, call.error?.code, call.error?.message].join(" ");
    row.hidden = (errorsOnly.checked && !call.error) || !text.toLowerCase().includes(wanted);
    if (call.error) errors++;
    if (!row.hidden) matches++;
  }
  byId("no-calls").hidden = entries.size > 0;
  byId("no-match").hidden = entries.size === 0 || matches > 0;
  setText(byId("calls-summary"), entries.size > 0 ? `The latest ${entries.size}, with ${counted(errors, "error")}` : "");
}
