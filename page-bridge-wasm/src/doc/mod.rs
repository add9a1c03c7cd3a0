//! The `doc` runtime. Only `adapter` knows the API of tiptap and ProseMirror.

mod adapter;
mod assemble;
mod attrs;
mod describe;
mod document;
mod edit;
mod editors;
mod files;
mod find;
mod format;
mod grid;
mod journal;
mod modify;
mod places;
mod read;
mod replace;
mod table;
mod text;
mod xml;

pub use editors::Editors;
use vtable_tools::Result;
use vtable_tools::catalog::doc::DocCall;

use crate::bridge::Bridge;
use crate::reply::{Json, Reply};
use crate::turn::Turn;
use edit::Writing;

pub async fn handle(call: DocCall, bridge: &Bridge, turn: &Turn, reply: &Reply) -> Result<Json> {
    let open =
        |doc: &Option<String>, node_id: Option<&str>| bridge.editors.open(bridge, doc.as_deref(), node_id);
    let writing = |tool, input: &str| Writing { bridge, turn, reply, tool, input: input.into() };
    match &call {
        DocCall::Read(args) => read::content(args, &open(&args.doc, args.node_id.as_deref())?, reply),
        DocCall::Schema(args) => read::schema(args, &open(&args.doc, None)?, reply),
        DocCall::Find(args) => find::text(args, &open(&args.doc, None)?, reply),
        DocCall::GetSelection(args) => find::selection(args, &open(&args.doc, None)?, reply),
        DocCall::ExportDocx(args) => files::export(&open(&args.doc, None)?, turn, reply),
        DocCall::ImportDocx(args) => {
            let (name, imported) = bridge_engine::files::Transfer::document(turn.transfer.as_deref())?;
            let plan = || files::import(&imported, args.append, open(&args.doc, None)?);
            writing("doc_import_docx", &name).perform(&plan).await
        }
        DocCall::ReplaceText(args) => {
            let plan = || replace::plan(args, open(&None, Some(&args.node_id))?);
            writing("doc_replace_text", &args.replace).perform(&plan).await
        }
        DocCall::FormatText(args) => {
            let plan = || format::plan(args, open(&None, Some(&args.node_id))?);
            writing("doc_format_text", &args.mark).perform(&plan).await
        }
        DocCall::ModifyNodes(args) => {
            let operations = &args.operations.0;
            let plan = || modify::plan(operations, open(&args.doc, modify::first_id(operations))?);
            writing("doc_modify_nodes", &format!("{} operation(s)", operations.len())).perform(&plan).await
        }
        DocCall::TableEdit(args) => {
            let plan = || table::plan(args, open(&None, Some(&args.node_id))?);
            writing("doc_table_edit", &args.node_id).perform(&plan).await
        }
    }
}
