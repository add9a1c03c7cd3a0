import { createRoot } from "react-dom/client";

let root;

/** Replaces what the page shows. */
export function show(element) {
  root?.unmount();
  root = createRoot(document.body.appendChild(document.createElement("div")));
  root.render(element);
}
