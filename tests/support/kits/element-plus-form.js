// The order form of ant-design-form.js, in Element Plus. `state()` is what Vue holds.

import * as El from "element-plus";
import styles from "element-plus/dist/index.css";
import { createApp, h, reactive, ref } from "vue";
import { CITIES, ITEMS, TAGS, findSuppliers } from "./form-data.js";

const model = reactive({});
const [form, isOpen, suppliers] = [ref(), ref(false), ref([])];
window.state = () => JSON.parse(JSON.stringify(model));

const bound = (name, change = (value) => value) => ({ modelValue: model[name], "onUpdate:modelValue": (value) => (model[name] = change(value)) });
const item = (label, name, control, props, slot) =>
  h(El.ElFormItem, { label, prop: name, style: "margin-bottom: 14px" }, () => h(control, { ...bound(name), ...props }, slot));
const optionsOf = (options) => () => options.map((option) => h(El.ElOption, { key: option.value, ...option }));
const button = (label, props) => h(El.ElButton, props, () => label);

async function onSubmit(event) {
  event.preventDefault();
  if (!(await form.value.validate(() => {}))) return;
  model.submitted = true;
  El.ElMessage.success("Order saved");
}

const rules = { customer: { required: true, message: "Name the customer" } };
const remote = { filterable: true, remote: true, remoteMethod: async (text) => (suppliers.value = await findSuppliers(text)) };

const render = () =>
  h(El.ElForm, { ref: form, model, rules, onSubmit, style: "width: 500px" }, () => [
    h("h1", "New order"),
    item("Customer", "customer", El.ElInput),
    item("Remark", "remark", El.ElInput, { type: "textarea" }),
    item("Quantity", "quantity", El.ElInputNumber, { controls: false }),
    item("PIN", "pin", El.ElInput, { type: "password", showPassword: true }),
    item("City", "city", El.ElSelectV2, { options: CITIES, placeholder: "Pick one" }),
    item("Item", "item", El.ElSelect, { filterable: true }, optionsOf(ITEMS)),
    item("Supplier", "supplier", El.ElSelect, remote, optionsOf(suppliers.value)),
    item("Tags", "tags", El.ElSelect, { multiple: true }, optionsOf(TAGS)),
    item(undefined, "urgent", El.ElCheckbox, {}, () => "Urgent"),
    item("Insured", "insured", El.ElSwitch),
    item("Code", undefined, El.ElInput, bound("code", (code) => code.toUpperCase())),
    button("确定", { nativeType: "submit", autoInsertSpace: true }),
    button("Ship", { onClick: () => (isOpen.value = true) }),
    h(El.ElDialog, { modelValue: isOpen.value, "onUpdate:modelValue": (open) => (isOpen.value = open), title: "Ship the order?" }, () => [
      item("Depot", "depot", El.ElSelect, {}, optionsOf(CITIES)),
      button("Ship", { onClick: () => ([model.shipped, isOpen.value] = [true, false]) }),
    ]),
  ]);

document.head.appendChild(document.createElement("style")).textContent = styles;
createApp({ render }).mount(document.body.appendChild(document.createElement("div")));
