// A Vue list with reactive records, which its wrapper hands to the grid anew after each change to one of them.

import { InputEditor } from "@visactor/vtable-editors";
import { ListTable, register } from "@visactor/vue-vtable";
import { createApp, h, reactive } from "vue";

register.editor("text", new InputEditor());

const records = reactive([["a", 30, "x"], ["b", 10, "y"], ["c", 40, "x"], ["d", 20, "x"]].map(([id, n, g]) => ({ id, n, g, note: "" })));
const options = {
  columns: [{ field: "picked", cellType: "checkbox" }, { field: "id" }, { field: "n", sort: true }, { field: "g" }, { field: "note", editor: "text" }],
};

const render = () => h("div", { style: "width:700px;height:320px" }, [h(ListTable, { options, records, ref: (grid) => (window.tasks = { grid, records }) })]);
createApp({ render }).mount(document.body.appendChild(document.createElement("div")));
