// vtable_cell_type with VTable's own editors. jobs.test.js has Ant Design's.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BASE_LINES, baseWith, describeOnVersions, TRUSTED } from "../support/browser.js";

describeOnVersions("typing in a cell", (app, since) => {
  const type = (field, id, text) => app.call("vtable_cell_type", { field, where: `id = '${id}'`, text });
  const isEditing = () => app.run(() => Boolean(app.table.editorManager.editingEditor));

  test("goes through the editor of a record on another page, and can be undone", async () => {
    await app.mount(() => mount({ pagination: { perPageCount: 2, currentPage: 0 }, sortState: { field: "n", order: "desc" } }));
    const { accepted, value, edit, trusted } = await type("n", "b", "11");
    assert.deepEqual([accepted, value, trusted, await app.lines(), await app.events()], [true, 11, TRUSTED, baseWith("b 11 y"), [["change", "b", "n", 11]]]);
    await app.undo(edit);
    assert.deepEqual(await app.lines(), BASE_LINES);
  });

  test("a list, a text area, and editors that open on a single click or not on a click at all", async () => {
    for (const editCellTrigger of ["click", "api"]) {
      await app.mount((editCellTrigger) => {
        const editors = { n: { editor: new VTable.editors.TextAreaEditor() }, g: { editor: new ListEditor({ values: ["x", "y", "z"] }) } };
        mount({ editCellTrigger, columns: baseColumns(editors) });
      }, editCellTrigger);
      await type("n", "a", "31");
      await type("g", "a", "z");
      await assert.rejects(type("g", "c", "w"), { code: "not_found", message: /x.*y.*z/ });
      assert.deepEqual([await app.lines(), await isEditing()], [baseWith("a 31 z"), false]);
    }
  });

  // Old versions know only true and false.
  for (const [how, verdict] of [["stays open", false], ...(since("1.17") ? [["closes", "invalidate-exit"]] : [])]) {
    test(`a refusal by an async validator whose editor ${how} leaves nothing behind`, async () => {
      await app.mount((verdict) => {
        window.asked = 0;
        const refuse = async () => {
          window.asked++;
          app.container.insertAdjacentHTML("beforeend", "<p role=alert>Too low</p>");
          return verdict;
        };
        mount({ columns: baseColumns({ n: { editor: validating(refuse) } }) });
      }, verdict);
      const { accepted, value, message, edit } = await type("n", "a", "-5");
      assert.deepEqual([accepted, value, message, edit], [false, 30, "Too low", null]);
      assert.deepEqual([await app.lines(), await isEditing(), await app.run(() => window.asked)], [BASE_LINES, false, 1]);
    });
  }

  test("other cells that change are reported, and undo puts them back too", async () => {
    await app.mount(() => {
      const editor = validating(() => {
        app.records[0].g = "filled";
        return true;
      });
      mount({ columns: baseColumns({ n: { editor }, g: { editor: undefined } }) });
    });
    const { side_effects } = await type("n", "a", "1");
    assert.deepEqual(side_effects.changes.map(({ field, before, after }) => [field, before, after]), [["g", "x", "filled"]]);
    await app.undo();
    assert.deepEqual(await app.lines(), BASE_LINES);
  });

  test("a cell with no editor is refused before anything is pressed", async () => {
    await app.mount(() => mount({ pagination: { perPageCount: 2, currentPage: 0 } }));
    await app.refuses(() => type("id", "e", "z"), "not_editable", /no editor/);
    await app.refuses(() => app.call("vtable_cell_type", { col: 1, row: 0, text: "z" }), "not_editable");
  });
});
