// The product in grids that cost more than a plain VTable: with a total row, with columns that fit their text, and AG Grid.

import { AG_GRID, AUTO_WIDTH, PLAIN, WITH_TOTAL_ROW } from "./apps.js";
import { withProducts } from "./contestants.js";
import { JOBS, LARGE_EDIT } from "./jobs.js";
import { judged, printTable, race } from "./race.js";

const [ROWS, ROUNDS] = [100_000, 7];

await withProducts([PLAIN, WITH_TOTAL_ROW, AUTO_WIDTH].map((app) => ({ rows: ROWS, app })), async (teams) => {
  const [plain = NaN, ...others] = await race([LARGE_EDIT], teams, ROUNDS);
  const lines = ["With a total row", "With `widthMode: 'autoWidth'`"].map((name, index) => {
    const ms = others[index] ?? NaN;
    return [name, ms, ...judged(ms / plain, LARGE_EDIT.goal)];
  });
  printTable([["VTable", `${LARGE_EDIT.name}, ms`, "Ratio to plain", "Goal"], ["Plain", plain, "", ""], ...lines]);
});

await withProducts([PLAIN, AG_GRID].map((app) => ({ rows: ROWS, app })), async (teams) => {
  const lines = [];
  for (const job of JOBS) lines.push([`${job.name}, ms`, ...(await race([job], teams, ROUNDS))]);
  printTable([["Job", "VTable", "AG Grid"], ...lines]);
});
