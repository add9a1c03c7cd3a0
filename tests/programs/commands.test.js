// The command line of `vtable-hub`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { attach, edit } from "../support/fake-page.js";
import { binary, freePort, hubFor, launch, runHub, storedToken, temporaryFolder } from "../support/programs.js";
import { needsUnix } from "../support/systems.js";

const command = (hub, ...args) => runHub([...args, "--port", String(hub.port)], { home: hub.home });

/** Runs a line of JavaScript against a pretend document; gives its value and the element that it appended. */
function pasted(line) {
  const appended = [];
  const document = {
    createElement: (tag) => ({ tag, dataset: {} }),
    documentElement: { append: (element) => appended.push(element) },
  };
  return [runInNewContext(line, { document }), ...appended];
}

test("call prints a result on stdout, or an error on stderr with a failing exit", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a");
  const done = await command(hub, "call", "vtable_edit", JSON.stringify(edit("a")));
  assert.deepEqual([done.code, JSON.parse(done.stdout).args, page.calls[0].client], [0, edit("a"), "cli"]);
  for (const [args, expected] of [
    [["vtable_meta", '{"tab":"z"}'], "tab_gone"],
    [["vtable_meta", "[]"], "bad_arguments"],
    [["nonsense"], "unknown_tool"],
  ]) {
    const { code, stdout, stderr } = await command(hub, "call", ...args);
    assert.deepEqual([code, stdout, JSON.parse(stderr).code], [1, "", expected]);
  }
});

test("call and status say how to start a hub that is not running", async () => {
  const absent = { port: await freePort() };
  for (const args of [["call", "page_sessions"], ["status"]]) {
    const { code, stderr } = await command(absent, ...args);
    assert.equal(code, 1);
    assert.match(stderr, new RegExp(`No hub is running.*vtable-hub --port ${absent.port}`));
  }
});

test("status shows the settings and the tabs, or why there is none", async (t) => {
  const hub = await hubFor(t, { args: ["--read-only", "--allow-origin", "https://app.test"] });
  await assert.rejects(attach(hub, "a", { origin: "https://erp.test" }));
  const { stdout } = await command(hub, "status");
  assert.match(stdout, new RegExp(`process ${hub.pid}, read-only.*\n.*https://app.test`));
  assert.match(stdout, /No page is connected.*https:\/\/erp\.test.*vtable-hub allow/);
  await attach(hub, "a");
  await attach(hub, "b");
  assert.match((await command(hub, "status")).stdout, /Tab a \(primary\).*Page a.*Tab b \(observer\)/s);
});

test("snippet quotes the running hub's page token for each place that it goes", async (t) => {
  const token = `"'</script>&amp;%41\\#`;
  const hub = await hubFor(t, { args: ["--page-token", token] });
  await attach(hub, "a");
  const [tag, bookmarklet, line] = (await command(hub, "snippet")).stdout
    .split("\n\n")
    .map((paragraph) => paragraph.split("\n")[1]);
  const src = `${hub.url}/bridge.js`;
  assert.equal(tag, `<script src="${src}" data-token="&quot;'&lt;/script>&amp;amp;%41\\#"></script>`);
  // A bookmarklet that has a value replaces the page with it.
  const expected = [undefined, { tag: "script", src, dataset: { token } }];
  assert.deepEqual(pasted(decodeURIComponent(new URL(bookmarklet).pathname)), expected);
  assert.deepEqual(pasted(line), expected);
});

test("snippet works before any hub has run", async () => {
  const home = temporaryFolder();
  const { code, stdout } = await command({ port: await freePort(), home }, "snippet");
  assert.equal(code, 0);
  assert.match(stdout, new RegExp(`data-token="${storedToken(home, "page-token")}"`));
});

test("config registers the shim beside the hub, with its path quoted and no token", needsUnix("shell"), async () => {
  const folder = join(realpathSync(temporaryFolder()), `it's "my" $HOME`);
  const [hub, shim] = [join(folder, "vtable-hub"), join(folder, "vtable-shim")];
  mkdirSync(folder);
  copyFileSync(binary("vtable-hub"), hub);
  writeFileSync(shim, "");
  const env = { VTABLE_HUB_TOKEN: "secret" };
  const config = async (...args) => (await launch(hub, ["config", ...args], { env }).exited).stdout;
  const words = (line) => execFileSync("sh", ["-c", `printf '%s\\n' ${line}`], { encoding: "utf8" }).trim().split("\n");
  assert.deepEqual(words(await config("claude")), ["claude", "mcp", "add", "vtable", "--", shim]);
  const args = ["--url", "http://127.0.0.1:5000"];
  assert.deepEqual(words(await config("codex", ...args)), ["codex", "mcp", "add", "vtable", "--", shim, ...args]);
  const vtable = { type: "stdio", command: shim, args };
  assert.deepEqual(JSON.parse(await config("cursor", "--port", "5000")), { mcpServers: { vtable } });
  assert.deepEqual(JSON.parse(await config("vscode", "--port", "5000")), { servers: { vtable } });
});

