// Masks, consent, the audit log, replays and the hub's own browser, on AG Grid.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { AG_VERSIONS, agGridTag, useAgGrid } from "../support/ag-grid.js";
import { badgeOf, outcomeOf } from "../support/badge.js";
import { BASE_LINES, baseWith, bridgeTag, useStage } from "../support/browser.js";
import { auditLines } from "../support/logs.js";
import { temporaryFolder } from "../support/programs.js";
import { readJson, runReplay } from "../support/replaying.js";

/** Each way in which a column can come to show a salary. */
const mountStaff = ({ secret = 731100, name = "Al", ...more } = {}) =>
  mountGrid({
    rowData: [name, "Bo"].map((name, id) => ({ id, name, team: "x", level: 1, salary: secret + id })),
    pinnedBottomRowData: [{ salary: secret + 9 }],
    tooltipShowDelay: 0,
    defaultColDef: { width: 85, editable: true },
    columnDefs: [
      { field: "name", tooltipField: "team" },
      { field: "salary" },
      { colId: "monthly", valueGetter: ({ getValue }) => getValue("salary") + 2 },
      { colId: "byNode", valueGetter: ({ node }) => node.data.salary },
      { colId: "byApi", valueGetter: ({ api }) => api.getDisplayedRowAtIndex(0)?.data.salary },
      { field: "level", valueFormatter: ({ data }) => `L${data.salary}` },
      { field: "team", tooltipValueGetter: ({ data }) => `earns ${data.salary}` },
      { colId: "badge", cellRenderer: ({ data }) => `<button>${data.salary}</button>` },
    ],
    ...more,
  });

