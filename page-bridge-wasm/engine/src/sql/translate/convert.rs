//! Puts a conversion around an expression, where its stored form would mislead SQLite.

use std::rc::Rc;

use vtable_tools::Code;

use super::Translator;
use super::compare::Comparison;
use super::typed::{Type, Typed};
use crate::sql::conversion::{Conversion, Misfit, Target};
use crate::sql::doubts::Doubt;
use crate::sql::functions::Site;
use crate::types::{ColumnType, Form, Zone};

impl Translator<'_> {
    pub(super) fn convert<'a>(&mut self, value: &Typed<'a>, conversion: Conversion) -> Typed<'a> {
        let ty = match conversion.target {
            _ if matches!(conversion.misfit, Misfit::Keep | Misfit::KeepText) => Type::Unknown,
            Target::Number => Type::Number(value.ty.scale()),
            Target::Date(zone) => Type::Date {
                zone: value.ty.zone().map(|own| if own == Zone::Utc { zone } else { own }),
                is_day: false,
            },
            Target::Zoned(_) => Type::Text,
            Target::Present | Target::Unchanged => value.ty.clone(),
        };
        Typed {
            key: value.key.clone().filter(|_| value.is_column()),
            ..value.converted(self.call_site("$read", &value.sql, Site::Read(conversion)), ty)
        }
    }

    /// By its own form.
    pub(super) fn read<'a>(&mut self, value: &Typed<'a>, target: Target, misfit: Misfit) -> Typed<'a> {
        self.convert(value, Conversion::new(value.label(), value.ty.column_type(), target, misfit))
    }

    pub(super) fn exact<'a>(&mut self, value: Typed<'a>) -> Typed<'a> {
        if !value.is_inexact {
            return value;
        }
        self.is_rewritten = true;
        let scale = value.ty.scale().map_or("NULL".into(), |scale| scale.to_string());
        value.converted(format!("\"$exact\"({}, {scale})", value.sql), value.ty.clone())
    }

    pub(super) fn number<'a>(&mut self, value: Typed<'a>, misfit: Misfit) -> Typed<'a> {
        if value.ty.is_plain_number() {
            return value;
        }
        let column_type = value.ty.column_type();
        if value.ty.is_date() && !column_type.holds_numbers() {
            let message = format!(
                "`{}` is a date, but is used as a number, and was left out. Add days with date(x, '+30 days'), subtract with \
                 julianday(x) - julianday(y), and take a part with strftime('%Y', x).",
                value.label()
            );
            self.doubt(Doubt::refusing(Code::InvalidValue, message));
            return self.read(&value, Target::Number, Misfit::Null);
        }
        if let (Form::MergingCodes(one, other), false) = (&column_type.form, misfit == Misfit::Cast) {
            let message = format!(
                "`{0}` holds '{one}' and '{other}', so it is taken for codes, but is used as a number. If they are numbers, write to_number({0}).",
                value.label()
            );
            self.doubt(Doubt::refusing(Code::InvalidValue, message));
        }
        self.read(&value, Target::Number, misfit)
    }

    /// With NULL for a cell that was cleared.
    pub(super) fn present<'a>(&mut self, value: Typed<'a>) -> Typed<'a> {
        if value.ty.column_type().has_blanks {
            self.read(&value, Target::Present, Misfit::Null)
        } else {
            value
        }
    }

    pub(super) fn sort_key<'a>(&mut self, value: Typed<'a>) -> Typed<'a> {
        self.check_clear(&value);
        self.key(value, Misfit::Doubt)
    }

    pub(super) fn group_key<'a>(&mut self, value: Typed<'a>) -> Typed<'a> {
        self.key(value, Misfit::KeepText)
    }

    fn key<'a>(&mut self, value: Typed<'a>, misfit: Misfit) -> Typed<'a> {
        let column_type = value.ty.column_type();
        match column_type.form {
            _ if column_type.sorts_as_stored() => value,
            Form::UnclearDate(_) | Form::UnclearNumber(_) => value,
            Form::Date(_) => self.read(&value, Target::Date(Zone::Utc), misfit),
            _ => self.read(&value, Target::Number, misfit),
        }
    }

    /// Notes a column whose meaning is wanted, but can be read in two ways.
    pub(super) fn check_clear(&self, value: &Typed<'_>) {
        let label = || value.label();
        let message = match &value.ty.column_type().form {
            Form::UnclearNumber(example) => format!(
                "`{0}` holds text such as '{example}', which may have thousands or decimals, so it was taken as text. Name its \
                 decimal mark with to_number({0}, '.') or to_number({0}, ',').",
                label()
            ),
            Form::UnclearDate(example) => format!(
                "`{0}` holds text such as '{example}', which may start with the day or the month, so it was taken as text. Name the \
                 order with to_date({0}, 'dmy') or to_date({0}, 'mdy').",
                label()
            ),
            _ => return,
        };
        self.doubt(Doubt::refusing(Code::InvalidValue, message));
    }

    /// The type of a result that may be any of `values`. They are converted only if no one form reads them all.
    pub(super) fn unify(&mut self, values: &mut [&mut Typed<'_>]) -> Type {
        let types: Vec<_> =
            values.iter().map(|value| value.ty.clone()).filter(|ty| !matches!(ty, Type::Null)).collect();
        let Some(first) = types.first() else { return Type::Null };
        let all = |test: &dyn Fn(&Type) -> bool| types.iter().all(test);
        if types.len() == 1 || all(&|ty| matches!(ty, Type::Column(own) if Some(own) == first.origin())) {
            return first.clone();
        }
        let scale = || types.iter().try_fold(0, |most, ty| Some(ty.scale()?.max(most)));
        let is_own_form = |ty: &&Type| ty.column_type().stored_as().is_some();
        let formed: Vec<_> = types.iter().filter(is_own_form).collect();
        let is_number = |ty: &&Type| ty.column_type().form == Form::Number;
        let Some(chosen) = formed
            .first()
            .copied()
            .or_else(|| types.iter().filter(is_number).find(|ty| !ty.is_plain_number()))
        else {
            return match first {
                _ if all(&Type::is_plain_number) => Type::Number(scale()),
                Type::Date { zone, .. } if all(&|ty| matches!(ty, Type::Date { .. })) => Type::Date {
                    zone: *zone,
                    is_day: all(&|ty| matches!(ty, Type::Date { is_day: true, .. })),
                },
                _ if all(&|ty| ty.column_type().form == Form::Text) => Type::Text,
                _ => Type::Unknown,
            };
        };
        let column_type = chosen.column_type();
        if formed.iter().all(|ty| ty.column_type().stored_as() == column_type.stored_as()) {
            let has_blanks = types.iter().any(|ty| ty.column_type().has_blanks);
            let column_type =
                Rc::new(ColumnType { has_blanks, has_misfits: true, form: column_type.form.clone() });
            return Type::Formed { column_type, scale: scale(), origin: chosen.origin().cloned() };
        }
        if !formed.iter().all(|ty| ty.is_date() == chosen.is_date()) {
            return Type::Unknown;
        }
        self.make_comparable(values, Comparison::Distinctness);
        loosened(&if chosen.is_date() {
            Type::Date { zone: None, is_day: false }
        } else {
            Type::Number(None)
        })
    }
}

/// A type that reads these values, and any that are calculated from them.
pub fn loosened(ty: &Type) -> Type {
    let form = match ty {
        Type::Date { zone, .. } => return Type::Date { zone: *zone, is_day: false },
        _ => ty.column_type().form.clone(),
    };
    match form {
        Form::Other | Form::Text => Type::Unknown,
        form => Type::Formed {
            column_type: Rc::new(ColumnType { form, has_blanks: true, has_misfits: true }),
            scale: None,
            origin: ty.origin().cloned(),
        },
    }
}
