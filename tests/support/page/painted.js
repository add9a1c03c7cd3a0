// A table in which each cell has a colour of its own, so that a pixel tells which cell it is from.

/** Cells are 100 by 40. A body cell is rgb(20 × col, row, 200). */
window.mountPainted = (options, placement) => {
  const style = { bgColor: ({ col, row }) => `rgb(${20 * col}, ${row}, 200)` };
  const columns = Array.from({ length: 12 }, (_, col) => ({ field: `c${col}`, title: `C${col}`, width: 100, style }));
  const cells = (row) => columns.map(({ field }, col) => [field, row * 100 + col]);
  const records = Array.from({ length: 250 }, (_, index) => Object.fromEntries(cells(index + 1)));
  return mount({ columns, records, defaultRowHeight: 40, defaultHeaderRowHeight: 40, frozenColCount: 1, ...options }, placement);
};
