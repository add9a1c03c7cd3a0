// A headless Firefox with one tab, driven over WebDriver BiDi.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import WebSocket from "ws";
import { findFirefox } from "../../scripts/find-browser.js";
import { launch, temporaryFolder, until } from "./programs.js";

/** With no names to look up it can't call home, and the tests use 127.0.0.1. */
const PREFERENCES = 'user_pref("network.dns.disabled", true);';

export async function startFirefox() {
  const profile = temporaryFolder();
  writeFileSync(join(profile, "user.js"), PREFERENCES);
  const { child, output, exited } = launch(findFirefox(), ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]);
  const [address] = await until(() => {
    if (child.exitCode !== null) throw new Error(`Firefox did not start: ${output.stderr}`);
    return /ws:\/\/127\.0\.0\.1:\d+(?=\s)/.exec(output.stderr);
  });
  const socket = new WebSocket(`${address}/session`);
  await once(socket, "open");

  const [waiting, crashes] = [new Map(), []];
  socket.on("message", (data) => {
    const message = JSON.parse(data);
    if (message.params?.type === "javascript" && message.params.level === "error") crashes.push(message.params.text);
    waiting.get(message.id)?.(message);
  });
  async function send(method, params = {}) {
    const id = waiting.size + 1;
    const answered = new Promise((resolve) => waiting.set(id, resolve));
    socket.send(JSON.stringify({ id, method, params }));
    const { result, error, message } = await answered;
    if (error) throw new Error(`${method}: ${error}: ${message}`);
    return result;
  }
  await send("session.new", { capabilities: {} });
  await send("session.subscribe", { events: ["log.entryAdded"] });
  const { context } = await send("browsingContext.create", { type: "tab" });

  return {
    /** The page's uncaught errors. */
    crashes,
    goto: (url) => send("browsingContext.navigate", { context, url, wait: "complete" }),
    /** Runs a function in the page, and resolves to its value, which must be JSON. */
    async evaluate(work) {
      const expression = `(async () => JSON.stringify(await (${work})() ?? null))()`;
      const { result, exceptionDetails } = await send("script.evaluate", { expression, target: { context }, awaitPromise: true });
      if (exceptionDetails) throw new Error(exceptionDetails.text);
      return JSON.parse(result.value);
    },
    async stop() {
      socket.terminate();
      child.kill();
      await exited;
    },
  };
}
