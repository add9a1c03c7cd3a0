// That input is the browser's own, and that a page can't help itself to it.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { useStage } from "../support/browser.js";
import { temporaryFolder, until } from "../support/programs.js";

const files = temporaryFolder();
const stage = useStage({ trusted: true, hubArgs: ["--out-dir", files] });

test("every kind of action arrives as trusted events", async (t) => {
  writeFileSync(join(files, "note.txt"), "Hello");
  const html = `<button>Go</button> <input aria-label="Name"> <input type="file" aria-label="File"> <input type="date" aria-label="Day">
    <select aria-label="Unit"><option>kg<option disabled>g<option>box<option>t<option>m<option>l</select>
    <p id="card" draggable="true" style="width: 80px">Card</p> <p id="zone" style="height: 80px" ondragover="return false" ondrop="return false">Zone</p>
    <script>window.heard = []; for (const type of ["click", "dblclick", "contextmenu", "keydown", "input", "change", "drop"])
      addEventListener(type, (event) => heard.push(type + (event.isTrusted ? "" : " made up")), true);
      addEventListener("drop", (event) => (window.dropped = event.dataTransfer.files[0]))</script>`;
  const page = await stage.open(stage.site.add(html), t);
  for (const [args, expected, trusted = true] of [
    [{ action: "click", name: "Go", count: 2 }, ["click", "click", "dblclick"]],
    [{ action: "click", name: "Go", button: "right" }, ["contextmenu"]],
    [{ action: "fill", name: "Name", value: "Ann" }, ["input"]],
    [{ action: "press", value: "Enter" }, ["keydown", "change"]],
    [{ action: "select", name: "Unit", value: "box" }, ["keydown", "input", "change"]],
    [{ action: "upload", css: "[type=file]", files: ["note.txt"] }, ["input", "change"]],
    [{ action: "drag", css: "#card", value: "#zone" }, ["drop"]],
    [{ action: "upload", css: "#zone", files: ["note.txt"] }, ["drop"]],
    [{ action: "fill", name: "Day", value: "2025-03-31" }, ["input made up", "change made up"], false],
  ]) {
    const result = await page.call("ui_interact", args);
    const heard = (await page.evaluate(() => window.heard.splice(0))).filter((type) => args.action !== "select" || type !== "click");
    assert.deepEqual([heard, result.trusted], [expected, trusted], JSON.stringify(args));
  }
  const held = () => Promise.all([document.querySelector("select").value, document.querySelector("[type=file]").files[0].text(), window.dropped.text()]);
  assert.deepEqual(await page.evaluate(held), ["box", "Hello", "Hello"]);
});

test("the user's clipboard is not pasted", async (t) => {
  const page = await stage.open(stage.site.add(`<input aria-label="Name" onpaste="window.pasted = true">`), t);
  for (const value of ["Control+V", "Meta+v", "Shift+Insert"]) {
    await assert.rejects(page.call("ui_interact", { action: "press", name: "Name", value }), { code: "denied" });
  }
  assert.equal(await page.evaluate(() => window.pasted), undefined);
});

test("a page gets input only while it serves an action", async (t) => {
  // The page listens in on the link, and asks for a click in the name of each call that it sees.
  const spy = `const dispatch = EventTarget.prototype.dispatchEvent;
    Object.assign(window, { clicks: 0, answers: [], heard: "" });
    window.ask = (id) => link.send(JSON.stringify({ ask: { id, serial: 9999, service: { click: { at: { x: 20, y: 20, width: 0, height: 0 }, is_right: false, is_double: false } } } }));
    EventTarget.prototype.dispatchEvent = function (event) {
      if (event.type !== "message") return dispatch.call(this, event);
      const { call, served } = JSON.parse(event.data);
      window.link = this;
      heard += event.data;
      if (served?.serial === 9999) answers.push(served.error?.code);
      if (call) window.lastId = call.id;
      if (call && !window.isQuiet) ask(call.id);
      return dispatch.call(this, event);
    };
    onclick = () => clicks++;`;
  const page = await stage.open(stage.site.add(`<script>${spy}</script><p>Text</p>`), t);
  await page.evaluate(() => (window.answers.length = 0));
  await page.call("ui_snapshot");
  await page.call("ui_wait", { text: "Text" });
  await page.evaluate(() => (window.isQuiet = true));
  const { image } = await page.call("ui_screenshot");
  await page.call("ui_interact", { action: "hover", text: "Text" });
  await page.evaluate(() => window.ask(window.lastId));
  await until(() => page.evaluate(() => window.answers.length >= 3));
  const { clicks, answers, heard } = await page.evaluate(() => ({ clicks: window.clicks, answers: window.answers, heard: window.heard }));
  assert.deepEqual([clicks, [...new Set(answers)]], [0, ["denied"]]);
  for (const secret of [stage.hub.token, stage.hub.pageToken, image.slice(100, 160)]) assert.ok(!heard.includes(secret));
});

test("a call made by the page itself has no trusted input", async (t) => {
  const page = await stage.open(stage.site.add(`<button onclick="window.trusted = event.isTrusted">Go</button>`), t);
  const result = await page.evaluate(async () => (await window.VTableBridge.attachBridge()).call("ui_interact", { action: "click", name: "Go" }));
  assert.deepEqual([result.trusted, await page.evaluate(() => window.trusted)], [false, false]);
});
