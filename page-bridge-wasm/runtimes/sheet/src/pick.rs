//! The sheet and the range that a call names.

use vtable_tools::{Code, Result, clip};

use super::adapter::{Book, Sheet};
use super::address::{Area, split_sheet};

pub fn is_same_name(one: &str, other: &str) -> bool {
    one.to_uppercase() == other.to_uppercase()
}

/// There is no default among several, since the user may turn to another sheet at any moment.
pub fn sheet(book: &Book, name: Option<&str>) -> Result<Sheet> {
    let all = book.sheets()?;
    let called = |is_same: fn(&str, &str) -> bool| -> Vec<_> {
        all.iter().filter(|sheet| name.is_none_or(|name| is_same(&sheet.name, name))).collect()
    };
    let exact = called(|one, other| one == other);
    let names: Vec<_> = all.iter().map(|sheet| sheet.name.as_str()).collect();
    let names = names.join(", ");
    match (&*if exact.is_empty() { called(is_same_name) } else { exact }, name) {
        ([only], _) => Ok((*only).clone()),
        ([], Some(name)) => {
            Err(Code::NotFound.error(format!("There is no sheet `{}`. Sheets: {names}.", clip(name, 60))))
        }
        (_, Some(name)) => {
            Err(Code::Ambiguous
                .error(format!("Several sheets are called `{name}`. Ask the user to rename one.")))
        }
        (_, None) => Err(Code::Ambiguous.error(format!("Pass `sheet`: one of {names}."))),
    }
}

/// The range may name its sheet, as in a formula.
pub fn range(book: &Book, name: Option<&str>, range: &str) -> Result<(Sheet, Area)> {
    let (own, rest) = split_sheet(range.trim());
    if name.zip(own.as_deref()).is_some_and(|(name, own)| !is_same_name(name, own)) {
        return Err(Code::BadArguments.error("`sheet` and `range` name different sheets."));
    }
    let area = Area::parse(rest).ok_or_else(|| {
        Code::BadArguments.error(format!(
            "`range` must be in A1 notation, such as B2 or B2:D9, and within A1:XFD1048576, not `{}`.",
            clip(range, 60)
        ))
    })?;
    Ok((sheet(book, name.or(own.as_deref()))?, area))
}
