// One of each Ant Design overlay. `show.NAME()` opens it; the same names are in element-plus.js.

import { Button, Drawer, Dropdown, Form, Input, Menu, Modal, Popconfirm, Select, Tooltip, message, notification } from "antd";
import { createElement as h, useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

const options = (count) => Array.from({ length: count }, (_, n) => ({ value: `v${n}`, label: `City ${n}` }));
const items = ["Rename", "Archive"].map((label) => ({ key: label, label }));

function Kit() {
  const [open, setOpen] = useState([]);
  const is = (name) => ({ open: open.includes(name) });
  const named = ["modal", "drawer", "select", "longSelect", "menu", "popover", "tooltip"];
  window.show = {
    ...Object.fromEntries(named.map((name) => [name, () => setOpen((open) => [...open, name])])),
    nothing: () => setOpen([]),
    confirm: () => Modal.confirm({ title: "Delete it?", content: "This is final.", okText: "OK" }),
    toast: () => message.success("Saved"),
    notification: () => notification.open({ title: "Export ready", description: "3 rows" }),
  };
  const password = h(Form.Item, { label: "Password", help: "Too short", validateStatus: "error" }, h(Input.Password, { value: "hunter2" }));
  return h(
    "div",
    null,
    h(Menu, { items, style: { position: "fixed", right: 0, top: 0, width: 120 } }),
    h(Modal, { ...is("modal"), title: "Edit order" }, h(Form, null, password)),
    h(Drawer, { ...is("drawer"), title: "Details" }, "Shipped on Monday"),
    h(Select, { ...is("select"), options: options(3), style: { width: 120 } }),
    h(Select, { ...is("longSelect"), options: options(500), style: { width: 120 } }),
    h(Dropdown, { ...is("menu"), menu: { items } }, h(Button, null, "More")),
    h(Popconfirm, { ...is("popover"), title: "Sure?" }, h(Button, null, "Remove")),
    h(Tooltip, { ...is("tooltip"), title: "Net of tax" }, h(Button, null, "Price")),
  );
}

flushSync(() => createRoot(document.body.appendChild(document.createElement("div"))).render(h(Kit)));
