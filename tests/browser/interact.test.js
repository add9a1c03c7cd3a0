// ui_snapshot and ui_interact on plain HTML: locators, frames, waiting, keys and drags.

import assert from "node:assert/strict";
import { test } from "node:test";
import { APP_TAGS, TRUSTED, bridgeTag, tabsOf, useStage } from "../support/browser.js";
import { hide, openUi, withUi } from "../support/interacting.js";

const stage = useStage();

/** `heard()` gives what the page has passed to `log` since the last look. */
async function open(t, html) {
  const page = await openUi(stage, t, `<script>window.lines = []; window.log = (line) => lines.push(line)</script>${html}`);
  return Object.assign(page, { heard: () => page.evaluate(() => window.lines.splice(0)) });
}
const button = (label, says = label, more = "") => `<button onclick="top.log('${says}')" ${more}>${label}</button>`;
const frame = (title, html, more = "") => `<iframe title="${title}" src="${stage.site.add(html)}" ${more}></iframe>`;
const now = { timeout_ms: 0 };

test("every locator reaches into frames and shadow roots, and scrolls there", async (t) => {
  const far = '<div style="height: 2000px"></div>';
  const shadow = `<div><template shadowrootmode=open>${button("Shaded")}</template></div>`;
  const page = await open(t, far + frame("Orders", far + button(`Say "it's" <b>so</b>`, "said", "id=say") + shadow, 'style="zoom: 1.5"'));
  const name = `Say "it's" so`;
  const { ref, frame: where } = await page.control(name);
  for (const locator of [{ ref }, { role: "button", name }, { text: name.toUpperCase() }, { css: "#say" }, { xpath: "//button[@id='say']", frame: "Orders" }]) {
    await page.evaluate(() => [window, window[0]].forEach((view) => view.scrollTo(0, 0)));
    assert.equal((await page.act("click", locator)).element.ref, ref);
  }
  for (const locator of [{ name: "Shaded" }, { text: "Shaded" }, { css: "button:not(#say)" }]) await page.act("click", locator);
  assert.deepEqual([where, await page.heard()], ["Orders", [...Array(5).fill("said"), ...Array(3).fill("Shaded")]]);
});

