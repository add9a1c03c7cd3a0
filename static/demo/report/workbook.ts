// The workbook, in Univer.

import { UniverSheetsCorePreset } from "@univerjs/preset-sheets-core";
import english from "@univerjs/preset-sheets-core/locales/en-US";
import { createUniver, LocaleType, type FUniver, type ICellData, type IWorksheetData } from "@univerjs/presets";
import { WAREHOUSES } from "../orders.ts";

const TARGETS = [900_000, 850_000, 700_000, 750_000, 600_000];
const MONEY = { n: { pattern: "$#,##0.00" } };
const STYLES = { title: { bl: 1, fs: 13 }, header: { bl: 1, bg: { rgb: "#f1f5f9" } }, money: MONEY, total: { ...MONEY, bl: 1 } };

function sheet(id: string, name: string, rows: ICellData[][]): Partial<IWorksheetData> {
  const cellData = Object.fromEntries(rows.map((row, index) => [index, Object.fromEntries(row.entries())]));
  return { id, name, cellData, rowCount: 200, columnCount: 20, defaultColumnWidth: 130 };
}

const headers = (...titles: string[]): ICellData[] => titles.map((v) => ({ v, s: "header" }));

export function createWorkbook(container: HTMLElement): FUniver {
  const { univerAPI } = createUniver({
    locale: LocaleType.EN_US,
    locales: { [LocaleType.EN_US]: english },
    presets: [UniverSheetsCorePreset({ container, header: true, toolbar: false })],
  });
  const totals = sheet("totals", "Totals", [
    [{ v: "Order value by warehouse", s: "title" }],
    headers("Warehouse", "Lines", "Value"),
    ...WAREHOUSES.map(() => [{}, {}, { s: "money" }]),
    [{ v: "Total", s: "header" }, { f: "=SUM(B3:B7)", s: "header" }, { f: "=SUM(C3:C7)", s: "total" }],
  ]);
  const targets = sheet("targets", "Targets", [
    headers("warehouse", "target"),
    ...WAREHOUSES.map((warehouse, index) => [{ v: warehouse }, { v: TARGETS[index], s: "money" }]),
  ]);
  totals.mergeData = [{ startRow: 0, endRow: 0, startColumn: 0, endColumn: 2 }];
  univerAPI.createWorkbook({ name: "Quarterly figures", locale: LocaleType.EN_US, styles: STYLES, sheetOrder: ["totals", "targets"], sheets: { totals, targets } });
  return univerAPI;
}
