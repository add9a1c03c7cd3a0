// The commands that npm installs, laid out as npm does. `make check-dist` tries the real packages.

import assert from "node:assert/strict";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { packageOf, stageEntry, stagePlatform } from "../../scripts/cli-packages.js";
import { platformNamed } from "../../scripts/platforms.js";
import { binary, freePort, http, launch, runHub, temporaryFolder, until } from "../support/programs.js";
import { needsUnix } from "../support/systems.js";
import { connectShim } from "./mcp-client.js";

const PLATFORM = { ...platformNamed(), folder: dirname(binary("vtable-hub")) };

/** The entry package alone. `platformFolder` is where npm would put the programs' package. */
function entry() {
  const folder = join(realpathSync(temporaryFolder()), "my programs/node_modules/vtable-bridge-cli");
  mkdirSync(folder, { recursive: true });
  stageEntry(folder, "1.2.3");
  const script = (name) => join(folder, `bin/${name}.js`);
  const run = (name, args, options) => launch(process.execPath, [script(name), ...args], options);
  return { script, run, platformFolder: join(folder, "node_modules", packageOf(PLATFORM)) };
}

const installed = entry();
stagePlatform(installed.platformFolder, "1.2.3", PLATFORM);

async function vacancy(t) {
  const [port, home] = [await freePort(), temporaryFolder()];
  t.after(() => runHub(["--port", String(port), "stop"], { home }));
  return { port, home, url: `http://127.0.0.1:${port}` };
}

test("arguments, output and exit codes are the program's own", async () => {
  for (const args of [["--version"], ["--no such 'flag' $HOME"], ["--port", String(await freePort()), "status"]]) {
    assert.deepEqual(await installed.run("vtable-hub", args).exited, await runHub(args));
  }
});

test("the registration names the shim itself, which needs no PATH to start its hub", async (t) => {
  const { stdout } = await installed.run("vtable-hub", ["config", "cursor"]).exited;
  const { command } = JSON.parse(stdout).mcpServers.vtable;
  assert.equal(command, join(installed.platformFolder, "bin", basename(binary("vtable-shim"))));
  const shim = await connectShim(t, await vacancy(t), { program: command, env: { PATH: "" } });
  assert.deepEqual((await shim.call("page_sessions")).tabs, []);
});

test("the shim's command ends cleanly on end of input, SIGINT and SIGTERM, and its hub stays", needsUnix("signals"), async (t) => {
  const place = await vacancy(t);
  for (const end of ["EOF", "SIGINT", "SIGTERM"]) {
    const shim = await connectShim(t, place, { program: installed.script("vtable-shim") });
    await shim.call("page_sessions");
    if (end === "EOF") shim.child.stdin.end();
    else shim.child.kill(end);
    const { code, stderr } = await shim.exited;
    assert.deepEqual([code, stderr], [0, ""], end);
    assert.equal((await http(place.port, "/health")).status, 200);
  }
});

test("a signal that ends the hub ends its command in the same way, whichever of the two gets it", needsUnix("signals"), async (t) => {
  const { port, home } = await vacancy(t);
  const hubPid = async () => Number(/process (\d+)/.exec((await runHub(["--port", String(port), "status"], { home })).stdout)[1]);
  for (const [signal, target] of [["SIGTERM", "command"], ["SIGHUP", "command"], ["SIGKILL", "hub"]]) {
    const { child, output, exited } = installed.run("vtable-hub", ["--port", String(port)], { home });
    await until(() => output.stdout.includes("is listening"));
    process.kill(target === "hub" ? await hubPid() : child.pid, signal);
    assert.equal((await exited).signal, signal);
    await assert.rejects(http(port, "/health"));
  }
});

test("a platform's package that is missing, of another version or damaged is named, on stderr alone", async () => {
  const { run, platformFolder } = entry();
  const refuses = async (message) => {
    const { code, stdout, stderr } = await run("vtable-shim", []).exited;
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, message);
  };
  await refuses(new RegExp(`^error: The package ${packageOf(PLATFORM)}, .* is not installed.*\n.*npm install -g`));
  mkdirSync(platformFolder, { recursive: true });
  writeFileSync(join(platformFolder, "package.json"), '{ "version": "1.2.2" }');
  await refuses(/is version 1\.2\.3, but .* is 1\.2\.2/);
  writeFileSync(join(platformFolder, "package.json"), '{ "version": "1.2.3" }');
  await refuses(/vtable-shim(\.exe)? could not be started: .*ENOENT/);
});

test("a platform without programs is told which have them", async () => {
  const elsewhere = 'data:text/javascript,Object.defineProperty(process, "arch", { value: "s390x" })';
  const { code, stderr } = await launch(process.execPath, ["--import", elsewhere, installed.script("vtable-hub")]).exited;
  assert.equal(code, 1);
  assert.match(stderr, /no programs for \w+-s390x, only for linux-x64, .*cargo/);
});
