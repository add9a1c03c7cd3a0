// What a path may reach, and what the hub writes. The page is scripted, so that it can also misbehave.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { attach } from "../support/fake-page.js";
import { hubFor, temporaryFolder } from "../support/programs.js";
import { needsUnix, onUnix } from "../support/systems.js";

async function setUp(t, args = [], wrapper = []) {
  const parent = temporaryFolder();
  const folder = join(parent, "files");
  const hub = await hubFor(t, { args: ["--out-dir", folder, ...args], wrapper });
  const page = await attach(hub, "a", { manual: true });
  const sendPart = ({ id }, part) => page.send({ output: { id, part } });
  const finish = (call, rows, warnings = []) => page.reply(call, { result: { tab: "a", rows, warnings } });
  /** Exports one column, `a`. `meanwhile` runs once the page has the call. */
  async function save(args, values = [1], meanwhile = () => {}) {
    const saved = hub.call("vtable_export", args);
    const call = await page.nextCall();
    meanwhile(call);
    sendPart(call, { columns: ["a"] });
    sendPart(call, { rows: values.map((value) => [value]) });
    finish(call, values.length);
    return saved;
  }
  const read = (path) => hub.call("vtable_query", { sql: "SELECT * FROM f1", files: [path] });
  const content = (path) => readFileSync(join(folder, path), "utf8");
  return { parent, folder, hub, page, sendPart, finish, save, read, content };
}

test("no path leads out of the folder, or to anything but a plain file of a known kind", async (t) => {
  const { parent, folder, hub, page, read } = await setUp(t);
  const secret = join(parent, "secret.csv");
  writeFileSync(secret, "id\nsecret\n");
  writeFileSync(join(folder, ".hidden.csv"), "id\nhidden\n");
  writeFileSync(join(folder, "plain.csv"), "id\nplain\n");
  mkdirSync(join(folder, "folder.csv"));
  symlinkSync(secret, join(folder, "link.csv"));
  symlinkSync("plain.csv", join(folder, "inner-link.csv"));
  symlinkSync(join(parent, "absent.csv"), join(folder, "dangling.csv"));
  symlinkSync(parent, join(folder, "up"));
  const before = readdirSync(folder);

  const paths = [
    ...["../secret.csv", "folder.csv/../../secret.csv", secret, "..\\secret.csv", "C:secret.csv", "", "a//b.csv"],
    ...onUnix("link.csv", "inner-link.csv", "dangling.csv", "up/secret.csv", "up/new/a.csv"),
    ...["folder.csv", "plain.csv/a.csv"],
    ...["NUL.csv", "con .csv", "com1/a.csv", "LPT².csv", "plain.csv:stream.csv", "plain.csv.", "a\0.csv"],
    ...[".hidden.csv", ".git/a.csv", ".mcp.json", "run.sh", "a.csv.exe", "csv", `${"a".repeat(300)}.csv`],
  ];
  for (const path of paths) {
    await assert.rejects(read(path), { code: "bad_path" }, path);
    await assert.rejects(hub.call("vtable_export", { path, overwrite: true }), { code: "bad_path" }, path);
  }
  assert.deepEqual([page.calls, page.inputs], [[], []]);
  assert.deepEqual([readdirSync(folder), readdirSync(parent).sort()], [before, ["files", "secret.csv"]]);
  assert.equal(readFileSync(secret, "utf8"), "id\nsecret\n");
});

test("a link that appears while the page works is not followed", needsUnix("symbolic links"), async (t) => {
  const { parent, folder, save } = await setUp(t);
  await assert.rejects(
    save({ path: "late/a.csv" }, [1], () => symlinkSync(parent, join(folder, "late"))),
    { code: "bad_path" },
  );
  await save({ path: "b.csv", overwrite: true }, [1], () => symlinkSync(join(parent, "b.csv"), join(folder, "b.csv")));
  assert.deepEqual(readdirSync(parent), ["files"]);
});

test("a missing or oversized file is refused with the way on", async (t) => {
  const { folder, read } = await setUp(t);
  writeFileSync(join(folder, "Counts.csv"), "");
  await assert.rejects(read("count.csv"), ({ code, message }) => {
    return code === "not_found" && message.includes(folder) && message.includes("Counts.csv");
  });
  truncateSync(join(folder, "Counts.csv"), 257 << 20);
  await assert.rejects(read("Counts.csv"), { code: "too_large", message: /256 MiB/ });
});

test("the page gets content and no path", async (t) => {
  const { folder, page, save, read } = await setUp(t);
  writeFileSync(join(folder, "payroll.csv"), "id,n\na,1\n");
  const answered = read("./payroll.csv");
  const call = await page.nextCall();
  page.reply(call);
  await answered;
  const values = ({ values }) => page.inputs.find(({ series }) => series === values.Ok).values;
  assert.deepEqual(call.files[0].columns.map(values), [["a"], [1]]);
  await save({ path: "payroll/2.csv" });
  assert.doesNotMatch(JSON.stringify([page.calls, page.inputs]), /payroll/);
});

