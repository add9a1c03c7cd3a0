// The report, in tiptap.

import { Editor } from "@tiptap/core";
import { Highlight } from "@tiptap/extension-highlight";
import { Image } from "@tiptap/extension-image";
import { Subscript } from "@tiptap/extension-subscript";
import { Superscript } from "@tiptap/extension-superscript";
import { TableKit } from "@tiptap/extension-table";
import { TextAlign } from "@tiptap/extension-text-align";
import { Color, TextStyle } from "@tiptap/extension-text-style";
import { UniqueID } from "@tiptap/extension-unique-id";
import { StarterKit } from "@tiptap/starter-kit";

const CONTENT = `
  <h1>Warehouse report 仓库报告</h1>
  <p>This report covers the <strong>order lines</strong> of five warehouses. Amounts are in US dollars, <em>before tax</em>.</p>
  <h2>Summary</h2>
  <p>The totals are still to come.</p>
  <h2>What happened</h2>
  <ul>
    <li><p>上海 Shanghai opened a <strong>second loading dock</strong> in May.</p></li>
    <li><p>Rotterdam moved to weekly stock counts, as the <a href="https://example.com/handbook">handbook</a> describes.</p></li>
    <li><p>Chicago stopped stocking <code>P107-4</code>.</p></li>
  </ul>
  <blockquote><p>Pending lines older than 30 days need a decision this month.</p></blockquote>
  <h2>Next steps</h2>
  <table>
    <tr><th><p>Task</p></th><th><p>Team</p></th><th><p>Due</p></th></tr>
    <tr><td><p>Review pending lines</p></td><td><p>Purchasing</p></td><td><p>2026-01-15</p></td></tr>
    <tr><td><p>Recount bolts 六角螺栓</p></td><td><p>Stock control</p></td><td><p>2026-01-31</p></td></tr>
  </table>
  <p style="text-align: right">Draft</p>`;

export function createEditor(element: HTMLElement): Editor {
  const textBlocks = ["heading", "paragraph"];
  return new Editor({
    element,
    content: CONTENT,
    extensions: [
      StarterKit,
      TableKit,
      Superscript,
      Subscript,
      TextStyle,
      Color,
      Highlight.configure({ multicolor: true }),
      // In the line, as Word has them.
      Image.configure({ inline: true, allowBase64: true }),
      TextAlign.configure({ types: textBlocks }),
      UniqueID.configure({ types: textBlocks }),
    ],
    editorProps: { attributes: { "aria-label": "Report" } },
  });
}
