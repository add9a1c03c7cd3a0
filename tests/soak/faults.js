// What goes wrong, and when.

import { tabsOf } from "../support/browser.js";
import { http, until } from "../support/programs.js";

export async function pidOf(hub) {
  const { body } = await http(hub.port, "/api/status", { headers: { authorization: `Bearer ${hub.token}` } });
  return JSON.parse(body).result.pid;
}

/** The tabs that the hub lists: none while it is down. */
export const listedTabs = (hub) => tabsOf(hub).catch(() => []);

/** Each `strike` breaks something, and `heal` does the user's part, if any, in mending it. */
export const FAULTS = {
  reload: { endsPage: true, strike: ({ tab }) => tab.reload(), heal: ({ tab }) => tab.awaitNewPage() },
  close: { endsPage: true, strike: ({ tab }) => tab.close(), heal: ({ tab }) => tab.open() },
  freeze: {
    strike: ({ tab }) => tab.setState("frozen"),
    async heal({ tab, hub }) {
      await until(async () => (await listedTabs(hub)).every((listed) => listed.tab !== tab.id));
      await tab.setState("active");
    },
  },
  "drop socket": { strike: ({ tab }) => tab.relay.cut() },
  "hang up": { strike: ({ agents }) => agents.forEach((agent) => agent.hangUp()) },
  // The shims start the next one, as they would for a user.
  "kill hub": {
    endsHub: true,
    strike: ({ hubPid }) => process.kill(hubPid, "SIGKILL"),
    heal: ({ agents }) => agents[0].call({ tool: "page_sessions", args: {} }),
  },
};

/** After some number of calls; while a write waits for the app's validator; between its change and its reply. */
const MOMENTS = ["any time", "validating", "applied"];

/**
 * One fault for each round. Every kind comes once before any comes again, and its moment moves on each time. So that
 * a leak has time to show, tab 0 keeps its page, and no hub is killed after `lastKill`.
 */
export function planFaults({ rounds, tabs, lastKill }, { below }) {
  const plan = [];
  for (let pass = 0; plan.length < rounds; pass++) {
    const names = Object.keys(FAULTS);
    const left = names.map((name, index) => ({ name, moment: MOMENTS[(pass + index + 2) % MOMENTS.length] }));
    while (left.length > 0) {
      const [{ name, moment }] = left.splice(below(left.length), 1);
      const { endsPage, endsHub } = FAULTS[name];
      const victim = endsPage ? 1 + below(tabs - 1) : below(tabs);
      if (!endsHub || plan.length <= lastKill) plan.push({ name, moment, victim, primary: moment === "any time" ? below(tabs) : victim });
    }
  }
  return plan.slice(0, rounds);
}
