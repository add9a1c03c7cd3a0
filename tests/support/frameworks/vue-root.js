import { createApp } from "vue";

let root;

/** Replaces what the page shows. */
export function show(render) {
  root?.unmount();
  root = createApp({ render });
  root.mount(document.body.appendChild(document.createElement("div")));
}
