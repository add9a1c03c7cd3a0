// Today's programs open the files that released ones wrote. Never edit a sample: it stands for those that users have.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connectShim } from "../programs/mcp-client.js";
import { APP_TAGS, useStage } from "../support/browser.js";
import { attach } from "../support/fake-page.js";
import { auditLines } from "../support/logs.js";
import { managingHub, useSite } from "../support/managed.js";
import { hubAt, hubFor, runHub, storedToken, temporaryFolder, until } from "../support/programs.js";
import { readJson, runReplay } from "../support/replaying.js";

const SAMPLES = join(import.meta.dirname, "samples");
const sample = (name) => readFileSync(join(SAMPLES, name), "utf8");

test("token files", async (t) => {
  const home = temporaryFolder();
  const names = ["agent-token", "page-token"];
  for (const name of names) cpSync(join(SAMPLES, name), join(home, ".vtable-bridge", name));
  const [token, pageToken] = names.map((name) => sample(name).trim());
  const hub = hubAt({ port: (await hubFor(t, { home })).port, home, token, pageToken });
  await attach(hub, "a");
  for (const agent of [hub, await connectShim(t, hub)]) assert.equal((await agent.call("vtable_meta")).tab, "a");
  assert.equal((await runHub(["status", "--url", hub.url], { home })).code, 0);
  assert.deepEqual(names.map((name) => storedToken(home, name)), [token, pageToken]);
});

test("the allowed origins, and where the extension is", async (t) => {
  const [home, folder] = [temporaryFolder(), temporaryFolder()];
  cpSync(join(SAMPLES, "allowed-origins.toml"), join(home, ".vtable-bridge", "allowed-origins.toml"));
  writeFileSync(join(home, ".vtable-bridge", "extension.json"), sample("extension.json").replace('"FOLDER"', JSON.stringify(folder)));
  const page = await attach(await hubFor(t, { home }), "a", { origin: "https://erp.example.test" });
  assert.deepEqual(await until(() => page.roles.length > 0 && page.roles), ["primary"]);
  await runHub(["extension"], { home });
  assert.equal(readJson(folder, "manifest.json").name, "VTable Bridge");
});

describe("a login and a replay", () => {
  const site = useSite();

  /** The app that they were saved from. Its title and its first record tell who is signed in. */
  const app = () =>
    site.addHandler(({ headers }, response) =>
      response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(`${APP_TAGS}<body>
        <label>PIN <input type="password"></label>
        <button onclick="document.body.insertAdjacentHTML('beforeend', '<p role=alert style=position:fixed;top:0;right:0>Saved</p>')">Save</button>
        <script>
          document.title = "${headers.cookie?.split("; ").sort().join(" ")} / " + localStorage.user;
          mount({ records: baseRecords().with(0, { id: "a", n: 30, g: document.title }) });
        </script>`),
    );

  /** Storage belongs to an origin, and the site's port differs in each run. */
  function copyTo(folder, name) {
    writeFileSync(join(folder, name), sample(name).replaceAll(/127\.0\.0\.1:\d+/g, `127.0.0.1:${site.port}`));
    return join(folder, name);
  }

  // Its cookies have no expiry date, since any date would one day pass.
  test("the login signs in, and is saved again with nothing lost", async (t) => {
    const hub = await managingHub(t);
    const login = readJson(copyTo(hub.files, "login.json"));
    await hub.call("browser_session", { action: "create", name: "ann", path: "login.json" });
    assert.equal((await hub.open(app(), { session: "ann" })).title, "id=ann theme=dark / Ann 仓");
    await hub.call("browser_session", { action: "save", path: "again.json" });
    const inOrder = ({ cookies, origins }) => [cookies.toSorted((a, b) => a.name.localeCompare(b.name)), origins];
    assert.deepEqual(inOrder(readJson(hub.files, "again.json")), inOrder(login));
  });

  // The hub's own tests read a file of version 1 that has every key.
  test("each step of the recorded replay passes", async () => {
    const folder = temporaryFolder();
    copyTo(folder, "login.json");
    const file = copyTo(folder, "recorded.replay.json");
    const { code, said } = await runReplay(file, { args: [app()], env: { REPLAY_PIN: "1234" } });
    assert.equal(code, 0, said);
    assert.match(said, new RegExp(`${readJson(file).steps.length} passed, 0 failed, 0 skipped`));
  });
});

describe("an audit log", () => {
  const path = join(temporaryFolder(), "audit.jsonl");
  cpSync(join(SAMPLES, "audit.jsonl"), path);
  const stage = useStage({ trusted: false, hubArgs: ["--audit-log", path] });

  /** `value` without the keys that `model` lacks, at any depth: later releases may add keys. */
  function narrowed(value, model) {
    if (!value || !model || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map((item, index) => narrowed(item, model[index]));
    return Object.fromEntries(Object.keys(model).map((key) => [key, narrowed(value[key], model[key])]));
  }

  test("keeps its lines, and the same calls add lines that say the same", async (t) => {
    const old = auditLines(path);
    const page = await stage.openApp(t, "<script>mount()</script>");
    for (const { client, tool, args } of old) {
      await stage.hub.call(tool, { ...args, tab: page.tab }, { headers: { "vtable-client": client } }).catch(() => {});
    }
    assert.ok(readFileSync(path, "utf8").startsWith(sample("audit.jsonl")));
    // Times differ in each run, and wording is free to change.
    const lasting = (line) => ({ ...line, time: line.time.replaceAll(/\d/g, "0"), ms: typeof line.ms, message: typeof line.message });
    const expected = JSON.parse(JSON.stringify(old).replaceAll(old[0].tab, page.tab)).map(lasting);
    assert.deepEqual(narrowed(auditLines(path).slice(old.length).map(lasting), expected), expected);
  });
});
