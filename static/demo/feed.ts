import { oncePerFrame } from "./dom.ts";

const KEPT = 30;

export interface FeedEntry {
  title: string;
  detail: string;
}

/** Shows the latest entries in `list`, newest first and as plain text. Returns the function that adds one. */
export function createFeed(list: HTMLElement): (entry: FeedEntry) => void {
  const latest: FeedEntry[] = [];
  const draw = oncePerFrame(() => list.replaceChildren(...latest.map(listItem)));
  return (entry) => {
    if (latest.unshift(entry) > KEPT) latest.pop();
    draw();
  };
}

function listItem({ title, detail }: FeedEntry): HTMLLIElement {
  const item = document.createElement("li");
  item.append(Object.assign(document.createElement("strong"), { textContent: title }), " ", detail);
  return item;
}
