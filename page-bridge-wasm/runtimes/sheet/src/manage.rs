//! `sheet_manage_sheets`.

use bridge_engine::reply::{Json, Reply};
use bridge_page::call::CallContext;
use bridge_page::consent::{self, Proposal};
use vtable_tools::catalog::sheet::{ManageSheets, SheetAction};
use vtable_tools::{Code, Result};

use super::adapter::{Book, Sheet};
use super::structure::{Action, Head, Operation, perform};
use super::{open, pick, sheet_name};
use crate::Workbooks;

pub async fn handle(
    args: &ManageSheets,
    books: &Workbooks,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let plan: &dyn Fn(&Book) -> Result<Operation> = match (args.action, &args.new_name) {
        (SheetAction::Add, None) => &|book| add(book, &args.sheet),
        (SheetAction::Delete, None) => &|book| delete(book, &args.sheet),
        (SheetAction::Rename, Some(name)) => &|book| rename(book, &args.sheet, name),
        (SheetAction::Activate, None) => return activate(&args.sheet, books, call, reply).await,
        (SheetAction::Rename, None) => return Err(Code::BadArguments.error("rename needs `new_name`.")),
        (_, Some(_)) => {
            return Err(Code::BadArguments.error("`new_name` is for rename. Name the sheet in `sheet`."));
        }
    };
    perform("sheet_manage_sheets", plan, books, call, reply).await
}

fn add(book: &Book, name: &str) -> Result<Operation> {
    check_name(book, name, None)?;
    Ok(Operation { sheet: name.into(), action: Action::AddSheet })
}

fn rename(book: &Book, old: &str, new: &str) -> Result<Operation> {
    let sheet = pick::sheet(book, Some(old))?;
    check_name(book, new, Some(&sheet))?;
    Ok(Operation { sheet: sheet.name, action: Action::Rename(new.into()) })
}

fn delete(book: &Book, name: &str) -> Result<Operation> {
    let sheet = pick::sheet(book, Some(name))?;
    if !book
        .sheets()?
        .iter()
        .any(|other| other.id != sheet.id && other.is_hidden().is_ok_and(|hidden| !hidden))
    {
        return Err(Code::NotEditable.error("A workbook must keep one visible sheet. Add another first."));
    }
    if sheet.is_too_large_to_restore()? {
        return Err(Code::Unsupported.error(format!(
            "{} is so large that Univer could not undo deleting it. Ask the user to delete it.",
            sheet.name
        )));
    }
    Ok(Operation { sheet: sheet.name, action: Action::DeleteSheet })
}

async fn activate(name: &str, books: &Workbooks, call: &CallContext, reply: &Reply) -> Result<Json> {
    let target = || {
        let sheet = pick::sheet(&open(books)?, Some(name))?;
        if sheet.is_hidden()? {
            return Err(
                Code::NotEditable.error(format!("{} is hidden. Ask the user to unhide it.", sheet.name))
            );
        }
        sheet.book.check_not_typing(|_, _| true).map(|()| sheet)
    };
    consent::obtain(call, async || Ok(Proposal { targets: vec![target()?.name], ..Proposal::default() }))
        .await?;
    let sheet = target()?;
    call.may_commit()?;
    sheet.activate()?;
    reply.sample(0, |_| Head { edit: None })
}

/// Univer takes even a name that is in use.
fn check_name(book: &Book, name: &str, renamed: Option<&Sheet>) -> Result<()> {
    if !sheet_name::is_legal(name) {
        return Err(Code::InvalidValue.error(sheet_name::RULES));
    }
    let is_recased = |other: &Sheet| renamed.is_some_and(|own| own.id == other.id && own.name != name);
    match book.sheets()?.iter().find(|other| pick::is_same_name(&other.name, name) && !is_recased(other)) {
        Some(other) => {
            Err(Code::InvalidValue.error(format!("There is already a sheet called {}.", other.name)))
        }
        None => Ok(()),
    }
}
