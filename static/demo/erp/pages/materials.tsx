// The bill of materials module: a tree of parts, with costs that add up to each assembly.

import { ListTable, type ColumnDefine, type TYPES } from "@visactor/vtable";
import { Typography } from "antd";
import { formatCount, formatMoney } from "../../format.ts";
import { INK, MUTED } from "../../theme.ts";
import { figure, GRID_OPTIONS, RED } from "../grids.ts";
import { mount, Panel } from "../layout.tsx";
import { parts } from "../materials/data.ts";

const SHORTAGE_STYLE: TYPES.ITextStyleOption = {
  textAlign: "right",
  color: ({ dataValue }) => (Number(dataValue) > 0 ? RED : INK),
};

const COLUMNS: ColumnDefine[] = [
  { field: "name", title: "Part", tree: true, width: 320, maxWidth: 320 },
  { field: "code", title: "Code", width: 100, style: { color: MUTED } },
  figure("qty", "Quantity", formatCount),
  figure("unitCost", "Unit cost", formatMoney),
  figure("cost", "Cost", formatMoney),
  figure("stock", "In stock", formatCount),
  { ...figure("shortage", "Shortage", formatCount), style: SHORTAGE_STYLE },
];

function createGrid(container: HTMLElement): ListTable {
  const tree = { hierarchyIndent: 20, hierarchyExpandLevel: 1, hierarchyTextStartAlignment: true };
  return (window.erp.tables.parts = new ListTable(container, { ...GRID_OPTIONS, ...tree, records: parts, columns: COLUMNS }));
}

window.erp = { tables: {}, parts };

mount(
  <main className="module">
    <Panel title="Bill of materials" createGrid={createGrid}>
      <Typography.Text type="secondary">Expand a product to see its parts. Shortages are red.</Typography.Text>
    </Panel>
  </main>,
);
