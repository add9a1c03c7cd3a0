import { ConfigProvider } from "antd";
import { createRoot } from "react-dom/client";
import { showBridge } from "../../bridge-panel.ts";
import { element } from "../../dom.ts";
import { CELL } from "../../theme.ts";
import { Invoices } from "../invoices.tsx";

// `?api=PORT` is for when the usual port is taken.
const port = Number(new URLSearchParams(location.search).get("api"));
const root = element("root", HTMLElement);

createRoot(root).render(
  <ConfigProvider theme={{ token: { fontFamily: CELL.fontFamily, fontSize: CELL.fontSize, colorPrimary: "#2563eb" } }}>
    <Invoices api={port ? `http://127.0.0.1:${port}/api` : String(root.dataset.api)} />
  </ConfigProvider>,
);
showBridge();