test("what is unclear or impossible is refused, and the page hears nothing", async (t) => {
  const cover = '<span id=veil style="position: absolute; inset: -5px">Loading</span>';
  const page = await open(
    t,
    `${button("Save")}${frame("Stock", button("Save", "inner"))}${frame("Old", "", "hidden")}${button("Don't delete")}${button("Locked", "", "disabled")}
     <p style="position: relative">${button("Under")}${cover}</p><input aria-label=Total readonly><input aria-label=Day type=date>`,
  );
  for (const [args, code, message] of [
    [{ name: "Save" }, "ambiguous", /e\d+ button "Save", e\d+ button "Save" in frame "Stock"/],
    [{ name: "Save", frame: "Sales" }, "not_found", /"Stock", "Old"/],
    [{ name: "Save", frame: "Old" }, "not_found", /is hidden/],
    [{ name: "delete" }, "not_found", /Like it: e\d+ button "Don't delete"/],
    [{ text: "delete" }, "not_found", /Don't delete/],
    [{ name: "Locked" }, "not_editable", /disabled/],
    [{ name: "Under" }, "covered", /span#veil "Loading"/],
    [{ ref: "e999" }, "not_found", /never given/],
    [{ css: "a[]" }, "bad_arguments", /not valid/],
    [{ xpath: "//[" }, "bad_arguments", /not valid/],
    [{ css: "button", text: "Save" }, "bad_arguments", /one way/],
    [{ x: 10, y: 10 }, "bad_arguments", /analysis_id/],
    [{ action: "fill", name: "Total", value: "1" }, "not_editable", /read-only/],
    [{ action: "fill", name: "Day", value: "31/3/2025" }, "invalid_value", /2025-03-31/],
    [{ action: "fill", name: "Don't delete", value: "1" }, "bad_arguments", /takes no text/],
    [{ action: "press", value: "hunter2" }, "bad_arguments", /^(?!.*hunter).*not a key/],
  ]) {
    await assert.rejects(page.act("click", { ...now, ...args }), { code, message }, JSON.stringify(args));
  }
  assert.deepEqual(await page.heard(), []);
  for (const frame of ["top", "Stock"]) await page.act("click", { name: "Save", frame });
  assert.deepEqual(await page.heard(), ["Save", "inner"]);
});

test("an action waits until its element is there, enabled and still", async (t) => {
  const page = await open(t, "");
  await page.evaluate(() => {
    const late = Object.assign(document.createElement("button"), { textContent: "Late", disabled: true });
    late.onclick = () => window.log(late.getAnimations().length);
    setTimeout(() => document.body.append(late), 150);
    setTimeout(() => Object.assign(late, { disabled: false }).animate({ transform: ["translateX(9px)", "none"] }, 300), 300);
  });
  await page.act("click", { name: "Late", timeout_ms: 15000 });
  assert.deepEqual(await page.heard(), [0]);
});

test("a ref stays with its element, and is never given to another", async (t) => {
  const page = await open(t, button("One") + frame("Stock", button("Two")));
  const [one, two] = (await page.snapshot()).controls.map(({ ref }) => ref);
  assert.equal((await page.control("One")).ref, one);
  await page.evaluate(() => (document.body.innerHTML += ""));
  assert.ok(![one, two].includes((await page.control("One")).ref));
  for (const ref of [one, two]) await assert.rejects(page.act("click", { ref }), { code: "not_found", message: /stale/ });
});

test("a snapshot has the tables and the active frame, says what it leaves out, and comes in pages", async (t) => {
  const foreign = `<iframe title=Chat src="${stage.site.add("").replace("127.0.0.1", "localhost")}"></iframe>`;
  const many = Array.from({ length: 60 }, (_, n) => button(`Row ${n}`)).join("");
  const active = `<div class=ant-tabs-tabpane-active>${frame("Stock", many)}</div>`;
  const page = await open(t, `${APP_TAGS}<script>mount()</script><span style="cursor: pointer">More</span>${active}${frame("Help", button("Ask"))}${foreign}`);
  const whole = await page.snapshot();
  assert.match(whole.tables.join("|"), /^t1: 5 records of \w+, \w+, \w+$/);
  const chat = (await tabsOf(stage.hub)).find(({ frame }) => frame === "Chat");
  const onChat = TRUSTED ? `Frames of another origin have their own \`tab\`: "Chat" is tab ${chat.tab}.` : 'Frames of another origin, out of reach: "Chat".';
  assert.deepEqual(whole.notes, [onChat, 'Frames left out; pass `frame`: "Help".']);
  assert.deepEqual([whole.controls.length, whole.controls[0].role], [61, "clickable"]);
  assert.deepEqual(await page.outline({ frame: "Help" }), ["button Ask"]);
  assert.equal((await page.outline({ scope: "page" })).length, 62);
  assert.equal(await page.snapshot({ frame: "Chat" }).then(({ tab }) => tab, ({ code }) => code), TRUSTED ? chat.tab : "unsupported");
  const paged = [];
  for (let offset = 0; offset !== undefined; ) {
    const part = await page.snapshot({ offset, max_bytes: 600 });
    assert.ok(Buffer.byteLength(JSON.stringify(part)) <= 600);
    paged.push(...part.controls);
    offset = part.next_offset;
  }
  assert.deepEqual(paged, whole.controls);
});

test("keys do what the browser's own do", async (t) => {
  const html = `<form onsubmit="log('submit'); return false"><input id=a value=old><input disabled><input type=checkbox id=b>
    <textarea id=c></textarea><button id=d onclick="log('click')">Go</button></form>
    <script>for (const type of ["keydown", "keypress", "keyup"]) addEventListener(type, (e) => log([type, e.target.id, e.key, e.code, e.keyCode, e.which, e.ctrlKey].join()))</script>`;
  const keys = ["Control+a", "x", "y", "7", "ArrowLeft", "Backspace", "Enter", "Tab", "Space", "Tab", "q", "Enter", "Tab", "Enter", "Space", "Shift+Tab", "Escape"];
  async function outcome(press) {
    const page = await open(t, html);
    await page.focus("#a");
    for (const key of keys) await press(page, key);
    return [await page.heard(), await page.evaluate(() => [window.a.value, window.b.checked, window.c.value, document.activeElement.id])];
  }
  const ours = await outcome((page, value) => page.act("press", { value }));
  assert.deepEqual(ours[1], ["x7", true, "q\n", "c"]);
  assert.deepEqual(ours, await outcome((page, key) => page.keyboard.press(key)));
});

test("native controls and rich text take values", async (t) => {
  const page = await open(
    t,
    `<body onchange="log(event.target.value)"><label>Unit <select><option value=1>Box<option value=2>Pallet</select></label>
     <span id=day>Day</span><input type=date aria-labelledby=day><input placeholder=Short maxlength=3>
     <div contenteditable aria-label=Letter><p>Dear <b>all</b></p></div>`,
  );
  await page.use("Unit", "select", "pallet");
  await page.use("Day", "fill", "2025-03-31");
  assert.deepEqual(await page.heard(), ["2", "2025-03-31"]);
  const cut = await page.use("Short", "fill", "abcdef");
  assert.deepEqual([cut.as_given, cut.element.value], [false, "abc"]);
  assert.equal((await page.use("Short", "fill", "")).as_given, true);
  assert.equal((await page.use("Letter", "fill", "<i>Hi</i>")).as_given, true);
  assert.deepEqual([await page.textContent("[contenteditable]"), await page.inputValue("[maxlength]")], ["<i>Hi</i>", ""]);
});

test("hover, double click, right click and both kinds of drag reach the page", async (t) => {
  const page = await open(
    t,
    `<p onmouseenter="log('enter')" ondblclick="log('double')" oncontextmenu="log('menu')">Spot</p>
     <p draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card')" ondragend="log('end')">Card</p>
     <p id=wall ondrop="log('wall')">Wall</p>
     <p id=bin ondragover="event.preventDefault()" ondrop="log(event.dataTransfer.getData('text/plain'))">Bin</p>
     <p onpointerdown="start = event.clientX; onpointermove = (e) => (moved = e.buttons && e.clientX - start); onpointerup = () => log(moved)">Handle</p>`,
  );
  await page.act("hover", { text: "Spot" });
  await page.act("click", { text: "Spot", count: 2 });
  await page.act("click", { text: "Spot", button: "right" });
  for (const value of ["#wall", "#bin"]) await page.act("drag", { text: "Card", value });
  await page.act("drag", { text: "Handle", value: "80,0" });
  assert.deepEqual(await page.heard(), ["enter", "double", "menu", "end", "card", "end", 80]);
});

test("a label that takes no pointer events stands for its control, unless that is what is disabled", async (t) => {
  const page = await open(
    t,
    `<style>span, .off { pointer-events: none }</style>
     <button onclick="log('save')"><span>Save</span></button>
     <p role=menuitem onclick="log('row')"><a class=off href=#>Delete</a></p>
     <p style="cursor: pointer" onclick="log('row')"><span class=btn-disabled>Void</span></p>`,
  );
  await page.act("click", { text: "Save" });
  for (const text of ["Delete", "Void"]) await assert.rejects(page.act("click", { text, timeout_ms: 0 }), { code: "covered" });
  assert.deepEqual(await page.heard(), ["save"]);
});

test("a point from an analysis is clicked only while it holds", async (t) => {
  const page = await open(t, `${APP_TAGS}<script>mount().on("click_cell", ({ col, row }) => log([col, row]))</script>`);
  const { analysis_id, targets } = await page.call("vtable_analysis");
  const { x, y, col, row } = targets.at(-1);
  await page.act("click", { x, y, analysis_id });
  await page.evaluate(() => (document.body.style.translate = "0 35px"));
  await assert.rejects(page.act("click", { x, y, analysis_id }), { code: "stale_coordinate" });
  assert.deepEqual(await page.heard(), [[col, row]]);
});

test("a field in a background tab hears once that it lost the focus", async (t) => {
  const html = `<input aria-label=From onblur="to.value += 'left;'"><input id=to aria-label=To>`;
  const page = withUi(await stage.attachUnwatched(stage.site.add(html + bridgeTag(stage.hub)), t));
  await hide(stage, page);
  await page.use("From", "fill", "a");
  await page.act("press", { value: "Tab" });
  const { value, states } = await page.control("To");
  assert.deepEqual([value, states], ["left;", ["focused"]]);
});

test("a form's controls may have the names of the form's own properties", async (t) => {
  const names = ["id", "title", "children", "localName", "innerText", "textContent", "classList", "shadowRoot", "contentWindow", "getAttribute", "getBoundingClientRect", "getAnimations", "click"];
  const fields = names.map((name) => `<input name=${name} aria-label=${name}>`).join("");
  const page = await open(t, `<form onsubmit="log('sent'); return false">${fields}<button>Send</button></form>`);
  assert.equal((await page.use("localName", "fill", "Lyon")).element.value, "Lyon");
  await page.act("press", { value: "Enter" });
  await assert.rejects(page.act("select", { css: "form", value: "x", ...now }), { code: /not_found|covered|bad_arguments/ });
  await page.act("click", { name: "Send" });
  assert.deepEqual(await page.heard(), ["sent", "sent"]);
});
