// Apps on the official Vue wrapper. Each sets `window.app` once its table is there.

import { ListTable } from "@visactor/vue-vtable";
import { h, reactive, ref, shallowRef, Teleport } from "vue";
import { show } from "./vue-root.js";

/** `around` puts the table's node in others. */
function start(records, { columns = baseColumns(), around = (node) => node } = {}) {
  const [options, isShown] = [shallowRef({ columns, records }), ref(true)];
  const retitle = (title) => (options.value = { columns: baseColumns({ n: { title } }), records });
  const setShown = (value) => (isShown.value = value);
  const onReady = (table) => (window.app = { table, records, retitle, setShown });
  show(() => h("main", isShown.value ? [around(h(ListTable, { options: options.value, records, onReady, width: 700, height: 320 }))] : []));
}

window.apps = {
  plain: () => start(baseRecords()),
  reactive: () => start(reactive(baseRecords())),
  reactiveWithNoId: () => start(reactive(baseRecords().map(({ n, g }) => ({ g, n }))), { columns: baseColumns().slice(1).reverse() }),
  teleported: () => start(baseRecords(), { around: (node) => h(Teleport, { to: "body" }, [node]) }),
};
