// A user at work in the document beside an agent: their typing, and their own undo and redo.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { Document, Packer, Paragraph } from "docx";
import { describeOnTiptaps } from "../support/editor.js";
import { temporaryFolder } from "../support/programs.js";

const folder = temporaryFolder();
before(async () => writeFileSync(join(folder, "new.docx"), await Packer.toBuffer(new Document({ sections: [{ children: [new Paragraph("new")] }] }))));

function importing(doc, version) {
  const importFile = (args) => doc.call("doc_import_docx", { path: "new.docx", ...args });
  const imports = async () => {
    await importFile();
    assert.equal(await doc.html(), "<p>new</p>");
  };
  /** As a toolbar changes the text: with no key, so that an import does not wait for the next. */
  const edit = (text, more) => doc.run(([text, more]) => void window.editor.commands.insertContentAt(window.positionOf(text), more), [text, more]);

  test("what the user changed since the read is a conflict, until that very block is read", async () => {
    await doc.mount("<p>one</p><p>two</p>", { ids: true });
    const [one, two] = await doc.idsOf("p");
    await edit("two", "my ");
    await doc.refuses(importFile, "conflict", new RegExp(`\\(in ${two}\\) since it was read`));
    await doc.xml({ node_id: one });
    await doc.replace("my", "our");
    await doc.refuses(importFile, "conflict");
    await importFile({ append: true });
    await doc.xml();
    await imports();
  });

  test("to an agent that reads, an export is no read", async () => {
    await doc.mount("<p>one</p>");
    await doc.xml();
    await edit("one", "my ");
    await doc.call("doc_export_docx", { path: `backup-${version}.docx` });
    await doc.refuses(importFile, "conflict", /since it was read/);
  });

  test("a removal and a new format are changes too, and a change that was undone is none", async () => {
    await doc.mount("<p>one</p><p>two</p>");
    for (const change of [() => void window.editor.commands.deleteRange({ from: 0, to: 5 }), () => void window.editor.chain().selectAll().setBold().run()]) {
      await doc.xml();
      await doc.run(change);
      await doc.refuses(importFile, "conflict");
    }
    await doc.run(() => void window.editor.commands.undo());
    await imports();
  });

  test("a change past the first page is named, and reading it is enough", async () => {
    await doc.mount(`${"<p>filler</p>".repeat(600)}<p>last</p>`);
    await doc.xml();
    await edit("last", "my ");
    await doc.xml();
    const { message } = await importFile().catch((error) => error);
    assert.match(await doc.xml({ node_id: /in (n\d+)/.exec(message)[1] }), /my last/);
    await imports();
  });

  test("a program that never reads may replace what the app loaded, its own edits, and what it has exported", async () => {
    const load = () => doc.run(() => void window.editor.commands.setContent("<h1>loaded</h1>"));
    await doc.mount("<p>first</p>", { ids: true });
    await load();
    await imports();
    await load();
    await doc.replace("loaded", "edited");
    await imports();
    await edit("new", "my ");
    await doc.refuses(importFile, "conflict", /has not been read/);
    await doc.call("doc_export_docx", { path: `mine-${version}.docx` });
    await imports();
  });

  test("typing is `busy`, and then a conflict, even if it began before the first call", async () => {
    await doc.mount("<p>draft</p>");
    await doc.type("draft", 5, "x");
    let outcome;
    importFile().catch((error) => error).then((settled) => (outcome = settled));
    while (!outcome) await doc.page.keyboard.type("x", { delay: 100 });
    assert.equal(outcome.code, "busy");
    await doc.refuses(importFile, "conflict");
    assert.match(await doc.xml(), /draftxx/);
    await imports();
  });
}

function undoing(doc) {
  const [undo, redo] = ["Control+z", "Control+Shift+z"].map((keys) => () => doc.page.keyboard.press(keys));
  const statesOf = async (...edits) => {
    const states = edits.map(async ({ edit }) => (await doc.call("page_history", { action: "list", edit })).state);
    return (await Promise.all(states)).join();
  };

  for (const ids of [false, true]) {
    test(`history follows Ctrl+Z and redo through the user's own steps, ${ids ? "with" : "without"} UniqueID`, async () => {
      await doc.mount("<p>one</p><p>two</p><p>end</p>", { ids });
      const two = await doc.idOf("two");
      const first = await doc.replace("two", "2");
      await doc.type("end", 3, "!");
      const second = await doc.modify({ action: "remove", node_id: two }, { action: "insert", xml: "<h2>more</h2>" });
      // As a collaborator's change, which Ctrl+Z passes over.
      await doc.run(() => window.editor.view.dispatch(window.editor.state.tr.insertText("far ", 1).setMeta("addToHistory", false)));
      for (const [press, states] of [
        [undo, "applied,undone"],
        [undo, "applied,undone"],
        [undo, "undone,undone"],
        [redo, "applied,undone"],
        [redo, "applied,undone"],
        [redo, "applied,applied"],
        [undo, "applied,undone"],
      ]) {
        await press();
        assert.equal(await statesOf(first, second), states);
      }
      assert.equal(await doc.xml({ node_id: two }), `<p id="${two}">2</p>`);
      await doc.refuses(() => doc.undo(second.edit), "conflict", /already undone/);
      assert.equal((await doc.undo()).edit, first.edit);
      assert.equal(await doc.html(), "<p>far one</p><p>two</p><p>end!</p>");
    });
  }

  test("an agent redoes what the user undid, and the user undoes an agent's undo", async () => {
    await doc.mount("<p>old</p><p>end</p>");
    const made = await doc.replace("old", "new");
    await doc.select("end");
    await undo();
    await doc.type("end", 0, "X");
    await doc.redo();
    assert.equal(await statesOf(made), "applied");
    assert.equal(await doc.html(), "<p>new</p><p>Xend</p>");
    await doc.undo();
    for (const [state, text] of [["applied", "new"], ["undone", "old"]]) {
      await undo();
      assert.deepEqual([await statesOf(made), await doc.html()], [state, `<p>${text}</p><p>Xend</p>`]);
    }
  });

  test("it holds when the editor forgets its oldest steps", async () => {
    await doc.mount("<p>old</p><p>end</p>");
    const made = await doc.replace("old", "new");
    await doc.run(() => {
      const { editor } = window;
      for (let count = 0; count < 130; count++) editor.view.dispatch(editor.state.tr.insertText("x", 6).setMeta("closeHistory$", true));
    });
    const later = await doc.replace("new", "newer");
    await doc.run(() => {
      while (window.editor.commands.undo());
    });
    assert.equal(await statesOf(made, later), "applied,undone");
  });

  test("and in an app with an undo of its own", async () => {
    await doc.mount("<p>old</p>", { history: false });
    const before = await doc.json();
    const made = await doc.replace("old", "new");
    for (const [content, state] of [[before, "undone"], [await doc.json(), "applied"]]) {
      await doc.run((content) => void window.editor.commands.setContent(content), content);
      assert.equal(await statesOf(made), state);
    }
    await doc.undo();
    assert.deepEqual(await doc.json(), before);
  });
}

describeOnTiptaps(
  "a user beside the agent",
  (doc, version) => {
    describe("an import", () => importing(doc, version));
    describe("their own undo", () => undoing(doc));
  },
  { hubArgs: ["--out-dir", folder] },
);
