// Tables long enough for the loops that take short cuts, with records that don't fit those.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { useApp } from "../support/browser.js";

describe("a long table of uneven records", () => {
  const app = useApp();
  const mountUneven = () =>
    app.mount(() => {
      class Line {
        #g = "İSTANBUL (a+b)";
        id = "getter";
        get g() { return this.#g; }
        set g(text) { this.#g = text; }
      }
      const records = Array.from({ length: 6000 }, (_, n) => ({ id: `r${n}`, n, g: `g${n % 7}` }));
      Object.assign(records, {
        3000: { g: "ΟΔΟΣ", n: -1, id: "reversed" },
        3001: { id: "short" },
        3002: { extra: "Needle", id: "longer", n: -2, g: "half \ud83d" },
        5999: new Line(),
      });
      mount({ records });
    });

  test("a search finds what lower case would, wherever the record keeps it", async () => {
    await mountUneven();
    const found = async (text) => (await app.call("vtable_find", { text })).matches.map(({ key, field }) => `${key}.${field}`).join();
    const expected = { NEEDLE: "longer.extra", "İstanbul": "getter.g", "\u0307stan": "getter.g", "(A+B)": "getter.g", "οδος": "reversed.g", "-2": "longer.n", r4321: "r4321.id", "r.321": "" };
    for (const [text, where] of Object.entries(expected)) assert.equal(await found(text), where, text);
  });

  test("a few texts, all of them, and those equal to one are the same as the app's", async () => {
    await mountUneven();
    assert.deepEqual(await app.rows("SELECT id, g FROM t WHERE id = 'reversed' OR id = 'r4321' ORDER BY n"), [["reversed", "ΟΔΟΣ"], ["r4321", "g2"]]);
    assert.deepEqual(await app.rows("SELECT id FROM t WHERE g = 'half \ufffd'"), [["longer"]]);
    const ids = await app.run(() => app.records.filter(({ g }) => g === "g3").map(({ id }) => [id]));
    assert.deepEqual(await app.rows("SELECT id FROM t WHERE g = 'g3'", { limit: 1000, max_bytes: 20_000 }), ids);
    await app.edit("UPDATE t SET g = 'new' WHERE id = 'r10'; UPDATE t SET n = 0 WHERE g = 'new'", 1);
    assert.deepEqual((await app.records())[10], { id: "r10", n: 0, g: "new" });
  });

  test("what a listener changes is reported from any record", async () => {
    await mountUneven();
    await app.run(() =>
      void app.table.on("change_cell_value", () => {
        for (const row of [2048, 3000, 3002, 5999]) app.records[row].g = "touched";
        delete app.records[4000].n;
      }),
    );
    const { side_effects } = await app.edit("UPDATE t SET n = 7 WHERE id = 'r1'", 1);
    const told = side_effects.changes.map(({ key, field, after }) => `${key}.${field} ${after}`);
    assert.deepEqual(told, ["r4000.n null", ...["r2048", "reversed", "longer", "getter"].map((id) => `${id}.g touched`)]);
  });
});
