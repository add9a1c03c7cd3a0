// Apps on the official React wrapper. Each sets `window.app` once its table is there.

import { ListTable } from "@visactor/react-vtable";
import { createElement as h, useState } from "react";
import { flushSync } from "react-dom";
import { show } from "./react-root.js";

const size = { width: 700, height: 320 };

function Plain() {
  const [records] = useState(baseRecords);
  const [columns, setColumns] = useState(baseColumns);
  const [isShown, setShown] = useState(true);
  const retitle = (title) => setColumns(baseColumns({ n: { title } }));
  const onReady = (table) => (window.app = { table, records, retitle, setShown });
  return isShown && h(ListTable, { option: { columns }, records, onReady, ...size });
}

const copied = (records) => records.map((record) => ({ ...record }));

/** `schedule` runs the state update. */
function Controlled({ schedule }) {
  const [records, setRecords] = useState(baseRecords);
  // The wrapper skips props that equal the last ones. An inline function is what makes it pass the copies on.
  const option = { columns: baseColumns({ id: { fieldFormat: ({ id }) => id } }) };
  function onReady(table, isFirst) {
    window.app = { table, records };
    if (!isFirst) return;
    for (const type of ["change_cell_value", "add_record", "delete_record"]) {
      table.on(type, () => schedule(() => setRecords(copied(table.records))));
    }
  }
  return h(ListTable, { option, records, onReady, ...size });
}

window.apps = {
  plain: () => show(h(Plain)),
  controlled: () => show(h(Controlled, { schedule: (update) => update() })),
  controlledAtOnce: () => show(h(Controlled, { schedule: flushSync })),
};
