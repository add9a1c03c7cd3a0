// What the extension's button opens. All that comes from a page is set as text.

import { allow, allowedSites, onSitesChanged, originOf, revoke } from "./sites.js";
import { type Survey, surveyTab } from "./survey.js";
import { words } from "./wording.js";

const LINK_POLL_MS = 400;
const LISTED_GRIDS = 5;

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const tabId = tab?.id ?? chrome.tabs.TAB_ID_NONE;

let origin = originOf(tab?.url);
let sites = await allowedSites();
let survey: Survey | undefined;
let link: LinkState = "connecting";
/** The form's values for a site that is not allowed yet. */
let draft: Site = { mode: "ask", allowsWasm: false };

type Child = Node | string | false | undefined;

function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties: Partial<HTMLElementTagNameMap[Tag]>, ...children: Child[]) {
  const made: HTMLElement = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

const button = (id: string, label: string, onclick: () => unknown, className = "") => element("button", { id, className, onclick }, label);
const section = (title: string, rows: Node[]) => rows.length > 0 && element("section", {}, element("h2", {}, title), ...rows);
const row = (text: string, ...end: Child[]) => element("div", { className: "row" }, element("span", { title: text }, text), ...end);
const option = (input: Partial<HTMLInputElement>, name = "", detail = "") =>
  element("label", {}, element("input", input), element("span", {}, element("b", {}, name), element("small", {}, detail)));
const nameOf = (site: string) => site.replace("https://", "");
const askWorker = (ask: "link" | "take-over") => chrome.runtime.sendMessage<ToWorker, LinkState>({ ask, tabId });
const problemOf = (site: string) => survey?.findings.flatMap(([own, found]) => (own === site && "problem" in found ? [found] : []))[0];

function choose(site: string, change: Partial<Site>): void {
  const current = sites.get(site);
  if (current) return void allow(site, { ...current, ...change });
  draft = { ...draft, ...change };
  draw();
}

function status(site: string): Node {
  const state = !sites.has(site) ? "off" : problemOf(site) ? "not-started" : link;
  const takeOver = state === "observer" && button("take-over", words.takeOver, () => askWorker("take-over"));
  return element("div", { className: `status ${state}` }, element("span", { role: "status" }, words[state]), takeOver);
}

function grids(site: string): Child {
  if (!survey) return element("p", { className: "muted" }, words.looking);
  const found = survey.findings.flatMap(([, findings]) => ("grids" in findings ? findings.grids : []));
  const rows = found.slice(0, LISTED_GRIDS).map(({ titles, records }) => row(titles.join(", ") || words.untitled, element("small", {}, words.rows(records))));
  if (found.length > LISTED_GRIDS) rows.push(row(`+${found.length - LISTED_GRIDS}`));
  return section(words.grids, rows) || (!problemOf(site) && element("p", { className: "muted" }, words.noGrids));
}

function problem(site: string): Child {
  const [found, { allowsWasm }] = [problemOf(site), sites.get(site) ?? draft];
  const box = { id: `wasm ${site}`, type: "checkbox", checked: allowsWasm, onchange: () => choose(site, { allowsWasm: !allowsWasm }) };
  const choice = (allowsWasm || found?.problem === "wasm") && option(box, words.allowWasm, words.allowWasmDetail);
  if (!found) return choice;
  const detail = found.problem === "other" && element("small", {}, found.message);
  return element("div", { className: "problem" }, element("p", {}, found.problem === "wasm" ? words.wasm : words.failed), detail, choice);
}

function modes(site: string): Node {
  const chosen = (sites.get(site) ?? draft).mode;
  const radio = (mode: Mode) => option({ id: mode, type: "radio", name: "mode", checked: mode === chosen, onchange: () => choose(site, { mode }) }, ...words[mode]);
  const needsReload = survey?.findings.some(([, found]) => "grids" in found && found.needsReload);
  const note = needsReload && element("p", { className: "problem" }, words.needsReload);
  return element("fieldset", {}, element("legend", {}, words.modes), radio("read"), radio("ask"), radio("write"), note);
}

function mainButton(site: string): Node {
  if (sites.has(site)) return button("site", words.revoke, () => revoke(site), "wide");
  // The tab that the user is looking at is the one that they mean.
  const allowHere = () => askWorker("take-over").then(() => allow(site, draft));
  return Object.assign(button("site", words.allow, allowHere, "wide main"), { disabled: problemOf(site)?.problem === "wasm" && !draft.allowsWasm });
}

function otherSites(): Child[] {
  const own = sites.get(origin ?? "");
  const embedded = own ? (survey?.embedded.filter((site) => site !== origin) ?? []) : [];
  const line = (site: string) =>
    sites.has(site)
      ? row(nameOf(site), button(`site ${site}`, words.revokeOther, () => revoke(site)))
      : row(nameOf(site), button(`site ${site}`, words.allowFrame, () => own && allow(site, { mode: own.mode, allowsWasm: false })));
  const frames = embedded.map((site) => element("div", {}, line(site), sites.has(site) && problem(site)));
  const rest = [...sites.keys()].filter((site) => site !== origin && !embedded.includes(site));
  return [section(words.frames, frames), section(words.otherSites, rest.map(line))];
}

function draw(): void {
  const focused = document.activeElement?.id ?? "";
  const heading = element("h1", {}, origin ? nameOf(origin) : "VTable Bridge");
  const own = origin ? [status(origin), grids(origin), problem(origin), modes(origin), mainButton(origin)] : [element("p", {}, words.noPage)];
  document.body.replaceChildren(element("main", {}, heading, ...own, ...otherSites()));
  document.getElementById(focused)?.focus();
}

async function look(): Promise<void> {
  sites = await allowedSites();
  draw();
  const site = origin;
  if (!site) return;
  const failed = (error: Error): Survey => ({ findings: [[site, { problem: "other", message: error.message }]], embedded: [] });
  survey = await surveyTab(tabId, sites.has(site) ? [...sites.keys()] : [site]).catch(failed);
  if (!survey) origin = undefined;
  draw();
}

async function followLink(): Promise<void> {
  const last = link;
  link = await askWorker("link");
  if (link !== last) draw();
}

document.documentElement.lang = words.language;
const lookInTurn = () => void navigator.locks.request("popup", look);
onSitesChanged(lookInTurn);
lookInTurn();
setInterval(followLink, LINK_POLL_MS);
void followLink();
