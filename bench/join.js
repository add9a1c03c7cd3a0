// A join with a file of 500,000 lines, beside a group-by of as many rows.

import { withProducts } from "./contestants.js";
import { GROUP_BY, READ_FILE, joining } from "./jobs.js";
import { judged, printTable, race } from "./race.js";

const [ROWS, ROUNDS] = [500_000, 5];

await withProducts([{ rows: ROWS }], async (teams) => {
  const [join, times] = [joining("Join with the file", 1), /** @type {number[]} */ ([])];
  for (const job of [GROUP_BY, READ_FILE, join]) times.push(...(await race(job, teams, ROUNDS)));
  const [groupBy = NaN, reading = NaN, joined = NaN] = times;
  printTable([
    ["Group-by, ms", "Read the file, ms", "Read and join it, ms", "The join alone, to the group-by", "Goal"],
    [groupBy, reading, joined, ...judged((joined - reading) / groupBy, join.goal)],
  ]);
});
