// Files dropped on cells or uploaded, checked in the app that receives them.

import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { DEMO_FOLDER, useApp, useStage, TRUSTED } from "../support/browser.js";
import { temporaryFolder } from "../support/programs.js";

const folder = temporaryFolder();
mkdirSync(join(folder, "in"));
/** The first takes several messages. */
const FILES = [
  { path: "in/报价 1.pdf", name: "报价 1.pdf", type: "application/pdf", bytes: randomBytes(700_001) },
  { path: "empty.unheard-of", name: "empty.unheard-of", type: "", bytes: Buffer.alloc(0) },
];
for (const { path, bytes } of FILES) writeFileSync(join(folder, path), bytes);
const files = FILES.map(({ path }) => path);
const expected = (line) => FILES.map(({ name, type, bytes }) => ({ line, name, type, isFile: true, digest: createHash("sha1").update(bytes).digest("hex") }));

const attachmentsOf = (page) =>
  page.module.evaluate(() => {
    const hex = (buffer) => Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");
    const digestOf = async (file) => hex(await crypto.subtle.digest("SHA-1", await file.arrayBuffer()));
    const describe = async ({ line, file }) => ({ line, name: file.name, type: file.type, isFile: file instanceof File, digest: await digestOf(file) });
    return Promise.all(window.erp.attachments.map(describe));
  });

