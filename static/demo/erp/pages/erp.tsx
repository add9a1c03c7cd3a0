// The shell: one tab for each module. A module's frame loads when its tab is first opened, and then stays.

import { Space, Tabs, Tag } from "antd";
import { useEffect, useState } from "react";
import { followStanding, WORDING } from "../../bridge-panel.ts";
import { mount } from "../layout.tsx";

const MODULES = { purchasing: "Purchasing", materials: "Bill of materials" };
const TONES = { absent: "default", connecting: "orange", primary: "green", ask: "green", read: "green", paused: "orange", observer: "blue", disconnected: "red" };

function BridgeStatus() {
  const [status, setStatus] = useState<keyof typeof WORDING>(window.VTableBridge ? "connecting" : "absent");
  useEffect(() => {
    window.VTableBridge?.attachBridge(followStanding(setStatus)).catch(() => setStatus("disconnected"));
  }, []);
  const [label, explanation] = WORDING[status];
  return (
    <Tag color={TONES[status]} title={explanation}>
      Bridge: {label}
    </Tag>
  );
}

mount(
  <Tabs
    className="shell"
    defaultActiveKey={new URLSearchParams(location.search).get("module") ?? undefined}
    tabBarStyle={{ margin: 0 }}
    tabBarExtraContent={{
      left: (
        <h1 className="brand">
          <img src="icon.svg" alt="" width={24} height={24} /> Demo ERP
        </h1>
      ),
      right: (
        <Space size="middle">
          <a href="index.html">Warehouse orders</a>
          <a href="invoices.html">Invoices</a>
          <BridgeStatus />
        </Space>
      ),
    }}
    items={Object.entries(MODULES).map(([key, label]) => ({
      key,
      label,
      children: <iframe name={key} title={label} src={`${key}.html`} />,
    }))}
  />,
);
