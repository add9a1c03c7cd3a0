//! UPDATE, INSERT and DELETE. RETURNING is dropped, since an edit has a reply of its own.

use sqlite3_parser::ast::{InsertBody, Name, QualifiedName, Stmt};

use super::compare::Operand;
use super::scope::{Relation, Scope};
use super::typed::Type;
use super::{Result, Translator, Unsupported, clause, commas, unquoted, written};
use crate::sql::match_check::MatchCheck;
use crate::sql::{POSITION, always_quoted};

impl Translator<'_> {
    pub(super) fn write<'a>(&mut self, statement: &'a Stmt<'a>) -> Result<(String, Option<MatchCheck>)> {
        let mut scope = Scope::default();
        match statement {
            Stmt::Update { .. } => self.update(statement),
            Stmt::Delete { with, tbl_name, where_clause, order_by, limit, .. } => {
                let with = self.with(with.as_ref(), &mut scope)?;
                scope.relations.push(self.target(tbl_name)?);
                let condition = clause("WHERE", self.optional(where_clause.as_ref(), &scope)?);
                let tail = self.order_by(*order_by, &scope)? + &self.limit(*limit, &scope)?;
                Ok((format!("{with}DELETE FROM {}{condition}{tail}", written(tbl_name)), None))
            }
            Stmt::Insert { with, tbl_name, columns, body, .. } => {
                let (with, target) = (self.with(with.as_ref(), &mut scope)?, self.target(tbl_name)?);
                let InsertBody::Select(select, None) = body else { return Ok((written(statement), None)) };
                let visible = || {
                    target
                        .columns
                        .iter()
                        .filter(|column| !column.is_hidden)
                        .map(|column| column.ty.clone())
                        .collect()
                };
                let mut query = self.select(select, &scope)?;
                for (index, target) in
                    columns.as_ref().map_or_else(visible, |names| types_of(&target, names)).iter().enumerate()
                {
                    query.results(index).for_each(|value| *value = self.for_column(value.clone(), target));
                }
                let names = columns
                    .as_ref()
                    .map(|names| format!("({})", commas(names.iter().map(written))))
                    .unwrap_or_default();
                Ok((format!("{with}INSERT INTO {}{names} {}", written(tbl_name), query.sql()), None))
            }
            _ => Err(Unsupported("its kind of statement")),
        }
    }

    fn target(&self, name: &QualifiedName<'_>) -> Result<Relation> {
        let table = self.table(name)?;
        Ok(Relation {
            name: name.alias.as_ref().map_or_else(|| table.name.clone(), |alias| unquoted(alias.0)),
            ..table
        })
    }

    fn update<'a>(&mut self, statement: &'a Stmt<'a>) -> Result<(String, Option<MatchCheck>)> {
        let Stmt::Update { with, tbl_name, sets, from, where_clause, order_by, limit, .. } = statement else {
            return self.write(statement);
        };
        let mut scope = Scope::default();
        let (with, target, table) =
            (self.with(with.as_ref(), &mut scope)?, self.target(tbl_name)?, written(tbl_name));
        let sources =
            from.as_ref().map(|from| self.tables_of(from, &mut scope)).transpose()?.unwrap_or_default();
        let source = scope.relations.first().cloned();
        scope.relations.push(target.clone());
        let (mut assignments, mut values, mut accumulates) = (Vec::new(), Vec::new(), false);
        for set in *sets {
            self.references.clear();
            let operand = self.assignment(&set.expr, &types_of(&target, &set.col_names), &scope)?;
            let mut columns = set.col_names.iter().filter_map(|name| target.find(&unquoted(name.0)));
            accumulates |= columns.any(|column| self.references.contains(&target.qualified(&column.name)));
            match &operand {
                Operand::Row(row) => values.extend(row.iter().map(|value| value.sql.clone())),
                Operand::Query(query) if query.columns.len() == 1 => {
                    values.push(format!("({})", query.sql()))
                }
                // Its rows can't be compared, so no second one is let through.
                Operand::Query(_) => accumulates = true,
            }
            assignments.push(format!(
                "({}) = {}",
                commas(set.col_names.iter().map(written)),
                self.render(operand)
            ));
        }
        self.references.clear();
        let condition = clause("WHERE", self.optional(where_clause.as_ref(), &scope)?);
        let match_check = source.map(|source| {
            let keys = self.references.iter().find_map(|used| {
                target.columns.iter().find(|column| target.qualified(&column.name) == *used)
            });
            let key = keys.map_or(POSITION, |column| &column.name);
            let position = source.position.map_or("NULL".into(), |position| source.qualified(position));
            let columns = commas(
                [target.qualified(POSITION), target.qualified(key), position].into_iter().chain(values),
            );
            let sql = format!(
                "{with}SELECT {columns} FROM {sources}, {} AS {}{condition} ORDER BY 1, 3",
                tbl_name.name,
                always_quoted(&target.name)
            );
            MatchCheck {
                sql,
                key: key.into(),
                source: (source.name, source.position.unwrap_or_default()),
                accumulates,
            }
        });
        let tail = self.order_by(*order_by, &scope)? + &self.limit(*limit, &scope)?;
        Ok((
            format!(
                "{with}UPDATE {table} SET {}{}{condition}{tail}",
                commas(assignments),
                clause("FROM", sources)
            ),
            match_check,
        ))
    }
}

fn types_of(table: &Relation, names: &[Name<'_>]) -> Vec<Type> {
    names
        .iter()
        .map(|name| table.find(&unquoted(name.0)).map(|column| column.ty.clone()).unwrap_or_default())
        .collect()
}
