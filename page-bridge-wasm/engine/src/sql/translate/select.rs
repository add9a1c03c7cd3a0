//! SELECT statements. Their results stay open to change, since what encloses one may need them converted.

use sqlite3_parser::ast::{
    CompoundOperator, Distinctness, Expr, Limit, Literal, OneSelect, ResultColumn, Select, SortedColumn,
    Window,
};

use super::compare::Comparison;
use super::convert::loosened;
use super::expr::column_name;
use super::from::alias_name;
use super::scope::{Merge, Output, Relation, Scope};
use super::typed::Typed;
use super::{Result, Translator, Unsupported, clause, commas, unquoted, written};
use crate::sql::always_quoted;
use crate::sql::functions::Site;

/// One SELECT or VALUES of a compound.
#[derive(Default)]
struct Core<'a> {
    /// All that stands before the results. None for VALUES.
    head: Option<String>,
    /// The operator before it.
    operator: String,
    names: Vec<String>,
    /// A SELECT has one.
    rows: Vec<Vec<Typed<'a>>>,
    tail: String,
}

#[derive(Default)]
pub struct Query<'a> {
    with: String,
    cores: Vec<Core<'a>>,
    tail: String,
    pub columns: Vec<Output>,
    /// If it may give many rows in no chosen order: its first table, and the column that tells their places.
    unordered: Option<(Relation, &'static str)>,
}

impl<'a> Query<'a> {
    /// The expressions that give one of its columns.
    pub fn results(&mut self, column: usize) -> impl Iterator<Item = &mut Typed<'a>> {
        self.cores.iter_mut().flat_map(|core| &mut core.rows).filter_map(move |row| row.get_mut(column))
    }

    pub fn sql(&self) -> String {
        let cores = self.cores.iter().map(|core| match &core.head {
            Some(head) => {
                let results = core
                    .rows
                    .iter()
                    .flatten()
                    .zip(&core.names)
                    .map(|(value, name)| format!("{} AS {}", value.sql, always_quoted(name)));
                format!("{}{head} {}{}", core.operator, commas(results), core.tail)
            }
            None => format!(
                "{}VALUES {}",
                core.operator,
                commas(core.rows.iter().map(|row| format!("({})", commas(row))))
            ),
        });
        format!("{}{}{}", self.with, cores.collect::<String>(), self.tail)
    }

    /// A WITH clause that gives its columns the names `0`, `1` and so on, in a table called `$`.
    fn numbered(&self, extra: usize) -> String {
        let names = (0..self.columns.len() + extra).map(|index| format!("\"{index}\""));
        format!("WITH \"$\"({}) AS ({}) ", commas(names), self.sql())
    }
}

type Recursion<'r> = Option<&'r dyn Fn(Vec<Output>) -> Relation>;

