// The app in each tab. It tells the test site of every change in its own records, and blocks until the site has it, so
// the report outlives the tab and arrives before the bridge's reply.
/* global VTable */

const settings = document.currentScript.dataset;
const FIRST_MAX_BYTES = Number(settings.firstMaxBytes);

const instantiate = WebAssembly.instantiate;
WebAssembly.instantiate = async (...args) => {
  const made = await instantiate(...args);
  window.wasmMemory = (made.instance ?? made).exports.memory;
  return made;
};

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
  request.open("POST", settings.site, false);
  request.send(JSON.stringify({ event, tab, call, changes, count: records.length }));
}

/** Catches a change that fired no event. */
window.audit = () => report("audit");

/** Every fourth value is put to the site, which leaves time for a fault between a write's arrival and its change. */
async function validateValue(mark) {
  if (runningCall % 4 === 0) await (await fetch(settings.site, { method: "POST", body: JSON.stringify({ event: "validating", tab }) })).text();
  return !mark.startsWith("bad");
}

const editor = Object.assign(new VTable.editors.InputEditor(), { validateValue });
const table = new VTable.ListTable(document.getElementById("grid"), { records, columns: [{ field: "id" }, { field: "mark", editor }], showHeader: false });
for (const type of ["change_cell_value", "add_record", "delete_record"]) table.on(type, () => report("applied", runningCall));

window.ready = (async () => {
  const options = { tables: { t: table }, onCall: ({ args }) => (runningCall = args.max_bytes - FIRST_MAX_BYTES) };
  ({ tab } = await window.VTableBridge.attachBridge(options));
  // No two tabs hold the same records, so a reply from the wrong one shows.
  table.setRecords(Object.assign(records, records.map(({ id }) => ({ id, mark: tab }))));
  report("loaded");
  await window.VTableBridge.attachBridge({ url: settings.hub, token: settings.token });
  return tab;
})();
