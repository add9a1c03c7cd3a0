// Each job as the product's call and as the script that an ideal agent would give a peer, with the right answer.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOME } from "./contestants.js";

/** @typedef {import("./records.js").Line} Line */

/**
 * @typedef {object} Task
 * @property {string} tool
 * @property {Record<string, unknown>} args
 * @property {(result: any) => unknown} answer picks what `script` returns out of the tool's result
 * @property {string} script the body of an async function
 * @property {unknown} expected
 * @property {[expression: string, expected: unknown]} [effect] what the app must hold afterwards
 */

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {number} goal the ratio to what it is measured against
 * @property {number} [frames] how many the product waits for the app's answer
 * @property {(round: number, records: Line[], table: string) => Task} task differs in each round
 */

const QTY = 7;

/**
 * A record far from the last round's.
 * @param {number} round
 * @param {Line[]} records
 */
const indexFor = (round, records) => Math.floor(((round * 0.381966 + 0.3) % 1) * (records.length - 100));

/** @type {(name: string, goal: number, width: number, height: number) => Job} */
const reading = (name, goal, width, height) => ({
  name,
  goal,
  task(round, records) {
    const index = indexFor(round, records);
    return {
      tool: "vtable_read_cells",
      args: { col: 0, row: index + 1, width, height, max_bytes: 20_000 },
      answer: ({ rows }) => rows,
      script: `return Array.from({ length: ${height} }, (_, row) => Array.from({ length: ${width} }, (_, col) => table.getCellValue(col, ${index + 1} + row)))`,
      expected: records.slice(index, index + height).map((record) => Object.values(record).slice(0, width)),
    };
  },
});

/** @type {(name: string, goal: number, choose: (round: number, records: Line[]) => ["id" | "bin", (string | number)[]]) => Job} */
const editing = (name, goal, choose) => ({
  name,
  goal,
  frames: 2,
  task(round, records, table) {
    const [field, keys] = choose(round, records);
    const [literals, qty] = [keys.map((key) => JSON.stringify(key).replaceAll('"', "'")), 1000 * (round + 1) + Number(field === "id")];
    const matched = records.filter((record) => keys.includes(record[field]));
    for (const record of matched) record.qty = qty;
    return {
      tool: "vtable_edit",
      args: { sql: `UPDATE ${table} SET qty = ${qty} WHERE ${literals.map((literal) => `${field} = ${literal}`).join(" OR ")}`, expect_records: matched.length },
      answer: ({ updated }) => updated,
      script: `let count = 0;
        for (let index = 0; index < records.length; index++) {
          if (${literals.map((literal) => `records[index].${field} !== ${literal}`).join(" && ")}) continue;
          table.changeCellValue(${QTY}, index + 1, ${qty});
          if (++count === ${matched.length}) break;
        }
        return count`,
      expected: matched.length,
      effect: [`[records.filter(({ qty }) => qty === ${qty}).map(({ id }) => id), heard.changes + (heard.changes = 0)]`, [matched.map(({ id }) => id), matched.length]],
    };
  },
});

/** @type {(name: string, summed: string) => Job} `summed` means the same in SQL and in JavaScript, and equals `qty`. */
const grouping = (name, summed) => ({
  name,
  goal: 2.5,
  task(round, records, table) {
    const [least, sums] = [10 + round, new Map()];
    for (const { customer, qty } of records.filter(({ price }) => price > least)) sums.set(customer, (sums.get(customer) ?? 0) + qty);
    return {
      tool: "vtable_query",
      args: { sql: `SELECT customer, sum(${summed}) FROM ${table} WHERE price > ${least} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20` },
      answer: ({ rows }) => rows,
      script: `const sums = new Map();
        for (const { customer, qty, price } of records) if (price > ${least}) sums.set(customer, (sums.get(customer) ?? 0) + ${summed});
        return [...sums].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).slice(0, 20)`,
      expected: [...sums].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).slice(0, 20),
    };
  },
});

export const GROUP_BY = grouping("Filter, group-by sum, top 20", "qty");
export const GROUP_BY_EXPRESSION = grouping("The same with the sum of an expression", "qty * 1");

/**
 * The job with a script that then waits as the product does. Its rounds are others than the job's own.
 * @param {Job} job
 * @returns {Job}
 */
