// What an agent can do with the dashboard. The bridge checks the arguments against each `inputSchema`, so
// `execute` checks only what a schema can't know: which widgets there are, and which options each one has.

import type { PageTool } from "../../../package/index.js";
import { OPTIONS, type OptionName, type Options, type Widget } from "./widgets.ts";

export interface Store {
  widgets: Widget[];
  replace(widgets: Widget[]): void;
}

const closed = (properties: object, required = Object.keys(properties)) => ({ type: "object", properties, required, additionalProperties: false });
const namesOf = (options: Options) => Object.keys(options) as OptionName[];

function find(widgets: Widget[], id: string): Widget {
  const found = widgets.find((widget) => widget.id === id);
  if (found) return found;
  throw new Error(`There is no widget "${id}". Use one of: ${widgets.map((widget) => widget.id).join(", ")}`);
}

export function dashboardTools(store: Store): PageTool[] {
  const list: PageTool = {
    name: "list_widgets",
    description: "List the dashboard's widgets.",
    readOnly: true,
    execute: () => store.widgets.map(({ id, kind, options }) => ({ id, kind, title: options.title })),
  };

  const read: PageTool<{ id: string }> = {
    name: "widget_options",
    description: "The options of one widget that can be changed, each with its value and what it allows.",
    inputSchema: closed({ id: { type: "string" } }),
    readOnly: true,
    execute({ id }) {
      const { options } = find(store.widgets, id);
      return Object.fromEntries(namesOf(options).map((name) => [name, { value: options[name], ...OPTIONS[name] }]));
    },
  };

  const update: PageTool<{ changes: { id: string; options: Options }[] }> = {
    name: "update_widgets",
    description: "Change the options of several widgets at once, all or nothing.",
    inputSchema: closed({
      changes: { type: "array", minItems: 1, items: closed({ id: { type: "string" }, options: closed(OPTIONS, []) }) },
    }),
    execute({ changes }) {
      // The changes go to a copy, which becomes the dashboard only if every one of them is sound.
      const draft = structuredClone(store.widgets);
      const changed = changes.flatMap(({ id, options }) => {
        const own = find(draft, id).options;
        const lacking = namesOf(options).find((name) => !(name in own));
        if (lacking) throw new Error(`"${id}" has no option ${lacking}. It has: ${namesOf(own).join(", ")}`);
        const report = namesOf(options).map((option) => ({ id, option, before: own[option], after: options[option] }));
        Object.assign(own, options);
        return report;
      });
      store.replace(draft);
      return { changed };
    },
  };

  return [list, read, update];
}
