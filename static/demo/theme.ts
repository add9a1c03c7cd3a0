// The look of every grid in the demo.

import type { TYPES } from "@visactor/vtable";

export const INK = "#0f172a";
export const MUTED = "#64748b";
const LINE = "#e8ecf2";

export const CELL = {
  fontFamily: getComputedStyle(document.body).fontFamily,
  fontSize: 13,
  padding: [0, 10, 0, 10],
  borderColor: LINE,
  borderLineWidth: [1, 0, 1, 0],
};

export const THEME: TYPES.ITableThemeDefine = {
  underlayBackgroundColor: "#fff",
  headerStyle: { ...CELL, color: "#475569", fontWeight: 600, bgColor: "#f8fafc" },
  bodyStyle: { ...CELL, color: INK, bgColor: "#fff", hover: { cellBgColor: "#f1f5f9" } },
  frameStyle: { borderLineWidth: 0 },
  selectionStyle: { cellBorderColor: "#2563eb", cellBorderLineWidth: 2, cellBgColor: "rgba(37, 99, 235, 0.08)" },
  scrollStyle: { visible: "always", scrollSliderColor: "#cbd5e1", width: 8 },
};
