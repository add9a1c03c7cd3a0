// Leaks that the soak has found, each in a form that takes seconds to show.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { APP_TAGS, useStage } from "../support/browser.js";

const WASM_PAGE = 65_536;

describe("the bridge's memory", () => {
  const stage = useStage({ trusted: false });

  test("a call that waits for the app leaves nothing of its deadline behind", async (t) => {
    const page = await stage.visit(stage.site.add(`${APP_TAGS}<script src="${stage.hub.url}/bridge.js"></script>`), t);
    const growth = await page.evaluate(async () => {
      const { instantiate } = WebAssembly;
      let made;
      WebAssembly.instantiate = async (...args) => (made = await instantiate(...args));
      mount({ columns: baseColumns({ n: { editor: validating(async () => true) } }) });
      const bridge = await window.VTableBridge.attachBridge({ badge: false });
      async function sizeAfter(calls) {
        while (calls-- > 0) await bridge.call("vtable_edit", { tab: bridge.tab, sql: "UPDATE t1 SET n = 1 WHERE id = 'a'", dry_run: true });
        return (made.instance ?? made).exports.memory.buffer.byteLength;
      }
      const warm = await sizeAfter(100);
      return (await sizeAfter(2000)) - warm;
    });
    assert.ok(growth <= WASM_PAGE, `it grew by ${growth} bytes`);
  });
});
