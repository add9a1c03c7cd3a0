// The test editor on tiptap 2, with the extensions that tiptap 3's kits include.

import { Editor, Extension, Mark, Node } from "@tiptap/core";
import { Image } from "@tiptap/extension-image";
import { Link } from "@tiptap/extension-link";
import { Table } from "@tiptap/extension-table";
import { TableCell } from "@tiptap/extension-table-cell";
import { TableHeader } from "@tiptap/extension-table-header";
import { TableRow } from "@tiptap/extension-table-row";
import { TextAlign } from "@tiptap/extension-text-align";
import { Underline } from "@tiptap/extension-underline";
import { UniqueID } from "@tiptap/extension-unique-id";
import { Plugin } from "@tiptap/pm/state";
import { StarterKit } from "@tiptap/starter-kit";
import { offerEditor } from "../editor-app.js";

const endInParagraph = (_transactions, _old, { doc, schema, tr }) =>
  doc.lastChild.type.name === "paragraph" ? null : tr.insert(doc.content.size, schema.nodes.paragraph.create());

const TrailingNode = Extension.create({ name: "trailingNode", addProseMirrorPlugins: () => [new Plugin({ appendTransaction: endInParagraph })] });

const kit = ({ history, links }) => [StarterKit.configure({ history: history && {} }), ...(links ? [Link] : []), Underline, Table, TableRow, TableCell, TableHeader, TrailingNode];

offerEditor({ Editor, Mark, Node, TextAlign, UniqueID, kit, extras: { image: Image } });