test("config codex passes on the variables that the hub needs, and no token", needsUnix("shell"), async () => {
  const env = { DISPLAY: ":1", VTABLE_HUB_AUDIT_LOG: "/logs/my audit.jsonl", XAUTHORITY: "", VTABLE_HUB_TOKEN: "secret", OTHER: "x" };
  const { stdout, stderr } = await runHub(["config", "codex"], { env });
  const words = execFileSync("sh", ["-c", `printf '%s\\n' ${stdout}`], { encoding: "utf8" }).split("\n");
  assert.deepEqual(words.slice(4, words.indexOf("--")), ["--env", "DISPLAY=:1", "--env", "VTABLE_HUB_AUDIT_LOG=/logs/my audit.jsonl"]);
  assert.match(stderr, /env_vars = \["DISPLAY",.*"VTABLE_HUB_TOKEN"\]/);
  assert.doesNotMatch(stderr, /secret/);
});

test("the checkout's own registration names the release shim and nothing else", () => {
  const { mcpServers } = JSON.parse(readFileSync(new URL("../../.mcp.json", import.meta.url), "utf8"));
  assert.deepEqual(mcpServers, { vtable: { type: "stdio", command: "target/release/vtable-shim", args: [] } });
});

test("--token and VTABLE_HUB_TOKEN replace the stored token, on both sides", async (t) => {
  const token = "a-token-of-the-user's-own";
  for (const options of [{ args: ["--token", token] }, { env: { VTABLE_HUB_TOKEN: token } }]) {
    const hub = await hubFor(t, options);
    const withStored = await command(hub, "status");
    assert.equal(withStored.code, 1);
    assert.match(withStored.stderr, /another agent token.*VTABLE_HUB_TOKEN/);
    assert.equal((await command(hub, "status", "--token", token)).code, 0);
    const env = { VTABLE_HUB_TOKEN: token, VTABLE_HUB_URL: hub.url };
    assert.equal((await runHub(["status"], { env })).code, 0);
  }
});

test("a short token is accepted with a warning, and is not mistaken for a page's words", async (t) => {
  const hub = await hubFor(t, { args: ["--page-token", "Page"] });
  await attach(hub, "a");
  assert.equal((await hub.call("page_sessions")).tabs[0].title, "Page a");
  assert.match((await hub.stop()).stderr, /can be guessed/);
});

test("--out-dir is created, by default beside the tokens", async (t) => {
  const outDir = join(temporaryFolder(), "new/exports");
  await hubFor(t, { args: ["--out-dir", outDir] });
  assert.ok(existsSync(outDir));
  assert.ok(existsSync(join((await hubFor(t)).home, ".vtable-bridge/files")));
});

test("a port in use is reported with who has it", async (t) => {
  const hub = await hubFor(t);
  const stranger = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(stranger, "listening");
  t.after(() => stranger.close());
  for (const [port, holder] of [
    [hub.port, `another vtable-hub \\(process ${hub.pid}\\)`],
    [stranger.address().port, "another program"],
  ]) {
    const { code, stdout, stderr } = await command({ port, home: hub.home });
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, new RegExp(`port ${port} is in use by ${holder}.*--port`));
  }
});

test("a bad option is refused with its reason", async () => {
  for (const [args, reason] of [
    [["--allow-origin", "*"], /starts with http/],
    [["--allow-origin", "https://*.app.test"], /no wildcard/],
    [["--allow-origin", "https://app.test/orders"], /no path/],
    [["--token", ""], /printable ASCII/],
    [["--url", "http://hub.test:4399"], /this machine only/],
    [["--exit-when-idle", "0"], /--exit-when-idle/],
    [["--out-dir", import.meta.filename], /--out-dir/],
    [["--read-only", "call", "page_sessions"], /when you start the hub/],
    [["config", "emacs"], /claude, codex, cursor, vscode/],
  ]) {
    const { code, stderr } = await runHub(["--port", "0", ...args]);
    assert.ok(code > 0, args.join(" "));
    assert.match(stderr, reason);
  }
});
