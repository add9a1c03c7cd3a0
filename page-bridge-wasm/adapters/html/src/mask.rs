//! Which cells show a masked field. A table has no field names, so a masked name is looked for in the titles' words.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_page::dom::{as_element, matches, select, text_property};
use bridge_page::js::Js;
use bridge_page::mask;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, Node};

use crate::changes::Changes;
use crate::contents::Reading;
use crate::discover::surface_around;
use crate::markup::{CELLS, ROOTS, ROW_HEADERS, closest, is_own};
use crate::structure::{Role, Structure, raw_text};

const NEVER_VALUES: &str = "thead *, [role=columnheader], .ant-table-placeholder > *";
/// The ends of the names of the attributes in which a header may carry its field.
const NAMING_ATTRIBUTES: [&str; 6] = ["field", "key", "col-id", "name", "prop", "abbr"];

struct MaskedCells {
    root: Element,
    changes: Changes,
    cells: Vec<Element>,
    /// The same, as a `Set`.
    set: Js,
}

thread_local! {
    /// Those that were asked about in this task. The page's text is read cell by cell, and each asks.
    static RECENT: RefCell<Vec<Rc<MaskedCells>>> = RefCell::default();
}

/// In lower case. `baseSalary` is two, and each Chinese character is one.
pub fn words(text: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    let stands_alone = |letter: char| letter >= '\u{2e80}';
    for letter in text.chars() {
        let is_break =
            stands_alone(last) || stands_alone(letter) || (last.is_lowercase() && letter.is_uppercase());
        let goes_on = last.is_alphanumeric() && !is_break;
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

fn masked_cols(structure: &Structure) -> Vec<bool> {
    // A title over the whole table, such as "Salary list", is no column's.
    let titles = || structure.headers().filter(|row| structure.header_rows == 1 || !row.is_one_cell());
    (0..structure.cols)
        .map(|col| titles().filter_map(|row| row.cell(col)).any(|cell| names_masked(cell)))
        .collect()
}

impl Reading {
    pub fn masks_col(&self, col: usize) -> bool {
        mask::of_page().is_set()
            && self.masked_cols.get_or_init(|| masked_cols(&self.structure)).get(col) == Some(&true)
    }
}

fn set_of<'a>(elements: impl IntoIterator<Item = &'a Element>) -> Js {
    Js::global().get("Set").construct((Js::from_iter(elements),)).unwrap_or_default()
}

fn has(set: &Js, element: &Element) -> bool {
    set.call("has", (element,)).is_ok_and(|has| has.is_truthy())
}

fn in_masked_columns(surface: &Element) -> Vec<Element> {
    if !masked_cols(&Structure::of_header(surface)).contains(&true) {
        return Vec::new();
    }
    let structure = Structure::of(surface);
    let (masked, mut cells) = (masked_cols(&structure), Vec::new());
    for row in structure.rows.iter().filter(|row| row.role != Role::Header && !row.is_one_cell()) {
        let own = row.cells.iter().zip(&masked).filter(|(_, is_masked)| **is_masked);
        cells.extend(own.filter_map(|(cell, _)| cell.as_deref().cloned()));
    }
    // A row that is not read, such as one that is hidden or half drawn, may have it anywhere.
    let placed = set_of(structure.rows.iter().flat_map(|row| row.cells.iter().flatten().map(|cell| &**cell)));
    let may_have_it = |cell: &Element| {
        !raw_text(cell).trim().is_empty() && !matches(cell, NEVER_VALUES) && is_own(surface, cell)
    };
    cells.extend(select(surface, CELLS).filter(|cell| !has(&placed, cell) && may_have_it(cell)));
    cells
}

/// In a list of labels and values, a label is a header in the row of its values.
fn after_masked_labels(surface: &Element) -> impl Iterator<Item = Element> {
    let labels =
        select(surface, ROW_HEADERS).filter(|label| !matches(label, "thead *") && names_masked(label));
    labels.flat_map(|label| {
        let after = std::iter::successors(label.next_element_sibling(), Element::next_element_sibling);
        after.take_while(|cell| !matches(cell, ROW_HEADERS))
    })
}

/// Those of the table that `root` is, or is a half of.
fn masked_cells(root: &Element) -> Rc<MaskedCells> {
    RECENT.with_borrow_mut(|recent| {
        if recent.is_empty() {
            spawn_local(async { drop(RECENT.take()) });
        }
        let known = recent.iter().position(|own| own.root == *root).map(|place| recent.swap_remove(place));
        let found = known.filter(|own| own.changes.are_none()).unwrap_or_else(|| {
            let surface = surface_around(root);
            let all = |own: &Element| {
                in_masked_columns(own).into_iter().chain(after_masked_labels(own)).collect::<Vec<_>>()
            };
            let cells = surface.as_ref().map(all).unwrap_or_default();
            let changes = Changes::follow(surface.as_ref().unwrap_or(root));
            Rc::new(MaskedCells { root: root.clone(), changes, set: set_of(&cells), cells })
        });
        recent.push(found.clone());
        found
    })
}

pub fn is_masked_cell(element: &Element) -> bool {
    matches(element, CELLS)
        && closest(element, ROOTS).is_some_and(|root| has(&masked_cells(&root).set, element))
}

pub fn masked_cells_in(outer: &Node) -> Vec<Element> {
    if as_element(outer).is_some_and(|own| closest(&own, ROOTS).is_some()) {
        return select(outer, CELLS).filter(is_masked_cell).collect();
    }
    let mut cells: Vec<_> = select(outer, ROOTS).flat_map(|root| masked_cells(&root).cells.clone()).collect();
    cells.retain(|cell| outer.contains(Some(cell)));
    cells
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
