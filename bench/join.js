// A join with a file of 500,000 lines, beside a group-by of as many rows.

import { withProducts } from "./contestants.js";
import { GROUP_BY, GROUP_BY_EXPRESSION, READ_FILE, joining } from "./jobs.js";
import { judged, printTable, race } from "./race.js";

const [ROWS, ROUNDS] = [500_000, 11];

await withProducts([{ rows: ROWS }], async (teams) => {
  const join = joining("Join with the file", 1);
  const [ofColumn = NaN, ofExpression = NaN, reading = NaN, joined = NaN] = await race([GROUP_BY, GROUP_BY_EXPRESSION, READ_FILE, join], teams, ROUNDS);
  printTable([["Read the file, ms", "Read and join it, ms", "The join alone, ms"], [reading, joined, joined - reading]]);
  /** @type {(name: string, ms: number) => (string | number)[]} */
  const line = (name, ms) => [name, ms, ...judged((joined - reading) / ms, join.goal)];
  printTable([["Group-by", "ms", "The join alone, to it", "Goal"], line("Sum of a column", ofColumn), line("Sum of an expression", ofExpression)]);
});
