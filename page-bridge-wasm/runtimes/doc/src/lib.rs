//! The `doc` runtime. Only `adapter` knows the API of tiptap and ProseMirror.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod adapter;
mod assemble;
mod attrs;
mod change;
mod describe;
mod document;
mod edit;
mod editors;
mod files;
mod find;
mod format;
mod grid;
mod modify;
mod position_tracker;
mod positions;
mod read;
mod replace;
mod seen;
mod table;
mod text;
mod undo_stack;
mod xml;

use bridge_engine::reply::{Json, Reply};
use bridge_page::call::CallContext;
use vtable_tools::Result;
use vtable_tools::catalog::doc::DocCall;

use edit::WriteCall;
pub use editors::Editors;

pub async fn handle(request: DocCall, editors: &Editors, call: &CallContext, reply: &Reply) -> Result<Json> {
    let open = |doc: &Option<String>, node_id: Option<&str>| editors.open(doc.as_deref(), node_id);
    let writing = |tool, input: &str| WriteCall { call, reply, tool, input: input.into() };
    match &request {
        DocCall::Read(args) => read::content(args, &open(&args.doc, args.node_id.as_deref())?, reply),
        DocCall::Schema(args) => read::schema(args, &open(&args.doc, None)?, reply),
        DocCall::Find(args) => find::text(args, &open(&args.doc, None)?, reply),
        DocCall::GetSelection(args) => find::selection(args, &open(&args.doc, None)?, reply),
        DocCall::ExportDocx(args) => files::export(&open(&args.doc, None)?, call, reply).await,
        DocCall::ImportDocx(args) => {
            let (name, imported) = bridge_engine::files::Transfer::document(call.transfer.as_deref())?;
            if !args.append {
                let editor = open(&args.doc, None)?.known.editor.clone();
                files::check_not_typing(&editor).await?;
            }
            let plan = || files::import(&imported, args.append, open(&args.doc, None)?);
            writing("doc_import_docx", &name).perform(plan).await
        }
        DocCall::ReplaceText(args) => {
            let plan = || replace::plan(args, open(&None, Some(&args.node_id))?);
            writing("doc_replace_text", &args.replace).perform(plan).await
        }
        DocCall::FormatText(args) => {
            let plan = || format::plan(args, open(&None, Some(&args.node_id))?);
            writing("doc_format_text", &args.mark).perform(plan).await
        }
        DocCall::ModifyNodes(args) => {
            let operations = &args.operations.0;
            let plan = || modify::plan(operations, open(&args.doc, modify::first_id(operations))?);
            writing("doc_modify_nodes", &format!("{} operation(s)", operations.len())).perform(plan).await
        }
        DocCall::TableEdit(args) => {
            let plan = || table::plan(args, open(&None, Some(&args.node_id))?);
            writing("doc_table_edit", &args.node_id).perform(plan).await
        }
    }
}
