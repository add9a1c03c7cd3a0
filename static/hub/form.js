// A form for any tool, made from its schema.

import { callTool } from "./api.js";
import { byId, control, h } from "./dom.js";
import { outcomeOf } from "./outcome.js";

/** @typedef {import("./api.js").Parameter} Parameter */

const FIRST_TOOL = "vtable_query";
const LONG_TEXTS = ["sql", "arguments", "steps"];
/** Folded away, unless they are required. */
const SELDOM_USED = ["files", "encoding", "offset", "overwrite", "accept_dialog", "tab", "max_bytes"];

const form = control("form", HTMLFormElement);
const picker = control("tool", HTMLSelectElement);
const runButton = control("run", HTMLButtonElement);
/** Shared by all tools, and kept up to date. */
const tabPicker = h("select");
let offeredTabs = "";

/** @param {import("./api.js").Tool[]} tools */
export function offerTools(tools) {
  /** @param {string} name */
  const familyOf = (name) => name.replace(/_.*/, "");
  const names = tools.map(({ name }) => name);
  for (const label of new Set(names.map(familyOf))) {
    picker.append(h("optgroup", { label }, ...names.filter((name) => familyOf(name) === label).map((name) => new Option(name))));
  }
  const showChosen = () => tools.filter(({ name }) => name === picker.value).forEach(showTool);
  picker.value = FIRST_TOOL;
  picker.onchange = showChosen;
  showChosen();
}

/** @param {import("./api.js").Tab[]} tabs */
export function offerTabs(tabs) {
  const labels = tabs.map(({ tab, role, title }) => `${tab} · ${role} · ${title}`);
  if (offeredTabs === JSON.stringify(labels)) return;
  offeredTabs = JSON.stringify(labels);
  const chosen = tabPicker.value;
  tabPicker.replaceChildren(new Option("", ""), ...tabs.map(({ tab }, at) => new Option(labels[at], tab)));
  // Another tab never takes the place of one that has left, or a write could land there.
  if (chosen && !tabs.some(({ tab }) => tab === chosen)) tabPicker.append(new Option(`${chosen} · gone`, chosen));
  tabPicker.value = chosen;
  tabPicker.dataset.primary = tabs.find(({ role }) => role === "primary")?.tab ?? "";
}

/** @param {import("./api.js").Tool} tool */
function showTool({ name, description, inputSchema: { properties, required = [] }, annotations }) {
  byId("about").textContent = description;
  byId("effect").textContent = annotations.readOnlyHint ? "Only reads" : annotations.destructiveHint ? "Can write" : "Changes no data";
  byId("effect").className = annotations.destructiveHint ? "pill warn" : "pill";
  tabPicker.value = required.includes("tab") ? tabPicker.value || (tabPicker.dataset.primary ?? "") : "";
  const fields = Object.entries(properties).map(([name, parameter]) => field(name, parameter, required.includes(name)));
  const folded = fields.filter(({ name }) => SELDOM_USED.includes(name) && !required.includes(name));
  byId("fields").replaceChildren(...fields.filter((field) => !folded.includes(field)).map(({ element }) => element));
  byId("more-fields").replaceChildren(...folded.map(({ element }) => element));
  byId("more-names").textContent = folded.map(({ name }) => name).join(", ");
  byId("outcome").replaceChildren();
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!runButton.disabled) run(name, Object.fromEntries(fields.map(({ name, read }) => [name, read()])));
  };
}

/**
 * @param {string} name
 * @param {Parameter} parameter
 * @param {boolean} isRequired
 */
function field(name, parameter, isRequired) {
  const input = Object.assign(inputFor(name, parameter), { id: `field-${name}`, required: isRequired, spellcheck: false });
  const hint = h("small", { id: `hint-${name}` }, parameter.description, parameter.type === "array" && " One on each line.");
  input.setAttribute("aria-describedby", hint.id);
  if (name === "sql") keepSql(input);
  const label = h("label", { htmlFor: input.id, className: isRequired ? "required" : "" }, name);
  const className = input instanceof HTMLTextAreaElement ? "field wide" : "field";
  return { name, element: h("div", { className }, label, input, hint), read: () => valueOf(input.value, parameter) };
}

/**
 * Each tool's SQL outlasts a change of tool and a reload. A tool that has none yet starts with the last that was typed.
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} input
 */
function keepSql(input) {
  const keys = [`sql:${picker.value}`, "sql"];
  input.value = keys.map((key) => sessionStorage.getItem(key)).find((sql) => sql !== null) ?? "";
  input.oninput = () => keys.forEach((key) => sessionStorage.setItem(key, input.value));
}

/**
 * @param {string} name
 * @param {Parameter} parameter
 */
function inputFor(name, { type, enum: choices }) {
  // A checkbox could not tell false from left out.
  if (type === "boolean") choices = ["true", "false"];
  if (name === "tab") return tabPicker;
  if (choices) return h("select", {}, ...["", ...choices].map((choice) => new Option(choice, choice)));
  if (type === "array") return h("textarea", { rows: 1 });
  if (LONG_TEXTS.includes(name)) return h("textarea", { rows: 3 });
  if (type === "string") return h("input", { autocomplete: "off" });
  return h("input", { type: "number", step: type === "integer" ? "1" : "any" });
}

/**
 * An empty field is left out, and `""` stands for empty text.
 * @param {string} text
 * @param {Parameter} parameter
 */
function valueOf(text, { type }) {
  if (text === "") return undefined;
  if (type === "string") return text === '""' ? "" : text;
  if (type === "array") return text.split("\n").filter((line) => line.trim());
  return type === "boolean" ? text === "true" : Number(text);
}

/**
 * @param {string} tool
 * @param {object} args
 */
async function run(tool, args) {
  const [started, cancel] = [performance.now(), new AbortController()];
  /** @param {boolean} isRunning */
  const show = (isRunning) => {
    runButton.disabled = picker.disabled = isRunning;
    byId("cancel").hidden = !isRunning;
  };
  byId("cancel").onclick = () => cancel.abort();
  byId("outcome").replaceChildren();
  show(true);
  const reply = await callTool(tool, args, cancel.signal);
  show(false);
  byId("outcome").replaceChildren(...outcomeOf(reply, performance.now() - started));
  byId("outcome").scrollIntoView({ block: "nearest" });
}

form.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
});
