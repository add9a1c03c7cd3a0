// `--static`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { attach } from "../support/fake-page.js";
import { http, hubFor, runHub, temporaryFolder, until } from "../support/programs.js";
import { IS_UNIX, onUnix } from "../support/systems.js";

const TAG = '<script src="/bridge.js" data-static></script>';

function write(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

async function serve(t, files) {
  const root = join(temporaryFolder(), "site");
  write(root, files);
  const hub = await hubFor(t, { args: ["--static", root] });
  const bytes = async (path) => Buffer.from(await (await fetch(hub.url + path)).arrayBuffer());
  return { hub, root, bytes, get: (path, options) => http(hub.port, path, options) };
}

test("the link holds the real address and the page token", async (t) => {
  const { hub } = await serve(t, { "index.html": "" });
  await until(() => hub.output.stdout.includes(`${hub.url}/#token=${hub.pageToken}\n`));
});

test("pages get the bridge before their own scripts, and other files are untouched", async (t) => {
  const page = "<!doctype html><html lang=zh><head>|<script>start()</script>";
  const blob = randomBytes(300_000);
  const files = { "index.html": page.replace("|", ""), "仓库 1.htm": "<p>", "app.js": "'<head>'", "a.wasm": blob };
  const { get, bytes } = await serve(t, files);
  const { body, headers } = await get("/?page=2");
  assert.equal(body, page.replace("|", TAG));
  assert.deepEqual(
    [headers["content-type"], headers["x-content-type-options"], headers["content-security-policy"]],
    ["text/html", "nosniff", "frame-ancestors 'self'"],
  );
  assert.equal((await get(encodeURI("/仓库 1.htm"))).body, `${TAG}<p>`);
  const script = await get("/app.js");
  assert.deepEqual([script.body, script.headers["content-type"]], ["'<head>'", "text/javascript"]);
  assert.deepEqual(await bytes("/a.wasm"), blob);
  const head = await get("/", { method: "HEAD" });
  assert.deepEqual([head.body, head.headers["content-length"]], ["", String(body.length)]);
});

test("a long page that is not UTF-8 keeps its bytes", async (t) => {
  const inGbk = (tag) => Buffer.from(`<!doctype html>${tag}<meta charset=gbk>${"\xb2\xd6".repeat(99_999)}`, "latin1");
  const { bytes } = await serve(t, { "index.html": inGbk("") });
  assert.deepEqual(await bytes("/"), inGbk(TAG));
});

test("a folder is its index page, and is never listed", async (t) => {
  const { get } = await serve(t, { "admin/index.html": "", "assets/a.js": "" });
  const { status, headers } = await get("/admin?page=2");
  assert.deepEqual([status, headers.location], [307, "/admin/?page=2"]);
  assert.equal((await get("/admin/")).body, TAG);
  assert.equal((await get("/assets/")).status, 404);
  assert.equal((await get("//admin")).status, 404, "a redirect there would lead to another host");
});

test("a folder that a build has replaced is served afresh", async (t) => {
  const { get, root } = await serve(t, { "app.js": "old" });
  rmSync(root, { recursive: true });
  write(root, { "app.js": "new" });
  assert.equal((await get("/app.js")).body, "new");
});

test("dotfiles, links, special files and paths that lead out are not served", async (t) => {
  const { get, root } = await serve(t, { ".env": "x", ".git/config": "x", "sub/a.txt": "x", "../outside.txt": "x" });
  const outside = join(root, "../outside.txt");
  symlinkSync(outside, join(root, "out.txt"));
  symlinkSync(".env", join(root, "env.txt"));
  symlinkSync("missing", join(root, "dangling.txt"));
  symlinkSync("sub", join(root, "alias"));
  symlinkSync("a.txt", join(root, "sub/index.html"));
  if (IS_UNIX) execFileSync("mkfifo", [join(root, "pipe")]);
  assert.equal((await get("/sub/a.txt")).status, 200);
  for (const path of [
    ...["/.env", "/%2eenv", "/.git/config", "/sub%2f..%2f.env"],
    ...["/out.txt", "/env.txt", "/dangling.txt", "/alias/a.txt", "/sub/", "/pipe"],
    ...["/../outside.txt", "/%2e%2e/outside.txt", "/sub/..%5c..%5coutside.txt", `/${outside}`],
    ...[`/${encodeURIComponent(outside)}`, "/sub/a.txt%00", "/sub/a.txt::$DATA", "/%ff"],
  ]) {
    assert.equal((await get(path)).status, 404, path);
  }
  assert.equal((await get("/sub/a.txt", { method: "PUT" })).status, 405);
});

test("a root that overlaps the tokens or --out-dir is refused, and so is one that is no folder", async () => {
  const [home, other] = [temporaryFolder(), temporaryFolder()];
  write(other, { "site/index.html": "" });
  symlinkSync(home, join(other, "shortcut"));
  for (const [args, cause] of [
    [["--static", home], /overlaps .*\.vtable-bridge/],
    ...onUnix([["--static", join(other, "shortcut")], /overlaps .*\.vtable-bridge/]),
    [["--static", join(other, "site"), "--out-dir", join(other, "site/exports")], /overlaps .*exports/],
    [["--static", join(other, "site"), "--out-dir", other], /overlaps/],
    [["--static", join(other, "missing")], /can't serve .*missing/],
    [["--static", join(other, "site/index.html")], /can't serve .*index\.html/],
  ]) {
    const { code, stderr } = await runHub(["--port", "0", ...args], { home });
    assert.equal(code, 1);
    assert.match(stderr, cause);
  }
});

test("being served by the hub gives a page no privilege", async (t) => {
  const { hub } = await serve(t, { "index.html": "" });
  await assert.rejects(attach(hub, "a", { origin: hub.url, hello: { token: "" } }), { code: 4401 });
  await assert.rejects(hub.call("page_sessions", {}, { headers: { origin: hub.url } }), { code: "denied" });
});

test("without --static there are no pages", async (t) => {
  const { status, body } = await http((await hubFor(t)).port, "/");
  assert.equal(status, 404);
  assert.match(body, /--static/);
});
