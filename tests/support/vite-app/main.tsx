// An app as docs/package.md describes it. The test installs the packed package beside a copy of this folder.

import { StrictMode, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { attachBridge, type BridgeOptions, type PageTool } from "vtable-bridge";

const query = new URLSearchParams(location.search);
const [url, token] = [query.get("url"), query.get("token")];
const link: BridgeOptions = url && token ? { url, token } : {};
const seen = Object.assign(window, { mounts: 0 });

function Counter() {
  const [count, setCount] = useState(0);
  const [status, setStatus] = useState("");
  useEffect(() => {
    seen.mounts += 1;
    const add: PageTool<{ by: number }> = {
      name: "add",
      description: "Add to the counter.",
      inputSchema: { type: "object", properties: { by: { type: "integer" } }, required: ["by"] },
      execute: ({ by }) => setCount((count) => count + by),
    };
    const attaching = attachBridge({ ...link, tools: [add], onStatus: setStatus });
    return () => void attaching.then((bridge) => bridge.detach());
  }, []);
  return <output>{`${status} ${count}`}</output>;
}

function App() {
  const [isShown, setShown] = useState(true);
  return (
    <>
      <button onClick={() => setShown(!isShown)}>Toggle</button>
      {isShown && <Counter />}
    </>
  );
}

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
