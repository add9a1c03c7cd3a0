// An order form in Ant Design. `state()` is what React holds; element-plus-form.js has the same labels and names.

import { Button, Checkbox, Form, Input, InputNumber, Modal, Select, Switch, message } from "antd";
import { createElement as h, useState } from "react";
import { createRoot } from "react-dom/client";
import { CITIES, ITEMS, TAGS, findSuppliers } from "./form-data.js";

function Suppliers(props) {
  const [options, setOptions] = useState([]);
  return h(Select, { ...props, options, showSearch: { filterOption: false, onSearch: (text) => findSuppliers(text).then(setOptions) } });
}

function OrderForm() {
  const [form] = Form.useForm();
  const [isOpen, setOpen] = useState(false);
  const [extra, setExtra] = useState({});
  const note = (more) => setExtra((old) => ({ ...old, ...more }));
  window.state = () => ({ ...form.getFieldsValue(), ...extra });
  const item = (label, name, control, more) => h(Form.Item, { label, name, style: { marginBottom: 4 }, ...more }, control);
  const onFinish = () => {
    note({ submitted: true });
    message.success("Order saved");
  };
  return h(
    Form,
    { form, onFinish, style: { width: 500 } },
    h("h1", null, "New order"),
    item("Customer", "customer", h(Input), { rules: [{ required: true, message: "Name the customer" }] }),
    item("Remark", "remark", h(Input.TextArea)),
    item("Quantity", "quantity", h(InputNumber)),
    item("PIN", "pin", h(Input.Password)),
    item("City", "city", h(Select, { options: CITIES, placeholder: "Pick one" })),
    item("Item", "item", h(Select, { options: ITEMS, showSearch: true })),
    item("Supplier", "supplier", h(Suppliers)),
    item("Tags", "tags", h(Select, { options: TAGS, mode: "multiple" })),
    item(undefined, "urgent", h(Checkbox, null, "Urgent"), { valuePropName: "checked" }),
    item("Insured", "insured", h(Switch)),
    // With no name, the label is tied to nothing.
    item("Code", undefined, h(Input, { value: extra.code, onChange: (event) => note({ code: event.target.value.toUpperCase() }) })),
    h(Button, { htmlType: "submit" }, "确定"),
    h(Button, { onClick: () => setOpen(true) }, "Ship"),
    h(
      Modal,
      { open: isOpen, title: "Ship the order?", okText: "Ship", onCancel: () => setOpen(false), onOk: () => [note({ shipped: true }), setOpen(false)] },
      item("Depot", undefined, h(Select, { options: CITIES, onChange: (depot) => note({ depot }) })),
    ),
  );
}

createRoot(document.body.appendChild(document.createElement("div"))).render(h(OrderForm));
