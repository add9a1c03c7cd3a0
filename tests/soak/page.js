// The app in each tab. It tells the test site of every change in its own records, and blocks until the site has it, so
// the report outlives the tab and arrives before the bridge's reply. With `data-server` it also loads its records
// from a server, saves each change there afterwards, and takes back one that the server refuses.
/* global VTable */

const settings = document.currentScript.dataset;
const FIRST_MAX_BYTES = Number(settings.firstMaxBytes);
const isReloaded = performance.getEntriesByType("navigation")[0].type === "reload";

const instantiate = WebAssembly.instantiate;
WebAssembly.instantiate = async (...args) => {
  const made = await instantiate(...args);
  window.wasmMemory = (made.instance ?? made).exports.memory;
  return made;
};

// Taken before the bridge watches them, or a report would pass for the app's save.
const { open, send } = XMLHttpRequest.prototype;

let tab;
let runningCall = null;
let reported = new Map();
const records = ["a", "b", "c", "d"].map((id) => ({ id, mark: "" }));

function report(event, call) {
  const present = new Map(records.map(({ id, mark }) => [id, mark]));
  const changes = [...new Set([...reported.keys(), ...present.keys()])]
    .map((id) => ({ id, before: reported.get(id), after: present.get(id) }))
    .filter(({ before, after }) => before !== after);
  reported = present;
  const request = new XMLHttpRequest();
  open.call(request, "POST", settings.site, false);
  send.call(request, JSON.stringify({ event, tab, call, changes, count: records.length, isReloaded }));
  return changes;
}

const askServer = (init) => fetch(`${settings.server}?tab=${tab}`, init);
const load = async () => (await askServer()).json();
/** One at a time, so that they reach the server in order. */
let saves = Promise.resolve();
let isTakingBack = false;

async function save({ id, after }) {
  const answer = await askServer({ method: after === undefined ? "DELETE" : "PUT", body: JSON.stringify({ id, mark: after }) });
  await answer.json();
  if (answer.ok) return;
  const { mark } = (await load()).find((record) => record.id === id);
  isTakingBack = true;
  table.changeCellValue(1, records.findIndex((record) => record.id === id), mark);
  isTakingBack = false;
}

function onChange() {
  const changes = report("applied", runningCall);
  if (settings.server && !isTakingBack) for (const change of changes) saves = saves.then(() => save(change));
}

/** Catches a change that fired no event, and resolves to whether the server has what the page has. */
window.audit = async () => {
  report("audit");
  await saves;
  const lines = (all) => all.map(({ id, mark }) => `${id} ${mark}`).sort().join();
  return !settings.server || lines(await load()) === lines(records);
};

/** Every fourth value is put to the site, which leaves time for a fault between a write's arrival and its change. */
async function validateValue(mark) {
  if (runningCall % 4 === 0) await (await fetch(settings.site, { method: "POST", body: JSON.stringify({ event: "validating", tab }) })).text();
  return !mark.startsWith("bad");
}

const editor = Object.assign(new VTable.editors.InputEditor(), { validateValue });
const table = new VTable.ListTable(document.getElementById("grid"), { records, columns: [{ field: "id" }, { field: "mark", editor }], showHeader: false });
for (const type of ["change_cell_value", "add_record", "delete_record"]) table.on(type, onChange);

window.ready = (async () => {
  const options = { tables: { t: table }, onCall: ({ args }) => (runningCall = args.max_bytes - FIRST_MAX_BYTES) };
  ({ tab } = await window.VTableBridge.attachBridge(options));
  // No two tabs hold the same records, so a reply from the wrong one shows.
  table.setRecords(Object.assign(records, settings.server ? await load() : records.map(({ id }) => ({ id, mark: tab }))));
  report("loaded");
  await window.VTableBridge.attachBridge({ url: settings.hub, token: settings.token });
  return tab;
})();
