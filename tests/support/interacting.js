// Short ways to call ui_snapshot and ui_interact.

import { bridgeTag } from "./browser.js";
import { until } from "./programs.js";

export function withUi(page) {
  const act = (action, args) => page.call("ui_interact", { action, ...args });
  const snapshot = (args) => page.call("ui_snapshot", args);
  return Object.assign(page, {
    act,
    snapshot,
    /** Acts on the control with this name. */
    use: (name, action, value, args) => act(action, { name, value, ...args }),
    control: async (name, args) => (await snapshot(args)).controls.find((control) => control.name === name),
    outline: async (args) => (await snapshot(args)).controls.map(({ role, name }) => `${role} ${name}`),
  });
}

export const openUi = async (stage, t, html) => withUi(await stage.attach(stage.site.add(html + bridgeTag(stage.hub)), t));

/** Hides a tab from `attachUnwatched`. Freezing does that, and it stays hidden when it is woken. */
export async function hide(stage, page) {
  for (const state of ["frozen", "active"]) await page.send("Page.setWebLifecycleState", { state });
  const pressShift = () => stage.hub.call("page_attach", { tab: page.tab }).then(() => page.act("press", { value: "Shift" }));
  await until(() => pressShift().then(({ tab_hidden }) => tab_hidden, () => false));
}
