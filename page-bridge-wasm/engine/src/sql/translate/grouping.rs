//! Puts a GROUP BY over one table onto a [`Summary`](crate::sql::summary::Summary) of it. The statement is translated
//! as if that were possible, with each sum or count taken over the classes' shares, and once more if it was not.

use rusqlite::types::ValueRef;
use rusqlite::vtab::IndexConstraintOp;
use sqlite3_parser::ast::{Expr, OneSelect, Operator, ResultColumn, Select, SelectTable};

use super::expr::column_name;
use super::scope::Scope;
use super::typed::{Type, Typed};
use super::{Result, Translation, Translator, written};
use crate::sql::POSITION;
use crate::sql::functions::Site;
use crate::sql::scan::Bound;
use crate::sql::summary::Share;
use crate::sql::vtab::Shared;

/// What the summary must hold. It is dropped at anything that could tell a class's rows apart, or count them.
#[derive(Default)]
pub struct Grouping {
    table: Option<Shared>,
    /// The columns that SQLite still looks at.
    keys: Vec<usize>,
    /// The conditions that were taken out of WHERE.
    bounds: Vec<Bound>,
    /// Each with its site.
    shares: Vec<(usize, Share)>,
}

fn groups_one_table(select: &Select<'_>) -> bool {
    let OneSelect::Select { columns, from: Some(from), group_by: Some(_), .. } = &select.body.select else {
        return false;
    };
    select.with.is_none()
        && select.body.compounds.is_none()
        && from.joins.is_none()
        && matches!(from.select, Some(SelectTable::Table(..)))
        && columns.iter().all(|column| matches!(column, ResultColumn::Expr(..)))
}

fn conjuncts<'a>(condition: &'a Expr<'a>) -> Vec<&'a Expr<'a>> {
    match condition {
        Expr::Binary(left, Operator::And, right) => [conjuncts(left), conjuncts(right)].concat(),
        other => vec![other],
    }
}

impl Translator<'_> {
    /// None if there can be no summary.
    pub(super) fn summarized(mut self, select: &Select<'_>) -> Option<Translation> {
        self.grouping = Some(groups_one_table(select).then(Grouping::default)?);
        let sql = self.select(select, &Scope::default()).ok()?.sql();
        let Grouping { table, mut keys, bounds, shares } = self.grouping?;
        keys.sort_unstable();
        keys.dedup();
        let (sites, shares): (Vec<_>, Vec<_>) = shares.into_iter().unzip();
        let (rows, shares) = table.as_ref()?.lock().summarize(&bounds, &keys, &shares)?;
        for (site, shares) in sites.into_iter().zip(shares) {
            *self.functions.state().sites.get_mut(site)? = Site::Share(shares);
        }
        Some(Translation { sql, is_rewritten: true, match_check: None, only_rows: Some((table?, rows)) })
    }

    /// Comes for each name in the statement.
    pub(super) fn note_key(&mut self, ty: &Type) {
        match (&mut self.grouping, ty.origin()) {
            (Some(grouping), Some(origin)) => {
                grouping.table = Some(origin.table.clone());
                grouping.keys.push(origin.column);
            }
            _ => self.grouping = None,
        }
    }

    /// Takes back the latest note, which was of a column that only the summary looks at.
    fn forget_last_key(&mut self) -> Option<&mut Grouping> {
        let grouping = self.grouping.as_mut()?;
        grouping.keys.pop().map(|_| grouping)
    }

    /// A WHERE clause's condition, without what the summary sees to.
    pub(super) fn row_filter<'a>(
        &mut self,
        condition: Option<&'a Expr<'a>>,
        scope: &Scope<'_, 'a>,
    ) -> Result<String> {
        let Some(condition) = condition.filter(|_| self.grouping.is_some()) else {
            return self.optional(condition, scope);
        };
        let mut rest = Vec::new();
        for term in conjuncts(condition) {
            let sql = self.expr(term, scope)?.sql;
            match bound_of(term, &sql, scope).and_then(|bound| Some((bound, self.forget_last_key()?))) {
                Some((bound, grouping)) => grouping.bounds.push(bound),
                None => rest.push(sql),
            }
        }
        Ok(rest.join(" AND "))
    }

    /// What stands for a call of an aggregate that has just been translated, and whose `arguments` needed no conversion.
    pub(super) fn over_shares(
        &mut self,
        name: &str,
        arguments: &[Typed<'_>],
        scope: &Scope<'_, '_>,
    ) -> Option<String> {
        let table = scope.relations.first().filter(|_| self.grouping.is_some())?;
        let position = table.qualified(&table.find(POSITION).filter(|column| column.is_hidden)?.name);
        let column = match arguments {
            [] => None,
            [only] if only.constant().is_some() => None,
            [only] => {
                let column = plain_column(only.source?, scope)?.ty.origin()?.column;
                self.forget_last_key().map(|_| Some(column))?
            }
            _ => return None,
        };
        let mut share = |share| {
            let site = self.functions.state().sites.len();
            self.grouping.as_mut()?.shares.push((site, share));
            Some(self.call_site("$share", &position, Site::Share(Default::default())))
        };
        match (name, column) {
            ("count", _) => Some(format!("sum({})", share(column.map_or(Share::Rows, Share::Count))?)),
            ("sum" | "total", Some(column)) => Some(format!("{name}({})", share(Share::Sum(column))?)),
            ("avg", Some(column)) => Some(format!(
                "(total({}) / sum({}))",
                share(Share::Sum(column))?,
                share(Share::Count(column))?
            )),
            _ => None,
        }
    }
}

/// The table's column, if `expr` is its name and not a result's.
fn plain_column<'a>(expr: &Expr<'_>, scope: &Scope<'_, '_>) -> Option<Typed<'a>> {
    let table = scope.relations.first()?;
    Some(table.reference(table.find(&column_name(expr)?.1)?))
}

/// `term` as a bound, if it compares a column with a number and its translation, `sql`, converts neither.
fn bound_of(term: &Expr<'_>, sql: &str, scope: &Scope<'_, '_>) -> Option<Bound> {
    let Expr::Binary(left, operator, limit @ Expr::Literal(_)) = term else { return None };
    let constraint = match operator {
        Operator::Greater => IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_GT,
        Operator::GreaterEquals => IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_GE,
        Operator::Less => IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_LT,
        Operator::LessEquals => IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_LE,
        _ => return None,
    };
    let (column, limit) = (plain_column(left, scope)?, written(*limit));
    let origin =
        column.ty.origin().filter(|_| sql == format!("({} {} {limit})", column.sql, written(operator)))?;
    let limit = limit.parse().map(ValueRef::Integer).or_else(|_| limit.parse().map(ValueRef::Real)).ok()?;
    Bound::of(origin.column, origin.table.lock().column(origin.column)?, constraint, limit)
}
