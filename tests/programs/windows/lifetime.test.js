// What ends with what on Windows, which has no process groups. `make test-windows` runs this.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { freePort, http, hubFor, runHub, temporaryFolder, until } from "../../support/programs.js";
import { connectShim } from "../mcp-client.js";

test("a shim's output ends with the shim, while the hub that it started lives on", async (t) => {
  for (const end of ["EOF", "kill"]) {
    const [port, home] = [await freePort(), temporaryFolder()];
    t.after(() => runHub(["--port", String(port), "stop"], { home }));
    const shim = await connectShim(t, { url: `http://127.0.0.1:${port}`, home });
    await shim.call("page_sessions");
    if (end === "EOF") shim.child.stdin.end();
    else shim.child.kill();
    await until(() => shim.child.stdout.readableEnded && shim.child.stderr.readableEnded);
    assert.equal((await http(port, "/health")).status, 200);
  }
});

// A batch file stands in for the browser, and the program that it runs for one of the browser's helpers.
test("a killed hub takes its browser with it, and the browser's own processes", async (t) => {
  const witness = createServer().listen(0, "127.0.0.1");
  let helper;
  // Before the hub is waited for, whose streams a surviving helper holds.
  t.after(() => {
    helper?.destroy();
    witness.close();
  });
  await once(witness, "listening");
  const folder = temporaryFolder();
  writeFileSync(join(folder, "helper.js"), `require("node:net").connect(${witness.address().port}, "127.0.0.1").resume();`);
  writeFileSync(join(folder, "browser.cmd"), `@"${process.execPath}" "${join(folder, "helper.js")}"\r\n`);
  const hub = await hubFor(t, { args: ["--browser", join(folder, "browser.cmd")] });
  const opening = assert.rejects(hub.call("browser_open", { url: hub.url }), { code: "ECONNRESET" });
  [helper] = await Promise.race([once(witness, "connection"), opening]);
  helper.on("error", () => {}).resume();
  hub.stop("SIGKILL");
  await until(() => helper.closed);
  await opening;
});
