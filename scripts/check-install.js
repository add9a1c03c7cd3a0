// Installs the npm packages as a user with only Node would, registers the shim as `vtable-hub config` says, and times
// the way to the first answer: once from the files, and once from a registry, where npm has to choose the platform.
// It needs no package itself, so that it runs on any system.
// Usage: node scripts/check-install.js [FOLDER]    (default: target/dist)

import assert from "node:assert/strict";
import { exec, spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";

const LIMIT_SECONDS = 60;
const ENTRY = "vtable-bridge-cli";
const OWN_PLATFORM = `${ENTRY}-${process.platform}-${process.arch}`;
const IS_WINDOWS = process.platform === "win32";

const dist = resolve(process.argv[2] ?? join(import.meta.dirname, "../target/dist"));
const tarballs = new Map(readdirSync(dist).flatMap((file) => {
  const name = /^(.+?)-\d+\.\d+\.\d+.*\.tgz$/.exec(file)?.[1];
  return name ? [[name, join(dist, file)]] : [];
}));
for (const name of [ENTRY, OWN_PLATFORM]) assert.ok(tarballs.has(name), `${dist} has no ${name}. Run \`make dist\`.`);

await check("files", `--offline "${tarballs.get(ENTRY)}" "${tarballs.get(OWN_PLATFORM)}"`);
const registry = await serveRegistry();
try {
  await check("a registry", `--registry ${registry.url} ${ENTRY}`);
  assert.deepEqual(registry.downloaded.sort(), [ENTRY, OWN_PLATFORM]);
} finally {
  registry.server.close();
}

/**
 * @param {string} source
 * @param {string} packages the arguments of `npm install -g`
 */
async function check(source, packages) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "vtable install ")));
  const { home, env } = await newUser(scratch);
  const shell = async (/** @type {string} */ line) => (await promisify(exec)(line, { cwd: home, env, timeout: LIMIT_SECONDS * 1000 })).stdout;
  const started = performance.now();
  const seconds = () => Number(((performance.now() - started) / 1000).toFixed(1));

  await shell(`npm install -g ${packages}`);
  const installed = seconds();
  const { command, args } = JSON.parse(await shell("vtable-hub config cursor")).mcpServers.vtable;
  try {
    // An editor's PATH often has neither Node nor npm's folder.
    await askForTabs(spawn(command, args, { env: { ...env, PATH: "" }, timeout: LIMIT_SECONDS * 1000 }));
    const answered = seconds();
    assert.ok(answered < LIMIT_SECONDS, `The first answer took ${answered} s.`);
    assert.match(await shell("vtable-hub stop"), /^Stopped the hub/);
    await askForTabs(spawn("vtable-shim", { env, shell: true, timeout: LIMIT_SECONDS * 1000 }));
    console.log(`From ${source}: installed after ${installed} s, first answer after ${answered} s.`);
  } finally {
    await shell("vtable-hub stop");
  }
  rmSync(scratch, { recursive: true, maxRetries: 10 });
}

/**
 * An empty home folder, a free port, and a PATH with nothing but Node, npm and what npm installs.
 * @param {string} scratch
 */
async function newUser(scratch) {
  const [home, prefix, node] = [join(scratch, "home"), join(scratch, "global"), join(scratch, "node")];
  for (const folder of [home, node]) mkdirSync(folder);
  if (!IS_WINDOWS) {
    const npm = process.env.PATH?.split(delimiter).map((folder) => join(folder, "npm")).find(existsSync);
    assert.ok(npm, "npm is not on PATH.");
    symlinkSync(process.execPath, join(node, "node"));
    symlinkSync(npm, join(node, "npm"));
  }
  const probe = createServer();
  const url = await listen(probe);
  await once(probe.close(), "close");
  const { SystemRoot, ComSpec, PATHEXT } = process.env;
  const system = IS_WINDOWS
    ? { PATH: [prefix, dirname(process.execPath)].join(delimiter), USERPROFILE: home, LOCALAPPDATA: home, SystemRoot, ComSpec, PATHEXT }
    : { PATH: [join(prefix, "bin"), node].join(delimiter), HOME: home };
  return { home, env: { ...system, npm_config_prefix: prefix, npm_config_update_notifier: "false", VTABLE_HUB_URL: url } };
}

/**
 * One MCP session. The shim must start a hub to answer, and its output must end with it although the hub lives on.
 * @param {import("node:child_process").ChildProcessWithoutNullStreams} shim
 */
async function askForTabs(shim) {
  const [closed, stderr] = [once(shim, "close"), text(shim.stderr)];
  const send = (/** @type {object} */ message) => shim.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "check-install", version: "1" } } });
  let answer;
  for await (const line of createInterface(shim.stdout)) {
    const message = JSON.parse(line);
    if (message.id === 1) {
      send({ method: "notifications/initialized" });
      send({ id: 2, method: "tools/call", params: { name: "page_sessions" } });
    } else {
      answer = message.result?.content[0].text;
      shim.stdin.end();
    }
  }
  assert.deepEqual(await closed, [0, null], await stderr);
  assert.deepEqual(JSON.parse(answer).tabs, [], answer);
}

/** As much of npm's registry as an installation asks for. */
async function serveRegistry() {
  /** @type {string[]} */
  const downloaded = [];
  const server = createServer((request, response) => {
    const [, name = "", part] = String(request.url).split("/");
    const tarball = tarballs.get(name);
    if (!tarball) return response.writeHead(404).end();
    if (part) {
      downloaded.push(name);
      return createReadStream(tarball).pipe(response);
    }
    const manifest = { ...manifests.get(name), dist: { tarball: `${url}/${name}/package.tgz` } };
    response.setHeader("content-type", "application/json");
    return response.end(JSON.stringify({ name, "dist-tags": { latest: manifest.version }, versions: { [manifest.version]: manifest } }));
  });
  const manifests = new Map([...tarballs].map(([name, tarball]) => [name, manifestOf(tarball)]));
  const url = await listen(server);
  return { server, url, downloaded };
}

/**
 * In a tar file, a header of 512 bytes starts with the entry's name and gives its size in octal. The content follows.
 * @param {string} tarball
 */
function manifestOf(tarball) {
  const tar = gunzipSync(readFileSync(tarball));
  const header = tar.lastIndexOf("package/package.json\0");
  const size = parseInt(tar.toString("ascii", header + 124, header + 136), 8);
  return JSON.parse(tar.toString("utf8", header + 512, header + 512 + size));
}

/** @param {import("node:http").Server} server */
async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}
