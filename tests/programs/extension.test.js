// The hub's side of the browser extension: its folder, and its route, spoken to by a scripted extension.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { attach, edit, openSocket } from "../support/fake-page.js";
import { hubFor, runHub, temporaryFolder, until } from "../support/programs.js";

const ORIGIN = "https://erp.example.test";
const EXTENSION = { origin: "chrome-extension://abc", path: "/extension" };

async function install(hub, ...args) {
  const { stdout } = await runHub(["extension", "--port", String(hub.port), ...args], { home: hub.home });
  const folder = /^ {4}(.+)$/m.exec(stdout)[1];
  return { folder, stdout, ...JSON.parse(readFileSync(join(folder, ".pairing.json"), "utf8")) };
}

/** The extension's part of the handshake, for `attach`. */
const through = (token, grant) => async (hub) => {
  const link = await openSocket(hub, EXTENSION);
  const exchange = (message) => (link.socket.send(JSON.stringify(message)), once(link.socket, "message"));
  const [answer] = await exchange({ challenge: "c" });
  assert.equal(JSON.parse(answer).proof, createHmac("sha256", token).update(`vtable-hub:${hub.port}:c`).digest("hex"));
  await exchange({ token, grant: { origin: ORIGIN, mode: "write", document: "d1", browser_tab: "1", is_frame: false, ...grant } });
  return link;
};

test("the folder holds a token of its own, which is printed nowhere and opens nothing else", async (t) => {
  const hub = await hubFor(t);
  const { folder, stdout, token, version, port } = await install(hub);
  assert.deepEqual([folder, version, port], [join(hub.home, ".vtable-bridge", "extension"), 1, hub.port]);
  assert.ok(!stdout.includes(token));
  for (const name of readdirSync(folder)) {
    const content = readFileSync(join(folder, name), "utf8");
    assert.deepEqual([hub.token, hub.pageToken, token].map((own) => content.includes(own)), [false, false, name === ".pairing.json"], name);
  }
  if (process.platform !== "win32") assert.equal(statSync(join(folder, ".pairing.json")).mode & 0o077, 0);
  await assert.rejects(hub.call("page_sessions", {}, { headers: { authorization: `Bearer ${token}` } }), { code: "unauthorized" });
  await assert.rejects(attach(hub, "a", { hello: { token } }), { code: 4401 });
  await assert.rejects(openSocket(hub, { ...EXTENSION, origin: "http://localhost:5173" }), /403/);
});

test("a chosen folder is remembered, follows the hub's token, and is never one that holds other files", async (t) => {
  const [hub, chosen, taken] = [await hubFor(t), join(temporaryFolder(), "my extension"), temporaryFolder()];
  const first = await install(hub, chosen);
  assert.deepEqual([first.folder, (await install(hub)).folder], [chosen, chosen]);
  const pairedToken = () => JSON.parse(readFileSync(join(chosen, ".pairing.json"), "utf8")).token;
  const args = ["--token", "another-token-of-enough-length"];
  await hubFor(t, { home: hub.home, args });
  assert.equal(pairedToken(), first.token, "a hub on another port leaves it");
  await hub.stop();
  await attach(await hubFor(t, { home: hub.home, port: hub.port, args }), "a", { open: through(pairedToken()) });

  writeFileSync(join(taken, "manifest.json"), "mine");
  const { code, stderr } = await runHub(["extension", taken], { home: hub.home });
  assert.deepEqual([code, readFileSync(join(taken, "manifest.json"), "utf8"), existsSync(join(taken, "page.js"))], [1, "mine", false]);
  assert.match(stderr, /holds other files/);
});

test("the extension's word on the origin and the mode overrides the page's", async (t) => {
  const hub = await hubFor(t);
  const { token } = await install(hub);
  const page = await attach(hub, "a", { open: through(token, { mode: "read" }), info: { url: "https://bank.example.test/", mode: "write" } });
  const listed = async () => (await hub.call("page_sessions")).tabs.map(({ url, mode }) => [url, mode]);
  assert.deepEqual(await listed(), [[ORIGIN, "read"]]);
  page.send({ changed: { ...page.info, url: `${ORIGIN}/orders` } });
  await until(async () => String(await listed()) === `${ORIGIN}/orders,read`);
  await assert.rejects(hub.call("vtable_edit", edit("a")), { code: "denied", message: /only read https:\/\/erp/ });
  await hub.call("vtable_meta");
  assert.deepEqual(page.calls.map(({ tool }) => tool), ["vtable_meta"]);
});

test("a page can't take the id of another, even while that one is away", async (t) => {
  const hub = await hubFor(t);
  const { token } = await install(hub);
  const joinAs = (document) => attach(hub, "a", { open: through(token, { document }) });
  await (await joinAs("d1")).leave("frozen");
  await assert.rejects(joinAs("d2"), { code: 4409 });
  await joinAs("d1");
});
