//! Translates a statement into SQL that goes by what the columns mean.
//!
//! SQLite sees values as they are stored, so that a selected one comes back unchanged. Each expression gets a type
//! here, and where one is compared, sorted or calculated with, a conversion is put around it. A plain number needs none.

mod assign;
mod call;
mod compare;
mod convert;
mod dates;
mod expr;
mod from;
mod grouping;
mod mistakes;
mod scope;
mod select;
mod typed;
mod write;

use std::fmt;

use sqlite3_parser::ast::fmt::ToTokens;
use sqlite3_parser::ast::{Cmd, Stmt};

use self::grouping::Grouping;
use self::scope::Scope;
use super::doubts::Doubt;
use super::functions::{Functions, Site};
use super::match_check::MatchCheck;
use super::vtab::Shared;

/// Each level takes stack. SQLite's own limit does not count parentheses.
const MAX_DEPTH: usize = 400;
/// An alias is replaced by its expression, which could double the text at each level.
const MAX_ALIAS_BYTES: usize = 1 << 20;

/// SQL that SQLite takes, but whose types can't be followed. It holds a noun for what is in the way.
#[derive(Debug)]
pub struct Unsupported(pub &'static str);

type Result<T> = std::result::Result<T, Unsupported>;

pub struct Translation {
    pub sql: String,
    /// If not, the statement as it was written means the same.
    pub is_rewritten: bool,
    pub match_check: Option<MatchCheck>,
    /// A table of which `sql` must see only these rows, since each stands for many.
    pub only_rows: Option<(Shared, Vec<usize>)>,
}

pub struct Translator<'t> {
    tables: Vec<(&'t str, &'t Shared)>,
    functions: &'t Functions,
    is_rewritten: bool,
    is_writing: bool,
    depth: usize,
    alias_bytes: usize,
    /// How many relations have been given a name.
    named: usize,
    /// Whether an aggregate function has been met since this was last cleared.
    saw_aggregate: bool,
    /// The SQL of each column reference so far.
    references: Vec<String>,
    /// Set for as long as the statement may run on a summary of its table.
    grouping: Option<Grouping>,
}

impl<'t> Translator<'t> {
    pub fn new(tables: Vec<(&'t str, &'t Shared)>, functions: &'t Functions) -> Self {
        let (is_rewritten, is_writing, depth, alias_bytes, named, saw_aggregate, references) =
            Default::default();
        Self {
            tables,
            functions,
            is_rewritten,
            is_writing,
            depth,
            alias_bytes,
            named,
            saw_aggregate,
            references,
            grouping: None,
        }
    }

    pub fn translate(mut self, command: &Cmd<'_>) -> Result<Translation> {
        let (sql, match_check) = match command {
            Cmd::Stmt(Stmt::Select(select)) => {
                if let Some(summarized) = Self::new(self.tables.clone(), self.functions).summarized(select) {
                    return Ok(summarized);
                }
                (self.select(select, &Scope::default())?.sql(), None)
            }
            Cmd::Stmt(statement) => {
                self.is_writing = true;
                self.write(statement)?
            }
            Cmd::Explain(_) | Cmd::ExplainQueryPlan(_) => Default::default(),
        };
        Ok(Translation { sql, is_rewritten: self.is_rewritten, match_check, only_rows: None })
    }

    /// A call of one of our functions, with the index of its `site` as the last argument.
    fn call_site(&mut self, function: &str, arguments: &str, site: Site) -> String {
        self.is_rewritten = true;
        let sites = &mut self.functions.state().sites;
        sites.push(site);
        format!("\"{function}\"({arguments}, {})", sites.len() - 1)
    }

    fn doubt(&self, doubt: Doubt) {
        self.functions.state().doubts.add(doubt);
    }

    fn nested<T>(&mut self, translate: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let result =
            if self.depth > MAX_DEPTH { Err(Unsupported("its depth of nesting")) } else { translate(self) };
        self.depth -= 1;
        result
    }
}

/// A part of the statement, as SQL.
fn written(node: &impl ToTokens) -> String {
    fmt::from_fn(|formatter| node.to_fmt(formatter)).to_string()
}

/// A name or a string without its quotes.
fn unquoted(token: &str) -> String {
    let inside = token.get(1..token.len().saturating_sub(1)).unwrap_or_default();
    match token.get(..1) {
        Some("[") => inside.into(),
        Some(quote @ ("'" | "\"" | "`")) => inside.replace(&quote.repeat(2), quote),
        _ => token.into(),
    }
}

fn commas<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.as_ref().to_owned()).collect::<Vec<_>>().join(", ")
}

/// ` KEYWORD sql`, or nothing if there is no `sql`.
fn clause(keyword: &str, sql: String) -> String {
    if sql.is_empty() { sql } else { format!(" {keyword} {sql}") }
}
