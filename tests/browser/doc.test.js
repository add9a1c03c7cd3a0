// Reading and editing a tiptap document.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { badgeOf, outcomeOf } from "../support/badge.js";
import { describeOnTiptaps } from "../support/editor.js";

describeOnTiptaps("documents", (doc) => {
  const withoutIds = (xml) => xml.replace(/ id="n\d+"/g, "");

  test("a page without a runtime names those that it has", async () => {
    await assert.rejects(doc.call("doc_read"), { code: "no_runtime", message: /runtimes: ui\.$/ });
    await doc.mount("<p>a</p>");
    await assert.rejects(doc.call("sheet_read"), { code: "no_runtime", message: /runtimes: ui, doc\.$/ });
  });

  test("the XML shows marks, attributes and unknown nodes, and the schema is the editor's own", async () => {
    await doc.mount(`<h2 style="text-align:center">A &lt;b&gt; &amp; B</h2><p><a href="/x">a <b>b</b></a><br><x-mention id="u7" label="Ann"></x-mention></p><x-chart spec="${"x".repeat(200)}"></x-chart><p></p>`);
    assert.deepEqual(withoutIds(await doc.xml()).split("\n"), [
      '<h2 textAlign="center">A &lt;b> &amp; B</h2>',
      '<p><a href="/x">a <b>b</b></a><br/><mention data-id="u7" label="Ann"/></p>',
      `<chart spec="${"x".repeat(99)}…"/>`,
      "<p></p>",
    ]);
    const { json } = await doc.call("doc_read", { format: "json" });
    assert.deepEqual(JSON.parse(JSON.stringify(json, (key, value) => (key === "node_id" ? undefined : value))), await doc.json());
    const { nodes, marks } = await doc.call("doc_schema");
    assert.deepEqual(nodes.find(({ type }) => type === "chart"), { type: "chart", tag: "chart", group: "block", attrs: { spec: null } });
    assert.deepEqual(marks.find(({ type }) => type === "comment").attrs, { thread: null });
  });

  test("pages are whole XML, fit their size, and lose no letter", async () => {
    await doc.mount(`<ul>${"<li><p>item 仓库 <b>😀</b></p></li>".repeat(150)}</ul><p>${"😀长a".repeat(2000)}</p>`);
    const whole = await doc.run(() => window.editor.state.doc.textContent);
    for (const format of ["xml", "json"]) {
      const pages = [];
      for (let offset = 0; offset !== undefined; offset = pages.at(-1).next_offset) pages.push(await doc.call("doc_read", { format, offset, max_bytes: 4000 }));
      assert.ok(pages.length > 5 && pages.every((page) => Buffer.byteLength(JSON.stringify(page)) <= 4000));
      const textOf = (node) => node.text ?? node.content?.map(textOf).join("") ?? "";
      const parse = (pages) => pages.map(({ xml }) => new DOMParser().parseFromString(`<d>${xml.replaceAll("\n", "")}</d>`, "text/xml").documentElement.textContent);
      assert.equal((format === "xml" ? await doc.run(parse, pages) : pages.map(({ json }) => textOf(json))).join(""), whole);
    }
  });

  test("find goes across marks in any case, and never into an emoji", async () => {
    await doc.mount("<p>An <b>Order</b> line, an order line, an order line</p><p>👨‍👩‍👧 👨</p>");
    const { total, matches } = await doc.call("doc_find", { text: "ORDER LINE" });
    assert.deepEqual([total, matches.map(({ text, occurrence }) => `${text} ${occurrence}`)], [3, ["Order line 1", "order line 1", "order line 2"]]);
    await doc.refuses(() => doc.replace("order", "x"), "ambiguous", /2 times/);
    await doc.refuses(() => doc.replace("ORDER", "x"), "not_found", /It reads/);
    await doc.replace("order", "stock", { occurrence: 2 });
    await doc.replace("👨", "🚚");
    assert.equal(await doc.html(), "<p>An <strong>Order</strong> line, an order line, an stock line</p><p>👨‍👩‍👧 🚚</p>");
  });

  test("the selection is reported, or plainly said to be none", async () => {
    await doc.mount("<p>one two</p><p>three</p>");
    assert.deepEqual(await doc.call("doc_get_selection"), { tab: doc.page.tab, selection: null, note: "Nothing is selected." });
    await doc.select("two");
    assert.equal((await doc.call("doc_get_selection")).cursor.node_id, await doc.idOf("two"));
    await doc.select("two", 0, 7);
    assert.deepEqual((await doc.call("doc_get_selection")).selection.map(({ text }) => text), ["two", "th"]);
  });

  for (const ids of [false, true]) {
    describe(ids ? "with UniqueID" : "without UniqueID", () => {
      test("an id follows its node through the user's edits, and dies with it", async () => {
        await doc.mount("<p>first</p><p>second</p><p>third</p>", { ids });
        const [first, second] = await doc.idsOf("p");
        await doc.type("first", 0, "more\n");
        await doc.type("second", 0, "\n");
        await doc.run(() => window.editor.chain().setHeading({ level: 2 }).setTextAlign("right").toggleBlockquote().run());
        assert.equal(await doc.xml({ node_id: second }), `<h2 id="${second}" textAlign="right">second</h2>`);
        assert.equal(await doc.xml({ node_id: first }), `<p id="${first}">more</p>`);
        const third = await doc.idOf("third");
        await doc.run(() => window.editor.commands.setContent("<p>a</p><p>b</p><p>c</p><p>d</p><p>e</p><p>third</p>"));
        await doc.refuses(() => doc.replace("third", "x", { node_id: third }), "not_found");
      });

      test("a node that a plugin appends is a side effect, and costs no id", async () => {
        await doc.mount("<h1>one</h1><p>two</p><p>three</p>", { ids });
        const before = await doc.xml();
        const { inserted, deleted, updated, changes, side_effects } = await doc.modify({ action: "insert", xml: "<h2>four</h2>" });
        assert.deepEqual([inserted, deleted, updated, changes[0].after], [1, 0, 0, "four"]);
        assert.deepEqual(side_effects.changes.map(({ type, inserted }) => [type, inserted]), [["paragraph", 1]]);
        assert.equal(await doc.xml(), `${before}\n<h2 id="${changes[0].node_id}">four</h2>\n<p id="${side_effects.changes[0].node_id}"></p>`);
        // The link plugin appends a mark, and UniqueID an id.
        await doc.type("two", 3, " example.com \nnew");
        assert.equal(withoutIds(await doc.xml({ node_id: /id="(\w+)">two/.exec(before)[1] })), '<p>two <a href="http://example.com">example.com</a> </p>');
        await doc.undo();
        assert.match(await doc.xml(), new RegExp(`new</p>\n${before.split("\n").at(-1)}$`));
      });

      test("replacing keeps marks and attributes, and not the user's pending bold", async () => {
        await doc.mount('<h2 style="text-align:right">😀 上海<b>仓库</b> has <a href="/a">old <i>docs</i></a></h2><p>user</p>', { ids });
        await doc.select("user", 2);
        await doc.page.keyboard.press("Control+b");
        await doc.replace("海仓库 has old docs", "港码头 got new <b>🚚");
        await doc.page.keyboard.type("X");
        assert.equal(await doc.html(), '<h2 style="text-align: right;">😀 上港<strong>码头</strong> got <a href="/a">new <em>&lt;b&gt;🚚</em></a></h2><p>us<strong>X</strong>er</p>');
      });

      test("operations build on each other, merge attributes, and keep placeholders whole", async () => {
        const chart = `<x-chart spec="${"x".repeat(200)}"></x-chart>`;
        await doc.mount(`<h1 style="text-align:center">Title</h1><p>Ask <x-mention id="u7" label="Ann"></x-mention></p>${chart}<p>end</p>`, { ids });
        const [[title], [ask, end], [mention], [figure]] = [await doc.idsOf("h1"), await doc.idsOf("p"), await doc.idsOf("mention"), await doc.idsOf("chart")];
        await doc.refuses(() => doc.modify({ action: "modify", node_id: ask, xml: "Gone" }), "invalid_value", /would lose mention/);
        const before = await doc.json();
        const { changes } = await doc.modify(
          { action: "modify", node_id: title, attrs: { level: 3 } },
          { action: "modify", node_id: ask, type: "h2", xml: `Thank <mention id="${mention}"/>!` },
          { action: "insert", after: end, xml: "<ul>\n  <li>one</li>\n  <li><p>\n two\n <b>three</b>\n</p></li>\n</ul>" },
          { action: "insert", after: end, xml: `<chart id="${figure}"/><p id="${end}"/>` },
          { action: "remove", node_id: figure },
        );
        assert.equal(
          await doc.html(),
          `<h3 style="text-align: center;">Title</h3><h2>Thank <x-mention id="u7" label="Ann"></x-mention>!</h2><p>end</p><ul><li><p>one</p></li><li><p>two <strong>three</strong></p></li></ul>${chart}<p>end</p>`,
        );
        assert.match(await doc.xml({ node_id: changes.find(({ type }) => type === "bulletList").node_id }), /^<ul/);
        const unique = (await doc.json()).content.flatMap(({ attrs }) => attrs?.id ?? []);
        assert.equal(new Set(unique).size, ids ? 4 : 0);
        await doc.undo();
        assert.deepEqual(await doc.json(), before);
        assert.match(await doc.xml({ node_id: figure }), /^<chart/);
      });

      test("a call is one step of the user's Ctrl+Z, and flashes its block", async () => {
        await doc.mount("<p>one two two</p>", { ids });
        await doc.run(() => {
          window.flashed = [];
          window.editor.view.dom.firstChild.animate = function () { window.flashed.push(this.textContent); };
        });
        await doc.type("one", 3, "A");
        await doc.replace("two", "2", { all: true });
        await doc.page.keyboard.type("B");
        assert.equal((await doc.run(() => window.flashed))[0], "oneA 2 2");
        for (const expected of ["oneAB 2 2", "oneA 2 2", "oneA two two"]) {
          assert.equal(await doc.html(), `<p>${expected}</p>`);
          await doc.page.keyboard.press("Control+z");
        }
      });

      test("undo works after typing elsewhere and after other undos, and conflicts after typing inside", async () => {
        await doc.mount("<p>top</p><p>the order lines here</p><p>end</p>", { ids });
        const { edit } = await doc.replace("order lines", "order rows");
        await doc.modify({ action: "remove", node_id: await doc.idOf("rows") });
        await doc.type("top", 1, "XY");
        await doc.undo();
        await doc.type("here", 4, "!");
        await doc.undo();
        assert.equal(await doc.html(), "<p>tXYop</p><p>the order lines here!</p><p>end</p>");
        await doc.redo(edit);
        await doc.type("order rows", 2, "Z");
        await doc.refuses(() => doc.undo(edit), "conflict");
      });
    });
  }

  test("formatting changes only the match, and refuses what would drop another mark", async () => {
    await doc.mount('<p>see <i>the 仓库😀</i> <x-comment thread="42">now</x-comment></p><pre><code>x</code></pre><p></p>');
    const [node_id] = await doc.idsOf("p");
    const format = (args) => doc.call("doc_format_text", { node_id, ...args });
    await format({ find: "库😀 n", mark: "bold" });
    await format({ find: "see", mark: "link", attrs: { href: "https://example.com/" } });
    await format({ find: "the ", mark: "italic", remove: true });
    assert.equal(
      withoutIds(await doc.xml({ node_id })),
      '<p><a href="https://example.com/">see</a> the <i>仓</i><b><i>库😀</i> <comment thread="42">n</comment></b><comment thread="42">ow</comment></p>',
    );
    assert.equal((await format({ find: "库😀 n", mark: "bold" })).edit, null);
    await doc.refuses(() => format({ find: "仓", mark: "code" }), "invalid_value", /italic/);
    await doc.refuses(() => format({ find: "see", mark: "link", attrs: { href: " java\nscript:alert(1)" } }), "invalid_value");
    await doc.refuses(() => format({ find: "the", mark: "link" }), "invalid_value", /href/);
    await doc.refuses(async () => format({ node_id: (await doc.idsOf("pre"))[0], mark: "bold" }), "invalid_value");
  });

  test("one bad operation refuses them all", async () => {
    await doc.mount("<p>a</p><ul><li><p>b</p></li></ul><p>c</p>");
    const [a, b] = await doc.idsOf("p");
    for (const [operation, code, message] of [
      [{ action: "remove", node_id: "n999999" }, "not_found"],
      [{ action: "remove", node_id: b }, "invalid_value", /listItem/],
      [{ action: "insert", xml: "<li>x</li>" }, "invalid_value", /holds `block\+`/],
      [{ action: "insert", xml: "<marquee>x</marquee>" }, "invalid_value", /no `marquee`/],
      [{ action: "insert", xml: "<p>x" }, "bad_arguments", /no end/],
      [{ action: "insert", xml: '<p><a href="javascript:x">x</a></p>' }, "invalid_value"],
      [{ action: "insert", xml: "<table><tr><td>1</td><td>2</td></tr><tr><td>3</td></tr></table>" }, "invalid_value", /one length/],
      [{ action: "modify", node_id: a, attrs: { textAlign: "left;background:red" } }, "invalid_value"],
      [{ action: "modify", node_id: a, attrs: { size: 3 } }, "invalid_value", /It has: textAlign/],
      [{ action: "modify", node_id: a, colour: 1 }, "bad_arguments", /colour/],
    ]) {
      await doc.refuses(() => doc.modify({ action: "insert", before: a, xml: "<p>new</p>" }, operation), code, message);
    }
  });

  test("what the user typed since the read is not overwritten or removed", async () => {
    await doc.mount("<p>draft</p><p>other</p>");
    const [node_id] = await doc.idsOf("p");
    await doc.replace("draft", "text");
    await doc.modify({ action: "modify", node_id, xml: "second" });
    await doc.type("second", 6, " thought");
    await doc.refuses(() => doc.modify({ action: "modify", node_id, xml: "third" }), "conflict");
    await doc.refuses(async () => doc.modify({ action: "remove", node_id: await doc.idOf("second") }), "conflict");
    await doc.modify({ action: "modify", node_id, xml: (await doc.xml({ node_id })).replace("second", "third") });
    assert.equal(await doc.html(), "<p>third thought</p><p>other</p>");
  });

  test("tables gain and lose rows and columns, merge and split, with the user's caret left alone", async () => {
    await doc.mount("<table><tr><th>A</th><th>B</th></tr><tr><td><b>1</b></td><td>2</td></tr></table><p>user</p>");
    const [[node_id], before] = [await doc.idsOf("table"), await doc.json()];
    const edit = (action, args) => doc.call("doc_table_edit", { node_id, action, ...args });
    const cells = () => doc.run(() => [...document.querySelectorAll("tr")].map((row) => [...row.cells].map((cell) => cell.textContent).join()).join(" / "));
    await doc.select("user", 2);
    await edit("insert_rows", { values: [["<3>", 4], [5, null]] });
    await edit("insert_cols", { col: 1, values: [["M"], ["m"]] });
    await edit("set_values", { row: 1, col: 0, values: '[["one"]]' });
    assert.equal(await cells(), "A,M,B / one,m,2 / <3>,,4 / 5,,");
    assert.match(await doc.html(), /<th><p>M<\/p><\/th>.*<strong>one<\/strong>/);
    await edit("merge", { row: 2, col: 0, rows: 2, cols: 2 });
    assert.equal(await cells(), "A,M,B / one,m,2 / <3>5,4 / ");
    await doc.refuses(() => edit("set_values", { row: 3, col: 1, values: [["x"]] }), "invalid_value", /merged/);
    await doc.refuses(() => edit("merge", { row: 1, col: 0, rows: 2 }), "invalid_value", /merged/);
    await doc.refuses(() => edit("delete_rows", { row: 3, rows: 2 }), "bad_arguments", /4 rows and 3 columns/);
    await doc.refuses(() => edit("delete_cols", { col: 0, cols: 3 }), "bad_arguments", /whole table/);
    await edit("split", { row: 3, col: 1 });
    await edit("delete_rows", { row: 1 });
    await edit("delete_cols", { col: 1 });
    assert.equal(await cells(), "A,B / <3>5,4 / ,");
    for (let count = 0; count < 7; count++) await doc.undo();
    assert.deepEqual(await doc.json(), before);
    await doc.page.keyboard.type("X");
    assert.match(await doc.html(), /<p>usXer<\/p>$/);
  });

  test('each kind of write is one step of the user\'s Ctrl+Z, and is refused in mode "read"', async () => {
    await doc.mount("<p>words</p><table><tr><td>1</td></tr></table><p>end</p>");
    const [[paragraph], [table], before] = [await doc.idsOf("p"), await doc.idsOf("table"), await doc.json()];
    const writes = [
      () => doc.call("doc_format_text", { node_id: paragraph, find: "or", mark: "bold" }),
      () => doc.call("doc_table_edit", { node_id: table, action: "insert_rows", values: [[2], [3]] }),
      () => doc.modify({ action: "remove", node_id: table }, { action: "remove", node_id: paragraph }),
    ];
    // The last handle's detach would end the link.
    await doc.run(() => void window.VTableBridge.attachBridge());
    await doc.run(async () => void (window.bridge = await window.VTableBridge.attachBridge({ mode: "read" })));
    for (const write of writes) await doc.refuses(write, "denied");
    await doc.run(() => window.bridge.detach());
    await doc.select("end");
    for (const write of writes) {
      // The user's undo is a change that the agent has to see first.
      await doc.xml();
      await write();
      assert.notDeepEqual(await doc.json(), before);
      await doc.page.keyboard.press("Control+z");
      assert.deepEqual(await doc.json(), before);
    }
  });

  test("a read-only editor refuses, and several editors are told apart", async () => {
    await doc.mount("<p>locked</p>", { editable: false });
    const locked = await doc.idOf("locked");
    await doc.refuses(() => doc.replace("locked", "x"), "not_editable");
    await doc.mount("<p>comment</p>", { keep: true });
    const { message } = await doc.call("doc_read").catch((error) => error);
    const name = /(d\d+) \("comment"\)/.exec(message)[1];
    await doc.call("doc_modify_nodes", { doc: name, operations: [{ action: "insert", xml: "more" }] });
    assert.equal(await doc.html(), "<p>comment</p><p>more</p>");
    assert.match(await doc.xml({ node_id: locked }), /locked/);
    await doc.run(async () => void (window.bridge = await window.VTableBridge.attachBridge({ runtimes: { doc: window.editor } })));
    assert.match(await doc.xml(), /comment/);
    await doc.run(() => window.bridge.detach());
  });

  test('mode "ask" shows the change first', async () => {
    await doc.mount("<p>old words</p>");
    await doc.run(async () => void (window.bridge = await window.VTableBridge.attachBridge({ mode: "ask" })));
    const badge = await badgeOf(doc.page);
    for (const [button, text] of [["Deny", "old"], ["Approve", "new"]]) {
      const outcome = outcomeOf(doc.replace("old", "new"));
      await badge.shows(/edit the document.*old words\|new words/s);
      await badge.press(button);
      await outcome;
      assert.equal(await doc.html(), `<p>${text} words</p>`);
    }
  });
});
