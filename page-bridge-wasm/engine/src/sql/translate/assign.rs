//! What is written to a cell. A NULL clears it only where it was asked for: any other is taken for a failure.

use sqlite3_parser::ast::Expr;

use super::compare::Operand;
use super::expr::column_name;
use super::scope::{Resolved, Scope};
use super::typed::{Type, Typed};
use super::{Result, Translator};
use crate::sql::conversion::{Conversion, Misfit, Target, ZoneCheck};
use crate::sql::functions::{AS_TEXT_SQL, CLEARED_SQL};
use crate::types::{ColumnType, Form, Zone};

impl Translator<'_> {
    /// The right side of `SET (columns) = expr`.
    pub(super) fn assignment<'a>(
        &mut self,
        expr: &'a Expr<'a>,
        targets: &[Type],
        scope: &Scope<'_, 'a>,
    ) -> Result<Operand<'a>> {
        match (expr, targets) {
            (Expr::Subquery(select), _) => {
                let mut query = self.select(select, scope)?;
                for (index, target) in targets.iter().enumerate() {
                    for value in query.results(index) {
                        *value = marked(self.for_column(value.clone(), target));
                    }
                }
                Ok(Operand::Query(query))
            }
            (Expr::Parenthesized(row), _) if row.len() == targets.len() => {
                let values = row
                    .iter()
                    .zip(targets)
                    .map(|(expr, target)| self.nested(|this| this.assigned(expr, target, scope)));
                Ok(Operand::Row(values.collect::<Result<_>>()?))
            }
            (Expr::Case { .. }, [target]) => Ok(Operand::Row(vec![self.nested(|this| {
                this.case(expr, scope, &mut |this, branch, scope| this.assigned(branch, target, scope))
            })?])),
            _ => {
                let value = self.expr(expr, scope)?;
                let mut value = marked(self.for_column(value, targets.first().unwrap_or(&Type::Unknown)));
                // After an outer join, an empty cell is copied but a missing row is not.
                if let Some(Resolved::Column(relation, _)) =
                    column_name(expr).and_then(|(table, name)| scope.resolve(table.as_deref(), &name))
                    && relation.is_optional
                    && relation.position.is_some()
                {
                    value.sql = format!(
                        "coalesce({}, CASE WHEN {} NOTNULL THEN {CLEARED_SQL} END)",
                        value.sql,
                        relation.qualified("rowid")
                    );
                }
                Ok(Operand::Row(vec![value]))
            }
        }
    }

    fn assigned<'a>(
        &mut self,
        expr: &'a Expr<'a>,
        target: &Type,
        scope: &Scope<'_, 'a>,
    ) -> Result<Typed<'a>> {
        let operand = self.assignment(expr, std::slice::from_ref(target), scope)?;
        Ok(Typed::new(self.render(operand), Type::Unknown))
    }

    /// `value` in a notation that the `target` column reads rightly. The column then puts it in its own form.
    pub(super) fn for_column<'a>(&mut self, value: Typed<'a>, target: &Type) -> Typed<'a> {
        let wanted = target.column_type();
        if matches!((value.source, &value.ty), (Some(Expr::Cast { .. }), Type::Text))
            && wanted.stored_as().is_some()
        {
            return value.converted(format!("CAST({AS_TEXT_SQL} || {} AS BLOB)", value.sql), Type::Unknown);
        }
        if matches!(
            wanted.form,
            Form::Text | Form::Other | Form::MergingCodes(..) | Form::UnclearDate(_) | Form::UnclearNumber(_)
        ) || value.ty.origin() == target.origin()
        {
            return value;
        }
        self.check_clear(&value);
        let own = value.ty.column_type();
        let is_bare =
            |column_type: &ColumnType| matches!(&column_type.form, Form::Decimal(form) if form.is_bare());
        match (wanted.date(), value.ty.zone()) {
            // Text that was put together from a local date is local too.
            (Some(date), None)
                if date.is_moment
                    && value.source.is_some_and(|source| source.to_string().contains("'localtime'")) =>
            {
                self.read(&value, Target::Zoned(Zone::Local), Misfit::Keep)
            }
            (Some(date), None) if date.is_moment && date.own_offset() == 0 && !value.ty.is_plain_number() => {
                let conversion =
                    Conversion::new(value.label(), wanted.clone(), Target::Unchanged, Misfit::Null);
                self.convert(&value, Conversion { zone_check: ZoneCheck::Written, ..conversion })
            }
            (Some(_), None) => self.present(value),
            (Some(_), _) if matches!(value.ty, Type::Date { is_day: true, .. }) => value,
            (Some(date), Some(Zone::Local)) if !date.is_moment => {
                self.read(&value, Target::Date(Zone::Local), Misfit::Doubt)
            }
            (Some(_), Some(zone)) => self.read(&value, Target::Zoned(zone), Misfit::Doubt),
            (None, _)
                if matches!(own.form, Form::Decimal(_) | Form::Duration { .. })
                    && !(is_bare(&own) && is_bare(&wanted)) =>
            {
                self.number(value, Misfit::Doubt)
            }
            (None, _) => self.present(value),
        }
    }
}

fn marked(value: Typed<'_>) -> Typed<'_> {
    let sql = if value.null_clears { format!("coalesce({}, {CLEARED_SQL})", value.sql) } else { value.sql };
    Typed::new(sql, Type::Unknown)
}
