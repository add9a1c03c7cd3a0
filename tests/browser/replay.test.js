// `vtable-hub run` on files written by hand.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { launchBrowser } from "../../scripts/browser.js";
import { APP_TAGS, startSite } from "../support/browser.js";
import { auditLines } from "../support/logs.js";
import { freePort, temporaryFolder } from "../support/programs.js";
import { runSteps } from "../support/replaying.js";

const click = (name, more) => ({ tool: "ui_interact", args: { action: "click", role: "button", name }, ...more });
const query = (sql, rows) => ({ tool: "vtable_query", args: { sql }, expect: { rows } });

/** What the browser's XML parser makes of a report: each case's name, and its children's tags and texts. */
async function parseJunit(xml) {
  const browser = await launchBrowser();
  const parse = (xml) =>
    [...new DOMParser().parseFromString(xml, "text/xml").querySelectorAll("testcase, parsererror")].map((node) => ({
      name: node.getAttribute("name"),
      ...Object.fromEntries([...node.querySelectorAll("*")].map((child) => [child.tagName, child.textContent])),
    }));
  return (await browser.newPage()).evaluate(parse, xml).finally(() => browser.close());
}

describe("vtable-hub run", () => {
  let site;
  before(async () => (site = await startSite()));
  after(() => site.stop());

  test("waits for a late grid and a late toast, and acts only once", async () => {
    const url = site.add(`${APP_TAGS}<button>Add</button><script>
      setTimeout(() => mount(), 1500);
      document.querySelector("button").onclick = () => {
        app.records[0].n++;
        setTimeout(() => document.body.insertAdjacentHTML("beforeend", '<div role="alert" style="position:fixed;top:0;right:0">Added</div>'), 3000);
      };
    </script>`);
    const { code, said } = await runSteps(url, [
      { tool: "vtable_cell_type", args: { field: "n", where: "id = 'a'", text: "7" }, expect: { accepted: true } },
      click("Add", { expect: { overlays: { $contains: { text: "Added" } } } }),
      query("SELECT n + 0 FROM t1 WHERE id = 'a'", [[8]]),
      { tool: "vtable_edit", args: { sql: "UPDATE t1 SET id = 'z' WHERE id = 'a'", expect_records: 1 }, error: "not_editable" },
    ]);
    assert.equal(code, 0, said);
    assert.match(said, /ok {3}4\/4 .*\n4 passed, 0 failed, 0 skipped/);
  });

  test("reports a failure as text, without the environment's values, and leaves no browser", async () => {
    const [secret, scratch] = ['s3cret "word"', temporaryFolder()];
    const url = site.add(`<input aria-label="Note" oninput="this.value = '</failure><b>&\\uffff ' + this.value">`);
    const fill = { action: "fill", role: "textbox", name: "Note", value: { $env: "NOTE" } };
    const steps = [{ name: "Fill <it>", tool: "ui_interact", args: fill, expect: { element: { value: "x" } } }, click("Never")];
    const { code, said, junit, folder } = await runSteps(url, steps, { env: { NOTE: secret, TMPDIR: scratch } });
    assert.equal(code, 1, said);
    assert.doesNotMatch(said + junit, /s3cret/);
    const [failed, skipped, ...others] = await parseJunit(junit);
    assert.deepEqual([failed.name, skipped.skipped, others], ["1. Fill <it>", "", []]);
    assert.match(failed.failure, /differs at element.value\nexpected: "x"\nactual: +"<\/failure><b>&\ufffd \*\*\*"/);
    assert.equal(failed["system-out"], `[[ATTACHMENT|${join(folder, "steps.failure.png")}]]`);
    assert.deepEqual([existsSync(join(folder, "steps.failure.png")), readdirSync(scratch)], [true, []]);
  });

  test("fails a step that should have been refused", async () => {
    const { code, said } = await runSteps(site.add("<button>Pay</button>"), [click("Pay", { error: "not_editable" })]);
    assert.equal(code, 1, said);
    assert.match(said, /should have been refused with not_editable/);
  });

  test("the guards of config.toml hold for a replay too", async () => {
    const home = temporaryFolder();
    mkdirSync(join(home, ".vtable-bridge"));
    writeFileSync(join(home, ".vtable-bridge/config.toml"), 'version = 1\nread_only = true\naudit_log = "~/audit.jsonl"');
    const { code, said } = await runSteps(site.add("<button>Pay</button>"), [click("Pay")], { home });
    assert.equal(code, 1, said);
    assert.deepEqual(auditLines(join(home, "audit.jsonl")).map(({ outcome }) => outcome), ["denied"]);
  });

  test("exits with 2 when it can't run, and checks the file before it looks for a browser", async () => {
    const env = { CHROME_PATH: join(temporaryFolder(), "no-browser") };
    const [url, fine] = [site.add("Hello"), { tool: "ui_wait", args: { text: "Hello" } }];
    for (const [run, cause] of [
      [() => runSteps(url, [fine, { tool: "ui_interact", args: { action: "click", ref: "e1" } }], { env }), /step 2: `ref`.*`role` and `name`/],
      [() => runSteps(url, [fine], { env }), /no-browser/],
      [async () => runSteps(url, [fine], { args: [`http://127.0.0.1:${await freePort()}/`] }), /REFUSED/],
    ]) {
      const { code, stderr, junit } = await run();
      assert.equal(code, 2, stderr);
      assert.match(stderr, cause);
      assert.match(junit, /errors="1"/);
    }
  });
});
