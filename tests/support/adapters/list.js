// A home-made grid whose store replaces each record that changes, and its author's adapters.

window.mountList = () => {
  window.list?.element.remove();
  const list = {
    element: document.body.appendChild(document.createElement("div")),
    records: [30, 10, 40, 20, 50].map((n, index) => Object.freeze({ id: "abcde"[index], n, pay: 9001 + index })),
    /** The user has sorted it. */
    screen: () => list.records.toSorted((one, other) => one.n - other.n),
    update(id, change) {
      list.records = list.records.map((record) => (record.id === id ? Object.freeze({ ...record, ...change }) : record));
      list.draw();
    },
    draw() {
      const cells = (record) => Object.values(record).map((value) => `<span style="display:inline-block;width:90px;padding:12px">${value}</span>`);
      list.element.innerHTML = list.screen().map((record) => `<div id="row-${record.id}">${cells(record).join("")}</div>`).join("");
    },
    clicks: [],
  };
  list.element.addEventListener("click", ({ target }) => list.clicks.push(target.parentElement.id));
  list.draw();
  window.list = list;

  window.reading = {
    name: "List",
    grids: () => [list],
    element: (grid) => grid.element,
    columns: () => [{ field: "id" }, { field: "n", title: "Count", editable: true }, { field: "pay" }],
    records: (grid) => grid.records,
    shown: (grid) => grid.screen(),
  };
  window.writing = {
    ...window.reading,
    write: (grid, record, { field }, value) => grid.update(record.id, { [field]: value }),
    cell: (grid, record, { field }) => record && grid.element.querySelector(`#row-${record.id}`).children[Object.keys(record).indexOf(field)],
  };
};
