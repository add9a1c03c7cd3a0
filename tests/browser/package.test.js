// The npm package, from its packed tarball, in a Vite and React app.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { promisify } from "node:util";
import ts from "typescript";
import { build, createServer, preview } from "vite";
import { bridgeTag, tabsOf, useStage } from "../support/browser.js";
import { binary, http, temporaryFolder, until } from "../support/programs.js";
import { assertHoldsSurface } from "../support/surface.js";

const ROOT = join(import.meta.dirname, "../..");
const root = temporaryFolder();
const run = async (program, ...args) => (await promisify(execFile)(program, args, { cwd: root })).stdout.trim();
const LOCAL = { host: "127.0.0.1", port: 0 };

/** The members of each type that a declaration file exports, and the strings of each union. */
function factsOfTypes(path) {
  const { statements } = ts.createSourceFile(path, readFileSync(path, "utf8"), ts.ScriptTarget.Latest);
  const ofMember = ({ name, questionToken }) => `${name.text} is ${questionToken ? "optional" : "required"}`;
  const factsOf = ({ members, type }) => members?.map(ofMember) ?? type.types?.filter(ts.isLiteralTypeNode).map(({ literal }) => `may be ${literal.text}`) ?? [];
  const types = statements.filter((statement) => ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement));
  return Object.fromEntries(types.map((type) => [`type ${type.name.text}`, ["is declared", ...factsOf(type)]]));
}

describe("the npm package", () => {
  const stage = useStage({ trusted: false });
  const linked = (address) => `${address}?${new URLSearchParams({ url: `ws://127.0.0.1:${stage.hub.port}/bridge`, token: stage.hub.pageToken })}`;

  before(async () => {
    cpSync(join(ROOT, "tests/support/vite-app"), root, { recursive: true });
    writeFileSync(join(root, "package.json"), JSON.stringify({ type: "module" }));
    const tarball = await run(process.execPath, join(ROOT, "scripts/package.js"), root, binary("vtable-hub"));
    await run("npm", "install", "--offline", "--no-audit", "--cache", temporaryFolder(), tarball);
    for (const name of ["react", "react-dom", "@types"]) symlinkSync(join(ROOT, "node_modules", name), join(root, "node_modules", name));
  });

  async function serve(t, starting) {
    const server = await starting;
    t.after(() => server.close());
    return server.resolvedUrls.local[0];
  }

  async function worksAndDetaches(page, mounts) {
    const shows = (text) => page.getByText(text, { exact: true }).waitFor();
    await shows("primary 0");
    assert.deepEqual([await page.evaluate(() => window.mounts), (await tabsOf(stage.hub)).length], [mounts, 1]);
    assert.deepEqual((await page.call("page_tools")).tools.map(({ name }) => name), ["add"]);
    await page.call("page_call", { name: "add", arguments: '{"by": 2}' });
    await shows("primary 2");
    await page.getByText("Toggle").click();
    await until(async () => (await tabsOf(stage.hub)).length === 0);
    await page.getByText("Toggle").click();
    await shows("primary 0");
    assert.deepEqual([(await tabsOf(stage.hub)).map(({ tab }) => tab), page.crashes], [[page.tab], []]);
  }

  test("the app passes tsc against its types", () => run(process.execPath, join(ROOT, "node_modules/typescript/bin/tsc"), "-p", root));

  test("on a server, importing it adds no global, and attachBridge says why it can't", async () => {
    const script = `
      const before = Reflect.ownKeys(globalThis);
      const { attachBridge } = await import("vtable-bridge");
      const { code } = await attachBridge().catch((error) => error);
      console.log(code, Reflect.ownKeys(globalThis).length - before.length);`;
    assert.equal(await run(process.execPath, "--input-type=module", "--eval", script), "unsupported 0");
  });

  test("it has the conformance test and Tabulator's adapter", async () => {
    const script = `
      const [{ checkAdapter }, { tabulatorAdapter }] = [await import("vtable-bridge/conformance"), await import("vtable-bridge/tabulator")];
      console.log((await checkAdapter(tabulatorAdapter({ registry: { tables: [] } }))).checks[0].cause);`;
    assert.equal(await run(process.execPath, "--input-type=module", "--eval", script), "`grids` does not list the grid.");
  });

  test("its definitions are the hub's, less what takes a hub", async () => {
    const { toolDefinitions } = await import(join(root, "node_modules/vtable-bridge/index.js"));
    const { tools } = JSON.parse((await http(stage.hub.port, "/api/tools", { headers: { authorization: `Bearer ${stage.hub.token}` } })).body);
    const named = (list, wanted) => list.find(({ name }) => name === wanted);
    for (const name of ["page_sessions", "browser_open", "vtable_export", "vtable_drop_files"]) assert.equal(named(toolDefinitions, name), undefined);
    const [own, hubs] = [toolDefinitions, tools].map((list) => named(list, "page_call"));
    delete hubs.inputSchema.properties.tab;
    assert.deepEqual(own, { ...hubs, inputSchema: { ...hubs.inputSchema, required: ["name"] } });
    const parameters = toolDefinitions.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties));
    assert.deepEqual(["sql", "tab", "files", "path"].filter((name) => parameters.includes(name)), ["sql"]);
  });

  test("it has the exports and the types that were released", async () => {
    const folder = join(root, "node_modules/vtable-bridge");
    const found = factsOfTypes(join(folder, "index.d.ts"));
    for (const [name, value] of Object.entries(await import(join(folder, "index.js")))) {
      found[name] = Array.isArray(value) ? value.map((tool) => `lists ${tool.name}`) : [typeof value];
    }
    assertHoldsSurface("package", found);
  });

  test("in development, StrictMode's double mount makes one tab", async (t) => {
    const address = await serve(t, createServer({ root, logLevel: "error", server: LOCAL }).then((server) => server.listen()));
    await worksAndDetaches(await stage.attach(linked(address), t), 2);
  });

  describe("built for production", () => {
    before(async () => {
      // The development server has set it for the whole process.
      process.env.NODE_ENV = "production";
      await build({ root, logLevel: "error" });
      writeFileSync(join(root, "dist/tagged.html"), readFileSync(join(root, "dist/index.html"), "utf8") + bridgeTag(stage.hub));
    });
    const serveBuild = (t) => serve(t, preview({ root, logLevel: "error", preview: LOCAL }));
    const ownBridges = (page) => page.evaluate(() => performance.getEntriesByType("resource").filter(({ name }) => name.includes("/assets/bridge")).length);

    test("it works alone", async (t) => {
      const page = await stage.attach(linked(await serveBuild(t)), t);
      await worksAndDetaches(page, 1);
      assert.equal(await ownBridges(page), 1);
    });

    test("its types have every option that the bridge takes", async (t) => {
      const page = await stage.attach(linked(await serveBuild(t)), t);
      const { message } = await page.evaluate(() => window.VTableBridge.attachBridge({ unknown: 1 }).catch(({ message }) => ({ message })));
      const types = readFileSync(join(root, "node_modules/vtable-bridge/index.d.ts"), "utf8");
      const options = /It takes: (.*)\.$/.exec(message)[1].split(", ");
      assert.deepEqual(options.filter((name) => !new RegExp(`^  ${name}[?:]`, "m").test(types)), []);
    });

    test("beside a script tag it joins that tab, and never loads its own bridge", async (t) => {
      const page = await stage.attach(`${await serveBuild(t)}tagged.html`, t);
      await worksAndDetaches(page, 1);
      assert.equal(await ownBridges(page), 0);
    });
  });
});
