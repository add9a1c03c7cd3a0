// The hub's page: opens with the key of its link, then follows the hub.

import { fetchNews, fetchSetup, takeKey } from "./api.js";
import { showCalls } from "./calls.js";
import { byId, h, pill, setText } from "./dom.js";
import { offerTabs, offerTools } from "./form.js";
import { showSnippets } from "./snippets.js";
import { showTabs } from "./tabs.js";

const POLL_MS = 400;

/**
 * @param {string} text
 * @param {"good" | "warn" | "bad"} tone
 */
function showConnection(text, tone) {
  setText(byId("connection"), text);
  byId("connection").className = `pill ${tone}`;
  byId("lost").hidden = tone !== "bad";
}

/**
 * @param {import("./api.js").Setup} setup
 * @param {import("./api.js").Status} status
 */
function open(setup, { version, read_only, audit_log, allowed_origins }) {
  byId("facts").append(h("span", {}, `${setup.address} · version ${version}`));
  if (read_only) byId("facts").append(pill("Read-only", "warn"));
  if (audit_log) byId("facts").append(Object.assign(pill("Audit log on"), { title: audit_log }));
  offerTools(setup.tools);
  showSnippets(setup, allowed_origins);
  document.querySelector("main")?.removeAttribute("hidden");
}

async function follow() {
  let [revision, isOpen] = [0, false];
  for (;;) {
    const [news, setup] = await Promise.all([fetchNews(revision), !isOpen && fetchSetup()]).catch(() => []);
    if (news?.ok) {
      const { status, log } = news.result;
      if (setup && setup.ok) open(setup.result, status);
      [revision, isOpen] = [log.revision, true];
      showConnection("Live", "good");
      showTabs(status.sessions);
      offerTabs(status.sessions.tabs);
      showCalls(log);
    } else if (news && !isOpen) {
      byId("locked").hidden = false;
      return showConnection("Locked", "warn");
    } else {
      showConnection("Disconnected", "bad");
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    // A hidden tab gets no frames, and so asks nothing of the hub.
    await new Promise(requestAnimationFrame);
  }
}

takeKey();
// A link that is pasted over the locked page loads nothing by itself.
addEventListener("hashchange", () => takeKey() && location.reload());
follow();
