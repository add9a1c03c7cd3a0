// Word files as other programs write them. pandoc-2.docx and pandoc-3.docx are `pandoc pandoc.md -o FILE` on those
// major versions. LibreOffice 7.4 saved libreoffice.docx, and pandoc-resaved.docx from pandoc-3.docx.

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { Document, Packer, Paragraph, SymbolRun, TextRun } from "docx";
import { useEditor } from "../support/editor.js";
import { temporaryFolder } from "../support/programs.js";

const STEPS = [
  "<ol><li><p>Count the bolts.</p><p>A second paragraph of the first step.</p></li>",
  "<li><p>Weigh them.</p><ul><li><p>In bulk</p><p>A second paragraph of the bullet.</p></li><li><p>One by one</p></li></ul>",
  "<p>Back in the second step.</p><pre><code>weigh --all</code></pre><blockquote><p>Mind the tare.</p></blockquote></li>",
  "<li><p>Report.</p><table><tr><th><p>Item</p></th><th><p>Count</p></th></tr><tr><td><p>Bolt</p></td><td><p>12</p></td></tr></table></li>",
  "<li><p>File it.</p></li></ol>",
].join("");

describe("files of other programs", () => {
  const folder = temporaryFolder();
  const doc = useEditor({ hubArgs: ["--out-dir", folder] });
  before(() => cpSync(join(import.meta.dirname, "../support/documents"), folder, { recursive: true }));

  /** The app's document without alignments and the bytes of pictures, and the warnings. */
  async function imported(path, add = ["marks", "inlineImage"]) {
    await doc.mount("<p>old</p>", { add });
    const { warnings } = await doc.call("doc_import_docx", { path });
    return { html: (await doc.html()).replace(/ style="text-align[^"]*"| src="[^"]*"/g, ""), warnings: warnings.join("\n") };
  }

  for (const version of [2, 3]) {
    const path = `pandoc-${version}.docx`;

    test(`pandoc ${version}: an item keeps its further blocks, also through an export`, async () => {
      const { html } = await imported(path);
      assert.equal(/<ol>.*<\/ol>/.exec(html)[0], STEPS);
      assert.match(html, /☒ Counted.*☐ Weighed/);
      await doc.call("doc_export_docx", { path: `again-${path}` });
      assert.equal((await imported(`again-${path}`)).html, html);
    });

    test(`pandoc ${version}: of the lines at the top only the title is a heading`, async () => {
      const { html } = await imported(path);
      assert.deepEqual(html.match(/<h\d>.*?<\/h\d>/g), ["<h1>Stock review</h1>", "<h1>Steps</h1>"]);
      assert.match(html.replace(/<\/?(strong|em|span)[^>]*>/g, ""), /<p>Second quarter<\/p><p>Purchasing team<\/p><p>2026-07-01<\/p>/);
    });

    test(`pandoc ${version}: exponents, equations and pictures keep their meaning`, async () => {
      const { html, warnings } = await imported(path);
      assert.ok(html.includes("10<sup>6</sup> bolts, H<sub>2</sub>O, <s>cancelled</s>, (1/2)+x^(n+1)."), html);
      assert.match(html, /<img alt="Stock by month" width="192" height="96">.*A dot <img alt="red dot"[^>]*> in the line/);
      assert.match(warnings, /Equations became plain text \(1\): "\(1\/2\)\+x\^\(n\+1\)"/);
    });
  }

  test("pandoc's list is still whole once LibreOffice has saved the file", async () => {
    const { html } = await imported("pandoc-resaved.docx");
    assert.equal(/<ol>.*<\/ol>/.exec(html)[0], STEPS);
  });

  test("LibreOffice: a continued item, raised text, colours, and pictures that float or lie in a frame", async () => {
    const { html, warnings } = await imported("libreoffice.docx");
    assert.ok(html.includes("<ol><li><p>Count.</p><p>Count again.</p></li><li><p>Weigh.</p></li></ol>"), html);
    assert.match(html, /10<sup>6<\/sup> m<sup>2<\/sup> <span style="color: rgb\(255, 0, 0\);">late<\/span> <mark data-color="#00ff00"[^>]*>paid/);
    assert.match(html, /<img alt="bars" width="96" height="48">Floating.*<img width="24" height="24">Figure 1/);
    assert.match(warnings, /Floating pictures.*Text boxes/s);
  });

  test("where the editor lacks a mark that carries meaning, the warning quotes the text", async () => {
    const { html, warnings } = await imported("libreoffice.docx", []);
    assert.ok(html.includes("<p>106 m2 late paid</p>"), html);
    assert.match(warnings, /`superscript` marks, which may change the meaning \(2\): "6" in "106 m"; "2" in "m2"\./);
    assert.match(warnings, /`color` of text \(1\): "late"\.\n.*`highlight` marks \(1\): "paid"\./);
    assert.match((await imported("pandoc-3.docx", [])).warnings, /`subscript` marks, which may change the meaning \(1\): "2" in "bolts, H2O,"/);
  });

  test("where it lacks links, the warning keeps their addresses", async () => {
    await doc.mount('<p>See <a href="https://example.com/terms">here</a></p>');
    await doc.call("doc_export_docx", { path: "link.docx" });
    await doc.mount("<p>old</p>", { links: false });
    const { warnings } = await doc.call("doc_import_docx", { path: "link.docx" });
    assert.deepEqual([await doc.html(), ...warnings], ["<p>See here</p>", 'The editor has no place for `link` marks (1): "here" to "https://example.com/terms".']);
  });

  test("the signs of a symbol font are not read as letters", async () => {
    const children = [new TextRun("5 "), new TextRun({ text: "m", font: "Symbol" }), new TextRun("g "), new SymbolRun("F0FC"), new SymbolRun("F021")];
    writeFileSync(join(folder, "signs.docx"), await Packer.toBuffer(new Document({ sections: [{ children: [new Paragraph({ children })] }] })));
    const { html, warnings } = await imported("signs.docx");
    assert.equal(html, "<p>5 μg ✓\uFFFD</p>");
    assert.match(warnings, /Unknown characters of symbol fonts/);
  });
});
