// Pictures in and out of Word files, against an independent writer and reader.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Document, ImageRun, Packer, Paragraph, Table, TableCell, TableRow, TextRun } from "docx";
import { strToU8, unzipSync, zipSync } from "fflate";
import mammoth from "mammoth";
import { useStage } from "../support/browser.js";
import { useEditor } from "../support/editor.js";
import { inspectImage } from "../support/image.js";
import { temporaryFolder } from "../support/programs.js";
import { partsOf } from "../support/zip.js";

const folder = temporaryFolder();
const [BARS, DOT] = ["bars", "dot"].map((name) => readFileSync(join(import.meta.dirname, `../support/documents/${name}.png`)));
const urlOf = (bytes, format = "png") => `data:image/${format};base64,${bytes.toString("base64")}`;
const picture = (data, description, width = 120, height = 60) =>
  new ImageRun({ type: "png", data, transformation: { width, height }, altText: { name: "picture", description } });
const line = (...children) => new Paragraph({ children: children.map((child) => (typeof child === "string" ? new TextRun(child) : child)) });
/** A PNG may have any bytes after its end. */
const padded = (size) => Buffer.concat([BARS, randomBytes(size)]);

/** `change` gets the file's parts. */
async function save(path, children, change = () => {}) {
  const parts = unzipSync(await Packer.toBuffer(new Document({ sections: [{ children }] })));
  change(parts);
  writeFileSync(join(folder, path), zipSync(parts, { level: 0 }));
}

