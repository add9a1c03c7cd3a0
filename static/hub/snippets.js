// The ways to attach a page.

import { byId, copyButton, h } from "./dom.js";

/**
 * @param {import("./api.js").Setup} setup
 * @param {string[]} origins those allowed besides loopback ones
 */
export function showSnippets({ snippets, site_link }, origins) {
  byId("origins").textContent = `From ${["this machine", ...origins].join(", ")}; others need vtable-hub allow ORIGIN`;
  const site = site_link ? [{ name: "Link", usage: "to open the folder that the hub serves", text: site_link }] : [];
  for (const { name, usage, text } of [...site, ...snippets]) {
    const head = h("div", { className: "actions" }, h("h3", {}, name), h("small", {}, usage), copyButton(text, name));
    byId("snippets").append(h("div", {}, head, h("pre", {}, text)));
  }
}
