//! `doc_format_text`.

use vtable_tools::catalog::doc::FormatText;
use vtable_tools::{Code, Result};

use super::adapter::Draft;
use super::document::Document;
use super::edit::Plan;
use super::text::{Choice, Line, span};
use super::{attrs, xml};

pub fn plan(args: &FormatText, document: Document) -> Result<Plan> {
    let draft = Draft::new(&document.known.editor)?;
    let (kind, _) = xml::type_called(&document.schema, &args.mark, true)?;
    let given = args.attrs.0.as_object().cloned().unwrap_or_default();
    attrs::check(kind, &given)?;
    let lines: Vec<_> = Line::all_in(document.part(&args.node_id)?).collect();
    let matches = match &args.find {
        _ if args.remove && !given.is_empty() => {
            Err(Code::BadArguments.error("`attrs` does not go with `remove`."))
        }
        Some(find) => {
            Choice { node_id: &args.node_id, find, occurrence: args.occurrence, all: args.all }.among(&lines)
        }
        None if args.occurrence.is_some() => Err(Code::BadArguments.error("`occurrence` needs `find`.")),
        None => Ok(lines.iter().map(|line| (line, 0..line.letters.len())).collect()),
    };
    let refuse = |why: String| Err(Code::InvalidValue.error(format!("{why} Nothing was changed.")));
    for (line, range) in matches? {
        for run in line.slice(&range).chunk_by(|one, next| std::ptr::eq(one.part, next.part)) {
            let marks = run.first().map(|letter| &letter.part.marks[..]).unwrap_or_default();
            let (own, others): (Vec<_>, Vec<_>) = marks.iter().partition(|mark| mark.kind.name == kind.name);
            if args.remove {
                draft.remove_mark(&span(run), kind)?;
            } else if !line.block.kind.allows_mark(kind) {
                return refuse(format!("Text in a {} can't be {}.", line.block.kind.name, kind.name));
            } else if let Some(other) = others.iter().find(|other| other.kind.clashes_with(kind)) {
                return refuse(format!(
                    "Some of it is {}, which can't also be {}.",
                    other.kind.name, kind.name
                ));
            } else {
                let mark = kind.mark(own.first().copied(), &given)?;
                attrs::check_complete(kind, &mark.attrs())?;
                draft.add_mark(&span(run), &mark)?;
            }
        }
    }
    drop(lines);
    Ok(Plan::new(document, draft))
}
