// A page's own tools: through the hub, through WebMCP, and in the demo's dashboard.

import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import { badgeOf } from "../support/badge.js";
import { DEMO_FOLDER, useStage } from "../support/browser.js";
import { until } from "../support/programs.js";

describe("a page's own tools", () => {
  const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER], browserArgs: () => ["--enable-features=WebMCP"], trusted: false });
  let page;
  const call = (name, args, more) => page.call("page_call", { name, arguments: args, ...more });
  const names = async () => (await page.call("page_tools")).tools.map(({ name }) => name);
  const ran = () => page.evaluate(() => window.ran);

  before(async () => {
    page = await stage.openApp();
    await page.evaluate(async () => {
      mount();
      window.bridge = await window.VTableBridge.attachBridge();
      Object.assign(window, { handles: [], ran: [] });
      window.attach = async (options) => window.handles.push(await window.VTableBridge.attachBridge(options));
      window.tool = (name, execute, more) => ({ name, description: `Does ${name}.`, execute, ...more });
      const inputSchema = { type: "object", properties: { ids: { type: "array", items: { type: "string", pattern: "^[a-e]$" } } }, required: ["ids"] };
      window.both = [window.tool("mark", (args) => window.ran.push(args), { inputSchema }), window.tool("count", () => window.ran.length, { readOnly: true })];
    });
  });
  afterEach(() =>
    page.evaluate(() => {
      window.handles.splice(0).forEach((handle) => handle.detach());
      window.ran.length = 0;
    }),
  );
  after(() => assert.deepEqual(page.crashes, []));

  test("arguments come as text or as an object, and only those that fit the schema reach the tool", async () => {
    await page.evaluate(() => window.attach({ tools: window.both }));
    assert.deepEqual(await call("mark", '{"ids": ["a"]}'), { tab: page.tab, result: 1 });
    await call("mark", { ids: [] });
    await assert.rejects(call("mark", { ids: ["a", "z"] }), { code: "bad_arguments", message: /`arguments.ids\[1\]` must match/ });
    await assert.rejects(call("mark"), { code: "bad_arguments", message: /`arguments.ids` is required/ });
    await assert.rejects(call("mark", "{ids: []}"), { code: "bad_arguments", message: /JSON text of an object/ });
    await assert.rejects(call("mark", "[]"), { code: "bad_arguments" });
    await assert.rejects(call("count", { all: true }), { code: "bad_arguments", message: /takes none/ });
    await assert.rejects(call("marks"), { code: "not_found", message: /mark, count/ });
    assert.deepEqual(await ran(), [{ ids: ["a"] }, { ids: [] }]);
  });

  test("a schema may use conditions, recursion, formats and any of JavaScript's patterns", async () => {
    await page.evaluate(() => {
      const properties = {
        day: { format: "date" },
        local: { format: "date-time", pattern: "^\\d{4}\\-\\d\\d\\-\\d\\dT[\\d:]+$" },
        code: { pattern: "(?<=^\\p{Lu}+)[^]$" },
        parts: { items: { $ref: "#" } },
      };
      const inputSchema = { type: "object", properties, if: { required: ["day"] }, then: { required: ["code"] } };
      return window.attach({ tools: [window.tool("plan", () => "planned", { inputSchema })] });
    });
    assert.equal((await call("plan", { day: "2024-02-29", code: "ÄB1", parts: [{ local: "2026-01-01T09:30" }] })).result, "planned");
    await assert.rejects(call("plan", { day: "2026-02-29", code: "A1" }), { code: "bad_arguments", message: /`arguments.day`/ });
    await assert.rejects(call("plan", { parts: [{ day: "2026-02-28" }] }), { message: /`arguments.parts\[0\].code` is required/ });
    await assert.rejects(call("plan", { code: "ab1" }), { message: /`arguments.code` must match/ });
  });

  test("a faulty declaration is refused at attach, with the tools beside it", async () => {
    const faults = [{ name: "a b" }, { name: "count" }, { execute: 1 }, { readOnly: "no" }, { parameters: {} }, { inputSchema: { if: 1 } }, { inputSchema: { pattern: "(" } }];
    const messages = await page.evaluate(
      (faults) => Promise.all(faults.map((fault) => window.attach({ tools: [...window.both, window.tool("a", () => {}, fault)] }).catch(({ message }) => message))),
      faults,
    );
    [/`name`/, /also called count/, /`execute`/, /`readOnly`/, /no `parameters`/, /`inputSchema.if`/, /regular expression/].forEach((cause, index) => {
      assert.match(messages[index], /`tools\[2\]`/);
      assert.match(messages[index], cause);
    });
    assert.deepEqual(await names(), []);
  });

  test("a long list is paged", async () => {
    await page.evaluate(() => window.attach({ tools: Array.from({ length: 9 }, (_, index) => window.tool(`n${index}`, () => {})) }));
    const listed = [];
    for (let offset = 0; offset !== undefined; ) {
      const part = await page.call("page_tools", { offset, max_bytes: 500 });
      assert.ok(part.tools.length < part.total);
      listed.push(...part.tools.map(({ name }) => name));
      offset = part.next_offset;
    }
    assert.deepEqual(listed, await names());
  });

  test("whatever a tool throws, or returns that is not JSON, is a page_error", async () => {
    await page.evaluate(() => {
      const raise = (value) => () => {
        throw value;
      };
      const executes = {
        error: raise(new Error("Out of stock")),
        nothing: raise(undefined),
        textless: raise(Object.create(null)),
        rejects: () => Promise.reject({ code: "denied", message: "No" }),
        cycle: () => window.app,
        bigint: () => 1n,
        map: () => ({ inner: new Map([[1, 2]]) }),
        nan: () => [NaN],
        callback: () => () => {},
        deep: () => JSON.parse("[".repeat(500) + "]".repeat(500)),
      };
      return window.attach({ tools: Object.entries(executes).map(([name, execute]) => window.tool(name, execute)) });
    });
    for (const name of await names()) await assert.rejects(call(name), { code: "page_error", message: new RegExp(`^${name} `) });
    await assert.rejects(call("error"), { message: /Out of stock/ });
  });

  test("any JSON is a result, and one past max_bytes still says that the tool has run", async () => {
    await page.evaluate(() => {
      const echo = (name, more) => window.tool(name, async ({ value }) => value, { inputSchema: {}, ...more });
      return window.attach({ tools: [echo("echo"), echo("look", { readOnly: true }), window.tool("half", () => "😀".slice(0, 1))] });
    });
    for (const value of [undefined, false, "", [1], { tab: "mine" }]) assert.deepEqual(await call("echo", { value }), { tab: page.tab, result: value ?? null });
    assert.equal((await call("half")).result, "\ufffd");
    const long = { value: "仓".repeat(400) };
    const { truncated, result_bytes, result_start } = await call("echo", long, { max_bytes: 500 });
    assert.deepEqual([truncated, result_bytes, result_start.slice(0, 3)], [true, 1202, '"仓仓']);
    await assert.rejects(call("look", long, { max_bytes: 500 }), { code: "too_large" });
  });

  test("a tool that hangs is told when its caller gives up, and the tab goes on", async () => {
    await page.evaluate(() => window.attach({ tools: [window.tool("hang", (_, { signal }) => new Promise(() => (window.signal = signal)))] }));
    const caller = new AbortController();
    const hanging = stage.hub.call("page_call", { tab: page.tab, name: "hang" }, { signal: caller.signal });
    await page.waitForFunction(() => window.signal?.aborted === false);
    caller.abort();
    await assert.rejects(hanging, { name: "AbortError" });
    assert.deepEqual([await names(), await page.evaluate(() => window.signal.aborted)], [["hang"], true]);
  });

  test("a tool that outlasts its time has an unknown outcome", async () => {
    const code = await page.evaluate(async () => {
      const hang = () => new Promise(() => (performance.now = () => Performance.prototype.now.call(performance) + 31_000));
      await window.attach({ tools: [window.tool("hang", hang)] });
      return window.bridge.call("page_call", { name: "hang" }).catch(({ code }) => code).finally(() => delete performance.now);
    });
    assert.equal(code, "outcome_unknown");
  });

  test("a tool may use bridge.call, for a click, an edit or another tool", async () => {
    await page.evaluate(() => {
      const { call } = window.bridge;
      async function execute() {
        await call("vtable_cell_click", { col: 0, row: 1 });
        await call("vtable_edit", { sql: "UPDATE t1 SET n = 7 WHERE id = 'a'", expect_records: 1 });
        return (await call("page_call", { name: "mark", arguments: { ids: ["a"] } })).result;
      }
      return window.attach({ tools: [...window.both, window.tool("all", execute)] });
    });
    assert.deepEqual([(await call("all")).result, await page.evaluate(() => app.records[0].n)], [1, 7]);
  });

  test("of two with one name the later counts, and each leaves with its attachment", async () => {
    await page.evaluate(async () => {
      for (const which of [1, 2, 3]) await window.attach({ tools: [window.tool("which", () => which)] });
      window.handles.shift().detach();
    });
    for (const expected of [3, 2]) {
      assert.deepEqual([await names(), (await call("which")).result], [["which"], expected]);
      await page.evaluate(() => window.handles.pop().detach());
    }
    await assert.rejects(call("which"), { code: "not_found" });
  });

  test('under mode "read" only a readOnly tool runs', async () => {
    await page.evaluate(() => window.attach({ mode: "read", tools: window.both }));
    await assert.rejects(call("mark", { ids: [] }), { code: "denied" });
    assert.equal((await call("count")).result, 0);
  });

  test('under mode "ask" the user is asked only about a sound call of a tool that writes', async () => {
    await page.evaluate(() => window.attach({ mode: "ask", tools: window.both }));
    await assert.rejects(call("marks"), { code: "not_found" });
    await assert.rejects(call("mark"), { code: "bad_arguments" });
    const [badge, marking] = [await badgeOf(page), call("mark", { ids: ["a"] })];
    await badge.shows(/mark\|Does mark\./);
    assert.equal((await call("count")).result, 0);
    await badge.press("Approve");
    await marking;
    assert.deepEqual(await ran(), [{ ids: ["a"] }]);
  });

  describe("WebMCP", () => {
    const registered = () => page.evaluate(async () => (await document.modelContext.getTools()).map(({ name }) => name));
    const execute = (wanted, args) =>
      page.evaluate(async ([wanted, args]) => {
        const tool = (await document.modelContext.getTools()).find(({ name }) => name === wanted);
        return JSON.parse(await document.modelContext.executeTool(tool, args));
      }, [wanted, args]);

    test("the browser's agent gets the bridge's tools and the page's, with their checks", async () => {
      assert.deepEqual(await registered(), []);
      await page.evaluate(() => window.attach({ webmcp: true, tools: window.both }));
      await until(async () => (await registered()).includes("count"));
      await execute("vtable_edit", { sql: "UPDATE t1 SET n = 9 WHERE id = 'b'", expect_records: 1 });
      await execute("mark", { ids: ["b"] });
      assert.deepEqual([await page.evaluate(() => app.records[1].n), await ran()], [9, [{ ids: ["b"] }]]);
      await page.evaluate(() => window.attach({ mode: "read" }));
      const { isError, code } = await execute("mark", { ids: ["c"] });
      assert.deepEqual([isError, code, (await execute("count", {})).result], [true, "denied", 1]);
    });

    test("it can run steps, which stop at the first refusal", async () => {
      await page.evaluate(() => window.attach({ webmcp: true }));
      await until(async () => (await registered()).includes("page_run"));
      const steps = [1, 2, 1].map((count, step) => ({ tool: "vtable_edit", args: { sql: `UPDATE t1 SET n = ${70 + step} WHERE id = 'b'`, expect_records: count } }));
      const { code } = await execute("page_run", { steps: JSON.stringify(steps) });
      assert.deepEqual([code, await page.evaluate(() => app.records[1].n)], ["partly_applied", 70]);
    });

    test("the tools stay through overlapping attachments, and leave with the last that asked", async () => {
      await page.evaluate(async () => {
        await window.attach({ webmcp: true, tools: window.both });
        window.handles.pop().detach();
        await window.attach({ webmcp: true, tools: window.both });
        await window.attach({ webmcp: true, tools: [window.tool("count", () => "later")] });
        window.handles.shift().detach();
      });
      await until(async () => (await registered()).includes("count") && !(await registered()).includes("mark"));
      assert.deepEqual([(await execute("count", {})).result, (await execute("vtable_query", { sql: "SELECT 1" })).rows], ["later", [[1]]]);
      await page.evaluate(() => window.handles.pop().detach());
      await until(async () => (await registered()).length === 0);
      assert.deepEqual(page.logs.filter((line) => line.includes("WebMCP")), []);
    });
  });

  test("the dashboard's widgets are listed, read, and changed all or nothing", async (t) => {
    const dashboard = await stage.attach(`${stage.hub.url}/dashboard.html#token=${stage.hub.pageToken}`, t);
    const use = async (name, args) => (await dashboard.call("page_call", { name, arguments: JSON.stringify(args) })).result;
    const state = () => dashboard.evaluate(() => window.dashboard.widgets);
    await until(async () => (await dashboard.call("page_tools")).total === 3);
    const { id } = (await use("list_widgets")).find(({ kind }) => kind === "ranking");
    assert.deepEqual((await use("widget_options", { id })).top, { value: 5, type: "integer", minimum: 1, maximum: 8 });

    const [start, sound] = [await state(), { id, options: { top: 2, title: "<b>Top</b> 仓库" } }];
    for (const [faulty, code, message] of [
      [{ id: "monthly", options: { color: "pink" } }, "bad_arguments", /changes\[1\].options.color/],
      [{ id: "monthly", options: { top: 3 } }, "page_error", /no option top/],
      [{ id: "weekly", options: {} }, "page_error", /no widget "weekly"/],
    ]) {
      await assert.rejects(use("update_widgets", { changes: [sound, faulty] }), { code, message });
      assert.deepEqual(await state(), start);
    }

    const { changed } = await use("update_widgets", { changes: [sound, { id: "monthly", options: { style: "columns" } }] });
    assert.deepEqual(changed.at(-1), { id: "monthly", option: "style", before: "line", after: "columns" });
    await dashboard.locator("#monthly .columns").waitFor();
    assert.deepEqual([await dashboard.locator(`#${id} h2`).textContent(), await dashboard.locator(`#${id} li`).count()], [sound.options.title, 2]);
  });
});
