// The MCP App in the official host library, with /mcp and a real grid behind it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, beforeEach, describe, test } from "node:test";
import { build } from "esbuild";
import { BASE_LINES, baseWith, useApp } from "../support/browser.js";
import { connectMcp } from "../support/mcp.js";
import { until } from "../support/programs.js";

const { outputFiles } = await build({ entryPoints: [join(import.meta.dirname, "../support/app-host.js")], bundle: true, write: false });
const SQL = "UPDATE t SET n = n + 1 WHERE g = 'x'";

describe("the MCP App", () => {
  const app = useApp();
  const [requests, calls] = [[], []];
  let client, html, host, view, beforeWrite;
  before(async () => {
    client = await connectMcp(undefined, app.stage.hub);
    html = await client.read("ui://vtable/result.html");
    host = await app.stage.visit(app.stage.site.add(""));
    view = host.frameLocator("iframe");
    host.on("request", (request) => requests.push(request.url()));
    await host.exposeFunction("callTool", async (params) => {
      calls.push(params.arguments);
      if (!params.arguments.dry_run) await beforeWrite?.();
      return client.callTool(params);
    });
    await host.addScriptTag({ content: outputFiles[0].text });
  });
  after(() => client.close());

  const button = (name) => view.getByRole("button", { name, exact: true });
  const lines = async () => (await view.locator("tbody tr").allInnerTexts()).map((line) => line.trim().replace(/\s+/g, " "));
  const says = (text) => view.getByText(text).waitFor();
  async function show(name, args, { capabilities = { serverTools: {}, updateModelContext: { text: {} } }, hostContext = { theme: "light" } } = {}) {
    [calls.length, beforeWrite] = [0, undefined];
    const result = await client.callTool({ name, arguments: args });
    await host.evaluate((call) => window.showCall(call), { html, args, result, capabilities, hostContext });
    await view.locator("details").waitFor();
  }
  async function preview(sql = SQL, options) {
    await show("vtable_edit", { tab: app.page.tab, sql, dry_run: true }, options);
  }
  const setRecord = (index, values) => app.run(([index, values]) => void Object.assign(window.app.records[index], values), [index, values]);
  beforeEach(() => app.mount(() => mount()));

  test("sorts a query's rows up, down and back, with empty cells last", async () => {
    await show("vtable_query", { sql: "SELECT id, nullif(n, 30) / 5 AS fifth FROM t" });
    for (const order of ["b2 d4 c8 e10 anull", "e10 c8 d4 b2 anull", "anull b2 c8 d4 e10"]) {
      await button("fifth").click();
      assert.equal((await lines()).map((line) => line.replace(" ", "")).join(" "), order);
    }
  });

  test("draws bars in proportion, negative ones to the left of zero", async () => {
    await show("vtable_query", { sql: "SELECT id, n, n - 20 AS d FROM t", limit: 3 });
    await says("rows 1 to 3 of a longer result");
    await button("Chart").click();
    const spans = () =>
      view.locator(".bar").evaluateAll((bars) =>
        bars.map((bar) => {
          const [own, track] = [bar, bar.parentElement].map((part) => part.getBoundingClientRect());
          return [own.left, own.right].map((x) => Math.round((12 * (x - track.left)) / track.width));
        }),
      );
    assert.deepEqual(await spans(), [[4, 8], [0, 4], [4, 12]]);
    await view.getByLabel("Show").selectOption("n");
    assert.deepEqual(await spans(), [[0, 9], [0, 3], [0, 12]]);
  });

  test("keeps markup in names, cells and errors as text", async () => {
    const markup = "<img src=/seen onerror=document.body.remove()></script>";
    await setRecord(0, { id: markup, g: markup });
    await show("vtable_query", { sql: `SELECT id AS "${markup}", n FROM t LIMIT 1` });
    assert.deepEqual(await lines(), [`${markup} 30`]);
    await button("Chart").click();
    assert.equal(await view.locator(".label").innerText(), markup);
    await preview("UPDATE t SET g = '<b>' WHERE n = 30");
    assert.deepEqual(await lines(), [`${markup} g ${markup} <b>`]);
    await show("vtable_query", { sql: 'SELECT "<b>" FROM t' });
    assert.match(await view.getByRole("alert").innerText(), /<b>/);
  });

  test("follows the host's theme and colours, and fits its frame", async () => {
    await show("vtable_query", { sql: "SELECT * FROM t" });
    const background = () => view.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor);
    assert.equal(await background(), "rgb(255, 255, 255)");
    await host.evaluate(() => window.bridge.setHostContext({ theme: "dark" }));
    await until(async () => (await background()) === "rgb(27, 29, 33)");
    await host.evaluate(() => window.bridge.setHostContext({ styles: { variables: { "--color-background-primary": "#010203" } } }));
    await until(async () => (await background()) === "rgb(1, 2, 3)");
    await until(() => view.locator("body").evaluate((body) => Math.ceil(body.getBoundingClientRect().height) === innerHeight));
  });

  test("applies a diff once however often Apply is pressed, tells the model, and undoes it", async () => {
    await preview();
    assert.deepEqual([await lines(), await app.lines()], [["a n 30 31", "c n 40 41"], BASE_LINES]);
    await button("Apply").evaluate((apply) => [apply.click(), apply.click()]);
    await says("Applied.");
    assert.deepEqual(calls.filter(({ dry_run }) => !dry_run), [{ tab: app.page.tab, sql: SQL, dry_run: false, expect_records: 2 }]);
    assert.deepEqual([await app.lines(), await button("Apply").count()], [baseWith("a 31 x", "c 41 x"), 0]);
    await until(() => host.evaluate(() => /applied.*2 cells in 2 records/.test(window.toldModel[0])));
    await button("Undo").click();
    await says("Undone.");
    assert.deepEqual(await app.lines(), BASE_LINES);
  });

  test("shows the new diff instead of applying one that is out of date", async () => {
    await preview();
    await setRecord(0, { g: "q" });
    await setRecord(1, { g: "x" });
    await button("Apply").click();
    await says("no longer give the changes");
    assert.deepEqual([await lines(), await app.events()], [["b n 10 11", "c n 40 41"], []]);
    await button("Apply").click();
    await says("Applied.");
    assert.deepEqual(await app.lines(), baseWith("a 30 q", "b 11 x", "c 41 x"));
  });

  test("shows a refusal, a change at the last moment, and a host that fails", async () => {
    await preview();
    beforeWrite = () => setRecord(1, { g: "x" });
    await button("Apply").click();
    await says(/Refused.*match 3 record/);
    assert.deepEqual(await app.lines(), baseWith("b 10 x"));

    await preview();
    beforeWrite = () => setRecord(1, { n: 70 });
    await button("Apply").click();
    await says("changed at the last moment");
    assert.ok((await lines()).includes("b n 70 71"));

    await preview();
    beforeWrite = () => Promise.reject(new Error("The connection was lost."));
    await button("Apply").click();
    await says(/may or may not have run.*connection was lost/);
    assert.equal(await view.getByRole("button").count(), 0);
  });

  test("says when the diff is a sample, and applies inserts and deletes", async () => {
    await app.mount(() => mount({ records: Array.from({ length: 30 }, (_, n) => ({ id: `r${n}`, n, g: "x" })) }));
    await preview();
    await says("a sample: 2 of 30 changes");
    await preview("DELETE FROM t WHERE n < 2; INSERT INTO t (id, n, g) VALUES ('new', 1, 'x'); UPDATE t SET g = 'y' WHERE n = 5");
    assert.deepEqual(await lines(), ["r5 g x y", "r0 1 record deleted", "r1 1 record deleted", "new 1 record added"]);
    await button("Apply").click();
    await says("Applied.");
    assert.deepEqual((await app.lines()).filter((line) => /^(r0|r5|new) /.test(line)), ["r5 5 y", "new 1 x"]);
  });

  test("offers no Apply where the host can't call tools, or the edit has been made", async () => {
    await preview(SQL, { capabilities: {} });
    await says("ask the agent");
    await show("vtable_edit", { tab: app.page.tab, sql: SQL, expect_records: 2 });
    await says("Applied edit");
    assert.equal(await view.getByRole("button").count(), 0);
  });

  test("has loaded nothing and thrown nothing in all that", () => {
    assert.deepEqual([requests, host.crashes], [[], []]);
  });
});
