// The lines of a new order: editors, the cells that follow from an edit, and attachments.

import { ListTable, type ColumnDefine } from "@visactor/vtable";
import { Button, message, Typography, Upload } from "antd";
import { formatCount, formatMoney } from "../../format.ts";
import { MUTED } from "../../theme.ts";
import { figure, GRID_OPTIONS, roundToCents } from "../grids.ts";
import { Panel } from "../layout.tsx";
import { attachments, items, lines, type Line } from "./data.ts";
import { dateEditor, itemEditor, QuantityEditor } from "./editors.tsx";

const COLUMNS: ColumnDefine[] = [
  { field: "line", title: "Line", width: 56, style: { color: MUTED } },
  { field: "item", title: "Item", width: 240, editor: itemEditor },
  { field: "unit", title: "Unit", width: 70 },
  figure("price", "Price", formatMoney),
  { ...figure("qty", "Quantity", formatCount), editor: new QuantityEditor() },
  figure("amount", "Amount", formatMoney),
  { field: "delivery", title: "Delivery", width: 140, editor: dateEditor },
  { field: "attachment", title: "Attachment", width: 220 },
];

function write(table: ListTable, row: number, field: keyof Line, value: string | number): void {
  table.changeCellValue(table.getTableIndexByField(field), row, value);
}

function fillInAfterEdits(table: ListTable): void {
  table.on("change_cell_value", ({ col, row }) => {
    const [field, line]: [unknown, Line] = [table.getBodyField(col, row), table.getRecordByCell(col, row)];
    const chosen = field === "item" && items.find(({ item }) => item === line.item);
    if (chosen) {
      write(table, row, "unit", chosen.unit);
      write(table, row, "price", chosen.price);
    }
    if (field === "price" || field === "qty") write(table, row, "amount", roundToCents(line.qty * line.price));
  });
}

function takeDroppedFiles(table: ListTable): void {
  const attachmentRowAt = ({ offsetX, offsetY }: DragEvent) => {
    const { col, row } = table.getCellAtRelativePosition(offsetX, offsetY);
    return row > 0 && table.getBodyField(col, row) === "attachment" ? row : undefined;
  };
  table.canvas.addEventListener("dragover", (event) => {
    if (attachmentRowAt(event) && event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  table.canvas.addEventListener("drop", (event) => {
    const row = attachmentRowAt(event);
    if (!row) return;
    event.preventDefault();
    const { line }: Line = table.getRecordByCell(0, row);
    attachments.push(...Array.from(event.dataTransfer?.files ?? [], (file) => ({ line, file })));
    const names = attachments.filter((attached) => attached.line === line).map(({ file }) => file.name);
    write(table, row, "attachment", names.join(", "));
    message.success(`Attached to line ${line}`);
  });
}

function attachQuote(file: File) {
  attachments.push({ file });
  message.success(`${file.name} attached to the order`);
  // There is no server to send it to.
  return false;
}

function createGrid(container: HTMLElement): ListTable {
  const table = new ListTable(container, { ...GRID_OPTIONS, records: lines, columns: COLUMNS, frozenColCount: 1 });
  fillInAfterEdits(table);
  takeDroppedFiles(table);
  return (window.erp.tables.lines = table);
}

export function LinesPanel() {
  return (
    <Panel title="Lines" createGrid={createGrid}>
      <Typography.Text type="secondary">Double-click an item, quantity or date to edit it. Drop files on an attachment cell.</Typography.Text>
      <Upload beforeUpload={attachQuote} showUploadList={false} multiple>
        <Button>Attach quote</Button>
      </Upload>
    </Panel>
  );
}
