// Shows the result of the one call that this view was made for.
/* global element, notice, connectHost, outcomeOf, queryView, editView */

/** @type {Record<string, unknown> | undefined} */
let toolArguments;

/** @param {Child[]} children */
function showPage(...children) {
  const sql = toolArguments?.sql;
  const source = typeof sql === "string" && element("details", {}, element("summary", {}, "SQL"), element("pre", {}, sql));
  document.querySelector("main")?.replaceChildren(element("section", {}, ...children, source));
}

/** @param {ToolResult} reply */
async function showResult(reply) {
  /** @type {Outcome<(QueryResult | EditResult) & { notes?: string[] }>} */
  const outcome = outcomeOf(reply);
  if (outcome.error) return showPage(notice("bad", outcome.error.message));
  const { result } = outcome;
  const view = "rows" in result ? queryView(result, Number(toolArguments?.offset ?? 0)) : editView(result, toolArguments, await connecting);
  showPage(view, ...(result.notes ?? []).map((note) => element("p", { className: "faint" }, note)));
}

showPage(element("p", { className: "faint" }, "Waiting for the page…"));

/** @type {Promise<Host>} */
const connecting = connectHost({
  "ui/notifications/tool-input": (params) => (toolArguments = params.arguments),
  "ui/notifications/tool-result": showResult,
  "ui/notifications/tool-cancelled": () => showPage(notice("warn", "The call was cancelled.")),
});
