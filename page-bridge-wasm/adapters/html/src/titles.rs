//! Gives each column a title and a name, from the rows of the header.

use std::rc::Rc;

use bridge_engine::sql::Names;

use crate::cells::{title_of, toggle_of};
use crate::structure::Structure;

pub struct Heading {
    /// No other column has it.
    pub name: String,
    pub title: String,
    /// The titles above it.
    pub group: Vec<String>,
}

pub fn headings(structure: &Structure) -> Vec<Heading> {
    let path = |col: usize| {
        let mut cells: Vec<_> = structure.headers().filter_map(|row| row.cell(col)).collect();
        cells.dedup_by(|one, other| Rc::ptr_eq(one, other));
        let selects_all = cells.iter().any(|cell| toggle_of(cell).is_some());
        (
            cells.into_iter().map(|cell| title_of(cell)).filter(|title| !title.is_empty()).collect(),
            selects_all,
        )
    };
    named((0..structure.cols).map(path).collect())
}

/// `columns` has the titles of each from the top down, and whether its header has a checkbox.
fn named(columns: Vec<(Vec<String>, bool)>) -> Vec<Heading> {
    let is_repeated = |title: &String| {
        columns
            .iter()
            .filter(|(path, _)| path.last().is_some_and(|own| own.eq_ignore_ascii_case(title)))
            .count()
            > 1
    };
    let mut names = Names::besides([]);
    let heading = |(col, (path, selects_all)): (usize, &(Vec<String>, bool))| {
        let (title, group) =
            path.split_last().map(|(title, group)| (title.clone(), group.to_vec())).unwrap_or_default();
        let wanted = match title.as_str() {
            "" if *selects_all => "selected".into(),
            "" => format!("column_{}", col + 1),
            _ if is_repeated(&title) => path.join(" "),
            _ => title.clone(),
        };
        Heading { name: names.claim(&wanted), title, group }
    };
    columns.iter().enumerate().map(heading).collect()
}
