// The parts of an app with one grid and a JSON API.

window.send = (method, url, body) => fetch(url, { method, body: body && JSON.stringify(body) });
window.load = (url) => fetch(url).then((response) => response.json());
window.delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

window.showToast = (text) => {
  const toast = Object.assign(document.createElement("div"), { role: "alert", textContent: text, style: "position:fixed;top:0;right:0" });
  document.body.append(toast);
  setTimeout(() => toast.remove(), 3000);
};

/** Calls `save(record, patch, putBack)` after each edit. */
window.showGrid = (records, save, fields = Object.keys(records[0])) => {
  const table = mount({ records, columns: fields.map((field) => ({ field, title: field, editor: new InputEditor() })) });
  table.on("change_cell_value", ({ col, row, changedValue, currentValue }) => {
    const [record, field] = [table.getCellOriginRecord(col, row), table.getBodyField(col, row)];
    save?.(record, { [field]: changedValue }, () => (record[field] = currentValue));
  });
  return table;
};

/** A grid with a pager, on `/api/items?page=`. `window.goTo` turns its pages, and `window.query` adds to that address. */
window.showPagedGrid = async (fields, save, pager = (goTo) => window.addPager("ARIA", goTo)) => {
  const table = window.showGrid([], save, fields);
  window.goTo = async (page) => {
    const { data, total } = await window.load(`/api/items?page=${page}&${window.query ?? ""}`);
    table.setRecords(data);
    await drawPager(page, total);
  };
  const drawPager = pager(window.goTo);
  await window.goTo(1);
};
