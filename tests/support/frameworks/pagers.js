// Ant Design's and Element Plus's pagers, for a page that is written without their frameworks.

import { Pagination } from "antd";
import { ElPagination } from "element-plus";
import { createElement } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { h, render } from "vue";

const addBar = () => document.body.appendChild(document.createElement("div"));

window.antPager = (props) => (goTo) => {
  const root = createRoot(addBar());
  return (current, total) => flushSync(() => root.render(createElement(Pagination, { current, total, pageSize: 10, onChange: goTo, ...props })));
};

window.elementPager = (props) => (goTo) => {
  const bar = addBar();
  return (currentPage, total) => render(h(ElPagination, { currentPage, total, pageSize: 10, "onUpdate:currentPage": goTo, ...props }), bar);
};
