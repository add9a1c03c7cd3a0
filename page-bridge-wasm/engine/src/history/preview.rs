//! A change as a person is shown it: a summary, and a table of before and after.

use std::collections::HashMap;

use super::totals::Totals;
use super::{Captions, Difference, Place, What};
use crate::value::Value;

pub const ROWS_SHOWN: usize = 200;

#[derive(Default)]
pub struct Preview {
    /// By table, and in each with deletions first.
    pub summary: Vec<Group>,
    /// About [`ROWS_SHOWN`] of the changes, with some of each group.
    pub rows: Vec<Row>,
    pub changes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Deleted,
    Added,
    Changed,
}

/// What the changes of a [`Group`] are made to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A grid's records. A grid has no name that its user knows, so this is its first columns' titles.
    Table(String),
    Sheet(String),
    Document,
}

/// The changes of one action to one column.
#[derive(Clone, PartialEq)]
pub struct Group {
    pub subject: Subject,
    pub action: Action,
    /// Empty for whole records.
    pub column: String,
    pub count: usize,
    pub first: Row,
    /// Whether all have the `before` of the first, and whether all have its `after`.
    pub is_alike: [bool; 2],
    /// Before and after, for several numbers.
    pub totals: Option<[String; 2]>,
}

/// One line of a before-and-after table. A side is None where the thing does not exist.
#[derive(Clone, PartialEq)]
pub struct Row {
    pub place: String,
    pub field: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl From<Difference> for Row {
    fn from(Difference { place, what }: Difference) -> Self {
        let is_record = matches!(place, Place::Record { .. });
        let (place, name) = match place {
            Place::Record { key, .. } => (key.to_text(), key.to_text()),
            Place::Cells { sheet, range: Some(range) } => (format!("{sheet}!{range}"), range),
            Place::Cells { sheet: name, .. } | Place::Node { r#type: name, .. } => (name.clone(), name),
        };
        let content = |value: Option<Value>| Some(value.map_or(name, |value| value.to_text()));
        let (size, field, before, after) = match what {
            What::Changed { field, before, after, displayed } => {
                let [before, after] = displayed.for_user(&before, &after).map(Some);
                (1, field, before, after)
            }
            What::Inserted { inserted, after } => (inserted, None, None, content(after)),
            What::Deleted { deleted, before } => (deleted, None, content(before), None),
        };
        let place = if is_record && size > 1 { format!("{place} (+{})", size - 1) } else { place };
        Self { place, field: field.unwrap_or_default(), before, after }
    }
}

/// A group that is still growing.
struct Gathered {
    /// The number of its table, in the order in which they were met.
    table: usize,
    group: Group,
    rows: Vec<Row>,
    totals: Totals,
}

impl Preview {
    pub fn of(differences: impl IntoIterator<Item = Difference>, captions: &[Captions]) -> Self {
        let (mut all, mut places, mut tables) = (Vec::<Gathered>::new(), HashMap::new(), Vec::new());
        let mut changes = 0;
        for difference in differences {
            changes += 1;
            let (table, action, field, size) = classify(&difference);
            let place = *places.entry((table.to_owned(), action, field.to_owned())).or_insert_with(|| {
                if !tables.iter().any(|known| known == table) {
                    tables.push(table.to_owned());
                }
                let number = tables.iter().position(|known| known == table).unwrap_or_default();
                all.push(Gathered::new(number, &difference, captions));
                all.len() - 1
            });
            all.get_mut(place).into_iter().for_each(|own| own.add(&difference, size));
        }
        all.sort_by_key(|own| (own.table, own.group.action));
        let fits =
            |each: &usize| all.iter().map(|own| own.rows.len().min(*each)).sum::<usize>() <= ROWS_SHOWN;
        let each = (1..=ROWS_SHOWN).take_while(fits).last().unwrap_or(1);
        let mut preview = Self { changes, ..Self::default() };
        for Gathered { group, rows, totals, .. } in all {
            preview.rows.extend(rows.into_iter().take(each));
            let has_totals = group.action == Action::Changed && group.count > 1;
            let totals = has_totals.then(|| totals.finish(&group.column)).flatten();
            preview.summary.push(Group { totals, ..group });
        }
        preview
    }
}

/// Its table or sheet, its action, its field or column, and how many things it counts for.
fn classify(Difference { place, what }: &Difference) -> (&str, Action, &str, usize) {
    let (action, field, size) = match what {
        What::Changed { field, .. } => (Action::Changed, field.as_deref().unwrap_or_default(), 1),
        What::Inserted { inserted, .. } => (Action::Added, "", *inserted),
        What::Deleted { deleted, .. } => (Action::Deleted, "", *deleted),
    };
    match place {
        Place::Record { table, .. } => (table, action, field, size),
        Place::Cells { sheet, range: Some(range) } if action == Action::Changed && field.is_empty() => {
            (sheet, action, range.trim_end_matches(|c: char| c.is_ascii_digit()), size)
        }
        Place::Cells { sheet, .. } => (sheet, action, field, size),
        Place::Node { .. } => ("", action, "", 1),
    }
}

impl Gathered {
    fn new(table: usize, difference: &Difference, captions: &[Captions]) -> Self {
        let (name, action, field, _) = classify(difference);
        let mut captions = captions.iter().filter(|own| own.table == name);
        let column =
            captions.clone().find_map(|own| own.title_of(field)).map_or(field, |title| title).to_owned();
        let subject = match difference.place {
            Place::Record { .. } => {
                Subject::Table(captions.next().map(|own| own.title.clone()).unwrap_or_default())
            }
            Place::Cells { .. } => Subject::Sheet(name.into()),
            Place::Node { .. } => Subject::Document,
        };
        let first = Row::from(difference.clone());
        let group = Group { subject, action, column, count: 0, first, is_alike: [true; 2], totals: None };
        Self { table, group, rows: Vec::new(), totals: Totals::default() }
    }

    fn add(&mut self, difference: &Difference, size: usize) {
        let (group, mut row) = (&mut self.group, Row::from(difference.clone()));
        group.count += size;
        let [same_before, same_after] = group.is_alike;
        group.is_alike =
            [same_before && row.before == group.first.before, same_after && row.after == group.first.after];
        if let What::Changed { before, after, displayed, .. } = &difference.what
            && group.subject != Subject::Document
        {
            self.totals.add(before, after, displayed);
        }
        if self.rows.len() < ROWS_SHOWN {
            if matches!(group.subject, Subject::Table(_)) {
                row.field = group.column.clone();
            }
            self.rows.push(row);
        }
    }
}
