//! Which cells show a masked field. A table has no field names, so a masked name is looked for in the titles' words.

use std::cell::RefCell;

use bridge_page::dom::{matches, text_property};
use bridge_page::js::Js;
use bridge_page::mask;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;

use crate::HtmlTable;
use crate::contents::Reading;
use crate::discover::surface_around;
use crate::markup::{ROW_HEADERS, ROWS, closest};
use crate::structure::{Role, Row, raw_text};

/// The ends of the names of the attributes in which a header may carry its field.
const NAMING_ATTRIBUTES: [&str; 6] = ["field", "key", "col-id", "name", "prop", "abbr"];

thread_local! {
    /// Those that were asked about in this task. The page's text is read cell by cell, and each asks.
    static RECENT: RefCell<Vec<HtmlTable>> = RefCell::default();
}

/// In lower case. `baseSalary` is two, and each Chinese character is one.
pub fn words(text: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    let stands_alone = |letter: char| letter >= '\u{2e80}';
    for letter in text.chars() {
        let goes_on = last.is_alphanumeric()
            && !stands_alone(last)
            && !stands_alone(letter)
            && !(last.is_lowercase() && letter.is_uppercase());
        match words.last_mut().filter(|_| goes_on) {
            _ if !letter.is_alphanumeric() => {}
            Some(word) => word.extend(letter.to_lowercase()),
            None => words.push(letter.to_lowercase().collect()),
        }
        last = letter;
    }
    words
}

/// Whether some words in a row spell `name`, which has lost its capitals.
fn spells(title: &str, name: &str) -> bool {
    let (title, name) = (words(title), words(name).concat());
    let spells_from = |start: usize| {
        let mut rest = name.as_str();
        title
            .iter()
            .skip(start)
            .map_while(|word| rest.strip_prefix(word.as_str()).inspect(|after| rest = after))
            .any(str::is_empty)
    };
    (0..title.len()).any(spells_from)
}

fn names_masked(header: &Element) -> bool {
    let attributes = Js::of(header).get("attributes").items();
    let naming =
        attributes.filter(|own| NAMING_ATTRIBUTES.iter().any(|end| own.get("name").text().ends_with(end)));
    let titles = [raw_text(header)].into_iter().chain(text_property(header, "innerText"));
    let names = mask::of_page().last_keys();
    titles
        .chain(naming.map(|own| own.get("value").text()))
        .any(|title| names.iter().any(|name| spells(&title, name)))
}

impl Reading {
    pub fn masks_col(&self, col: usize) -> bool {
        let find = || {
            // A title over the whole table, such as "Salary list", is no column's.
            let is_caption = |row: &&Row| {
                self.structure.header_rows > 1
                    && self.structure.cols > 1
                    && row.cell(0) == row.cell(self.structure.cols - 1)
            };
            let is_masked = |col| {
                self.structure
                    .headers()
                    .filter(|row| !is_caption(row))
                    .filter_map(|row| row.cell(col))
                    .any(|cell| names_masked(cell))
            };
            (0..self.structure.cols).map(is_masked).collect()
        };
        mask::of_page().is_set() && self.masked_cols.get_or_init(find).get(col) == Some(&true)
    }

    fn masks(&self, cell: &Element) -> bool {
        let has_masked_col = (0..self.structure.cols).any(|col| self.masks_col(col));
        let place = has_masked_col.then(|| self.place_of(cell));
        match place {
            None => false,
            // A row that is not read, such as one that is hidden or half drawn, may have it anywhere.
            Some(None) => {
                !raw_text(cell).trim().is_empty()
                    && closest(cell, "thead, .ant-table-placeholder, .ant-table-expanded-row")
                        .is_none_or(|part| !self.surface.contains(Some(&part)))
            }
            Some(Some(row)) => {
                let is_full_width =
                    row.role == Role::Aside && row.cell(0) == row.cell(self.structure.cols - 1);
                row.role != Role::Header
                    && !is_full_width
                    && (0..self.structure.cols)
                        .any(|col| self.masks_col(col) && row.cell(col).is_some_and(|own| **own == *cell))
            }
        }
    }

    fn place_of(&self, cell: &Element) -> Option<&Row> {
        let index = || {
            let rows = Js::global().get("Map").construct(()).unwrap_or_default();
            for (place, row) in self.structure.rows.iter().enumerate().rev() {
                row.cells.iter().flatten().for_each(|cell| drop(rows.call("set", (&**cell, place))));
            }
            rows
        };
        self.structure.rows.get(self.rows_by_cell.get_or_init(index).call("get", (cell,)).ok()?.index()?)
    }
}

/// In a list of labels and values, the label is the header that comes before the cell in its row.
fn follows_masked_label(cell: &Element) -> bool {
    let mut before =
        std::iter::successors(cell.previous_element_sibling(), Element::previous_element_sibling);
    !matches(cell, ROW_HEADERS)
        && !matches(cell, "[role=columnheader]")
        && closest(cell, ROWS).is_some_and(|row| !matches(&row, "thead > *"))
        && before.find(|own| matches(own, ROW_HEADERS)).is_some_and(|label| names_masked(&label))
}

pub fn is_masked_cell(cell: &Element) -> bool {
    let Some(surface) = surface_around(cell) else { return false };
    let table = RECENT.with_borrow_mut(|recent| {
        if recent.is_empty() {
            spawn_local(async { drop(RECENT.take()) });
        }
        recent.iter().rfind(|table| table.surface == surface).cloned().unwrap_or_else(|| {
            let table = HtmlTable::new(&surface);
            recent.push(table.clone());
            table
        })
    });
    table.reading().masks(cell) || follows_masked_label(cell)
}

#[cfg(test)]
mod tests {
    use super::spells;

    #[test]
    fn a_name_masks_whole_words_of_a_title() {
        for (title, name, is_masked) in [
            ("Salary (USD)", "salary", true),
            ("Base Salary", "basesalary", true),
            ("baseSalary", "base_salary", true),
            ("基本工资", "工资", true),
            ("Payday", "pay", false),
            ("Base", "base_salary", false),
        ] {
            assert_eq!(spells(title, name), is_masked, "{name} in {title}");
        }
    }
}
