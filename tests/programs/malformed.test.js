// A page that sends damaged messages in the middle of a call costs the hub nothing but that page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { attach, edit } from "../support/fake-page.js";
import { CODES, TIMES, mangler, wireSamples } from "../support/mangle.js";
import { randomness } from "../support/page/random.js";
import { hubFor, temporaryFolder, until } from "../support/programs.js";

test("each call ends in a result or a known code, and other tabs are served", async (t) => {
  const hub = await hubFor(t, { args: ["--out-dir", temporaryFolder(), "--audit-log", `${temporaryFolder()}/audit.jsonl`] });
  const bystander = await attach(hub, "bystander");
  const endings = new Set();
  for (let seed = 0; seed < 150 * TIMES; seed++) {
    const random = randomness(seed);
    const { text, value } = mangler(random);
    const tab = `page${seed}`;
    const page = await attach(hub, tab, { manual: true });
    await hub.call("page_attach", { tab });
    const [tool, args] = random.pick([
      ["vtable_edit", edit(tab)],
      ["ui_interact", { tab, action: "fill", ref: "e1", value: "x" }],
      ["vtable_export", { tab, table: "t1", path: `a.${random.pick(["csv", "json"])}`, overwrite: true }],
      ["ui_screenshot", { tab, path: "a.png", overwrite: true }],
    ]);
    const outcome = hub.call(tool, args).then(() => "result", ({ code }) => code);
    const call = await page.nextCall();
    for (let count = 0; count < 3; count++) {
      const sample = random.pick(wireSamples("to-hub", call.id));
      page.socket.send(random.chance(10) ? text(JSON.stringify(sample)) : JSON.stringify(random.chance(50) ? value(sample) : sample));
    }
    page.reply(call, { result: value({ tab, rows: 1, media_type: "image/png", image: "iVBORw0KGgo=" }) });
    await page.leave();
    const ending = await outcome;
    assert.ok(["result", ...CODES].includes(ending), `seed ${seed}: ${ending}`);
    endings.add(ending);
    // One of the messages may have paused all tabs, as any page can.
    bystander.send({ pause_all: false });
    await until(async () => !(await hub.call("page_sessions")).tabs[0].paused);
  }
  assert.ok(endings.has("result") && endings.has("outcome_unknown"), [...endings].join());
  assert.equal((await hub.call("vtable_meta")).tab, "bystander");
  assert.doesNotMatch(hub.output.stderr, /panicked/);
});