impl Translator<'_> {
    pub(super) fn select<'a>(&mut self, select: &'a Select<'a>, outer: &Scope<'_, 'a>) -> Result<Query<'a>> {
        self.recursive_select(select, outer, None)
    }

    /// `itself` makes the table by which the later parts of a compound may read its rows.
    pub(super) fn recursive_select<'a>(
        &mut self,
        select: &'a Select<'a>,
        outer: &Scope<'_, 'a>,
        itself: Recursion<'_>,
    ) -> Result<Query<'a>> {
        let saw_aggregate = self.saw_aggregate;
        // A subquery would see only the rows that stand for others.
        self.grouping.take_if(|_| self.depth > 0);
        let query = self.nested(|this| this.compound(select, outer, itself));
        self.saw_aggregate = saw_aggregate;
        query
    }

    fn compound<'a>(
        &mut self,
        select: &'a Select<'a>,
        outer: &Scope<'_, 'a>,
        itself: Recursion<'_>,
    ) -> Result<Query<'a>> {
        let mut scope = Scope::inside(outer);
        let mut query = Query { with: self.with(select.with.as_ref(), &mut scope)?, ..Query::default() };
        let (order, others) =
            (select.order_by.unwrap_or_default(), select.body.compounds.as_deref().unwrap_or_default());
        let (first, unordered) =
            self.core(&select.body.select, if others.is_empty() { order } else { &[] }, &scope)?;
        let names = first.names.clone();
        if let Some(itself) = itself {
            let columns = names.iter().zip(first.rows.iter().flatten());
            let columns = columns.filter(|_| !others.is_empty()).map(|(name, value)| Output {
                name: name.clone(),
                ty: loosened(&value.ty),
                ..Output::default()
            });
            scope.common_tables.push(itself(columns.collect()));
        }
        query.cores.push(first);
        for other in others {
            let (core, _) = self.core(&other.select, &[], &scope)?;
            query.cores.push(Core { operator: format!(" {} ", other.operator), ..core });
        }
        let compares = others.iter().any(|other| other.operator != CompoundOperator::UnionAll);
        for (index, name) in names.into_iter().enumerate() {
            let mut results: Vec<_> = query.results(index).collect();
            if compares
                && results
                    .iter()
                    .any(|one| results.first().is_some_and(|first| first.ty.origin() != one.ty.origin()))
            {
                self.make_comparable(&mut results, Comparison::Distinctness);
            }
            let (ty, null_clears) = (self.unify(&mut results), results.iter().all(|value| value.null_clears));
            query.columns.push(Output { name, ty, null_clears, ..Output::default() });
        }
        if !others.is_empty() && !order.is_empty() {
            query = self.order_compound(query, select)?;
        }
        query.tail += &self.limit(select.limit, &scope)?;
        query.unordered =
            unordered.filter(|_| others.is_empty() && order.is_empty() && select.limit.is_none());
        Ok(query)
    }

    /// A compound is sorted by its columns alone, so one that needs a conversion is sorted from outside.
    fn order_compound<'a>(&mut self, mut query: Query<'a>, select: &'a Select<'a>) -> Result<Query<'a>> {
        let whole = Relation { name: "$".into(), ..Relation::default() };
        let references: Vec<_> = (query.columns.iter().enumerate())
            .map(|(index, column)| whole.reference(&Output { name: index.to_string(), ..column.clone() }))
            .collect();
        let (mut inside, mut outside, mut is_converted) = (Vec::new(), Vec::new(), false);
        for term in select.order_by.unwrap_or_default() {
            let (expr, collation) = without_collation(&term.expr);
            let by_name = |core: &Core<'_>| {
                core.names
                    .iter()
                    .position(|name| column_name(expr).is_some_and(|(_, own)| own.eq_ignore_ascii_case(name)))
            };
            let by_text =
                |core: &Core<'_>| core.rows.iter().flatten().position(|value| value.source == Some(expr));
            let index = ordinal(expr)
                .or_else(|| query.cores.iter().find_map(|core| by_name(core).or_else(|| by_text(core))));
            let (index, reference) = index
                .and_then(|index| Some((index, references.get(index)?)))
                .ok_or(Unsupported("the ORDER BY of its compound"))?;
            let key = self.sort_key(Typed { source: Some(expr), ..reference.clone() });
            is_converted |= key.sql != reference.sql;
            inside.push(format!("{}{collation}{}", index + 1, direction(term)));
            outside.push(format!("{}{collation}{}", key.sql, direction(term)));
        }
        if !is_converted {
            query.tail = clause("ORDER BY", commas(inside));
            return Ok(query);
        }
        let names = query.columns.iter().map(|column| column.name.clone()).collect();
        let core = Core {
            head: Some("SELECT".into()),
            names,
            rows: vec![references],
            tail: " FROM \"$\"".into(),
            ..Core::default()
        };
        Ok(Query {
            with: query.numbered(0),
            cores: vec![core],
            tail: clause("ORDER BY", commas(outside)),
            ..query
        })
    }

    /// Also returns what [`Query::unordered`] holds.
    fn core<'a>(
        &mut self,
        select: &'a OneSelect<'a>,
        order: &'a [SortedColumn<'a>],
        outer: &Scope<'_, 'a>,
    ) -> Result<(Core<'a>, Option<(Relation, &'static str)>)> {
        let OneSelect::Select { distinctness, columns, from, where_clause, group_by, having, window_clause } =
            select
        else {
            let rows = if let OneSelect::Values(rows) = select { rows.as_slice() } else { &[] };
            let names = (1..=rows.first().map_or(0, |row| row.len()))
                .map(|number| format!("column{number}"))
                .collect();
            let rows = rows.iter().map(|row| self.list(row, outer)).collect::<Result<_>>()?;
            return Ok((Core { names, rows, ..Core::default() }, None));
        };
        let mut scope = Scope::inside(outer);
        let mut tail = clause(
            "FROM",
            from.as_ref().map(|from| self.tables_of(from, &mut scope)).transpose()?.unwrap_or_default(),
        );
        self.saw_aggregate = false;
        let (names, results): (Vec<_>, Vec<_>) = self.results(columns, &mut scope)?.into_iter().unzip();
        let has_many_rows = !self.saw_aggregate && group_by.is_none();
        tail += &clause("WHERE", self.row_filter(*where_clause, &scope)?);
        let groups = group_by.unwrap_or_default().iter().map(|term| {
            let (value, collation) = self.term(term, &results, &scope)?;
            Ok(not_an_ordinal(self.group_key(value)) + &collation)
        });
        tail += &clause("GROUP BY", commas(groups.collect::<Result<Vec<_>>>()?));
        tail += &clause("HAVING", self.optional(*having, &scope)?);
        let windows = window_clause
            .unwrap_or_default()
            .iter()
            .map(|own| Ok(format!("{} AS {}", own.name, self.window(&own.window, &scope)?)));
        tail += &clause("WINDOW", commas(windows.collect::<Result<Vec<_>>>()?));
        let terms = order.iter().map(|term| {
            // Here alone an alias goes before a column of the same name.
            let (expr, collation) = without_collation(&term.expr);
            let alias = column_name(expr)
                .filter(|(table, _)| table.is_none())
                .and_then(|(_, name)| scope.alias(&name));
            let (value, collation) = alias.map_or_else(
                || self.term(&term.expr, &results, &scope),
                |value| Ok((value.clone(), collation)),
            )?;
            Ok(not_an_ordinal(self.sort_key(value)) + &collation + &direction(term))
        });
        tail += &clause("ORDER BY", commas(terms.collect::<Result<Vec<_>>>()?));
        let head = if *distinctness == Some(Distinctness::Distinct) { "SELECT DISTINCT" } else { "SELECT" };
        let first = scope.relations.into_iter().next().filter(|_| has_many_rows);
        let unordered = first.map(|relation| {
            (Relation { columns: Vec::new(), ..relation.clone() }, relation.position.unwrap_or_default())
        });
        Ok((Core { head: Some(head.into()), names, rows: vec![results], tail, ..Core::default() }, unordered))
    }

    /// Each with its name. Those that are given one are added to `scope`.
    fn results<'a>(
        &mut self,
        columns: &'a [ResultColumn<'a>],
        scope: &mut Scope<'_, 'a>,
    ) -> Result<Vec<(String, Typed<'a>)>> {
        let (mut results, mut aliases) = (Vec::new(), Vec::new());
        for column in columns {
            let ResultColumn::Expr(expr, alias) = column else {
                let table =
                    if let ResultColumn::TableStar(table) = column { Some(unquoted(table.0)) } else { None };
                for relation in scope.relations.iter().filter(|relation| {
                    table.as_ref().is_none_or(|table| relation.name.eq_ignore_ascii_case(table))
                }) {
                    for own in relation.columns.iter().filter(|own| {
                        !own.is_hidden && (table.is_some() || own.merge != Some(Merge::Dropped))
                    }) {
                        results.push((
                            own.name.clone(),
                            if table.is_some() {
                                relation.reference(own)
                            } else {
                                relation.bare_reference(own)
                            },
                        ));
                    }
                }
                continue;
            };
            let (value, alias) = (self.expr(expr, scope)?, alias_name(alias.as_ref()));
            aliases.extend(alias.clone().map(|alias| (alias, value.clone())));
            results.push((
                alias
                    .or_else(|| Some(column_name(without_collation(expr).0)?.1))
                    .unwrap_or_else(|| expr.to_string()),
                value,
            ));
        }
        // As SQLite tells a subquery's columns apart.
        let mut seen = std::collections::HashMap::new();
        for (name, _) in &mut results {
            if let earlier @ 1.. =
                *seen.entry(name.to_ascii_lowercase()).and_modify(|count| *count += 1).or_insert(0)
            {
                *name = format!("{name}:{earlier}");
            }
        }
        scope.aliases = aliases;
        Ok(results)
    }

    /// A term of GROUP BY or ORDER BY, which may be a result's number, and its COLLATE.
    fn term<'a>(
        &mut self,
        term: &'a Expr<'a>,
        results: &[Typed<'a>],
        scope: &Scope<'_, 'a>,
    ) -> Result<(Typed<'a>, String)> {
        let (expr, collation) = without_collation(term);
        Ok((
            ordinal(expr)
                .and_then(|index| results.get(index))
                .cloned()
                .map_or_else(|| self.expr(expr, scope), Ok)?,
            collation,
        ))
    }

    pub(super) fn order_by<'a>(
        &mut self,
        terms: Option<&'a [SortedColumn<'a>]>,
        scope: &Scope<'_, 'a>,
    ) -> Result<String> {
        let terms = terms.unwrap_or_default().iter().map(|term| {
            let (value, collation) = self.term(&term.expr, &[], scope)?;
            Ok(self.sort_key(value).sql + &collation + &direction(term))
        });
        Ok(clause("ORDER BY", commas(terms.collect::<Result<Vec<_>>>()?)))
    }

    pub(super) fn limit<'a>(
        &mut self,
        limit: Option<&'a Limit<'a>>,
        scope: &Scope<'_, 'a>,
    ) -> Result<String> {
        let (count, offset) = (limit.map(|limit| &limit.expr), limit.and_then(|limit| limit.offset.as_ref()));
        Ok(clause("LIMIT", self.optional(count, scope)?) + &clause("OFFSET", self.optional(offset, scope)?))
    }

    pub(super) fn window<'a>(&mut self, window: &'a Window<'a>, scope: &Scope<'_, 'a>) -> Result<String> {
        let partitions = self.list(window.partition_by.unwrap_or_default(), scope)?;
        let partitions =
            clause("PARTITION BY", commas(partitions.into_iter().map(|value| self.group_key(value))));
        let (base, frame) = (window.base.as_ref().map(written), window.frame_clause.as_ref().map(written));
        Ok(format!(
            "({}{partitions}{} {})",
            base.unwrap_or_default(),
            self.order_by(window.order_by, scope)?,
            frame.unwrap_or_default()
        ))
    }

    /// A subquery that stands for one value.
    pub(super) fn scalar<'a>(&mut self, query: Query<'_>) -> Typed<'a> {
        let ty = query.columns.first().map(|column| column.ty.clone()).unwrap_or_default();
        Typed::new(self.single_row(query), ty)
    }

    /// A subquery that stands for one row. SQLite would take the first of several without a word.
    pub(super) fn single_row(&mut self, mut query: Query<'_>) -> String {
        let (Some((table, position)), [core]) = (query.unordered.take(), query.cores.as_mut_slice()) else {
            return format!("({})", query.sql());
        };
        core.names.push("$position".into());
        core.rows.iter_mut().for_each(|row| {
            row.push(Typed::whole(if position.is_empty() {
                "NULL".into()
            } else {
                table.qualified(position)
            }))
        });
        let width = query.columns.len();
        let columns = commas((0..width).map(|index| format!("\"{index}\"")));
        let checks = (0..width).map(|index| {
            self.call_site(
                "$only",
                &format!("\"{index}\", \"{width}\""),
                Site::Only(table.name.clone(), position),
            )
        });
        let checks = checks.collect::<Vec<_>>().join(" AND ");
        // The columns are passed on bare, so that they keep their affinity.
        format!(
            "({}SELECT {columns} FROM (SELECT {columns}, {checks} AS \"$\" FROM \"$\") WHERE \"$\")",
            query.numbered(1)
        )
    }
}

fn ordinal(expr: &Expr<'_>) -> Option<usize> {
    if let Expr::Literal(Literal::Numeric(digits)) = expr {
        digits.parse::<usize>().ok()?.checked_sub(1)
    } else {
        None
    }
}

/// A result that is a constant would be taken for the number of another.
fn not_an_ordinal(value: Typed<'_>) -> String {
    if value.sql.contains(|c: char| c.is_alphabetic() || c == '"') {
        value.sql
    } else {
        format!("coalesce({}, NULL)", value.sql)
    }
}

fn without_collation<'a>(expr: &'a Expr<'a>) -> (&'a Expr<'a>, String) {
    match expr {
        Expr::Collate(inner, name) => (inner, format!(" COLLATE {name}")),
        _ => (expr, String::new()),
    }
}

fn direction(term: &SortedColumn<'_>) -> String {
    [term.order.as_ref().map(written), term.nulls.as_ref().map(written)]
        .into_iter()
        .flatten()
        .flat_map(|words| [" ".into(), words])
        .collect()
}
