// The attached tabs and their roles.

import { callTool } from "./api.js";
import { byId, h, pill, timeOfDay } from "./dom.js";

const MODES = { ask: "Asks first", read: "Read only" };

let shown = "";

/** @param {import("./api.js").Status["sessions"]} sessions */
export function showTabs({ tabs, note = "" }) {
  // Drawing the same list again would take the focus from its buttons.
  if (shown === JSON.stringify([tabs, note])) return;
  shown = JSON.stringify([tabs, note]);
  byId("no-tabs").hidden = tabs.length > 0;
  const parts = note ? note.split("`") : [];
  byId("tabs-note").replaceChildren(...parts.map((part, at) => (at % 2 ? h("code", {}, part) : part)));
  byId("tabs").replaceChildren(...tabs.map(row));
}

/** @param {import("./api.js").Tab} tab */
function row({ tab, role, title, url, runtimes, responsive, mode, paused, hidden, attached_at, parent }) {
  // If the tab has just left, the call log says so.
  const promote = () => callTool("page_attach", { tab });
  const facts = [
    hidden ? "in the background" : "on screen",
    attached_at && `attached ${timeOfDay(attached_at)}`,
    parent && `frame of ${parent}`,
    runtimes.join(", "),
  ];
  return h(
    "li",
    { className: role },
    role === "primary" ? pill("Primary", "good") : pill("Observer"),
    h(
      "div",
      { className: "page" },
      h("b", { title }, title || "Untitled"),
      h("small", { title: url }, url),
      h("small", { title: "The tab's badge shows the same id" }, h("code", {}, tab), ...facts.filter(Boolean).map((fact) => ` · ${fact}`)),
    ),
    h(
      "div",
      { className: "traits" },
      !responsive && pill("Not responding", "bad"),
      paused && pill("Paused", "warn"),
      mode !== "write" && pill(MODES[mode]),
      role === "observer" && !parent && h("button", { className: "small", onclick: promote }, "Make primary"),
    ),
  );
}
