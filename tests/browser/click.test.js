// vtable_cell_click, vtable_cell_info and vtable_analysis.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { APP_TAGS, bridgeTag, describeOnVersions, useApp, useStage, TRUSTED } from "../support/browser.js";
import { until } from "../support/programs.js";

describeOnVersions("clicking by meaning", (app, since) => {
  async function click(args) {
    const result = await app.call("vtable_cell_click", args);
    assert.deepEqual([result.verified, result.trusted], [true, TRUSTED], JSON.stringify(result));
    return result;
  }
  const pressed = () => app.run(() => app.pressed.splice(0));
  const selected = () => app.run(() => app.table.getSelectedCellRanges().map(({ start, end }) => [start.col, start.row, end.col, end.row]));

  test("a cell is selected, two single clicks stay single, and a double click opens the editor", async () => {
    await app.mount(() => mountControls());
    await click({ col: 1, row: 2 });
    await click({ col: 1, row: 2 });
    assert.deepEqual([await selected(), await app.page.locator("input:focus").count()], [[[1, 2, 1, 2]], 0]);
    assert.ok((await click({ field: "n", where: "id = 'c'", count: 2 })).evidence.includes("editor_opened"));
    assert.equal(await app.page.locator("input:focus").inputValue(), "40");
    await click({ col: 0, row: 1 });
  });

  test("a label in the app's own layout, on another page under a sort", async () => {
    await app.mount(() => mountControls({ pagination: { perPageCount: 2, currentPage: 0 }, sortState: { field: "n", order: "desc" } }));
    await click({ field: "Actions", where: "id = 'd'", target: "approve" });
    assert.deepEqual([await pressed(), (await app.screen()).page], [["Approve d"], [1, 2]]);
    await app.call("vtable_view", { action: "reset" });
    assert.deepEqual((await app.screen()).page, [0, 2]);
  });

  test("a click on the cell itself misses the controls in it", async () => {
    await app.mount(() => mountControls());
    for (const col of [3, 5]) await click({ col, row: 1 });
    assert.deepEqual([await pressed(), await app.events()], [[], []]);
  });

  test("a checkbox, a link, a sort icon, a header menu and a context menu", async () => {
    await app.mount(() => mountControls());
    await click({ field: "ok", where: "id = 'b'", target: "checkbox" });
    assert.deepEqual(await app.events(), [["checkbox_state_change", "b", "ok", true]]);
    await click({ field: "url", row: 1, target: "link" });
    await click({ field: "n", target: "sort" });
    assert.deepEqual(await app.rows("SELECT group_concat(id, '' ORDER BY _order) FROM t"), [["bdace"]]);
    await click({ field: "n", item: "Pin" });
    await click({ field: "n", target: "menu", item: "More > Deep" });
    await click({ col: 0, row: 1, button: "right", item: "copy" });
    assert.deepEqual(await pressed(), ["menu Pin", "menu deep", "menu Copy"]);
    const { verified, note } = await app.call("vtable_cell_click", { field: "n", item: "Nothing" });
    assert.deepEqual([verified, await pressed()], [false, []]);
    assert.match(note, /It has: Pin, More/);
  });

  test("an item is chosen from a menu that is open already, and a sort gives its direction", async () => {
    await app.mount(() => mountControls());
    const { x, y } = await click({ field: "n", target: "menu" });
    await click({ field: "n", item: "Pin" });
    await click({ col: 0, row: 1, button: "right" });
    await click({ col: 0, row: 1, item: "Copy" });
    await app.page.mouse.click(x, y);
    await app.page.locator(".vtable__menu-element--shown").getByText("Pin").waitFor();
    assert.equal((await click({ field: "n", target: "menu", item: "Pin" })).sort, undefined);
    assert.deepEqual(await pressed(), ["menu Pin", "menu Copy", "menu Pin"]);
    for (const order of ["asc", "desc"]) assert.deepEqual((await click({ field: "n", target: "sort" })).sort, [{ field: "n", order }]);
  });

  test("an item of an open menu is pressed by its text, though its label takes no pointer events", async () => {
    await app.mount(() => mountControls());
    await click({ field: "n", target: "menu" });
    await app.call("ui_interact", { action: "click", text: "Pin" });
    assert.deepEqual(await pressed(), ["menu Pin"]);
  });

  test("a label that is drawn as disabled is refused, or not verified", async () => {
    await app.mount(() => {
      const { Group, Text } = VTable.CustomLayout;
      function customLayout() {
        const rootContainer = new Group({ width: 200, height: 40, display: "flex", alignItems: "center", flexWrap: "nowrap" });
        for (const [text, cursor] of [["Grey"], ["Barred", "not-allowed"], ["Plain"]]) {
          const label = new Text({ text, cursor, fontSize: 12, fill: "grey", boundsPadding: [0, 8, 0, 8] });
          if (text !== "Grey") label.addEventListener("click", () => app.pressed.push(text));
          rootContainer.add(label);
        }
        return { rootContainer, renderDefault: false };
      }
      mountControls({ columns: [{ field: "id" }, { title: "Actions", customLayout, width: 200 }] });
    });
    const press = (target) => app.call("vtable_cell_click", { col: 1, row: 1, target });
    const { verified, note } = await press("Grey");
    assert.deepEqual([verified, /disabled/.test(note)], [false, true]);
    await assert.rejects(press("Barred"), { code: "not_editable" });
    assert.deepEqual([(await press("Plain")).verified, await pressed()], [true, ["Plain"]]);
  });

  test("a tree's icon, and a record under a collapsed parent", async () => {
    await app.mount(() => {
      const [a, b, c, d] = baseRecords();
      mount({ records: [{ ...a, children: [b] }, { ...c, children: [d] }], columns: baseColumns({ id: { tree: true } }) });
    });
    await click({ field: "id", where: "id = 'a'", target: "expand" });
    assert.equal((await click({ field: "n", where: "id = 'd'" })).row, 4);
    assert.deepEqual([(await app.screen()).rows.length, await selected()], [5, [[1, 4, 1, 4]]]);
  });

  if (since("1.17")) {
    test("a button", async () => {
      await app.mount(() => {
        window.buttons = [];
        mount({ columns: [{ field: "id" }, { field: "go", cellType: "button", text: "Go", width: 160, disable: ({ row }) => row === 2 }] }).on("button_click", ({ row }) => window.buttons.push(row));
      });
      await click({ col: 1, row: 3, target: "Go" });
      await assert.rejects(click({ col: 1, row: 2, target: "Go" }), { code: "not_editable" });
      assert.match((await click({ col: 1, row: 2 })).note, /not its button "Go", which is disabled/);
      assert.deepEqual(await app.run(() => window.buttons), [3]);
    });
  }

  test("cell_info describes a cell, on this page or another", async () => {
    await app.mount(() => {
      const n = { fieldFormat: ({ n }) => `$${n}`, style: { color: ({ dataValue }) => (dataValue > 35 ? "red" : "black") } };
      mount({ columns: baseColumns({ n }), records: baseRecords().map((r) => (r.id === "b" ? { ...r, g: "far too long for its column" } : r)), pagination: { perPageCount: 2, currentPage: 0 } });
    });
    const info = (args) => app.call("vtable_cell_info", args);
    const { col, row, _row, value, text, editor, style, clipped, in_sight, box } = await info({ field: "n", where: "id = 'b'" });
    assert.deepEqual([col, row, _row, value, text, editor, style.color, clipped, in_sight], [1, 2, 1, 10, "$10", { kind: "input" }, "black", false, true]);
    await app.page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
    assert.deepEqual(await selected(), [[1, 2, 1, 2]]);
    assert.deepEqual([(await info({ col: 2, row: 2 })).clipped, (await info({ col: 0, row: 1 })).editable], [true, false]);
    const far = await info({ field: "n", where: "id = 'e'" });
    assert.deepEqual([far.col, far.box, far.text, far.style.color, (await app.screen()).page], [null, null, "$50", "red", [0, 2]]);
  });

  test("an analysis samples what can be pressed with no business values, and its points are right", async () => {
    await app.mount(() => mountControls());
    const { targets } = await app.call("vtable_analysis");
    const listed = targets.map(({ col, target, confidence }) => `${col} ${target}${confidence === "confirmed" ? "" : "?"}`);
    assert.deepEqual(listed.sort(), ["0 sort", "1 editor", "1 menu", "1 sort", "2 editor", "2 sort", "3 checkbox", "4 link", "5 Approve", "5 Delete", "5 custom?"]);
    assert.doesNotMatch(JSON.stringify(targets), /secret|#a/);
    const full = (await app.call("vtable_analysis", { mode: "full", max_bytes: 100_000 })).targets;
    const { x, y } = full.find(({ row, target }) => row === 4 && target === "Delete");
    await app.page.mouse.click(x, y);
    assert.deepEqual([await pressed(), full.some(({ text }) => text === "secret-e")], [["Delete d"], true]);
  });
});

describe("a click that can't be made, or shown to have arrived", () => {
  const app = useApp();
  const click = (args) => app.call("vtable_cell_click", args);

  test("is refused with the view as it was", async () => {
    await app.mount(() => mountControls({ pagination: { perPageCount: 2, currentPage: 0 } }).updateFilterRules([{ filterFunc: ({ id }) => id !== "c" }]));
    for (const [args, code, message] of [
      [{ col: 1 }, "bad_arguments"],
      [{ col: 9, row: 1 }, "bad_arguments"],
      [{ field: "nope", row: 1 }, "not_found"],
      [{ field: "n", where: "g = 'y'" }, "ambiguous", /'b'.*'d'/],
      [{ field: "n", where: "n > 99" }, "not_found"],
      [{ field: "n", where: "id = 'c'" }, "hidden_by_filter"],
      [{ field: "Actions", where: "id = 'e'", target: "Reject" }, "not_found", /Approve, Delete/],
      [{ field: "Actions", row: 1, target: "custom" }, "ambiguous"],
      [{ field: "ok", where: "id = 'e'", target: "checkbox" }, "not_editable", /disabled/],
    ]) {
      await app.refuses(() => click(args), code, message);
    }
    assert.deepEqual(await app.run(() => app.pressed), []);
  });

  test("a covered cell names what covers it, and a half-covered one is pressed where it is free", async (t) => {
    await app.mount(() => mountControls());
    t.after(() => app.run(() => document.getElementById("veil").remove()));
    await app.run(() => document.body.insertAdjacentHTML("beforeend", "<div id=veil style='position:fixed;inset:0 auto 0 0;width:150px'>Loading</div>"));
    await app.refuses(() => click({ col: 0, row: 1 }), "covered", /div#veil "Loading"/);
    assert.equal((await click({ col: 1, row: 1 })).verified, true);
  });

  test("a disabled item of a menu is not chosen", async () => {
    await app.mount(() => mountControls({ columns: baseColumns({ n: { dropDownMenu: [{ text: "Void", menuKey: "void", disabled: true }] } }) }));
    const { verified, note } = await click({ field: "n", item: "Void" });
    assert.deepEqual([verified, note, await app.run(() => app.pressed)], [false, 'Nothing was chosen: "Void" is disabled.', []]);
    await click({ field: "n", target: "menu" });
    await assert.rejects(app.call("ui_interact", { action: "click", text: "Void", timeout_ms: 500 }), { code: "not_editable" });
  });

  test("the user's open editor is left alone", async () => {
    await app.mount(() => mountControls().startEditCell(1, 1));
    await app.refuses(() => click({ col: 0, row: 3 }), "busy");
  });

  test("a click that the page swallows is sent once and not verified", async () => {
    await app.mount(() => {
      mountControls();
      window.presses = 0;
      const swallow = (event) => {
        event.stopImmediatePropagation();
        if (event.type === "pointerdown") window.presses++;
      };
      for (const type of ["pointerdown", "pointerup"]) addEventListener(type, swallow, { capture: true, once: true });
    });
    const { verified, evidence } = await click({ col: 1, row: 1 });
    assert.deepEqual([verified, evidence, await app.run(() => window.presses)], [false, [], 1]);
  });

  for (const style of ["zoom: 1.5", "transform: scale(0.7)"]) {
    test(`(2, 4) is selected in a container with ${style} (VTable #3573)`, async () => {
      await app.mount((style) => (mount(), (app.container.style.cssText += style)), style);
      assert.equal((await click({ col: 2, row: 4 })).verified, true);
      assert.deepEqual(await app.run(() => app.table.getSelectedCellRanges()[0].start), { col: 2, row: 4 });
    });
  }

  test("a point of an analysis is pressed while it holds, and is stale once anything has moved", async () => {
    await app.mount(() => mountControls());
    const { analysis_id, targets } = await app.call("vtable_analysis");
    const { x, y } = targets.find(({ target }) => target === "Approve");
    const press = (args) => app.call("ui_interact", { action: "click", x, y, analysis_id, ...args });
    await press();
    await assert.rejects(press({ x: x + 20 }), { code: "bad_arguments" });
    await app.run(() => (app.container.style.marginTop = "9px"));
    await assert.rejects(press(), { code: "stale_coordinate" });
    await app.run(() => {
      app.container.style.marginTop = "";
      app.table.updateSortState({ field: "n", order: "asc" });
    });
    await assert.rejects(press(), { code: "stale_coordinate" });
    assert.deepEqual(await app.run(() => app.pressed), ["Approve a"]);
  });

  test("an analysis's targets can be passed on as they are", async () => {
    await app.mount(() => mountControls());
    const { analysis_id, targets } = await app.call("vtable_analysis");
    const [{ col, row, target }, { x, y }] = ["editor", "menu"].map((name) => targets.find(({ target }) => target === name));
    assert.equal((await click({ col, row, target })).verified, true);
    const { overlays } = await app.call("ui_interact", { action: "click", x, y, analysis_id });
    assert.deepEqual(overlays.map(({ kind, count }) => [kind, count]), [["dropdown", 2]]);
  });

  test("a button's confirm() is reported, and accepted only when the call says so", async () => {
    await app.mount(() => mountControls().on("click_cell", () => app.pressed.push(confirm("Delete 1000 rows?"))));
    for (const accept_dialog of [undefined, true]) {
      assert.match(JSON.stringify((await click({ col: 0, row: 1, accept_dialog })).overlays), /Delete 1000 rows/);
    }
    assert.deepEqual(await app.run(() => app.pressed), [false, true]);
  });
});

describe("in a background tab", () => {
  const stage = useStage();

  test("cells are described, clicked and typed in", async (t) => {
    const script = `mountControls({ records: Array.from({ length: 3000 }, (_, n) => ({ id: "r" + n, n })) });
      app.table.on("click_cell", ({ row }) => (app.records[0].g = "clicked " + row));
      document.onvisibilitychange = () => (app.records[1].g = document.visibilityState);`;
    const page = await stage.attachUnwatched(stage.site.add(`${APP_TAGS}<script>${script}</script>${bridgeTag(stage.hub)}`), t);
    // Freezing hides the page, and it stays hidden when it is woken.
    for (const state of ["frozen", "active"]) await page.send("Page.setWebLifecycleState", { state });
    await until(() => page.rows("SELECT 1 FROM t1 WHERE g = 'hidden'").then((rows) => rows.length, () => false));
    assert.ok((await page.call("vtable_analysis")).targets.length > 0);
    assert.equal((await page.call("vtable_cell_click", { field: "n", where: "n = 2500" })).verified, true);
    assert.deepEqual(await page.rows("SELECT g FROM t1 WHERE _row = 0"), [["clicked 2501"]]);
    assert.equal((await page.call("vtable_cell_type", { field: "n", where: "n = 7", text: "-7" })).accepted, true);
    assert.deepEqual(await page.rows("SELECT n FROM t1 WHERE _row = 7"), [[-7]]);
  });
});
