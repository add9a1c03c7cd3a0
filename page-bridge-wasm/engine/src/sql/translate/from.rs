//! FROM and WITH clauses, which bring tables into scope.

use sqlite3_parser::ast::{
    As, FromClause, JoinConstraint, JoinOperator, JoinType, Materialized, QualifiedName, SelectTable, With,
};
use vtable_tools::Code;

use super::compare::Comparison;
use super::scope::{Merge, Output, Relation, Scope};
use super::typed::{Origin, Type};
use super::{Result, Translator, Unsupported, clause, commas, unquoted, written};
use crate::sql::doubts::Doubt;
use crate::sql::{LINE, POSITION, always_quoted};

const JSON_COLUMNS: [&str; 8] = ["key", "value", "type", "atom", "id", "parent", "fullkey", "path"];

pub fn alias_name(alias: Option<&As<'_>>) -> Option<String> {
    alias.map(|(As::As(name) | As::Elided(name))| unquoted(name.0))
}

impl Translator<'_> {
    pub(super) fn with<'a>(
        &mut self,
        with: Option<&'a With<'a>>,
        scope: &mut Scope<'_, 'a>,
    ) -> Result<String> {
        let Some(with) = with else { return Ok(String::new()) };
        let mut tables = Vec::new();
        for table in with.ctes {
            let names: Vec<_> =
                table.columns.unwrap_or_default().iter().map(|column| unquoted(column.col_name.0)).collect();
            let relation = |mut columns: Vec<Output>| {
                columns.iter_mut().zip(&names).for_each(|(column, name)| column.name.clone_from(name));
                Relation { name: unquoted(table.tbl_name.0), columns, ..Relation::default() }
            };
            let query = self.recursive_select(table.select, scope, Some(&relation))?;
            let list = if names.is_empty() {
                String::new()
            } else {
                format!("({})", commas(names.iter().map(|name| always_quoted(name))))
            };
            let materialized = match table.materialized {
                Materialized::Any => "",
                Materialized::Yes => "MATERIALIZED ",
                Materialized::No => "NOT MATERIALIZED ",
            };
            tables.push(format!("{}{list} AS {materialized}({})", table.tbl_name, query.sql()));
            scope.common_tables.push(relation(query.columns));
        }
        Ok(format!("WITH {}{} ", if with.recursive { "RECURSIVE " } else { "" }, commas(tables)))
    }

    /// One of our tables.
    pub(super) fn table(&self, name: &QualifiedName<'_>) -> Result<Relation> {
        let name = unquoted(name.name.0);
        let (_, table) = self
            .tables
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(&name))
            .ok_or(Unsupported("a table of SQLite's own"))?;
        let defs = table.lock().defs.clone();
        let position =
            [LINE, POSITION].into_iter().find(|name| defs.iter().any(|def| def.hidden && def.name == *name));
        let columns = defs.into_iter().enumerate().map(|(column, def)| Output {
            ty: if def.name == POSITION {
                Type::Number(Some(0))
            } else {
                Type::Column(Origin { table: (*table).clone(), column })
            },
            name: def.name,
            null_clears: true,
            is_hidden: def.hidden,
            merge: None,
        });
        Ok(Relation { name, columns: columns.collect(), position, is_optional: false })
    }

    pub(super) fn tables_of<'a>(
        &mut self,
        from: &'a FromClause<'a>,
        scope: &mut Scope<'_, 'a>,
    ) -> Result<String> {
        let first = scope.relations.len();
        let mut parts =
            vec![(self.table_item(from.select.ok_or(Unsupported("an empty FROM"))?, scope)?, None)];
        for join in from.joins.iter().flatten() {
            let kind = if let JoinOperator::TypedJoin(Some(kind)) = join.operator {
                kind
            } else {
                JoinType::empty()
            };
            let start = scope.relations.len();
            let mut sql = format!("{} {}", written(&join.operator), self.table_item(&join.table, scope)?);
            let Some((left, right)) =
                scope.relations.get_mut(first..).map(|own| own.split_at_mut(start - first))
            else {
                continue;
            };
            let shared: Vec<_> = match &join.constraint {
                Some(JoinConstraint::Using(names)) => names.iter().map(|name| unquoted(name.0)).collect(),
                _ if kind.contains(JoinType::NATURAL) => right
                    .iter()
                    .flat_map(|relation| &relation.columns)
                    .filter(|column| !column.is_hidden)
                    .map(|column| column.name.clone())
                    .collect(),
                _ => Vec::new(),
            };
            shared.iter().for_each(|name| self.merge(name, left, right));
            left.iter_mut().for_each(|relation| relation.is_optional |= kind.contains(JoinType::RIGHT));
            right.iter_mut().for_each(|relation| relation.is_optional |= kind.contains(JoinType::LEFT));
            if let Some(JoinConstraint::Using(_)) = join.constraint {
                sql += &format!(" USING ({})", commas(shared.iter().map(|name| always_quoted(name))));
            }
            parts.push((
                sql,
                if let Some(JoinConstraint::On(condition)) = &join.constraint {
                    Some(condition)
                } else {
                    None
                },
            ));
        }
        // A condition may name a table that comes later.
        let joined = parts
            .into_iter()
            .map(|(sql, condition)| Ok(sql + &clause("ON", self.optional(condition, scope)?)));
        Ok(joined.collect::<Result<Vec<_>>>()?.join(" "))
    }

    /// USING compares stored values, and leaves no place for a conversion.
    fn merge(&mut self, name: &str, left: &mut [Relation], right: &mut [Relation]) {
        fn find<'r>(relations: &'r mut [Relation], name: &str) -> Option<&'r mut Output> {
            relations
                .iter_mut()
                .flat_map(|relation| &mut relation.columns)
                .find(|column| column.name.eq_ignore_ascii_case(name))
        }
        let (Some(one), Some(other)) = (find(left, name), find(right, name)) else { return };
        (one.merge, other.merge) = (Some(Merge::Kept), Some(Merge::Dropped));
        let (one, other) = (Relation::default().reference(one), Relation::default().reference(other));
        let is_stored_alike = one.ty.column_type().stored_as() == other.ty.column_type().stored_as();
        if !is_stored_alike && self.domain(&[&one, &other], Comparison::Equality).is_some() {
            let message = format!(
                "`{name}` is stored differently in the two tables, and USING compares it as stored. Join with ON a.x = b.x."
            );
            self.doubt(Doubt::refusing(Code::InvalidValue, message));
        }
    }

    fn table_item<'a>(&mut self, table: &'a SelectTable<'a>, scope: &mut Scope<'_, 'a>) -> Result<String> {
        let (sql, mut relation, alias) = match table {
            SelectTable::Table(name, alias, _) => {
                let common = scope.common_table(&unquoted(name.name.0)).filter(|_| name.db_name.is_none());
                (written(name), common.cloned().map_or_else(|| self.table(name), Ok)?, alias)
            }
            SelectTable::TableCall(name, arguments, alias)
                if unquoted(name.name.0).to_ascii_lowercase().starts_with("json") =>
            {
                let columns = JSON_COLUMNS
                    .map(|name| Output { name: name.into(), null_clears: true, ..Output::default() })
                    .into();
                let sql = format!(
                    "{}({})",
                    written(name),
                    commas(self.list(arguments.unwrap_or_default(), scope)?)
                );
                (sql, Relation { name: unquoted(name.name.0), columns, ..Relation::default() }, alias)
            }
            SelectTable::Select(select, alias) => {
                // It sees the enclosing statement, but not the tables beside it.
                let outer = Scope {
                    parent: scope.parent,
                    common_tables: scope.common_tables.clone(),
                    ..Scope::default()
                };
                let query = self.select(select, &outer)?;
                self.named += 1;
                (
                    format!("({})", query.sql()),
                    Relation {
                        name: format!("${}", self.named),
                        columns: query.columns,
                        ..Relation::default()
                    },
                    alias,
                )
            }
            SelectTable::Sub(from, None) => {
                return Ok(format!("({})", self.nested(|this| this.tables_of(from, scope))?));
            }
            SelectTable::Sub(..) => return Err(Unsupported("a name for a join in parentheses")),
            SelectTable::TableCall(..) => return Err(Unsupported("a table that is called as a function")),
        };
        relation.name = alias_name(alias.as_ref()).unwrap_or(relation.name);
        let sql = format!("{sql} AS {}", always_quoted(&relation.name));
        scope.relations.push(relation);
        Ok(sql)
    }
}
