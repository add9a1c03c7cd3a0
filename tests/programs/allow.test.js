// `vtable-hub allow`.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { attach } from "../support/fake-page.js";
import { freePort, hubFor, runHub, temporaryFolder } from "../support/programs.js";

const [ERP, CRM] = ["https://erp.test", "http://crm.test:8080"];
const allow = ({ port, home }, ...args) => runHub(["allow", ...args, "--port", String(port)], { home });
const listed = async (hub) => (await allow(hub)).stdout.trim().split("\n");
const fileOf = ({ home }, name = "allowed-origins.toml") => join(home, ".vtable-bridge", name);
const isRefused = (hub, origin) => assert.rejects(attach(hub, "refused", { origin }), /403/);
const noHub = async () => ({ port: await freePort(), home: temporaryFolder() });

test("a running hub admits an origin at once, and removing it disconnects only its tabs", async (t) => {
  const hub = await hubFor(t, { args: ["--allow-origin", CRM] });
  await isRefused(hub, ERP);
  assert.match((await hub.call("page_sessions")).note, /`vtable-hub allow https:\/\/erp\.test`/);
  assert.equal((await allow(hub, "HTTPS://ERP.test:443/")).code, 0);
  const page = await attach(hub, "a", { origin: ERP, manual: true });
  await Promise.all([attach(hub, "b", { origin: CRM }), attach(hub, "c")]);
  assert.equal((await hub.call("page_sessions")).note, undefined);
  await isRefused(hub, "http://erp.test");
  assert.deepEqual(await listed(hub), [ERP, `${CRM} (until the running hub stops)`]);

  const pending = assert.rejects(hub.call("vtable_meta", { tab: "a" }), { code: "tab_gone", message: /no longer allowed/ });
  await page.nextCall();
  assert.equal((await allow(hub, ERP, "--remove")).code, 0);
  await Promise.all([page.closed, pending]);
  assert.deepEqual((await hub.call("page_sessions")).tabs.map(({ tab }) => tab).sort(), ["b", "c"]);
  await isRefused(hub, ERP);
});

test("with no hub it is stored for the next, and every hub follows a removal", async (t) => {
  const place = await noHub();
  assert.match((await allow(place)).stdout, /Only pages from this computer/);
  const origins = [ERP, CRM, "https://a.test", "https://b.test"];
  await Promise.all([...origins, ERP].map((origin) => allow(place, origin)));
  assert.deepEqual((await listed(place)).sort(), origins.toSorted());
  const onAnotherPort = await hubFor(t, { home: place.home });
  const page = await attach(onAnotherPort, "a", { origin: ERP });
  await allow(place, ERP, "--remove");
  await page.closed;
  assert.match((await allow(place, ERP, "--remove")).stdout, /was not allowed/);
});

test("what it can't do is an error that says why, and config.toml is left as it is", async (t) => {
  const place = await noHub();
  const config = `version = 1\n# Ours\nallow_origin = ["${ERP}"]\n`;
  mkdirSync(fileOf(place, ""));
  writeFileSync(fileOf(place, "config.toml"), config);
  const hub = await hubFor(t, { ...place, args: ["--allow-origin", CRM] });
  for (const [args, reason] of [
    [[ERP, "--remove"], /config\.toml still allows/],
    [[CRM, "--remove"], /running hub still allows/],
    [["http://localhost:3000", "--remove"], /always allowed/],
    [["https://*.erp.test"], /no wildcard/],
    [[`${ERP}/orders`], /no path/],
    [["--remove"], /ORIGIN/],
  ]) {
    const { code, stderr } = await allow(hub, ...args);
    assert.ok(code > 0, args.join(" "));
    assert.match(stderr, reason);
  }
  await allow(hub, ERP);
  await attach(hub, "a", { origin: ERP });
  assert.equal(readFileSync(fileOf(hub, "config.toml"), "utf8"), config);
});

test("version 1 of the file is read, and a damaged one allows nothing and is not overwritten", async (t) => {
  const hub = await hubFor(t);
  const text = `version = 1\norigins = ["${ERP}"]\n`;
  writeFileSync(fileOf(hub), text);
  await attach(hub, "a", { origin: ERP });
  writeFileSync(fileOf(hub), `${text}oops`);
  await isRefused(hub, ERP);
  assert.match((await allow(hub, CRM)).stderr, /allowed-origins\.toml: line 3/);
  assert.equal(readFileSync(fileOf(hub), "utf8"), `${text}oops`);
});

test("the agent token allows no site, even where tools write beside the list", async (t) => {
  const home = temporaryFolder();
  const hub = await hubFor(t, { home, args: ["--out-dir", fileOf({ home }, "")] });
  const { code, stderr } = await allow({ port: hub.port, home: temporaryFolder() }, ERP, "--token", hub.token);
  assert.equal(code, 1);
  assert.match(stderr, /does not follow the list/);
  await attach(hub, "a");
  await assert.rejects(hub.call("vtable_export", { sql: "SELECT 1", path: "allowed-origins.toml" }), { code: "bad_path" });
  await isRefused(hub, ERP);
});
