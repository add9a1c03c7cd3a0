import { oncePerFrame } from "./dom.ts";

const KEPT = 30;

export interface FeedEntry {
  title: string;
  detail: string;
  outcome?: { state: "running" | "done" | "failed"; text: string };
}

/**
 * Shows the latest entries in `list`, newest first and as plain text. Returns the function that adds one, which
 * returns the function that updates it.
 */
export function createFeed(list: HTMLElement): (entry: FeedEntry) => (news: Partial<FeedEntry>) => void {
  const latest: FeedEntry[] = [];
  const draw = oncePerFrame(() => list.replaceChildren(...latest.map(listItem)));
  return (entry) => {
    if (latest.unshift(entry) > KEPT) latest.pop();
    draw();
    return (news) => {
      Object.assign(entry, news);
      draw();
    };
  };
}

function listItem({ title, detail, outcome }: FeedEntry): HTMLLIElement {
  const item = document.createElement("li");
  item.append(Object.assign(document.createElement("strong"), { textContent: title }), " ", detail);
  if (outcome) item.append(Object.assign(document.createElement("p"), { className: outcome.state, textContent: outcome.text }));
  return item;
}
