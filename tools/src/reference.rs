//! Renders `docs/tools.md` from the declarations.

use crate::{Code, Kind, Parameter, Tool, catalog};

const INTRO: &str = "# Tools

<!-- Generated from tools/src/catalog by `make docs`. -->

Every tool that runs in a page takes `tab` and `max_bytes`, and its result has `tab`. A writing tool requires `tab`, and
only the primary tab accepts it; for the others the default is the primary. `max_bytes` is the size of the result: 10000 by
default, from 500 to 1000000. A result that is cut to `limit` or `max_bytes` starts with `truncated` and `next_offset`: pass that as `offset` to go on.
Numbers, booleans and lists may also be sent as their JSON text, and a list of one as that string. [sql.md](sql.md)
describes the tables that SQL sees, and [files.md](files.md) how files are read and written.
";

/// The whole page.
pub fn markdown() -> String {
    let tools: String = catalog::all().map(section).collect();
    let codes: String =
        Code::ALL.iter().map(|(code, meaning)| format!("| `{code}` | {meaning} |\n")).collect();
    format!(
        "{INTRO}{tools}\n## Errors\n\nAn error is `{{code, message}}`. Every code but `outcome_unknown` and \
         `partly_applied` means that the call changed nothing.\n\n| Code | Meaning |\n|---|---|\n{codes}"
    )
}

fn section(tool: &Tool) -> String {
    let writing = if tool.is_writing() { "**Writing tool.** " } else { "" };
    let rows: String = tool.parameters().filter(|parameter| !parameter.is_common()).map(row).collect();
    let table =
        if rows.is_empty() { rows } else { format!("| Argument | Type | |\n|---|---|---|\n{rows}\n") };
    let description = tool.description.replace('*', "\\*");
    format!("\n## {}\n\n{writing}{description}\n\n{table}Returns: {}\n", tool.name, tool.returns)
}

fn row(parameter: &Parameter) -> String {
    let kind = match parameter.kind {
        Kind::Text => "string".into(),
        Kind::TextList => "list of strings".into(),
        Kind::Flag => "boolean".into(),
        Kind::Number => "number".into(),
        Kind::Integer { min, .. } => format!("integer, from {min}"),
        Kind::Choice(names) => format!("`{}`", names.join("`, `")),
    };
    let required = if parameter.required { ", required" } else { "" };
    format!("| `{}` | {kind}{required} | {} |\n", parameter.name, parameter.description)
}
