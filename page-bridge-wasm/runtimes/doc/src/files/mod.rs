//! `doc_export_docx` and `doc_import_docx`. The hub knows the file format, and this what the editor can hold.

mod fitter;
mod rendering;

use bridge_engine::reply::{Json, Reply};
use bridge_page::call::CallContext;
use bridge_page::clock::keep_alive;
use bridge_page::js::{self, Js};
use vtable_tools::document::{self, Imported, Statistics};
use vtable_tools::{Code, Result};

use self::fitter::Fitter;
use super::adapter::{Attrs, Draft, Editor, Part, Type};
use super::document::Document;
use super::edit::{Import, Plan};

/// How long a pause means that the user has stopped typing.
const TYPING_PAUSE_MS: f64 = 1500.0;

pub async fn export(document: &Document, call: &CallContext, reply: &Reply) -> Result<Json> {
    let (transfer, mut root) = (call.hub_transfer()?, tree(&document.root));
    rendering::make_portable(&mut root, &document.known.editor.owner()).await;
    let saved = transfer.save(&root, &[], reply)?;
    document.known.seen.note_exported(&document.version);
    Ok(saved)
}

/// Defaults are left out, so that the hub does not report them as lost.
fn tree(part: &Part) -> document::Node {
    let node = |kind: &Type, mut attrs: Attrs| {
        attrs.retain(|name, value| {
            ["level", "checked"].contains(&&**name) || kind.defaults.get(name) != Some(value)
        });
        let kind = if kind.is_image() { "image" } else { &kind.name };
        document::Node { kind: kind.into(), attrs, ..document::Node::default() }
    };
    keep_alive();
    document::Node {
        content: part.children.iter().map(tree).collect(),
        marks: part.marks.iter().map(|mark| node(&mark.kind, mark.attrs())).collect(),
        text: part.text.clone(),
        ..node(&part.kind, part.attrs())
    }
}

/// After a key it waits, to tell a user who is typing from one who has just stopped.
pub async fn check_not_typing(editor: &Editor) -> Result<()> {
    let (last, now) =
        (editor.last_input(), Js::global().get("Date").call("now", ())?.number().unwrap_or(0.0));
    if now - last < TYPING_PAUSE_MS {
        js::sleep(TYPING_PAUSE_MS - (now - last).max(0.0)).await;
    }
    match editor.last_input() > last {
        true => Err(Code::Busy.error(
            "The user is typing in the document. Nothing was changed; when they have stopped, read it with doc_read.",
        )),
        false => Ok(()),
    }
}

pub fn import(imported: &Imported, appends: bool, document: Document) -> Result<Plan> {
    let (draft, root) = (Draft::new(&document.known.editor)?, &document.root);
    let mut fitter = Fitter { schema: &document.schema, losses: imported.losses.clone() };
    let nodes = fitter.content(&imported.blocks, &root.kind)?;
    if nodes.is_empty() {
        return Err(
            Code::BadFile.error("The file has no content that the editor can hold. Nothing was changed.")
        );
    }
    let start = if appends { root.inner.end } else { 0 };
    draft.replace(&(start..root.inner.end), &nodes).map_err(|error| root.kind.refusal(&error))?;
    if !appends {
        document.known.seen.check_replaceable(&document, &draft.version())?;
    }
    let added = draft.version().root(&document.schema)?.children;
    let added: Vec<_> = added.iter().filter(|part| part.outer.start >= start).map(tree).collect();
    let (statistics, warnings) = (Statistics::of(&added), fitter.losses.warnings());
    let mut plan = Plan::new(document, draft);
    plan.import = Some(Import { replaces_all: !appends, statistics, warnings });
    Ok(plan)
}