/** A file's pictures as mammoth finds them, with the sizes in pixels at which they are drawn. */
async function picturesIn(path) {
  const { value } = await mammoth.convertToHtml({ path: join(folder, path) });
  const extents = [...partsOf(join(folder, path))["word/document.xml"].matchAll(/<wp:extent cx="(\d+)" cy="(\d+)"/g)];
  return [...value.matchAll(/<img (?:alt="([^"]*)" )?src="data:image\/(\w+);base64,([^"]*)"/g)].map(([, alt, format, base64], at) => ({
    alt,
    format,
    bytes: Buffer.from(base64, "base64"),
    size: extents[at].slice(1).map((emus) => Math.round(emus / 9525)),
  }));
}

describe("pictures", () => {
  const stage = useStage({ hubArgs: ["--out-dir", folder] });
  const mixed = () => save("mixed.docx", [line("Before ", picture(BARS, "Stock by month"), " after"), new Table({ rows: [new TableRow({ children: [new TableCell({ children: [line(picture(DOT, "dot", 16, 16))] })] })] }), line("end")]);
  const toolsOf = (doc) => ({
    load: (path, args) => doc.call("doc_import_docx", { path, ...args }),
    store: (path) => doc.call("doc_export_docx", { path, overwrite: true }),
    /** The app's document, with each picture as its description. */
    outline: async () => (await doc.html()).replace(/<img[^>]* alt="([^"]*)"[^>]*>/g, "{$1}"),
    sources: () => doc.run(() => [...document.querySelectorAll(".ProseMirror img[src]")].map(({ src }) => src)),
  });

  for (const version of [2, 3]) {
    describe(`on tiptap ${version}`, () => {
      const doc = useEditor({ version, stage });
      const { load, store, outline, sources } = toolsOf(doc);

      test("an editor with pictures between its blocks gets them there, and gives the same bytes back", async () => {
        await Promise.all([mixed(), doc.mount("<p>old</p>", { add: ["image"] })]);
        const { statistics, warnings } = await load("mixed.docx");
        assert.equal(await outline(), "<p>Before </p>{Stock by month}<p> after</p><table><tr><td>{dot}</td></tr></table><p>end</p>");
        assert.deepEqual([statistics.images, await sources()], [2, [urlOf(BARS), urlOf(DOT)]]);
        assert.match(warnings.join(), /allowBase64/);
        assert.deepEqual((await store("blocks.docx")).warnings, []);
        assert.deepEqual((await picturesIn("blocks.docx")).map(({ alt, bytes }) => [alt, bytes]), [["Stock by month", BARS], ["dot", DOT]]);
        await doc.undo();
        assert.equal(await doc.html(), "<p>old</p>");
      });

      test("an editor without them shows where each was", async () => {
        await Promise.all([mixed(), doc.mount("<p>old</p>")]);
        const { statistics, warnings } = await load("mixed.docx");
        assert.equal(await doc.html(), "<p>Before [Picture: Stock by month] after</p><table><tr><td><p>[Picture: dot]</p></td></tr></table><p>end</p>");
        assert.deepEqual([statistics.images, warnings], [0, ['The editor has no place for pictures, so they became placeholders (2): "[Picture: Stock by month]"; "[Picture: dot]".']]);
      });
    });
  }

  describe("of every kind", () => {
    const doc = useEditor({ stage });
    const { load, store, outline, sources } = toolsOf(doc);
    const mount = (content = "<p>old</p>") => doc.mount(content, { add: ["inlineImage"] });

    test("in a line of text they keep their place and their size", async () => {
      await Promise.all([mixed(), mount()]);
      assert.deepEqual((await load("mixed.docx")).warnings, []);
      assert.equal(await outline(), "<p>Before {Stock by month} after</p><table><tr><td><p>{dot}</p></td></tr></table><p>end</p>");
      await store("inline.docx");
      assert.deepEqual((await picturesIn("inline.docx")).map(({ size }) => size), [[120, 60], [16, 16]]);
      assert.equal((await load("inline.docx")).edit, null);
    });

    test("the app may have its own name for the node", async () => {
      await Promise.all([mixed(), doc.mount("<p>old</p>", { add: ["renamedImage"] })]);
      await load("mixed.docx");
      assert.equal((await doc.json()).content[1].type, "photo");
      await store("renamed.docx");
      assert.deepEqual((await picturesIn("renamed.docx")).map(({ bytes }) => bytes), [BARS, DOT]);
    });

    test("an agent is spared the bytes, and its edits keep them", async () => {
      await mount(`<p>Before <img src="${urlOf(BARS)}" alt="bars"></p>`);
      const [, id, inner, image, src] = /<p id="(\w+)">(Before <image id="(\w+)" src="(data:image\/png;base64,… \(1 kB\))" alt="bars"\/>)<\/p>/.exec(await doc.xml());
      await doc.refuses(() => doc.modify({ action: "insert", xml: `<p><img src="${src}"/></p>` }), "invalid_value", /with its id/);
      await doc.modify({ action: "insert", after: id, xml: `<p><image id="${image}"/></p>` });
      await doc.modify({ action: "modify", node_id: id, type: "h2", xml: inner.replace("bars", "Stock") });
      assert.match(await outline(), /^<h2>Before \{Stock\}<\/h2><p>\{bars\}<\/p>/);
      assert.deepEqual(await sources(), [urlOf(BARS), urlOf(BARS)]);
    });

    test("one that no browser shows, one that is missing and a chart become placeholders", async () => {
      const children = [line(picture(Buffer.from("no bitmap"), "Logo")), line(picture(DOT, "Gone")), line(picture(BARS, "Sales"))];
      await save("odd.docx", children, (parts) => {
        delete parts[Object.keys(parts).find((name) => DOT.equals(parts[name]))];
        const xml = Buffer.from(parts["word/document.xml"]).toString();
        parts["word/document.xml"] = strToU8(xml.replace(/(.*)<pic:pic .*<\/pic:pic>/, '$1<c:chart xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"/>'));
      });
      await mount();
      const { warnings } = await load("odd.docx");
      assert.equal(await doc.html(), "<p>[Picture: Logo]</p><p>[Picture: Gone]</p><p>[Chart: Sales]</p>");
      assert.match(warnings.join("\n"), /EMF.*Logo.*\n.*damaged.*Gone.*\nCharts.*Sales/);
    });

    test("one larger than a message goes both ways, and those past the limit become placeholders", async () => {
      const large = padded(5 << 20);
      await Promise.all([save("large.docx", [line(picture(large, "first"), picture(padded(14 << 20), "second"), picture(DOT, "third"))]), mount()]);
      assert.match((await load("large.docx")).warnings.join(), /past the 18 MiB.*second/);
      assert.equal((await store("large-again.docx")).statistics.images, 2);
      const media = Object.entries(unzipSync(readFileSync(join(folder, "large-again.docx")))).filter(([name]) => name.includes("media"));
      assert.deepEqual(media.map(([, bytes], at) => [large, DOT][at].equals(bytes)), [true, true]);
    });

    test("an export embeds what lies behind an address, and names what it can't have", async () => {
      const serve = (type, body) => stage.site.addHandler((_, response) => response.writeHead(body ? 200 : 404, { "content-type": type }).end(body));
      const [own, gone] = [serve("image/png", BARS), serve("image/png")];
      const vector = serve("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><rect width="40" height="20" fill="#00f"/></svg>');
      // The same server under another origin, which shows its picture and does not share the pixels.
      const foreign = own.replace("127.0.0.1", "localhost");
      await mount(`<p><img src="${new URL(own).pathname}"><img src="${vector}"><img src="${gone}" alt="Gone"><img src="${foreign}"></p>`);
      const { statistics, warnings } = await store("linked.docx");
      const pictures = await picturesIn("linked.docx");
      assert.deepEqual([statistics.images, ...pictures.map(({ format, size }) => [format, ...size])], [2, ["png", 240, 120], ["png", 40, 20]]);
      assert.deepEqual((await inspectImage(doc.page, pictures[1].bytes, [[0.5, 0.5]])).colours, [[0, 0, 255, 255]]);
      assert.ok(warnings.join().endsWith(`became placeholders (2): "${gone}"; "${foreign}".`), warnings.join());
      assert.equal((await mammoth.extractRawText({ path: join(folder, "linked.docx") })).value.trim(), "[Picture: Gone][Picture]");
    });

    test("a wide one is shrunk to the page or to its cell", async () => {
      const wide = `<p><img src="${urlOf(BARS)}" width="2000"></p>`;
      await mount(`${wide}<table><tr><td>${wide}</td><td>text</td></tr></table>`);
      await store("wide.docx");
      // A4 with margins of an inch leaves 602 pixels.
      assert.deepEqual((await picturesIn("wide.docx")).map(({ size }) => size), [[602, 301], [286, 143]]);
    });

    test("a photograph that a phone stored on its side is exported upright", async () => {
      const url = await doc.run(() => Object.assign(document.createElement("canvas"), { width: 40, height: 20 }).toDataURL("image/jpeg"));
      const jpeg = Buffer.from(url.split(",")[1], "base64");
      const oriented = (turn) => Buffer.concat([jpeg.subarray(0, 2), Buffer.from(`ffe100224578696600004d4d002a0000000800010112000300000001000${turn}000000000000`, "hex"), jpeg.subarray(2)]);
      await mount(`<p>${[1, 6].map((turn) => `<img src="${urlOf(oriented(turn), "jpeg")}">`).join("")}</p>`);
      await store("phone.docx");
      const [upright, turned] = await picturesIn("phone.docx");
      assert.deepEqual([upright.bytes, upright.size, turned.size], [oriented(1), [40, 20], [20, 40]]);
    });
  });
});
