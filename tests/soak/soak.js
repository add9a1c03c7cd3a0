// The soak: rounds of calls by all agents at once, with one fault in each. docs/stress.md has the method.

import { json } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { launchBrowser } from "../../scripts/browser.js";
import { startSite } from "../support/browser.js";
import { randomness } from "../support/page/random.js";
import { http, startHub, until } from "../support/programs.js";
import { startAgent } from "./agent.js";
import { nextCall } from "./calls.js";
import { FAULTS, listedTabs, pidOf, planFaults } from "./faults.js";
import { Ledger } from "./ledger.js";
import { CALLS_TO_JUDGE, residentBytes, trends } from "./memory.js";
import { recordServer } from "./server.js";
import { openTab, openWindow } from "./tab.js";

const AGENTS = 8;
const TABS = 4;
/** The first tabs: one whose memory is measured, and one that is reloaded and closed. */
const TABS_WITH_SERVER = 2;
const MEMORY_SAMPLES = 50;
/** How long a page is held in the middle of a write for a fault that can only finish once the page goes on. */
const HOLD_MS = 100;
/** An agent that finds no tab waits, so that refusals don't use up the run. */
const BACK_OFF_MS = 50;
const ROUND_WITHIN_MS = 150_000;

const count = (tally, key) => (tally[key] = (tally[key] ?? 0) + 1);
const range = (length) => Array.from({ length }, (_, index) => index);

class Soak {
  ledger = new Ledger();
  summary = { calls: 0, kinds: {}, outcomes: {}, faults: {}, slowestMs: 0 };
  samples = [];
  tabs = [];
  agents = [];
  /** Hears of each moment at which this round's fault could strike, with a call's number or a tab's id. */
  onMoment = () => {};

  constructor(seed) {
    this.seed = seed;
  }

  async start() {
    this.hub = await startHub();
    this.site = await startSite();
    // SIGTERM ends the run after its round, which needs the browser.
    this.browser = await launchBrowser({ handleSIGTERM: false });
    this.context = await openWindow(this.browser);
    const reportTo = this.site.addHandler(async (request, response) => {
      // A tab that is closed may not get to the end of its request.
      const report = await json(request).catch(() => undefined);
      if (report?.changes) this.ledger.reported(report);
      await this.onMoment(report?.event, report?.tab);
      response.end();
    });
    // From the site, so that a page can load while the hub is down.
    const { body } = await http(this.hub.port, "/bridge.js");
    const bridgeScript = this.site.addHandler((_, response) => response.writeHead(200, { "content-type": "text/javascript", "cache-control": "max-age=3600" }).end(body));
    const server = this.site.addHandler(recordServer((...change) => this.ledger.stored(...change)));
    await Promise.all([
      ...range(TABS).map(async (index) => (this.tabs[index] = await openTab({ ...this, reportTo, bridgeScript, ...(index < TABS_WITH_SERVER && { server }) }))),
      ...range(AGENTS).map(async (index) => (this.agents[index] = await startAgent(this.hub, index))),
    ]);
    await this.allTabsBack();
  }

  async stop() {
    await Promise.all([...this.agents.map((agent) => agent.stop()), this.browser?.close()]);
    this.tabs.forEach(({ relay }) => relay.stop());
    this.site?.stop();
    // By now it is one that a shim started.
    await pidOf(this.hub).then(process.kill, () => {});
  }

  async allTabsBack() {
    const ids = (list) => list.sort().join();
    await until(async () => ids((await listedTabs(this.hub)).map(({ tab }) => tab)) === ids(this.tabs.map(({ id }) => id)));
  }

  /** Makes calls until `last` have been made. After a refusal the agent may look at the tabs again, or not. */
  async work(agent, last, view) {
    const { summary, ledger } = this;
    while (summary.calls < last) {
      const number = ++summary.calls;
      const random = randomness(Math.imul(number, 0x85ebca6b) ^ this.seed);
      const call = nextCall(number, random, view, (tab) => ledger.idsIn(tab));
      const [answered, sent] = [ledger.sending(call), performance.now()];
      const calling = agent.call(call);
      this.onMoment("any time", number);
      const outcome = await calling;
      answered(outcome);
      summary.slowestMs = Math.max(summary.slowestMs, performance.now() - sent);
      count(summary.outcomes, outcome.code ?? "ok");
      if (outcome.result || outcome.code === call.refusal) count(summary.kinds, call.kind);
      if (["no_hub", "tab_gone", "not_primary"].includes(outcome.code) && random.chance(50)) view = await this.look();
    }
  }

