import { createRoot } from "react-dom/client";
import { showBridge } from "../../bridge-panel.ts";
import { element } from "../../dom.ts";
import { sampleOrderLines } from "../../sample-data.ts";
import { Card } from "../cards.tsx";
import { dashboardTools, type Store } from "../tools.ts";
import { startingWidgets } from "../widgets.ts";

declare global {
  interface Window {
    /** The app's own state, for tests to assert on. */
    dashboard: Store;
  }
}

const lines = sampleOrderLines(2000);
const root = createRoot(element("widgets", HTMLElement));

const store: Store = {
  widgets: [],
  replace(widgets) {
    store.widgets = widgets;
    root.render(widgets.map((widget) => <Card key={widget.id} widget={widget} lines={lines} />));
  },
};

store.replace(startingWidgets());
showBridge({ tools: dashboardTools(store) });

window.dashboard = store;
