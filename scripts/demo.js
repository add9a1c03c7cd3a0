// `make demo`: starts a hub and the invoice API, opens the demo app and runs the tour. On a terminal it then keeps serving.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { INVOICE_PORT, startInvoiceServer } from "../examples/invoice-server.js";
import { launchBrowser } from "./browser.js";
import { claudeRegistration, connectAgent, startHub } from "./programs.js";
import { runTour } from "./tour.js";
import { printHeading } from "./transcript.js";

const DEFAULT_PORT = 4399;

const onTerminal = process.stdout.isTTY;
const hasDisplay = process.platform === "darwin" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** @type {(() => Promise<unknown>)[]} */
const cleanUps = [];
let serving = false;

const interrupted = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal))).then(() => {
  if (serving) return;
  console.error("\nInterrupted before the tour ended.");
  process.exitCode = 130;
});

try {
  await Promise.race([demo(), interrupted]);
} finally {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
}
// An interrupted `demo()` may still be waiting on something.
process.exit();

async function demo() {
  // A person's agent will look for the default port and tokens; an unattended run must leave both alone.
  const env = /** @type {Record<string, string>} */ ({ ...process.env });
  if (!onTerminal) env.HOME = await temporaryHome();
  const hub = await startHub(onTerminal ? await portIfFree(DEFAULT_PORT) : 0, env);
  cleanUps.push(hub.stop);
  const invoices = await startInvoiceServer({ port: onTerminal ? await portIfFree(INVOICE_PORT) : 0 });
  cleanUps.push(async () => invoices.stop());

  const browser = await launchBrowser({
    headless: !hasDisplay,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    args: ["--window-size=1440,900"],
  });
  cleanUps.push(() => browser.close());
  const page = await openDemo(browser, hub.link);

  const agent = await connectAgent(hub, env);
  cleanUps.push(() => agent.close());
  await runTour(agent, page);
  if (!onTerminal) return;

  // A tab that nobody can see must not stay the primary.
  if (!hasDisplay) await browser.close();
  printHeading("The demo is still running. Open it at:");
  console.log(hub.link);
  if (invoices.port !== INVOICE_PORT) console.log(`and its invoices at ${hub.url}/invoices.html?api=${invoices.port}`);
  printHeading("Let your own agent in:");
  console.log(`${claudeRegistration(hub, env).trim()}\n\nPress Ctrl-C to stop.`);
  serving = true;
  const [exitCode, signal] = await hub.exited;
  // Ctrl-C reaches the hub too, and may end it first.
  if (exitCode !== 0 && signal !== "SIGINT") throw new Error("The hub ended unexpectedly.");
}

async function temporaryHome() {
  const home = await mkdtemp(join(tmpdir(), "vtable-demo-"));
  cleanUps.push(() => rm(home, { recursive: true }));
  return home;
}

/** @param {number} port */
async function portIfFree(port) {
  const probe = createServer().listen(port, "127.0.0.1");
  try {
    await once(probe, "listening");
  } catch {
    console.log(`Port ${port} is taken, so the demo uses a free one.`);
    return 0;
  }
  await once(probe.close(), "close");
  return port;
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} link
 */
async function openDemo(browser, link) {
  // An address of its own lets the tour tell this tab from any other.
  const url = new URL(link);
  url.searchParams.set("tour", randomUUID().slice(0, 8));
  const page = await browser.newPage({ viewport: null });
  page.on("pageerror", (error) => console.error("The page threw:", error));
  await page.goto(url.href);
  await page.getByRole("status", { name: "Bridge status" }).getByText(/^Agent /).waitFor();
  return page;
}
