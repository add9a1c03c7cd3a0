// A chat client's side of an MCP App, on the official host library. It is bundled for the browser.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

/** Shows a call in a sandboxed frame, in place of the last one. The test provides `window.callTool`. */
window.showCall = async ({ html, args, result, capabilities, hostContext }) => {
  await window.bridge?.close();
  const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", style: "width:680px;border:0" });
  document.body.replaceChildren(frame);
  const bridge = (window.bridge = new AppBridge(null, { name: "test-host", version: "1" }, capabilities, { hostContext }));
  window.toldModel = [];
  bridge.oncalltool = (params) => window.callTool(params);
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.onupdatemodelcontext = async ({ content }) => (window.toldModel.push(content[0].text), {});
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await initialized;
  await bridge.sendToolInput({ arguments: args });
  await bridge.sendToolResult(result);
};
