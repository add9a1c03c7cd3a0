// An app on Tabulator, which knows nothing of the bridge.

/** Replaces the page's table. With `saveTo`, each edit is sent there, and taken back if that fails. */
window.mountOrders = async ({ count = 60, saveTo, ...options } = {}) => {
  window.orders?.table.destroy();
  window.orders?.table.element.remove();
  const data = Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    item: `Item ${index + 1}`,
    qty: 10 + ((index * 7) % 13),
    price: 1000.5 + index,
    status: index % 10 === 9 ? "closed" : "open",
    code: `C${index + 1}`,
    cost: 700 + index,
  }));
  const [edits, pressed] = [[], []];
  const columns = [
    { title: "No", field: "id" },
    { title: "Item", field: "item", editor: "input", validator: ["required", "unique"], headerFilter: true },
    { title: "Qty", field: "qty", editor: "number", validator: "max:100", editable: (cell) => cell.getData().status !== "closed" },
    { title: "Price", field: "price", formatter: "money", formatterParams: { symbol: "$" } },
    { title: "Status", field: "status", editor: "list", editorParams: { values: { open: "Open", sent: "Sent", closed: "Closed" } } },
    { title: "Code", field: "code", editor: "input", mutatorEdit: (value) => value.toUpperCase() },
    { title: "Cost", field: "cost" },
    { title: "Margin", formatter: (cell) => `<b>${cell.getValue() ?? cell.getRow().getData().price - cell.getData().cost}</b>` },
    { title: "Actions", formatter: () => "<button>Ship</button>", cellClick: (event, cell) => event.target.matches("button") && pressed.push(cell.getData().id) },
  ];
  const element = document.body.appendChild(document.createElement("div"));
  const table = new window.Tabulator(element, { height: 300, columns, ...(options.ajaxURL ? {} : { data }), ...options });
  table.on("cellEdited", async (cell) => {
    const [{ id }, field] = [cell.getData(), cell.getField()];
    edits.push(`${id} ${field} ${cell.getOldValue()} > ${cell.getValue()}`);
    if (!saveTo) return;
    const response = await fetch(saveTo, { method: "PATCH", body: JSON.stringify({ id, [field]: cell.getValue() }) });
    if (!response.ok) cell.restoreOldValue();
  });
  window.orders = { table, data, edits, pressed };
  await new Promise((resolve) => table.on("dataProcessed", resolve));
};
