//! Expressions, other than function calls and comparisons.

use sqlite3_parser::ast::{Expr, LikeOperator, Literal, Operator, UnaryOperator};

use super::compare::{Comparison, Operand};
use super::scope::{Resolved, Scope};
use super::typed::{Type, Typed};
use super::{MAX_ALIAS_BYTES, Result, Translator, Unsupported, clause, commas, unquoted, written};
use crate::sql::conversion::Misfit;
use crate::sql::functions::Site;
use crate::types::Zone;
use crate::types::decimal::MAX_SCALE;

/// The table and the column that `expr` names, if it is a name.
pub fn column_name(expr: &Expr<'_>) -> Option<(Option<String>, String)> {
    match expr {
        Expr::Id(id) => Some((None, unquoted(id.0))),
        Expr::Name(name) => Some((None, unquoted(name.0))),
        Expr::Qualified(table, name) | Expr::DoublyQualified(_, table, name) => {
            Some((Some(unquoted(table.0)), unquoted(name.0)))
        }
        Expr::Parenthesized(inner) if inner.len() == 1 => column_name(inner.first()?),
        _ => None,
    }
}

impl Translator<'_> {
    pub(super) fn expr<'a>(&mut self, expr: &'a Expr<'a>, scope: &Scope<'_, 'a>) -> Result<Typed<'a>> {
        let value = self.inexact(expr, scope)?;
        Ok(self.exact(value))
    }

    /// For further arithmetic: the binary error is taken off once, at the end.
    pub(super) fn inexact<'a>(&mut self, expr: &'a Expr<'a>, scope: &Scope<'_, 'a>) -> Result<Typed<'a>> {
        Ok(Typed { source: Some(expr), ..self.nested(|this| this.node(expr, scope))? })
    }

    pub(super) fn list<'a>(
        &mut self,
        exprs: &'a [Expr<'a>],
        scope: &Scope<'_, 'a>,
    ) -> Result<Vec<Typed<'a>>> {
        exprs.iter().map(|expr| self.expr(expr, scope)).collect()
    }

    /// Empty for none.
    pub(super) fn optional<'a>(
        &mut self,
        expr: Option<&'a Expr<'a>>,
        scope: &Scope<'_, 'a>,
    ) -> Result<String> {
        expr.map_or(Ok(String::new()), |expr| Ok(self.expr(expr, scope)?.sql))
    }

    fn node<'a>(&mut self, expr: &'a Expr<'a>, scope: &Scope<'_, 'a>) -> Result<Typed<'a>> {
        match expr {
            Expr::Id(_) | Expr::Name(_) | Expr::Qualified(..) | Expr::DoublyQualified(..) => {
                self.name(expr, scope)
            }
            Expr::Literal(literal) => Ok(constant(literal)),
            Expr::Parenthesized(inner) => match inner.as_slice() {
                [only] => self.inexact(only, scope),
                row => Ok(Typed::new(format!("({})", commas(self.list(row, scope)?)), Type::Unknown)),
            },
            Expr::Unary(operator, operand) => self.unary(*operator, operand, scope),
            Expr::Binary(left, operator, right) => self.binary(left, *operator, right, scope),
            Expr::Between { .. } | Expr::InList { .. } | Expr::InSelect { .. } | Expr::InTable { .. } => {
                self.membership(expr, scope)
            }
            Expr::IsNull(operand) => self.null_test(operand, "IS", scope),
            Expr::NotNull(operand) => self.null_test(operand, "IS NOT", scope),
            Expr::Like { op: LikeOperator::Match, .. } => Err(Unsupported("MATCH")),
            Expr::Like { lhs, not, op, rhs, escape } => self.like(
                lhs,
                &format!("{}{}", if *not { "NOT " } else { "" }, written(op)),
                rhs,
                *escape,
                scope,
            ),
            Expr::Case { .. } => self.case(expr, scope, &mut Self::expr),
            Expr::Cast { expr, type_name } => {
                self.cast(expr, &type_name.as_ref().map(written).unwrap_or_default(), scope)
            }
            Expr::Collate(operand, name) => {
                let value = self.expr(operand, scope)?;
                Ok(Typed { sql: format!("({} COLLATE {name})", value.sql), is_collated: true, ..value })
            }
            Expr::FunctionCall { .. } | Expr::FunctionCallStar { .. } => self.call(expr, scope),
            Expr::Exists(select) => {
                Ok(Typed::whole(format!("EXISTS ({})", self.select(select, scope)?.sql())))
            }
            Expr::Subquery(select) => {
                let query = self.select(select, scope)?;
                Ok(self.scalar(query))
            }
            Expr::Raise(..) | Expr::Variable(_) => Err(Unsupported("RAISE or a parameter")),
        }
    }

    fn name<'a>(&mut self, expr: &'a Expr<'a>, scope: &Scope<'_, 'a>) -> Result<Typed<'a>> {
        let (table, name) = column_name(expr).unwrap_or_default();
        match scope.resolve(table.as_deref(), &name) {
            Some(Resolved::Column(relation, column)) => {
                let value = if table.is_some() {
                    relation.reference(column)
                } else {
                    relation.bare_reference(column)
                };
                self.references.push(value.sql.clone());
                self.note_key(&value.ty);
                Ok(value)
            }
            Some(Resolved::Alias(value)) => {
                self.alias_bytes += value.sql.len();
                if self.alias_bytes > MAX_ALIAS_BYTES {
                    Err(Unsupported("its length"))
                } else {
                    Ok(value.clone())
                }
            }
            None if ["true", "false", "rowid", "oid", "_rowid_"]
                .iter()
                .any(|word| name.eq_ignore_ascii_case(word)) =>
            {
                self.grouping = None;
                Ok(Typed { null_clears: true, ..Typed::whole(expr.to_string()) })
            }
            None => Err(Unsupported("a name that is used before it is given")),
        }
    }

    fn unary<'a>(
        &mut self,
        operator: UnaryOperator,
        operand: &'a Expr<'a>,
        scope: &Scope<'_, 'a>,
    ) -> Result<Typed<'a>> {
        let value = self.inexact(operand, scope)?;
        Ok(match operator {
            UnaryOperator::Positive => Typed { sql: format!("(+{})", value.sql), key: None, ..value },
            UnaryOperator::Negative if value.constant().is_some_and(f64::is_sign_positive) => {
                Typed { sql: format!("-{}", value.sql), ..value }
            }
            UnaryOperator::Negative => {
                let value = self.number(value, Misfit::Doubt);
                Typed {
                    is_inexact: value.is_inexact,
                    ..Typed::new(format!("(- {})", value.sql), Type::Number(value.ty.scale()))
                }
            }
            UnaryOperator::Not | UnaryOperator::BitwiseNot => {
                Typed::whole(format!("({} {})", written(&operator), self.exact(value).sql))
            }
        })
    }

    fn binary<'a>(
        &mut self,
        left: &'a Expr<'a>,
        operator: Operator,
        right: &'a Expr<'a>,
        scope: &Scope<'_, 'a>,
    ) -> Result<Typed<'a>> {
        use Operator::*;
        let sign = written(&operator);
        let ty = match operator {
            Is | IsNot if *right == Expr::Literal(Literal::Null) => {
                return self.null_test(left, &sign, scope);
            }
            Equals | NotEquals | Is | IsNot | Less | LessEquals | Greater | GreaterEquals => {
                return self.comparison(left, operator, right, scope);
            }
            Add | Subtract | Multiply | Divide | Modulus => {
                let (left, right) = (self.inexact(left, scope)?, self.inexact(right, scope)?);
                return Ok(self.arithmetic(left, operator, right));
            }
            Concat => Type::Text,
            ArrowRight | ArrowRightShift => Type::Unknown,
            And | Or | BitwiseAnd | BitwiseOr | LeftShift | RightShift => Type::Number(Some(0)),
        };
        Ok(Typed::new(
            format!("({} {sign} {})", self.expr(left, scope)?.sql, self.expr(right, scope)?.sql),
            ty,
        ))
    }

    fn arithmetic<'a>(&mut self, left: Typed<'a>, operator: Operator, right: Typed<'a>) -> Typed<'a> {
        let is_timestamp = left.ty.is_date();
        let (left, right) = (self.number(left, Misfit::Doubt), self.number(right, Misfit::Doubt));
        if operator == Operator::Modulus {
            return Typed::whole(format!("({} % {})", self.exact(left).sql, self.exact(right).sql));
        }
        let (mut sql, scales) = (
            format!("({} {} {})", left.sql, written(&operator), right.sql),
            [&left, &right].map(|value| value.ty.scale()),
        );
        let has_decimals = scales.iter().any(|scale| scale.is_some_and(|scale| scale > 0))
            || left.is_inexact
            || right.is_inexact;
        let scale = match (operator, scales) {
            (Operator::Divide, _) => None,
            (Operator::Multiply, [Some(one), Some(other)]) => {
                Some(one + other).filter(|scale| *scale <= MAX_SCALE)
            }
            (_, [one, other]) => one.zip(other).map(|(one, other)| one.max(other)),
        };
        // Milliseconds are divided to make seconds, and nobody misses the rest.
        if operator == Operator::Divide && !has_decimals && !is_timestamp {
            sql = self.call_site(
                "$divide",
                &commas([&left, &right]),
                Site::Divide(format!("{} / {}", left.label(), right.label())),
            );
        }
        let is_converted = [&left, &right].iter().any(|value| matches!(value.ty, Type::Number(None)));
        let derived_from = left.column().filter(|_| matches!(operator, Operator::Add | Operator::Subtract));
        Typed {
            is_inexact: has_decimals || is_converted,
            derived_from,
            ..Typed::new(sql, Type::Number(scale))
        }
    }

    fn null_test<'a>(
        &mut self,
        operand: &'a Expr<'a>,
        operator: &str,
        scope: &Scope<'_, 'a>,
    ) -> Result<Typed<'a>> {
        let value = self.inexact(operand, scope)?;
        Ok(Typed::whole(format!("({} {operator} NULL)", self.present(value).sql)))
    }

    fn like<'a>(
        &mut self,
        value: &'a Expr<'a>,
        operator: &str,
        pattern: &'a Expr<'a>,
        escape: Option<&'a Expr<'a>>,
        scope: &Scope<'_, 'a>,
    ) -> Result<Typed<'a>> {
        let (mut value, pattern) = (self.expr(value, scope)?, self.expr(pattern, scope)?);
        if let Some(text) = &pattern.text {
            self.check_label(&value, text.trim_matches(['%', '*']), true);
            self.check_date_pattern(&value, text);
            if text.starts_with(|c: char| c.is_ascii_digit()) {
                value = self.checked_for_day(value);
            }
        }
        Ok(Typed::whole(format!(
            "({} {operator} {}{})",
            value.sql,
            pattern.sql,
            clause("ESCAPE", self.optional(escape, scope)?)
        )))
    }

    /// `branch` translates each of its results.
    pub(super) fn case<'a>(
        &mut self,
        expr: &'a Expr<'a>,
        scope: &Scope<'_, 'a>,
        branch: &mut dyn FnMut(&mut Self, &'a Expr<'a>, &Scope<'_, 'a>) -> Result<Typed<'a>>,
    ) -> Result<Typed<'a>> {
        let Expr::Case { base, when_then_pairs: pairs, else_expr } = expr else {
            return self.expr(expr, scope);
        };
        let tests = base.iter().copied().chain(pairs.iter().map(|(test, _)| test));
        let mut tests = tests.map(|test| self.operand(test, scope)).collect::<Result<Vec<_>>>()?;
        if base.is_some() {
            self.align(&mut tests, Comparison::Equality);
        }
        let mut tests =
            tests.into_iter().map(|test: Operand<'_>| self.render(test)).collect::<Vec<_>>().into_iter();
        let results = pairs.iter().map(|(_, result)| result).chain(*else_expr);
        let mut results = results.map(|result| branch(self, result, scope)).collect::<Result<Vec<_>>>()?;
        let ty = self.unify(&mut results.iter_mut().collect::<Vec<_>>());
        let mut sql = format!("CASE {}", base.and_then(|_| tests.next()).unwrap_or_default());
        for result in &results {
            sql += &tests.next().map_or_else(
                || format!(" ELSE {}", result.sql),
                |test| format!(" WHEN {test} THEN {}", result.sql),
            );
        }
        Ok(Typed {
            null_clears: else_expr.is_some() && results.iter().all(|result| result.null_clears),
            ..Typed::new(sql + " END", ty)
        })
    }

    fn cast<'a>(
        &mut self,
        operand: &'a Expr<'a>,
        type_name: &str,
        scope: &Scope<'_, 'a>,
    ) -> Result<Typed<'a>> {
        let (mut value, upper) = (self.expr(operand, scope)?, type_name.to_ascii_uppercase());
        let has = |parts: &[&str]| parts.iter().any(|part| upper.contains(part));
        if upper.starts_with("DATE") || upper.starts_with("TIMESTAMP") {
            // SQLite has no such type, and would keep just the year.
            return Ok(self.date_call(if upper == "DATE" { "date" } else { "datetime" }, vec![value]));
        }
        let ty = match () {
            () if !has(&["INT"]) && has(&["CHAR", "CLOB", "TEXT"]) => Type::Text,
            () if !has(&["INT"]) && has(&["BLOB"]) => Type::Unknown,
            () => {
                let is_percent_text = value.ty.origin().is_some() && value.is_percent();
                value = self.number(value, Misfit::Cast);
                // A cast reads the digits, as SQLite's own does: 5 for '5%'.
                if is_percent_text {
                    value = self.exact(Typed {
                        is_inexact: true,
                        ..Typed::new(format!("({} * 100)", value.sql), value.ty)
                    });
                }
                // A real is given one decimal at least, which tells that it does not divide as a whole number.
                let least = u8::from(has(&["REAL", "FLOA", "DOUB"]));
                Type::Number(if has(&["INT"]) {
                    Some(0)
                } else {
                    value.ty.scale().map(|scale| scale.max(least))
                })
            }
        };
        Ok(value.converted(format!("CAST({} AS {type_name})", value.sql), ty))
    }
}

fn constant<'a>(literal: &Literal<'_>) -> Typed<'a> {
    let ty = match literal {
        Literal::Null => Type::Null,
        Literal::String(_) => Type::Text,
        Literal::Numeric(digits) if digits.contains(['e', 'E']) => Type::Number(None),
        Literal::Numeric(digits) => {
            let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len().max(1));
            Type::Number(u8::try_from(decimals).ok().filter(|scale| *scale <= MAX_SCALE))
        }
        Literal::CurrentDate | Literal::CurrentTimestamp => {
            Type::Date { zone: Some(Zone::Utc), is_day: *literal == Literal::CurrentDate }
        }
        Literal::Blob(_) | Literal::Keyword(_) | Literal::CurrentTime => Type::Unknown,
    };
    let text = if let Literal::String(token) = literal { Some(unquoted(token)) } else { None };
    Typed { text, null_clears: true, ..Typed::new(written(literal), ty) }
}
