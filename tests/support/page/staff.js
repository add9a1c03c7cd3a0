// A staff list whose `salary` and `pay.bonus` follow from a secret, so that two secrets should look alike.

window.mountStaff = (secret, options = {}, placement) => {
  const editor = () => new window.InputEditor();
  const records = ["Ann", "Bob", "Cy"].map((name, index) => ({
    salary: secret + index,
    name,
    team: index ? "ops" : "dev",
    pay: Object.freeze({ bonus: secret * 2, grade: index }),
    jobs: [{ at: "HQ", Salary: secret }],
  }));
  const columns = [
    { field: "salary", title: "Salary", sort: true, editor: editor(), aggregation: { aggregationType: "SUM" } },
    { field: "name", editor: editor(), fieldFormat: (record) => record.name?.toUpperCase() },
    { field: "team", editor: editor() },
    { field: ["pay", "bonus"], title: "Bonus" },
    { field: "pay", title: "Grade", editor: editor(), fieldFormat: (record) => record.pay?.grade },
    { title: "Yearly", field: (record) => record.salary * 12 },
    { field: "team", title: "Tagged", fieldFormat: (record) => `${record.team} ${record.pay?.bonus}` },
    { field: "salary", title: "Again", editor: new window.ListEditor({ values: [`${secret}`] }) },
  ];
  return window.mount({ records, columns, ...options }, placement);
};

window.mountStaffPivot = (secret, rows, indicator) =>
  window.mountStaff(secret, { rows, columns: [], indicators: [{ indicatorKey: indicator }] }, { Table: VTable.PivotTable });