describe("in the user's browser", () => {
  const audit = join(temporaryFolder(), "audit.jsonl");
  const stage = useStage({ hubArgs: ["--out-dir", temporaryFolder(), "--audit-log", audit] });

  for (const version of AG_VERSIONS) {
    describe(`a mask on AG Grid ${version}`, () => {
      const grid = useAgGrid(stage, version, "guards", { mask: ["salary"] });

      test("keeps the value from the table's tools, and from the page's text", async () => {
        await grid.mount(mountStaff);
        await grid.page.locator('[row-index="0"] [col-id=team]').hover();
        await grid.page.getByText("earns 731100").waitFor();
        assert.match(await grid.page.locator('[row-index="1"] [col-id=badge]').innerText(), /731101/);
        const replies = [];
        for (const [tool, args] of [["vtable_meta"], ["vtable_query", { sql: "SELECT * FROM t" }], ["vtable_read_cells"], ["vtable_analysis", { mode: "full" }], ["ui_snapshot"], ["ui_snapshot", { text: true }]]) {
          replies.push(await grid.call(tool, args));
        }
        assert.doesNotMatch(JSON.stringify(replies), /7311/);
        assert.deepEqual(replies[2].rows.at(-2), ["Bo", ...Array(7).fill("***")]);
        const appears = (text) => grid.call("ui_wait", { text, timeout_ms: 100 }).then(() => true, ({ code }) => code);
        assert.deepEqual([await appears("Bo"), await appears("7311")], [true, "timeout"]);
        await grid.refuses(() => grid.edit("UPDATE t SET salary = 1", 2), "sql_error", /Masked by the page/);
        await grid.refuses(() => grid.call("vtable_cell_click", { col: 2, row: 1 }), "denied");
        for (const css of ['[row-index="0"] [col-id=salary]', ".ag-header-cell[col-id=salary]"]) {
          for (const args of [{ action: "click" }, { action: "press", value: "Enter" }]) {
            await grid.refuses(() => grid.call("ui_interact", { css, ...args, timeout_ms: 0 }), "not_found");
          }
        }
        await grid.call("ui_interact", { action: "hover", css: '[row-index="0"] [col-id=name]' });
        assert.equal((await grid.call("vtable_cell_type", { field: "name", where: "id = 1", text: "Cy" })).accepted, true);
        await grid.call("ui_interact", { action: "press", value: "ArrowRight" });
        await grid.refuses(() => grid.call("ui_interact", { action: "press", value: "Delete" }), "denied");
      });
    });
  }

  test("a masked grid in a dialog that a click opens is left out of the click's reply", async (t) => {
    const opener = `<dialog></dialog><button>Staff</button><script>
      document.querySelector("button").onclick = async () => {
        await (${mountStaff})();
        document.querySelector("dialog").append(app.container);
        document.querySelector("dialog").showModal();
      }</script>`;
    const page = await stage.attach(stage.site.add((await agGridTag(AG_VERSIONS[0], "guards")) + opener + bridgeTag(stage.hub)), t);
    await page.evaluate(async () => void (await window.VTableBridge.attachBridge({ mask: ["salary"] })));
    const reply = JSON.stringify(await page.call("ui_interact", { action: "click", text: "Staff" }));
    assert.match(reply, /Al.*\*\*\*/);
    assert.doesNotMatch(reply, /7311/);
  });

  const open = async (t, script = "mountGrid()") => {
    const page = await stage.attach(stage.site.add(`${await agGridTag(AG_VERSIONS[0], "guards")}<script>${script}</script>${bridgeTag(stage.hub)}`), t);
    await page.waitForFunction(() => window.app);
    return Object.assign(page, { lines: () => page.evaluate(() => app.records.map((record) => Object.values(record).join(" "))) });
  };

  test("an edit waits for the user's consent, and the audit log has its values", async (t) => {
    const page = await open(t);
    await page.evaluate(async () => void (await window.VTableBridge.attachBridge({ mode: "ask" })));
    const badge = await badgeOf(page);
    const answer = async (button) => {
      const outcome = outcomeOf(page.edit("UPDATE g1 SET n = 31 WHERE id = 'a'", 1));
      await badge.shows(/Where\|Before\|After\|a\|N\|30\|31/);
      await badge.press(button);
      return outcome;
    };
    assert.deepEqual([await answer("Deny"), await page.lines()], ["denied", BASE_LINES]);
    assert.deepEqual([(await answer("Approve")).updated, await page.lines()], [1, baseWith("a 31 x")]);
    const edits = auditLines(audit).filter(({ tab, tool }) => tab === page.tab && tool === "vtable_edit");
    assert.deepEqual(edits.map(({ outcome, changes }) => [outcome, changes]), [["denied", []], ["ok", [{ table: "g1", key: "a", _row: 0, field: "n", before: 30, after: 31 }]]]);
  });

  test("a recording names cells by their records, and so replays on rows in another order", async (t) => {
    const page = await open(t);
    await page.call("vtable_cell_type", { col: 2, row: 2, text: "typed" });
    await page.edit("UPDATE g1 SET n = n + 1 WHERE id = 'c'", 1);
    await page.rows("SELECT n, g FROM g1 ORDER BY id");
    const { full_path } = await page.call("page_history", { action: "export", path: "grid.replay.json" });
    assert.deepEqual(readJson(full_path).steps[0].args, { text: "typed", field: "g", where: "id = 'b'" });
    const reversed = stage.site.add(`${await agGridTag(AG_VERSIONS[0], "guards")}<script>mountGrid({ rowData: baseRecords().reverse() })</script>`);
    const { code, said } = await runReplay(full_path, { args: [reversed] });
    assert.equal(code, 0, said);
  });
});

describe("in the hub's own browser", () => {
  const grid = useAgGrid(useStage({ trusted: true }), AG_VERSIONS[0], "guards", { mask: ["salary"], badge: false });

  test("clicks and keys are the browser's own", async () => {
    await grid.mount(() => mountGrid({ onCellDoubleClicked: ({ event }) => (app.isTrusted = event.isTrusted) }, { react: true }));
    const { accepted, trusted } = await grid.call("vtable_cell_type", { field: "n", where: "id = 'e'", text: "7" });
    assert.deepEqual([accepted, trusted, await grid.run(() => app.isTrusted), await grid.lines()], [true, true, true, baseWith("e 7 z")]);
  });

  test("a picture shows what is in the clear, and nothing of what is masked", async () => {
    const take = async (staff) => {
      await grid.mount(mountStaff, { animateRows: false, ...staff });
      await grid.page.mouse.move(900, 600);
      const digests = [];
      for (const args of [{}, { table: "t" }]) digests.push((await grid.call("ui_screenshot", { max_bytes: 900_000, ...args })).digest);
      return digests;
    };
    const [first, second, renamed] = [await take(), await take({ secret: 958800 }), await take({ name: "Zed" })];
    assert.deepEqual(second, first);
    renamed.forEach((digest, index) => assert.notEqual(digest, first[index]));
  });
});
