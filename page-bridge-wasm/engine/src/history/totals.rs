//! What a column's changed cells add up to, before and after.

use vtable_tools::notation::number::Mark;

use super::Displayed;
use crate::sql::Column;
use crate::types::{ColumnType, Form, Hints, NumberForm, Reading, decimal, read_number};
use crate::value::Value;

/// Each cell's two sides, one after the other.
#[derive(Default)]
pub struct Totals {
    values: Vec<Value>,
    texts: Vec<Option<String>>,
}

impl Totals {
    pub fn add(&mut self, before: &Value, after: &Value, displayed: &Displayed) {
        self.values.extend([before.clone(), after.clone()]);
        self.texts.extend([displayed.before_text.clone(), displayed.after_text.clone()]);
    }

    /// The displayed texts are added, so that cents come out as money, and codes, dates or mixed currencies not at all.
    pub fn finish(self, title: &str) -> Option<[String; 2]> {
        let form_of = |column: &Column| {
            let own = ColumnType::infer(column, Hints { name: title, ..Hints::default() });
            if own.has_misfits { Form::Other } else { own.form }
        };
        if self.texts.iter().any(Option::is_some) {
            let text = |(value, text): (&Value, &Option<String>)| {
                Value::Text(Displayed::text_or(value, text.as_deref()))
            };
            let shown: Column = self.values.iter().zip(&self.texts).map(text).collect();
            match form_of(&shown) {
                // The values tell whether `1,200` has thousands or decimals.
                Form::UnclearNumber(_) => {}
                form => return sums(&shown, &form),
            }
        }
        let stored: Column = self.values.into_iter().collect();
        sums(&stored, &form_of(&stored))
    }
}

fn sums(column: &Column, form: &Form) -> Option<[String; 2]> {
    let written = match form {
        Form::Number => NumberForm { decimals: 8, grouping: Some(','), ..NumberForm::plain(Mark::Point) },
        Form::Decimal(own) if !own.may_be_codes && !own.is_percent() => {
            let usual = if own.mark == Mark::Point { ',' } else { '.' };
            NumberForm { grouping: own.grouping.or(Some(usual)), ..own.clone() }
        }
        _ => return None,
    };
    let sum = |side| {
        let mut sum = 0.0;
        for row in (side..column.len()).step_by(2) {
            match read_number(column.sql_value(row), form) {
                Reading::Value(number) => sum += number.to_f64(),
                Reading::Empty => {}
                Reading::Misfit => return None,
            }
        }
        let scale = column.scale().filter(|_| *form == Form::Number).unwrap_or(written.scale());
        written.write(decimal::round(sum, scale)).filter(|_| sum.is_finite())
    };
    Some([sum(0)?, sum(1)?])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each side is a stored number and its displayed text, if any.
    fn totals(cells: &[[(f64, &str); 2]]) -> Option<String> {
        let mut totals = Totals::default();
        for [(before, old), (after, new)] in cells {
            let [before_text, after_text] =
                [old, new].map(|text| Some(text.to_string()).filter(|text| !text.is_empty()));
            totals.add(
                &Value::Number(*before),
                &Value::Number(*after),
                &Displayed { before_text, after_text },
            );
        }
        totals.finish("Value").map(|sides| sides.join(" to "))
    }

    #[test]
    fn amounts_add_up_as_they_are_displayed() {
        assert_eq!(totals(&[[(0.1, ""), (1000.0, "")], [(0.2, ""), (2.5, "")]]).unwrap(), "0.3 to 1,002.5");
        assert_eq!(totals(&[[(1200.0, "1,200"), (5.0, "")]; 2]).unwrap(), "2,400 to 10");
        assert_eq!(totals(&[[(90050.0, "900,50 €"), (125.0, "1,25 €")]; 2]).unwrap(), "1.801,00 € to 2,50 €");
    }

    #[test]
    fn what_is_no_amount_has_no_total() {
        for [before, after] in
            [["Pending", "Cancelled"], ["2026-01-02", "2026-01-03"], ["10%", "20%"], ["$1.50", "€2.50"]]
        {
            assert_eq!(totals(&[[(1.0, before), (2.0, after)]; 2]), None, "{before}");
        }
    }
}
