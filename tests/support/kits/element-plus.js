// One of each Element Plus overlay. `show.NAME()` opens it; the same names are in ant-design.js.

import * as El from "element-plus";
import styles from "element-plus/dist/index.css";
import { createApp, h, reactive } from "vue";

const open = reactive(new Set());
const widgets = {};
const options = (count) => Array.from({ length: count }, (_, n) => ({ value: `v${n}`, label: `City ${n}` }));
const labels = ["Rename", "Archive"];
const button = (label) => h(El.ElButton, () => label);
const widget = (name) => ({ ref: (instance) => (widgets[name] = instance), style: "width: 120px" });

window.show = {
  ...Object.fromEntries(["modal", "drawer", "popover", "tooltip"].map((name) => [name, () => open.add(name)])),
  select: () => widgets.select.toggleMenu(),
  longSelect: () => widgets.longSelect.toggleMenu(),
  menu: () => widgets.menu.handleOpen(),
  nothing() {
    open.clear();
    widgets.menu.handleClose();
    for (const select of [widgets.select, widgets.longSelect].filter((select) => select.expanded)) select.toggleMenu();
  },
  confirm: () => El.ElMessageBox.confirm("This is final.", "Delete it?"),
  toast: () => El.ElMessage.success("Saved"),
  notification: () => El.ElNotification({ title: "Export ready", message: "3 rows" }),
};

const password = () => h(El.ElFormItem, { label: "Password", error: "Too short" }, () => h(El.ElInput, { type: "password", modelValue: "hunter2" }));
const render = () => [
  h(El.ElMenu, { style: "position: fixed; right: 0; top: 0" }, () => labels.map((index) => h(El.ElMenuItem, { index }, () => index))),
  h(El.ElDialog, { modelValue: open.has("modal"), title: "Edit order" }, { default: () => h(El.ElForm, password), footer: () => ["Cancel", "OK"].map(button) }),
  h(El.ElDrawer, { modelValue: open.has("drawer"), title: "Details" }, () => "Shipped on Monday"),
  h(El.ElSelect, widget("select"), () => options(3).map((option) => h(El.ElOption, option))),
  h(El.ElSelectV2, { ...widget("longSelect"), options: options(500) }),
  h(El.ElDropdown, widget("menu"), { default: () => button("More"), dropdown: () => h(El.ElDropdownMenu, () => labels.map((label) => h(El.ElDropdownItem, () => label))) }),
  h(El.ElPopover, { visible: open.has("popover"), content: "Sure?" }, { reference: () => button("Remove") }),
  h(El.ElTooltip, { visible: open.has("tooltip"), content: "Net of tax" }, () => button("Price")),
];

document.head.appendChild(document.createElement("style")).textContent = styles;
createApp({ render }).mount(document.body.appendChild(document.createElement("div")));
