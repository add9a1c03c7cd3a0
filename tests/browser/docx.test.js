// Word files in and out, against an independent writer and reader.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as word from "docx";
import mammoth from "mammoth";
import { describeOnTiptaps } from "../support/editor.js";
import { temporaryFolder } from "../support/programs.js";
import { partsOf, zipOf } from "../support/zip.js";

const RICH = [
  '<h1>报告 &lt;1&gt; 😀</h1><p style="text-align: center;"><strong>a </strong><em>b</em> <u>c</u> <s>d</s> <code>e</code><br><a href="https://example.com/?a=1&amp;b=2">f</a></p>',
  '<ol start="3"><li><p>one</p><ul><li><p>inner</p></li></ul></li><li><p>two</p></li></ol><blockquote><p>said</p></blockquote><pre><code>x\n  y</code></pre><hr>',
  '<table><tr><th colspan="2"><p>H</p></th></tr><tr><td rowspan="2"><p>1</p></td><td><p>2</p></td></tr><tr><td><p>3</p></td></tr></table><p>end</p>',
].join("");

const folder = temporaryFolder();

function wordFiles(doc) {
  test("an export is read right by another program, and comes back the same", async () => {
    await doc.mount(RICH, { ids: true });
    const { statistics, warnings } = await doc.call("doc_export_docx", { path: "rich.docx", overwrite: true });
    assert.deepEqual([statistics.headings, statistics.list_items, statistics.tables, warnings], [1, 3, 1, []]);
    const { value } = await mammoth.convertToHtml({ path: join(folder, "rich.docx") });
    assert.match(value, /<h1>报告 &lt;1&gt; 😀<\/h1><p><strong>a <\/strong><em>b<\/em>.*<a href="https:\/\/example.com\/\?a=1&amp;b=2">f<\/a>/);
    assert.match(value, /<ol><li>one<ul><li>inner<\/li><\/ul><\/li><li>two<\/li><\/ol>.*<th colspan="2">.*<td rowspan="2">/);
    await doc.mount("<p>old</p>");
    assert.deepEqual((await doc.call("doc_import_docx", { path: "rich.docx" })).statistics, statistics);
    assert.equal(await doc.html(), RICH);
    await doc.undo();
    assert.equal(await doc.html(), "<p>old</p>");
  });

  test("an import reports only the blocks that differ", async () => {
    await doc.mount("<p>one</p><p>two</p><p>three</p>", { ids: true });
    await doc.call("doc_export_docx", { path: "three.docx", overwrite: true });
    await doc.replace("two", "2");
    const { changes } = await doc.call("doc_import_docx", { path: "three.docx" });
    assert.deepEqual(changes.map(({ before, after }) => [before, after]), [["2", "two"]]);
  });

  test("an export says what it lost", async () => {
    await doc.mount('<p><x-comment thread="1">hi</x-comment> <x-mention label="Ann"></x-mention></p>');
    const { warnings } = await doc.call("doc_export_docx", { path: "lossy.docx", overwrite: true });
    assert.match(warnings.join(), /`comment` marks were left out \(1\): "hi".*`mention` nodes/);
    assert.equal((await mammoth.extractRawText({ path: join(folder, "lossy.docx") })).value.trim(), "hi Ann");
  });

  test("another program's file comes in, with warnings of what did not", async () => {
    const { Paragraph, TextRun } = word;
    const revision = { id: 1, author: "Reviewer", date: "2026-01-01T00:00:00Z" };
    const children = [
      new Paragraph({ text: "计划", heading: word.HeadingLevel.HEADING_2 }),
      new Paragraph({ children: [new TextRun({ text: "x", superScript: true }), new word.FootnoteReferenceRun(1), new word.DeletedTextRun({ text: "old", ...revision }), new word.InsertedTextRun({ text: "new", bold: true, ...revision })] }),
      new Paragraph({ children: [new word.ExternalHyperlink({ link: "javascript:alert(1)", children: [new TextRun("link")] })], bullet: { level: 0 } }),
    ];
    const file = new word.Document({ footnotes: { 1: { children: [new Paragraph("note")] } }, sections: [{ children }] });
    writeFileSync(join(folder, "other.docx"), await word.Packer.toBuffer(file));
    await doc.mount("<p>mine</p>");
    const { warnings } = await doc.call("doc_import_docx", { path: "other.docx", append: true });
    assert.equal(await doc.html(), "<p>mine</p><h2>计划</h2><p>x<strong>new</strong></p><ul><li><p>link</p></li></ul><p></p>");
    for (const lost of [/Footnotes/, /Tracked/, /Links/, /superscript/]) assert.match(warnings.join(), lost);
  });

  test("a damaged file names its fault, and the document stays", async () => {
    await doc.mount(RICH);
    await doc.call("doc_export_docx", { path: "good.docx", overwrite: true });
    const [bytes, parts] = [readFileSync(join(folder, "good.docx")), partsOf(join(folder, "good.docx"))];
    for (const [content, message] of [
      ["", /empty/],
      ["<html>", /not a \.docx/],
      [Buffer.from("d0cf11e0a1b11ae1", "hex"), /old \.doc/],
      [bytes.subarray(0, bytes.length / 2), /damaged/],
      [zipOf({ ...parts, "word/document.xml": parts["word/document.xml"].slice(0, 900) }), /damaged/],
      [zipOf({ "a.txt": "a" }), /no Word document/],
    ]) {
      writeFileSync(join(folder, "bad.docx"), content);
      await doc.refuses(() => doc.call("doc_import_docx", { path: "bad.docx" }), "bad_file", message);
    }
  });
}

describeOnTiptaps("Word files", wordFiles, { hubArgs: ["--out-dir", folder] });
