// Stock levels in AG Grid, with their state in React.

import { AllCommunityModule, type CellEditRequestEvent, type ColDef, themeQuartz } from "ag-grid-community";
import { AgGridReact } from "ag-grid-react";
import { useState } from "react";
import { formatCount } from "../format.ts";
import { CELL } from "../theme.ts";
import { type StockLevel, stockLevels } from "./data.ts";

const MODULES = [AllCommunityModule];
const THEME = themeQuartz.withParams({ fontFamily: CELL.fontFamily, fontSize: CELL.fontSize, spacing: 6, wrapperBorder: false, wrapperBorderRadius: 0 });

const COLUMNS: ColDef<StockLevel>[] = [
  { field: "sku", headerName: "SKU", width: 80 },
  { field: "item", flex: 1, minWidth: 120 },
  { field: "warehouse", width: 130, filter: true },
  {
    field: "on_hand",
    headerName: "On hand",
    width: 95,
    type: "numericColumn",
    editable: true,
    cellEditorParams: { min: 0, precision: 0 },
    valueFormatter: ({ value }) => formatCount(value),
  },
];

const idOf = ({ data }: { data: StockLevel }) => data.id;

export function Levels({ onChange }: { onChange(levels: StockLevel[]): void }) {
  const [levels, setLevels] = useState(stockLevels);
  onChange(levels);
  const store = ({ data, newValue }: CellEditRequestEvent<StockLevel, number>) =>
    setLevels((all) => all.map((level) => (level.id === data.id ? { ...level, on_hand: newValue ?? 0 } : level)));
  return <AgGridReact modules={MODULES} theme={THEME} columnDefs={COLUMNS} rowData={levels} getRowId={idOf} readOnlyEdit onCellEditRequest={store} />;
}