test("a file is replaced only when the call says so", async (t) => {
  const { folder, hub, save, content } = await setUp(t);
  const saved = await save({ path: "报表/a.json" });
  assert.deepEqual(saved, {
    tab: "a",
    path: "报表/a.json",
    full_path: join(folder, "报表", "a.json"),
    rows: 1,
    warnings: [],
  });
  await assert.rejects(hub.call("vtable_export", { path: "报表/a.json" }), { code: "bad_path", message: /overwrite/ });
  assert.deepEqual(JSON.parse(content("报表/a.json")), [{ a: 1 }]);
  await save({ path: "报表/a.json", overwrite: true }, [2]);
  assert.deepEqual(JSON.parse(content("报表/a.json")), [{ a: 2 }]);

  const takeName = () => writeFileSync(join(folder, "b.json"), "mine");
  await assert.rejects(save({ path: "b.json" }, [1], takeName), { code: "bad_path", message: /exists/ });
  assert.equal(content("b.json"), "mine");
  assert.deepEqual(readdirSync(folder).sort(), ["b.json", "报表"]);
});

test("an export that fails leaves nothing behind, and the old file whole", async (t) => {
  const { folder, hub, page, sendPart, finish, content } = await setUp(t);
  writeFileSync(join(folder, "old.csv"), "old");
  const endings = [
    ["sql_error", (call) => page.reply(call, { error: { code: "sql_error", message: "no" } })],
    ["page_error", (call) => finish(call, 2)],
  ];
  async function fail(path, [code, end]) {
    const refused = assert.rejects(hub.call("vtable_export", { path, overwrite: true }), { code });
    const call = await page.nextCall();
    sendPart(call, { columns: ["a"] });
    sendPart(call, { rows: [[1]] });
    end(call);
    await refused;
  }
  for (const ending of endings) for (const path of ["old.csv", "new/a.xlsx"]) await fail(path, ending);
  await fail("old.csv", ["tab_gone", () => page.leave()]);
  assert.deepEqual([readdirSync(folder), content("old.csv")], [["old.csv"], "old"]);
});

test("a workbook that finds no room on the disk fails with the system's reason", needsUnix("ulimit"), async (t) => {
  const withSmallFiles = ["sh", "-c", 'trap "" XFSZ; ulimit -f 4; exec "$0" "$@"'];
  const { folder, hub, page, sendPart, finish } = await setUp(t, [], withSmallFiles);
  // The second is large enough to be made in a temporary file.
  for (const count of [500, 600_000]) {
    const refused = assert.rejects(hub.call("vtable_export", { path: "a.xlsx" }), { code: "bad_path", message: /File too large/ });
    const call = await page.nextCall();
    sendPart(call, { columns: ["a"] });
    sendPart(call, { rows: Array(500).fill([1]) });
    finish(call, count);
    await refused;
  }
  assert.deepEqual(readdirSync(folder), []);
});

test("content is taken only from the call's own tab, for that call", async (t) => {
  const { folder, hub, page, sendPart, save, content } = await setUp(t);
  const other = await attach(hub, "b");
  const query = hub.call("vtable_query", { sql: "SELECT 1" });
  const earlier = await page.nextCall();
  sendPart(earlier, { columns: ["unasked"] });
  page.reply(earlier);
  await query;
  await save({ path: "a.json" }, [1], ({ id }) => {
    sendPart(earlier, { rows: [["late"]] });
    other.send({ output: { id, part: { rows: [["foreign"]] } } });
  });
  assert.deepEqual([readdirSync(folder), JSON.parse(content("a.json"))], [["a.json"], [{ a: 1 }]]);
});

test("text in a CSV never starts a formula, and numbers are left alone", async (t) => {
  const { save, content } = await setUp(t);
  const formulas = [..."=+-@\t\r\n＝＋－＠"].map((trigger) => `${trigger}A1`);
  const { warnings } = await save({ path: "a.csv" }, [...formulas, -5]);
  assert.equal(content("a.csv"), `\uFEFF"a"\r\n${formulas.map((text) => `"'${text}"\r\n`).join("")}-5\r\n`);
  assert.match(warnings[0], /^11 cell\(s\), first in row 2 of `a`/);
});

test("the result of an export that worked is shortened to max_bytes, not refused", async (t) => {
  const { hub, page, sendPart, finish } = await setUp(t);
  const saved = hub.call("vtable_export", { path: `${"a".repeat(240)}.csv`, max_bytes: 500 });
  const call = await page.nextCall();
  sendPart(call, { columns: ["a"] });
  finish(call, 0, ["short", "long ".repeat(60)]);
  assert.deepEqual((await saved).warnings, ["short", "1 more did not fit in max_bytes."]);
});

test("a read-only hub exports, but replaces no file; and the tool admits to writing", async (t) => {
  const { hub, save } = await setUp(t, ["--read-only"]);
  await save({ path: "a.csv", overwrite: true });
  await assert.rejects(hub.call("vtable_export", { path: "a.csv", overwrite: true }), { code: "denied" });
  const listed = await fetch(`${hub.url}/api/tools`, { headers: { authorization: `Bearer ${hub.token}` } });
  const { annotations, inputSchema } = (await listed.json()).tools.find(({ name }) => name === "vtable_export");
  assert.deepEqual([annotations.readOnlyHint, annotations.destructiveHint, inputSchema.required], [false, true, ["path"]]);
});

test("what a page passes off as a screenshot is not saved", async (t) => {
  const { hub, page, folder } = await setUp(t);
  for (const result of [{}, { media_type: "image/png", image: "?" }, { media_type: "image/png", image: btoa("<script>") }]) {
    const saved = hub.call("ui_screenshot", { path: "private/a.png" });
    const call = await page.nextCall();
    assert.deepEqual(call.args, { path: "" });
    page.reply(call, { result });
    await assert.rejects(saved, { code: "page_error", message: /no PNG/ });
  }
  assert.deepEqual(readdirSync(folder), []);
});
