// window.mountEditor, on any version of tiptap: an editor with two node types and a mark that the bridge has never heard of.

const types = ["heading", "paragraph"];

/** `kit` has the extensions of every editor, and `extras` those that a test asks for by name. */
export function offerEditor({ Editor, Mark, Node, TextAlign, UniqueID, kit, extras }) {
  const custom = (kind, name, attributes, more) =>
    kind.create({
      name,
      ...more,
      addAttributes: () => Object.fromEntries(attributes.map((attribute) => [attribute, { default: null }])),
      parseHTML: () => [{ tag: `x-${name}` }],
      renderHTML: ({ HTMLAttributes }) => [`x-${name}`, HTMLAttributes, ...(more?.atom ? [] : [0])],
    });

  window.mountEditor = async (content, { ids = false, keep = false, history = true, links = true, add = [], ...options } = {}) => {
    if (!keep) {
      document.querySelectorAll(".ProseMirror").forEach((element) => element.editor.destroy());
      document.querySelectorAll("section").forEach((element) => element.remove());
    }
    const extensions = [
      ...kit({ history, links }),
      TextAlign.configure({ types }),
      custom(Node, "mention", ["id", "label"], { group: "inline", inline: true, atom: true }),
      custom(Node, "chart", ["spec"], { group: "block", atom: true }),
      custom(Mark, "comment", ["thread"]),
      ...(ids ? [UniqueID.configure({ types })] : []),
      ...add.flatMap((name) => extras[name]),
    ];
    const element = document.body.appendChild(document.createElement("section"));
    window.editor = new Editor({ element, content, extensions, ...options });
    await new Promise((resolve) => window.editor.on("create", resolve));
  };
}

/** The position of a text's first letter. */
window.positionOf = (text) => {
  let found;
  window.editor.state.doc.descendants((node, pos) => void (found ??= node.text?.includes(text) ? pos + node.text.indexOf(text) : undefined));
  return found;
};
