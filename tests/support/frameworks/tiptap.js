// The test editor on tiptap 3.

import { Editor, Mark, Node } from "@tiptap/core";
import { Highlight } from "@tiptap/extension-highlight";
import { Image } from "@tiptap/extension-image";
import { Subscript } from "@tiptap/extension-subscript";
import { Superscript } from "@tiptap/extension-superscript";
import { TableKit } from "@tiptap/extension-table";
import { TextAlign } from "@tiptap/extension-text-align";
import { Color, TextStyle } from "@tiptap/extension-text-style";
import { UniqueID } from "@tiptap/extension-unique-id";
import { StarterKit } from "@tiptap/starter-kit";
import { offerEditor } from "./editor-app.js";

const kit = ({ history, links }) => [StarterKit.configure({ undoRedo: history && {}, link: links && {} }), TableKit];

const extras = {
  image: Image,
  inlineImage: Image.configure({ inline: true, allowBase64: true }),
  renamedImage: Image.extend({ name: "photo" }).configure({ allowBase64: true }),
  marks: [Superscript, Subscript, TextStyle, Color, Highlight.configure({ multicolor: true })],
};

offerEditor({ Editor, Mark, Node, TextAlign, UniqueID, kit, extras });
