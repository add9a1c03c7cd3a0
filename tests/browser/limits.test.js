// The limits in docs/limits.md that no other test reaches. After each refusal the next call works.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { useApp } from "../support/browser.js";
import { connectMcp } from "../support/mcp.js";
import { temporaryFolder } from "../support/programs.js";

const folder = temporaryFolder();

describe("limits", () => {
  const app = useApp({ hubArgs: ["--out-dir", folder] });

  test("SQL that is too deep, too long or too large is refused", async () => {
    await app.mount(() => mount());
    const chain = (count, link) => Array(count).fill(link).join("");
    for (const [sql, code, message] of [
      [`SELECT 1${chain(300, " OR n")} FROM t`, "sql_error", /300/],
      [`SELECT 1${chain(5000, " UNION SELECT 1")}`, "sql_error", /./],
      [`SELECT json('${chain(5000, "[")}${chain(5000, "]")}')`, "sql_error", /JSON/],
      [`SELECT g LIKE '${chain(1001, "%")}' FROM t`, "sql_error", /LIKE/],
      ["SELECT length(zeroblob(8 * 1024 * 1024 + 1))", "too_large", /./],
    ]) {
      await assert.rejects(app.rows(sql), { code, message }, sql.slice(0, 40));
      assert.deepEqual(await app.rows("SELECT count(*) FROM t"), [[5]]);
    }
    assert.deepEqual(await app.rows(`SELECT 1${chain(290, " OR n")}, length(zeroblob(8 * 1024 * 1024)) FROM t LIMIT 1`), [[1, 8 << 20]]);
  });

  test("an edit of too many cells is refused", async () => {
    await app.mount(() => mount({ records: Array.from({ length: 125_001 }, (_, id) => ({ id, n: 0, g: "x" })) }));
    await assert.rejects(app.edit("UPDATE t SET n = 1, g = 'y'", 125_001), { code: "too_large", message: /250000/ });
    await app.edit("UPDATE t SET n = 1 WHERE id = 7", 1);
    assert.deepEqual(await app.run(() => [app.records.filter(({ n, g }) => n !== 0 || g !== "x").length, app.events.length]), [1, 1]);
  });

  test("fields past the limit are left out, with a note", async () => {
    await app.mount(() => mount({ records: [Object.fromEntries([["id", "a"], ...Array.from({ length: 1200 }, (_, index) => [`k${index}`, index])])] }));
    const { columns, notes } = await app.call("vtable_query", { sql: "SELECT * FROM t", max_bytes: 100_000 });
    assert.equal(columns.length, 990);
    assert.match(notes.join(), /990/);
  });

  for (const transport of ["stdio", "HTTP"]) {
    test(`a result past what the client takes is cut with a notice, and loses no row, over ${transport}`, async (t) => {
      await app.mount(() => mount({ records: Array.from({ length: 900 }, (_, id) => ({ id, n: 0, g: '"仓库"'.repeat(10) })) }));
      const client = await connectMcp(t, app.stage.hub, { transport, name: "codex-mcp-client" });
      const query = (sql, offset) => client.call("vtable_query", { sql, offset, limit: 1000, max_bytes: 1_000_000 });
      const ids = [];
      for (let offset = 0; offset !== undefined; ) {
        const result = await query("SELECT id, g FROM t", offset);
        offset = result.next_offset;
        assert.equal(Object.keys(result)[0], "notice");
        assert.ok(Buffer.byteLength(JSON.stringify(result)) < 11_200);
        assert.equal(/offset (\d+)/.exec(result.notice)?.[1], offset?.toString());
        ids.push(...result.rows.map(([id]) => id));
      }
      assert.deepEqual(ids, [...Array(900).keys()]);
      await assert.rejects(query("SELECT group_concat(g) FROM t"), { code: "too_large", message: /^max_bytes was lowered(?!.*Raise).*substr/ });
    });
  }

  test("too many files in one call are refused", async () => {
    await app.mount(() => mount());
    writeFileSync(join(folder, "a.csv"), "k\n1\n");
    await assert.rejects(app.rows("SELECT 1", { files: Array(17).fill("a.csv") }), { code: "too_large", message: /16/ });
    assert.deepEqual(await app.rows("SELECT k FROM f16", { files: Array(16).fill("a.csv") }), [[1]]);
  });
});
