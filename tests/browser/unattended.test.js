// Approving an order with nobody watching: headless, from a saved login, on a copy of the demo that has no bridge.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { ACCOUNT, serveDemo } from "../../examples/serve-demo.js";
import { connectShim } from "../programs/mcp-client.js";
import { startHub, temporaryFolder } from "../support/programs.js";
import { BROWSER_ENV, readJson, runReplay } from "../support/replaying.js";

const EXAMPLE = join(import.meta.dirname, "../../examples/approve-order.replay.json");
const ORDER = "id = 'SO-087654'";

function assertIsPicture(path) {
  const png = readFileSync(path);
  assert.equal(png.toString("latin1", 1, 4), "PNG");
  assert.ok(png.readUInt32BE(16) >= 800 && png.length > 20_000, "a whole window, with something in it");
}

describe("an unattended run", () => {
  const folder = temporaryFolder();
  let hub, demo, sabotage;

  before(async () => {
    demo = await serveDemo({ alter: (name, content) => sabotage?.(name, content) ?? content });
    hub = await startHub({ args: ["--out-dir", folder], env: BROWSER_ENV });
    await hub.call("browser_session", { action: "create", name: "first" });
    const { tab } = await hub.call("browser_open", { url: demo.url, session: "first", headless: true });
    await hub.call("ui_interact", { tab, action: "fill", role: "textbox", name: "User", value: ACCOUNT.user });
    await hub.call("ui_interact", { tab, action: "fill", css: "[type=password]", value: ACCOUNT.password });
    await hub.call("ui_interact", { tab, action: "click", role: "button", name: "Sign in" });
    await hub.call("browser_session", { action: "save", name: "first", path: "login.json" });
    await hub.call("browser_close");
  });
  after(() => Promise.all([hub?.stop(), demo?.stop()]));

  /** A new folder that holds the example and the login. */
  function copyOfExample() {
    const copy = temporaryFolder();
    copyFileSync(EXAMPLE, join(copy, "approve-order.replay.json"));
    copyFileSync(join(folder, "login.json"), join(copy, "login.json"));
    return { copy, file: join(copy, "approve-order.replay.json") };
  }

  function breakApp(t, from, to) {
    sabotage = (name, content) => (name === "purchasing.js" ? content.replace(from, to) : content);
    t.after(() => (sabotage = undefined));
  }

  test("approves the order through MCP, and its export replays until the app breaks", async (t) => {
    const agent = await connectShim(t, hub);
    await agent.call("browser_session", { action: "create", name: "qa", path: "login.json" });
    const { tab } = await agent.call("browser_open", { url: demo.url, session: "qa", headless: true });
    await agent.call("ui_wait", { sql: `SELECT 1 FROM t1 WHERE ${ORDER} AND status = 'P'`, timeout_ms: 15_000 });
    const pressed = await agent.call("vtable_cell_click", { tab, table: "t1", field: "Actions", where: ORDER, target: "Approve" });
    assert.deepEqual([pressed.verified, pressed.trusted, pressed.overlays[0].title], [true, true, "Approve SO-087654?"]);
    const { ref } = (await agent.call("ui_snapshot")).controls.find(({ name }) => name === "OK");
    await agent.call("ui_interact", { tab, action: "click", ref });
    await agent.call("ui_wait", { text: "SO-087654 approved" });
    assert.deepEqual((await agent.call("vtable_query", { sql: `SELECT status FROM t1 WHERE ${ORDER}` })).rows, [["A"]]);
    assert.deepEqual((await agent.call("ui_events", { failures: true })).events, []);
    assertIsPicture((await agent.call("ui_screenshot", { path: "approved.png" })).full_path);

    const exported = await agent.call("page_history", { tab, action: "export", path: "explored.replay.json" });
    await agent.call("browser_close");
    assert.deepEqual([exported.steps, exported.warnings, readJson(exported.full_path).login], [7, [], "login.json"]);
    const again = await runReplay(exported.full_path);
    assert.equal(again.code, 0, again.said);

    breakApp(t, /\.status="A"/, '.status="P"');
    const broken = await runReplay(exported.full_path);
    assert.equal(broken.code, 1, broken.said);
    assert.match(broken.stdout, /FAIL 5\/7 vtable_query.*\n.*differs at rows\[0\]\[0\]\n\s*expected: "A"\n\s*actual: +"P"/);
    assertIsPicture(join(folder, "explored.failure.png"));
  });

  test("approves it as the example replay", async () => {
    const { copy, file } = copyOfExample();
    const { code, said, junit } = await runReplay(file, { args: [demo.url] });
    assert.equal(code, 0, said);
    assert.match(junit, /tests="6" failures="0" errors="0" skipped="0"/);
    assertIsPicture(join(copy, "approved.png"));
  });

  test("fails on a console error", async (t) => {
    breakApp(t, /\.status="A"/, '.status=(console.error("The ledger is closed"),"A")');
    const { code, said } = await runReplay(copyOfExample().file, { args: [demo.url] });
    assert.equal(code, 1, said);
    assert.match(said, /FAIL 5\/6 No console error[^]*The ledger is closed[^]*skip 6\/6/);
  });

  test("fails when the login has lapsed", async () => {
    const { copy, file } = copyOfExample();
    writeFileSync(join(copy, "login.json"), JSON.stringify({ cookies: [], origins: [] }));
    const { code, said } = await runReplay(file, { args: [demo.url] });
    assert.equal(code, 1, said);
    assert.match(said, /FAIL 1\/6 The order is pending\n.*no such table/);
  });
});
