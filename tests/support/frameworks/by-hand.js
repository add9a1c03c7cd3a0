// React and Vue apps that make their tables themselves, from the page's global VTable. Each shows two.

import { Component, createElement, createRef, useEffect, useRef, useState } from "react";
import { h, onMounted, ref, Suspense } from "vue";
import { show as showReact } from "./react-root.js";
import { show as showVue } from "./vue-root.js";

function makeTable(parent) {
  const made = addTable({}, { parent });
  window.made.push(made);
  return made.table;
}

function InRef() {
  const [container, table] = [useRef(), useRef()];
  useEffect(() => void (table.current = makeTable(container.current)), []);
  return createElement("div", { ref: container });
}

function InState() {
  const [container, [, setTable]] = [useRef(), useState()];
  useEffect(() => setTable(makeTable(container.current)), []);
  return createElement("div", { ref: container });
}

class InClass extends Component {
  container = createRef();
  componentDidMount() {
    this.table = makeTable(this.container.current);
  }
  render() {
    return createElement("section", null, createElement("div", { ref: this.container }));
  }
}

const InSetup = {
  setup() {
    const [container, table] = [ref(), ref()];
    onMounted(() => (table.value = makeTable(container.value)));
    return { container, table };
  },
  render: () => h("div", { ref: "container" }),
};

const OnThis = {
  mounted() {
    this.table = makeTable(this.$el);
  },
  render: () => h("div"),
};

const InData = { ...OnThis, data: () => ({ table: null }) };

const twiceInReact = (component) => () => showReact(createElement("main", null, createElement(component), createElement(component)));
const twiceInVue = (component) => () => showVue(() => h(Suspense, () => h("main", [h(component), h("p", "text"), h(component)])));

window.made = [];
window.apps = {
  "a React ref": twiceInReact(InRef),
  "React state": twiceInReact(InState),
  "a React class component": twiceInReact(InClass),
  "a ref that Vue's setup returns": twiceInVue(InSetup),
  "a Vue component's this": twiceInVue(OnThis),
  "a Vue component's data": twiceInVue(InData),
};
