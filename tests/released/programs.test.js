// The released tools, command lines and HTTP routes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { connectShim } from "../programs/mcp-client.js";
import { attach } from "../support/fake-page.js";
import { CODES } from "../support/mangle.js";
import { connectMcp } from "../support/mcp.js";
import { http, hubFor, launch, temporaryFolder } from "../support/programs.js";
import { assertHoldsSurface, shapeOf } from "../support/surface.js";

const FAMILIES = ["page", "vtable", "ui", "browser", "doc", "sheet"];

/** The facts of a tool's definition, as MCP lists it. Descriptions are free to change. */
function factsOfTool({ inputSchema: { properties = {}, required = [] }, annotations }) {
  const ofArgument = ([name, { type, items, enum: values = [] }]) => [
    `${name}: ${type}${items ? ` of ${items.type}` : ""}`,
    ...values.map((value) => `${name} may be ${value}`),
  ];
  return [
    // One fact, so that a new required argument counts as a change.
    `requires: ${required.toSorted().join(", ") || "nothing"}`,
    annotations.readOnlyHint ? "only reads" : "is not read-only",
    ...Object.entries(properties).flatMap(ofArgument),
  ];
}

test("the tools, their arguments and their families, the resources, and the error codes", async (t) => {
  const hub = await hubFor(t);
  const shimWith = (...args) => connectShim(t, hub, { args });
  const toolsWith = async (...args) => (await (await shimWith(...args)).request("tools/list")).tools;
  const found = { "error codes": CODES, "listed by default": (await toolsWith()).map(({ name }) => name) };
  for (const family of FAMILIES) {
    for (const tool of await toolsWith("--tools", family)) found[tool.name] = [`in the family ${family}`, ...factsOfTool(tool)];
  }
  const { resources } = await (await shimWith()).request("resources/list");
  found.resources = resources.map(({ uri, mimeType }) => `${uri}: ${mimeType}`);
  assertHoldsSurface("tools", found);
});

/** The commands, flags and positional arguments that a short help lists, with their values and variables. */
function factsOfHelp(help) {
  const commands = [...(/^Commands:\n((?: .*\n)+)/m.exec(help)?.[1] ?? "").matchAll(/^ {2}(\S+)/gm)].map(([, name]) => name);
  const facts = [...help.matchAll(/^ +(?:(-\w), )?(--[\w-]+|[<[][A-Z]+[>\]])( <\w+>)?(.*)/gm)].flatMap(([, short, name, value, text]) => [
    value ? `${name} takes a value` : name,
    ...(short ? [`${name} is also ${short}`] : []),
    ...(/\[possible values: (.*?)\]/.exec(text)?.[1].split(", ") ?? []).map((choice) => `${name} may be ${choice}`),
    ...[...text.matchAll(/(?:\[env: |\$)([A-Z_]+)/g)].map(([, variable]) => `${name} falls back on ${variable}`),
  ]);
  // One fact, so that a new required argument counts as a change.
  const required = /^Usage: (.*)/m.exec(help)[1].match(/<\w+>/g) ?? [];
  return { commands, facts: [`requires ${required.length} arguments`, ...commands.map((name) => `command ${name}`), ...facts] };
}

test("the commands and flags of the hub and the shim", async () => {
  const found = {};
  async function explore(program, ...words) {
    const { code, stdout, stderr } = await launch(program, [...words, "-h"]).exited;
    assert.equal(code, 0, stderr);
    const { commands, facts } = factsOfHelp(stdout);
    found[[program, ...words].join(" ")] = facts;
    for (const command of commands.filter((name) => name !== "help")) await explore(program, ...words, command);
  }
  await explore("vtable-hub");
  await explore("vtable-shim");
  assertHoldsSurface("commands", found);
});

test("the HTTP routes", async (t) => {
  const hub = await hubFor(t, { args: ["--audit-log", `${temporaryFolder()}/audit.jsonl`, "--allow-origin", "https://app.test"] });
  const found = {};
  function note(subject, { status, headers, body }) {
    const type = headers["content-type"]?.split(";")[0] ?? "nothing";
    // The tools' schemas are held above.
    const keys = type === "application/json" ? shapeOf(JSON.parse(body)).filter((fact) => !fact.includes("inputSchema.")) : [];
    found[subject] = [`answers ${status} with ${type}`, ...keys];
  }
  const page = await attach(hub, "a");
  found["WebSocket /bridge"] = [`gives a page the role ${page.roles[0]}`];
  for (const path of ["/health", "/health?challenge=1", "/bridge.js", "/llms.txt", "/_hub", "/_hub/", "/api/tools", "/api/status", "/mcp"]) {
    note(`GET ${path} with no token`, await http(hub.port, path));
  }
  for (const path of ["/api/tools", "/api/tools?tools=doc,sheet", "/api/status"]) {
    note(`GET ${path}`, await http(hub.port, path, { headers: { authorization: `Bearer ${hub.token}` } }));
  }
  note("POST /api/call", await hub.post('{"tool": "page_sessions"}'));
  note("POST /api/call that is refused", await hub.post('{"tool": "vtable_query"}'));
  for (const query of ["", "?tools=doc"]) {
    found[`MCP at /mcp${query}`] = (await (await connectMcp(t, hub, { query })).listTools()).tools.map(({ name }) => `lists ${name}`);
  }
  assertHoldsSurface("routes", found);
});
