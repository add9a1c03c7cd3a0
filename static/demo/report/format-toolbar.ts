// The toolbar above the report.

import type { ChainedCommands, Editor } from "@tiptap/core";
import { element, oncePerFrame } from "../dom.ts";
import { showToast } from "../toast.ts";

interface Action {
  command: (chain: ChainedCommands) => ChainedCommands;
  /** For a button that stays pressed. */
  isActive?: (editor: Editor) => boolean;
}

const toggling = (name: string, command: Action["command"]): Action => ({ command, isActive: (editor) => editor.isActive(name) });

const aligning = (textAlign: string): Action => ({
  command: (chain) => chain.toggleTextAlign(textAlign),
  isActive: (editor) => editor.isActive({ textAlign }),
});

/** By the value of each button. */
const ACTIONS: Record<string, Action> = {
  undo: { command: (chain) => chain.undo() },
  redo: { command: (chain) => chain.redo() },
  bold: toggling("bold", (chain) => chain.toggleBold()),
  italic: toggling("italic", (chain) => chain.toggleItalic()),
  underline: toggling("underline", (chain) => chain.toggleUnderline()),
  strike: toggling("strike", (chain) => chain.toggleStrike()),
  superscript: toggling("superscript", (chain) => chain.unsetSubscript().toggleSuperscript()),
  subscript: toggling("subscript", (chain) => chain.unsetSuperscript().toggleSubscript()),
  highlight: toggling("highlight", (chain) => chain.toggleHighlight()),
  bullets: toggling("bulletList", (chain) => chain.toggleBulletList()),
  numbers: toggling("orderedList", (chain) => chain.toggleOrderedList()),
  quote: toggling("blockquote", (chain) => chain.toggleBlockquote()),
  center: aligning("center"),
  right: aligning("right"),
};

const LEVELS = [1, 2, 3, 4, 5, 6] as const;
const INK = "#0f172a";

export function connectToolbar(editor: Editor): void {
  const buttons = [...element("format", HTMLElement).querySelectorAll("button")];
  const [style, color] = [element("block-style", HTMLSelectElement), element("text-color", HTMLInputElement)];
  const picker = element("picture-file", HTMLInputElement);
  const chain = () => editor.chain().focus();

  for (const button of buttons) {
    // The text keeps the focus, and so its selection stays in view.
    button.addEventListener("mousedown", (event) => event.preventDefault());
    button.addEventListener("click", () => (button.value === "picture" ? picker.click() : ACTIONS[button.value]?.command(chain()).run()));
  }
  style.addEventListener("change", () => {
    const level = LEVELS.find((level) => String(level) === style.value);
    (level ? chain().setHeading({ level }) : chain().setParagraph()).run();
  });
  color.addEventListener("change", () => chain().setColor(color.value).run());
  picker.addEventListener("change", () => {
    const [file] = picker.files ?? [];
    if (file) insertPicture(editor, file);
    picker.value = "";
  });

  const draw = () => {
    for (const button of buttons) {
      const action = ACTIONS[button.value];
      if (action?.isActive) button.ariaPressed = String(action.isActive(editor));
      else if (action) button.disabled = !action.command(editor.can().chain()).run();
    }
    style.value = String(editor.getAttributes("heading").level ?? "");
    color.value = /^#[0-9a-f]{6}$/i.exec(editor.getAttributes("textStyle").color)?.[0] ?? INK;
  };
  editor.on("transaction", oncePerFrame(draw));
  draw();
}

function insertPicture(editor: Editor, file: File): void {
  const reader = new FileReader();
  reader.addEventListener("load", () => editor.chain().focus().setImage({ src: String(reader.result), alt: file.name }).run());
  reader.addEventListener("error", () => showToast(`${file.name} could not be read.`));
  reader.readAsDataURL(file);
}