export const withFrames = (job) => ({
  ...job,
  task(round, records, table) {
    const task = job.task(round + 50, records, table);
    const script = `const answer = await (async () => { ${task.script} })();
      for (let frame = 0; frame < ${job.frames}; frame++) await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      return answer`;
    return { ...task, script };
  },
});

export const LARGE_EDIT = editing("Edit 2,000 cells", 2, (round) => ["bin", [2 * round, 2 * round + 1]]);

/**
 * A query on a file that lists some of the records' ids, in the other order.
 * @param {Line[]} listed
 * @param {number} counted what the file says of each
 * @param {string} sql
 * @param {number} sum what it must give beside their count
 * @returns {Task}
 */
function queryWithFile(listed, counted, sql, sum) {
  const folder = join(HOME, ".vtable-bridge/files");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "counts.csv"), ["id,counted", ...listed.toReversed().map(({ id }) => `${id},${counted}`)].join("\n"));
  return { tool: "vtable_query", args: { sql, files: ["counts.csv"] }, answer: ({ rows }) => rows, script: "", expected: [[listed.length, sum]] };
}

/** @type {Job} */
export const READ_FILE = {
  name: "Read the file",
  goal: NaN,
  task: (round, records) => queryWithFile(records, round + 1, "SELECT count(id), sum(counted) FROM f1", records.length * (round + 1)),
};

/** @type {(name: string, step: number) => Job} The file has every `step`th record. */
export const joining = (name, step) => ({
  name,
  goal: 3,
  task(round, records, table) {
    const listed = records.filter((_, index) => index % step === 0);
    const sql = `SELECT count(*), sum(qty - counted) FROM ${table} JOIN f1 ON f1.id = ${table}.id`;
    return queryWithFile(listed, round + 1, sql, listed.reduce((sum, { qty }) => sum + qty - round - 1, 0));
  },
});

/** @type {Job[]} Their goals are ratios to the fastest tuned peer. */
export const JOBS = [
  reading("Read one cell", 0.7, 1, 1),
  reading("Read 100 × 10", 1, 10, 100),
  {
    name: "Find a text in any column",
    goal: 0.8,
    task(round, records) {
      const text = `TICKET T${997 * (round + 1)}.`;
      const isMatch = (/** @type {unknown} */ value) => String(value).toUpperCase().includes(text);
      return {
        tool: "vtable_find",
        args: { text },
        answer: ({ matches }) => matches.map((/** @type {any} */ { _row, field }) => [_row, field]),
        script: `const found = [], pattern = /${text.replace(".", "\\.")}/i;
          for (let row = 0; row < records.length; row++) {
            const record = records[row];
            for (const field in record) if (typeof record[field] === "string" && pattern.test(record[field])) found.push([row, field]);
          }
          return found`,
        expected: records.flatMap((record, row) => Object.entries(record).flatMap(([field, value]) => (isMatch(value) ? [[row, field]] : []))),
      };
    },
  },
  GROUP_BY,
  editing("Edit one record by key", 3, (round, records) => ["id", [records[indexFor(round, records)]?.id ?? ""]]),
  editing("Edit 1,000 cells", 4, (round) => ["bin", [round]]),
  {
    name: "Scroll and verified click",
    goal: 2,
    frames: 3,
    task(round, records) {
      const [col, row] = [2, indexFor(round + 0.5, records) + 1];
      return {
        tool: "vtable_cell_click",
        args: { col, row },
        answer: ({ verified }) => verified,
        script: `table.scrollToCell({ col: ${col}, row: ${row} });
          await new Promise(requestAnimationFrame);
          const box = table.getCellRelativeRect(${col}, ${row}), frame = table.canvas.getBoundingClientRect();
          const at = { clientX: frame.x + box.left + box.width / 2, clientY: frame.y + box.top + box.height / 2 };
          for (const type of ["pointermove", "pointerdown", "pointerup"]) {
            table.canvas.dispatchEvent(new PointerEvent(type, { ...at, bubbles: true, pointerType: "mouse", isPrimary: true, buttons: +(type === "pointerdown") }));
          }
          return heard.clicked?.[1] === ${row}`,
        expected: true,
        effect: ["heard.clicked", [col, row]],
      };
    },
  },
];
