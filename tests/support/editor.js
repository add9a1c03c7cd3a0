// One page for a whole suite, whose tiptap editor each test replaces.

import assert from "node:assert/strict";
import { basename } from "node:path";
import { after, before, describe } from "node:test";
import { toolsOf, useStage } from "./browser.js";
import { bundle } from "./frameworks/bundle.js";

const APPS = { 2: "tiptap-2/app", 3: "tiptap" };

/** Declares a suite once for each major version of tiptap. `declare` gets the editor and the version. */
export function describeOnTiptaps(title, declare, options) {
  describe(title, () => {
    const stage = useStage(options);
    for (const version of [2, 3]) describe(`on tiptap ${version}`, () => declare(useEditor({ version, stage }), version));
  });
}

export function useEditor({ version = 3, stage, ...options } = {}) {
  stage ??= useStage(options);
  const doc = {
    stage,
    run: (work, argument) => doc.page.evaluate(work, argument),
    mount: (content, options) => doc.run(([content, options]) => window.mountEditor(content, options), [content, options]),
    json: () => doc.run(() => window.editor.getJSON()),
    /** The app's own document, less the attributes that every link and table has, and UniqueID's. */
    html: async () =>
      (await doc.run(() => window.editor.getHTML())).replace(/ (data-id|target|rel)="[^"]*"| (col|row)span="1"| style="min-width[^"]*"|<colgroup>.*?<\/colgroup>|<\/?tbody>/g, ""),
    xml: async (args) => (await doc.call("doc_read", args)).xml,
    /** The id of the block that has this text. */
    idOf: async (text) => (await doc.call("doc_find", { text })).matches[0].node_id,
    /** The ids of the nodes with this tag, as just read. */
    idsOf: async (tag) => [...(await doc.xml()).matchAll(new RegExp(`<${tag} id="(\\w+)"`, "g"))].map(([, id]) => id),
    replace: async (find, replace, args) => doc.call("doc_replace_text", { node_id: args?.node_id ?? (await doc.idOf(find)), find, replace, ...args }),
    modify: (...operations) => doc.call("doc_modify_nodes", { operations }),
    /** Puts the caret `offset` letters into a text, or selects `length` letters from there. */
    async select(text, offset = 0, length = 0) {
      await doc.run(([text, offset, length]) => {
        const from = window.positionOf(text) + offset;
        window.editor.commands.setTextSelection({ from, to: from + length });
        window.editor.view.focus();
      }, [text, offset, length]);
    },
    async type(text, offset, keys) {
      await doc.select(text, offset);
      await doc.page.keyboard.type(keys);
    },
    async refuses(call, code, message = /./) {
      const before = await doc.json();
      await assert.rejects(call, { code, message });
      assert.deepEqual(await doc.json(), before);
    },
  };
  before(async () => {
    doc.page = await stage.openApp(undefined, await bundle(APPS[version], { name: `tiptap-${version}-${basename(process.argv[1])}` }), "");
    Object.assign(doc, toolsOf(stage.hub, doc.page.tab));
  });
  after(async () => {
    await doc.page.close();
    assert.deepEqual(doc.page.crashes, []);
  });
  return doc;
}