  look() {
    return until(async () => {
      const tabs = await listedTabs(this.hub);
      const primary = tabs.find(({ role }) => role === "primary")?.tab;
      if (primary) return { tabs: tabs.map(({ tab }) => tab), primary };
      await pause(BACK_OFF_MS);
    });
  }

  async round({ name, moment, victim, primary }, last) {
    const { strike, heal } = FAULTS[name];
    const scene = { ...this, tab: this.tabs[victim], hubPid: await pidOf(this.hub) };
    await this.hub.call("page_attach", { tab: this.tabs[primary].id });
    const view = await this.look();
    const earliest = Math.ceil(this.summary.calls + (last - this.summary.calls) / 5);
    let mended;
    const fire = (when) => {
      this.onMoment = () => {};
      count((this.summary.faults[name] ??= {}), when);
      const struck = Promise.resolve(strike(scene));
      mended = struck.then(() => heal?.(scene));
      // It is awaited once the round's calls are made.
      mended.catch(() => {});
      return Promise.race([struck.catch(() => {}), pause(HOLD_MS)]);
    };
    this.onMoment = (event, subject) => event === moment && (subject === earliest || (subject === scene.tab.id && this.summary.calls >= earliest)) && fire(moment);
    await Promise.all(this.agents.map((agent) => this.work(agent, last, view)));
    if (!mended) fire("idle");
    await mended;
    await this.allTabsBack();
    const agreeing = await Promise.all(this.tabs.map((tab) => tab.audit()));
    if (agreeing.includes(false)) this.ledger.violations.push(`the server differs: tab ${this.tabs[agreeing.indexOf(false)].id}`);
  }

  async sampleMemory() {
    this.samples.push({ hub: residentBytes(await pidOf(this.hub)), ...(await this.tabs[0].memory()) });
  }
}

async function within(ms, what, work) {
  let timer;
  const late = new Promise((_, reject) => (timer = setTimeout(() => reject(new Error(`${what} did not end in ${ms / 1000} s`)), ms)));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Resolves to the summary, whose `violations` is empty if all went well. It stops after a round that has one, or on `signal`. */
export async function soak({ calls, rounds, seed, signal, onRound = () => {} }) {
  const run = new Soak(seed);
  const { summary, ledger, samples } = run;
  const plan = planFaults({ rounds, tabs: TABS, lastKill: Math.max(rounds / 5, Object.keys(FAULTS).length) }, randomness(seed));
  const began = performance.now();
  try {
    await within(ROUND_WITHIN_MS, "The start", run.start());
    for (const [index, fault] of plan.entries()) {
      const title = `Round ${index + 1} (${fault.name}, ${fault.moment})`;
      await within(ROUND_WITHIN_MS, title, run.round(fault, Math.round(((index + 1) * calls) / rounds))).catch((error) => ledger.violations.push(`no recovery: ${title}: ${error.message}`));
      if (ledger.violations.length > 0 || signal?.aborted) break;
      if (samples.length < ((index + 1) * MEMORY_SAMPLES) / rounds) await run.sampleMemory();
      onRound(summary, samples.at(-1));
    }
  } finally {
    await run.stop();
  }
  const [writes, memory] = [ledger.close(), trends(samples)];
  const isMemoryJudged = summary.calls >= CALLS_TO_JUDGE;
  const leaks = memory.filter(({ grows }) => isMemoryJudged && grows).map(({ title }) => `memory grows: ${title}`);
  // Refusing everything would keep every other rule.
  const idle = summary.outcomes.ok > summary.calls / 2 ? [] : ["too few calls succeeded"];
  return { ...summary, seed, seconds: (performance.now() - began) / 1000, writes, memory, isMemoryJudged, violations: [...ledger.violations, ...leaks, ...idle] };
}
