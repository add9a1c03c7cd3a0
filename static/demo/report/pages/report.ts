import type { Editor } from "@tiptap/core";
import type { FUniver } from "@univerjs/presets";
import { showBridge } from "../../bridge-panel.ts";
import { keepAmountsCurrent } from "../../changes.ts";
import { element } from "../../dom.ts";
import { createGrid } from "../../grid.ts";
import type { OrderLine } from "../../orders.ts";
import { sampleOrderLines } from "../../sample-data.ts";
import { createEditor } from "../editor.ts";
import { connectToolbar } from "../format-toolbar.ts";
import { createWorkbook } from "../workbook.ts";

declare global {
  interface Window {
    /** The app's own state, for tests to assert on. */
    report: { records: OrderLine[]; editor: Editor; univerAPI: FUniver };
  }
}

const records = sampleOrderLines(2000);
keepAmountsCurrent(createGrid(element("grid", HTMLElement), records));
const editor = createEditor(element("doc", HTMLElement));
connectToolbar(editor);
const univerAPI = createWorkbook(element("sheet", HTMLElement));

// The bridge finds the grid and the editor by itself.
showBridge({ runtimes: { sheet: univerAPI } });

window.report = { records, editor, univerAPI };