describe("files for the app", () => {
  const stage = useStage({ hubArgs: ["--out-dir", folder, "--static", DEMO_FOLDER] });
  const app = useApp({ stage });
  const drop = (args) => app.call("vtable_drop_files", { col: 1, row: 2, files, ...args });

  /** A table whose container logs drag events, after `react` has seen each. */
  async function mountListening(react) {
    await stage.hub.call("page_attach", { tab: app.page.tab });
    await app.mount(() => mount());
    await app.page.evaluate(`window.react = ${react}; undefined`);
    await app.run(() => {
      for (const type of ["dragenter", "dragover", "dragleave", "drop"]) {
        window.app.container.addEventListener(type, (event) => {
          window.react(event);
          window.app.events.push(`${type} ${event.target.localName}`);
        });
      }
    });
  }

  test("a drop reaches a cell out of sight, in a frame, byte for byte", async (t) => {
    const page = await stage.openErp(t);
    const cell = { table: "t2", where: "line = 20", files };
    assert.equal((await page.call("vtable_drop_files", { ...cell, field: "unit" })).accepted, false);
    assert.deepEqual(await attachmentsOf(page), []);
    const { accepted, col, row, trusted } = await page.call("vtable_drop_files", { ...cell, field: "attachment" });
    assert.deepEqual([accepted, col, row, trusted], [true, 7, 20, TRUSTED]);
    assert.deepEqual(await attachmentsOf(page), expected(20));
    assert.deepEqual(await page.rows("SELECT line, attachment FROM t2 WHERE attachment <> ''"), [[20, "报价 1.pdf, empty.unheard-of"]]);
    assert.deepEqual(page.crashes, []);
  });

  /** A browser repeats dragover. */
  const steps = async () => (await app.events()).filter((event, index, all) => !event.startsWith("dragover") || event !== all[index - 1]);

  test("as in a browser, there is no drop unless the app asks for it", async () => {
    const refuseByEffect = (event) => {
      event.preventDefault();
      event.dataTransfer.dropEffect = "none";
    };
    for (const react of [() => {}, refuseByEffect]) {
      await mountListening(react);
      assert.equal((await drop()).accepted, false);
      assert.deepEqual(await steps(), ["dragenter canvas", "dragover canvas", "dragleave canvas"]);
    }
  });

  test("a drop zone that appears over the grid gets the drop", async () => {
    await mountListening((event) => {
      event.preventDefault();
      if (event.type === "dragenter" && event.target.localName === "canvas") event.target.insertAdjacentHTML("afterend", '<aside style="position: absolute; inset: 0"></aside>');
    });
    assert.equal((await drop()).accepted, true);
    assert.deepEqual(await steps(), ["dragenter canvas", "dragenter aside", "dragleave canvas", "dragover aside", "drop aside"]);
  });

  test("the drop is called off if another record comes to stand in the cell", async () => {
    await mountListening((event) => {
      event.preventDefault();
      if (event.type === "dragenter") window.app.table.updateSortState({ field: "n", order: "desc" });
    });
    await assert.rejects(drop(), { code: "conflict" });
    assert.equal((await app.events()).at(-1), "dragleave canvas");
  });

  test("the page hears nothing of files that are missing, out of bounds or too large", async () => {
    await mountListening((event) => event.preventDefault());
    writeFileSync(join(folder, "half.bin"), "");
    truncateSync(join(folder, "half.bin"), (16 << 20) + 1);
    await app.refuses(() => drop({ files: [] }), "bad_arguments", /`files`/);
    await app.refuses(() => drop({ files: [files[0], "missing.pdf"] }), "not_found");
    await app.refuses(() => drop({ files: ["../a.pdf"] }), "bad_path");
    await app.refuses(() => drop({ files: ["half.bin", "half.bin"] }), "too_large", /32 MiB/);
    assert.equal((await drop({ files: ["half.bin"] })).accepted, true);
  });

  test("an upload reaches Ant Design's Upload through its button, with no chooser shown", async (t) => {
    const page = await stage.openErp(t);
    let choosers = 0;
    page.on("filechooser", () => choosers++);
    const { accepted, overlays } = await page.call("ui_interact", { action: "upload", role: "button", name: "Attach quote", files });
    assert.deepEqual([accepted, choosers, await attachmentsOf(page)], [true, 0, expected(undefined)]);
    assert.match(JSON.stringify(overlays), /报价 1.pdf attached/);
  });

  test("an upload goes to an input, a label, a wrapper, a button or a drop zone", async (t) => {
    const page = await stage.openApp(t, `
      <input id="hidden" type="file" multiple hidden><label id="label" for="hidden">Choose</label>
      <p id="wrapper">One <input id="single" type="file"></p>
      <p id="both"><input type="file"><input id="disabled" type="file" disabled></p>
      <button id="detached" onclick="const input = document.createElement('input'); input.type = 'file'; input.onchange = log; setTimeout(() => input.click())">Detached</button>
      <button id="picker" onclick="single.showPicker()">Picker</button>
      <button id="event" onclick="single.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true }))">Event</button>
      <button id="idle">Idle</button>
      <p id="zone" ondragover="event.preventDefault()" ondrop="event.preventDefault(); log(event)">Drop here</p>
      <p id="plain">Text</p>
      <script>
        got = [];
        log = ({ target, dataTransfer }) => got.push(...Array.from((dataTransfer ?? target).files, ({ size }) => target.id + " " + size));
        addEventListener("change", log);
      </script>`, "");
    const upload = (css, args) => page.call("ui_interact", { action: "upload", css, files: [files[0]], timeout_ms: 0, ...args });
    const got = () => page.evaluate(() => window.got.splice(0));
    const receivers = { hidden: "hidden", label: "hidden", wrapper: "single", detached: "", picker: "single", event: "single", zone: "zone" };
    for (const [id, receiver] of Object.entries(receivers)) {
      assert.deepEqual([(await upload(`#${id}`)).accepted, await got()], [true, [`${receiver} 700001`]], id);
    }
    for (const css of ["#idle", "#plain"]) assert.equal((await upload(css)).accepted, false);
    await assert.rejects(upload("#single", { files }), { code: "invalid_value", message: /one file/ });
    await assert.rejects(upload("#disabled"), { code: "not_editable" });
    await assert.rejects(upload("#both"), { code: "ambiguous" });
    await assert.rejects(upload("#idle", { files: [] }), { code: "bad_arguments", message: /`files`/ });
    await assert.rejects(upload("#idle", { action: "click" }), { code: "bad_arguments", message: /upload/ });
    assert.deepEqual(await got(), []);
    assert.deepEqual(await page.evaluate(() => [Object.hasOwn(HTMLInputElement.prototype, "click"), HTMLInputElement.prototype.showPicker.toString()]), [false, "function showPicker() { [native code] }"]);
  });
});
