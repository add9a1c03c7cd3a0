// What `page_history` exports of an agent's calls, and that it replays.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { APP_TAGS, bridgeTag, tabsOf, useStage } from "../support/browser.js";
import { hubFor, temporaryFolder, until } from "../support/programs.js";
import { BROWSER_ENV, readJson, runReplay } from "../support/replaying.js";

const exportOf = async (call, args) => {
  const result = await call("page_history", { action: "export", path: "test.replay.json", overwrite: true, ...args });
  return { ...result, file: readJson(result.full_path) };
};
const refOf = async (call, wanted) => (await call("ui_snapshot")).controls.findLast(({ name }) => name === wanted).ref;

describe("an export", () => {
  const stage = useStage({ hubArgs: ["--out-dir", temporaryFolder()] });

  test("names by meaning what was named by position, and so replays on a grid in another order", async (t) => {
    const app = (records) => `${APP_TAGS}<button onclick="app.records.find(({ id }) => id === 'e').g = app.pressed.join()">Log</button>
      <script>mountControls({ records: ${records} })</script>`;
    const { call } = await stage.attach(stage.site.add(app("baseRecords()") + bridgeTag(stage.hub)), t);
    await call("vtable_meta");
    await call("vtable_cell_type", { col: 2, row: 2, text: "typed" });
    const { analysis_id, targets } = await call("vtable_analysis", { mode: "full" });
    const { x, y } = targets.find(({ row, target }) => row === 1 && target === "Approve");
    await call("ui_interact", { action: "click", x, y, analysis_id });
    await call("ui_interact", { action: "click", ref: await refOf(call, "Log") });
    await call("vtable_cell_click", { col: 1, row: 0, target: "sort" });
    await call("vtable_view", { action: "select", col: 1, row: 1 });
    await assert.rejects(call("vtable_query", { sql: "SELECT nothing" }), { code: "sql_error" });
    await assert.rejects(call("vtable_cell_type", { col: 0, row: 1, text: "z" }), { code: "not_editable" });
    const { edit } = await call("vtable_edit", { sql: "UPDATE t1 SET g = 'w' WHERE id = 'c'", expect_records: 1 });
    await call("page_history", { action: "undo", edit });
    await call("vtable_query", { sql: "SELECT g FROM t1 ORDER BY id" });

    const { file, full_path, warnings } = await exportOf(call);
    assert.deepEqual(warnings, []);
    assert.deepEqual(file.steps.slice(1, 7).map(({ tool, args, error }) => [tool, args, error]), [
      ["vtable_cell_type", { text: "typed", field: "g", where: "id = 'b'" }, undefined],
      ["vtable_cell_click", { field: "Actions", where: "id = 'a'", table: "t1", target: "Approve" }, undefined],
      ["ui_interact", { action: "click", role: "button", name: "Log" }, undefined],
      ["vtable_cell_click", { target: "sort", field: "n" }, undefined],
      ["vtable_view", { action: "select", field: "n", where: "id = 'b'" }, undefined],
      ["vtable_cell_type", { text: "z", field: "id", where: "id = 'b'" }, "not_editable"],
    ]);
    assert.deepEqual(file.steps.at(-1).expect.rows.flat(), ["x", "typed", "x", "y", "Approve a"]);
    const { code, said } = await runReplay(full_path, { args: [stage.site.add(app("baseRecords().reverse()"))] });
    assert.equal(code, 0, said);
  });

  test("warns of each call that it can't name, or names only weakly", async (t) => {
    const records = "[{ n: 1, g: 'x' }, { n: 1, g: 'x' }, { n: 1, g: `it's` }]";
    const { call } = await stage.openApp(t, `<button>Go</button><button>Go</button><script>mount({ records: ${records} })</script>`);
    await call("ui_interact", { action: "click", ref: await refOf(call, "Go") });
    await call("vtable_cell_info", { col: 1, row: 2 });
    await call("vtable_cell_info", { col: 1, row: 3 });
    await call("vtable_read_cells", { col: 1, row: 1 });
    const { file, warnings } = await exportOf(call);
    assert.deepEqual(file.steps.map(({ args }) => args.where), ["_row = 1", `"g" = 'it''s'`]);
    assert.equal(warnings.length, 3);
    assert.match(warnings.join("\n"), /^Before step 1, ui_interact is left out.*\nStep 1: no column identifies.*\nBefore step 3, vtable_read_cells is left out/);
  });

  test("keeps to the files folder, replaces no file unasked, and needs a step", async (t) => {
    const { call } = await stage.openApp(t, "Hello");
    await assert.rejects(exportOf(call), { code: "not_found" });
    await call("ui_wait", { text: "Hello" });
    await exportOf(call);
    for (const args of [{ overwrite: false }, { path: "../test.json" }, { path: "test.csv" }]) {
      await assert.rejects(exportOf(call, args), { code: "bad_path" });
    }
    for (const args of [{ path: undefined }, { action: "undo" }]) await assert.rejects(exportOf(call, args), { code: "bad_arguments" });
  });

  test("names a cell among 100,000 records", async (t) => {
    const records = "Array.from({ length: 100000 }, (_, n) => ({ id: 'SO-' + n, n, g: 'x' }))";
    const { call } = await stage.openApp(t, `<script>mount({ records: ${records} })</script>`);
    for (const cell of [{ field: "n", where: "id = 'SO-5'" }, { col: 1, row: 87_655 }]) {
      const times = [];
      for (let round = 0; round < 5; round++) {
        const began = performance.now();
        await call("vtable_cell_info", cell);
        times.push(performance.now() - began);
      }
      t.diagnostic(`${JSON.stringify(cell)}: ${Math.round(times.sort((a, b) => a - b)[2])} ms`);
    }
    assert.deepEqual((await exportOf(call)).file.steps.at(-1).args, { field: "n", where: "id = 'SO-87654'" });
  });

  test("follows a managed tab over navigations, a popup and a frame, and keeps no password", async (t) => {
    const [hub, { site }, password] = [await hubFor(t, { env: BROWSER_ENV }), stage, "open sesame"];
    const framed = site.add(`<button onclick="this.textContent = 'Pressed'">Inner</button>`).replace("127.0.0.1", "localhost");
    const popup = site.add(`<button onclick="opener.postMessage('Picked', '*'); window.close()">Pick</button>`).replace("127.0.0.1", "localhost");
    const home = site.add(`<button onclick="window.open('${popup}')">Choose</button><iframe title="Module" src="${framed}"></iframe>
      <script>onmessage = ({ data }) => document.body.append(data)</script>`);
    const last = site.add("The end");
    const url = site.add(`<input type="password" aria-label="Pass phrase">
      <button onclick="if (document.querySelector('input').value === '${password}') location = '${home}'">Enter</button>`);
    const inTab = (tab) => (tool, args) => hub.call(tool, { tab, ...args });
    const press = async (call, name) => call("ui_interact", { action: "click", ref: await refOf(call, name) });

    const first = inTab((await hub.call("browser_open", { url, headless: true })).tab);
    await first("ui_interact", { action: "fill", ref: await refOf(first, "Pass phrase"), value: password });
    const { tab } = await press(first, "Enter");
    const frame = inTab((await until(async () => (await tabsOf(hub)).find(({ frame }) => frame === "Module"))).tab);
    await press(frame, "Inner");
    await frame("ui_wait", { text: "Pressed" });
    const [opened] = (await press(inTab(tab), "Choose")).opened;
    await hub.call("page_attach", { tab: opened.tab });
    await press(inTab(opened.tab), "Pick");
    await inTab(tab)("ui_wait", { text: "Picked" });
    const final = inTab((await hub.call("browser_open", { tab, url: last })).tab);
    await final("ui_wait", { text: "The end" });

    const { file, full_path, warnings } = await exportOf(final);
    await hub.call("browser_close");
    assert.deepEqual([file.url, file.steps[0].args.value, file.steps[7].args], [url, { $env: "REPLAY_PASS_PHRASE" }, { url: new URL(last).pathname }]);
    assert.deepEqual(file.steps.map((step) => step.frame ?? step.window ?? 1), [1, 1, "Module", "Module", 1, 2, 1, 1, 1]);
    assert.match(warnings.join(), /^Step 1: a password is not kept; set REPLAY_PASS_PHRASE[^,]*$/);
    assert.ok(!readFileSync(full_path, "utf8").includes(password));
    const { code, said } = await runReplay(full_path, { env: { REPLAY_PASS_PHRASE: password } });
    assert.equal(code, 0, said);
  });
});
