// window.mountEditor: tiptap with two node types and a mark that the bridge has never heard of.

import { Editor, Mark, Node } from "@tiptap/core";
import { TableKit } from "@tiptap/extension-table";
import { TextAlign } from "@tiptap/extension-text-align";
import { UniqueID } from "@tiptap/extension-unique-id";
import { StarterKit } from "@tiptap/starter-kit";

const custom = (kind, name, attributes, more) =>
  kind.create({
    name,
    ...more,
    addAttributes: () => Object.fromEntries(attributes.map((attribute) => [attribute, { default: null }])),
    parseHTML: () => [{ tag: `x-${name}` }],
    renderHTML: ({ HTMLAttributes }) => [`x-${name}`, HTMLAttributes, ...(more?.atom ? [] : [0])],
  });

const types = ["heading", "paragraph"];

window.mountEditor = async (content, { ids = false, keep = false, ...options } = {}) => {
  if (!keep) {
    document.querySelectorAll(".ProseMirror").forEach((element) => element.editor.destroy());
    document.querySelectorAll("section").forEach((element) => element.remove());
  }
  const extensions = [
    StarterKit,
    TableKit,
    TextAlign.configure({ types }),
    custom(Node, "mention", ["id", "label"], { group: "inline", inline: true, atom: true }),
    custom(Node, "chart", ["spec"], { group: "block", atom: true }),
    custom(Mark, "comment", ["thread"]),
    ...(ids ? [UniqueID.configure({ types })] : []),
  ];
  const element = document.body.appendChild(document.createElement("section"));
  window.editor = new Editor({ element, content, extensions, ...options });
  await new Promise((resolve) => window.editor.on("create", resolve));
};

/** The position of a text's first letter. */
window.positionOf = (text) => {
  let found;
  window.editor.state.doc.descendants((node, pos) => void (found ??= node.text?.includes(text) ? pos + node.text.indexOf(text) : undefined));
  return found;
};
