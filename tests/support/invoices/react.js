// The demo's invoices, without the panel that shows the bridge's status.

import { createElement } from "react";
import { createRoot } from "react-dom/client";
import { Invoices } from "../../../static/demo/invoices/invoices.tsx";

const root = document.getElementById("root");
createRoot(root).render(createElement(Invoices, { api: root.dataset.api }));
