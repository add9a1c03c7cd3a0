//! A formula of a file, as a person would enter it.

use vtable_tools::workbook::address::Pos;
use vtable_tools::workbook::formula::{Kind, tokens};

use super::table::Table;

/// What a file puts before newer functions, and before the parameters of LET and LAMBDA.
const PREFIXES: [&str; 4] = ["_xlfn.", "_xlws.", "_xlpm.", "_xleta."];

/// With its `=`, and with plain ranges for the parts of tables. `home` is its sheet and cell, if it is in one.
pub fn entered(stored: &str, tables: &[Table], home: Option<(&str, Pos)>) -> String {
    let stored = stored.trim();
    let mut all = tokens(stored.strip_prefix('=').unwrap_or(stored)).into_iter().peekable();
    let mut formula = "=".to_owned();
    while let Some((kind, text)) = all.next() {
        let range = match kind {
            Kind::Word => tables.iter().find(|table| table.is_called(text)).and_then(|table| {
                let part = all.peek().filter(|(kind, _)| *kind == Kind::Brackets).map(|(_, part)| *part);
                let range = table.reference(part.unwrap_or("[]"), home)?;
                all.next_if(|_| part.is_some());
                Some(range)
            }),
            // Inside a table its name may be left out. Before a sheet, brackets name another file.
            Kind::Brackets if all.peek().is_none_or(|(kind, _)| *kind != Kind::Sheets) => {
                let own = tables.iter().find(|table| home.is_some_and(|home| table.holds(home)));
                own.and_then(|table| table.reference(text, home))
            }
            _ => None,
        };
        formula += match (&range, kind) {
            (Some(range), _) => range,
            (_, Kind::Word | Kind::Function) => {
                PREFIXES.iter().fold(text, |name, own| name.trim_start_matches(own))
            }
            _ => text,
        };
    }
    formula
}
