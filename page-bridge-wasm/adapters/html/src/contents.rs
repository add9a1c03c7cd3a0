//! One reading of a table: its structure, and once they are asked for, its columns' values.

use std::cell::OnceCell;
use std::rc::Rc;

use bridge_engine::grid::{Handle, Record, Toggle};
use bridge_engine::types::values_of_texts;
use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;
use bridge_page::dom::{attribute, select, text_property};
use web_sys::Element;

use crate::cells::{text_of, toggle_of};
use crate::markup::FIELDS;
use crate::scrolling::Scrolling;
use crate::structure::{Role, Row, Structure, raw_text};
use crate::titles::{Heading, headings};

/// By which kits and apps name a row's record.
const ROW_KEYS: [&str; 5] = ["data-row-key", "data-key", "data-id", "row-id", "aria-rowindex"];

pub struct Reading {
    pub surface: Element,
    pub structure: Structure,
    /// The row in the structure of each record.
    pub record_rows: Vec<usize>,
    columns: OnceCell<Vec<Column>>,
    scrolling: OnceCell<Option<Scrolling>>,
    pub masked_cols: OnceCell<Vec<bool>>,
}

pub struct Column {
    pub heading: Heading,
    /// By record.
    pub texts: Vec<String>,
    pub values: Vec<Value>,
    /// For a column that selects rows, which is no part of the data.
    pub toggle: Option<Toggle>,
}

/// A row's element with what it showed. Once it shows anything else, it is another record.
pub struct Shown {
    pub reading: Rc<Reading>,
    /// Among the records of that reading.
    pub index: usize,
    element: Element,
    pub contents: String,
    /// Where it was among all rows, in a table that scrolls.
    pub offset: f64,
}

impl PartialEq for Shown {
    fn eq(&self, other: &Self) -> bool {
        self.contents == other.contents && self.element == other.element
    }
}

pub fn shown(Record(handle): &Record) -> Option<&Shown> {
    handle.get()
}

/// All that tells a row from another, hidden cells too, and nothing that a hover or a tick changes.
pub fn contents_of(row: &Row) -> String {
    let keys = ROW_KEYS.iter().filter_map(|name| attribute(&row.element, name));
    let of_others = row.cells.iter().flatten().filter(|cell| !row.element.contains(Some(cell)));
    let texts = [&row.element].into_iter().chain(of_others.map(|cell| &**cell)).flat_map(|part| {
        let values = select(part, FIELDS).filter_map(|field| text_property(&field, "value"));
        let links = select(part, "a[href]").filter_map(|link| attribute(&link, "href"));
        [raw_text(part)].into_iter().chain(values).chain(links)
    });
    keys.chain(texts).collect::<Vec<_>>().join("\0")
}

impl Reading {
    pub fn of(surface: &Element) -> Self {
        let structure = Structure::of(surface);
        let rows = structure.rows.iter().enumerate().filter(|(_, row)| row.role == Role::Record);
        let (record_rows, (columns, scrolling, masked_cols)) =
            (rows.map(|(place, _)| place).collect(), Default::default());
        Self { surface: surface.clone(), structure, record_rows, columns, scrolling, masked_cols }
    }

    pub fn scrolling(&self) -> Option<&Scrolling> {
        self.scrolling.get_or_init(|| Scrolling::of(&self.surface, &self.structure)).as_ref()
    }

    pub fn columns(&self) -> &[Column] {
        let read = || {
            headings(&self.structure)
                .into_iter()
                .enumerate()
                .map(|(col, own)| self.column(col, own))
                .collect()
        };
        self.columns.get_or_init(read)
    }

    /// The record that this row of the structure shows now.
    pub fn record_in(self: &Rc<Self>, row: usize) -> Option<Record> {
        let (index, row) = (self.record_rows.binary_search(&row).ok()?, self.structure.rows.get(row)?);
        let offset = self.scrolling().map_or(0.0, |scrolling| scrolling.offset_of(&row.element));
        let (element, contents) = (row.element.clone(), contents_of(row));
        Some(Record(Handle::new(Shown { reading: self.clone(), index, element, contents, offset })))
    }

    fn column(&self, col: usize, heading: Heading) -> Column {
        // A value that spans columns is the first one's, so that a sum across them counts it once.
        let cells: Vec<_> =
            self.structure.with_role(Role::Record).map(|row| row.starting_cell(col)).collect();
        let read = |cell: &Option<&Rc<Element>>| {
            keep_alive();
            let toggle =
                cell.filter(|cell| cell.first_element_child().is_some()).and_then(|cell| toggle_of(cell));
            (cell.map(|cell| text_of(cell)).unwrap_or_default(), toggle)
        };
        let (mut texts, toggles): (Vec<_>, Vec<_>) = cells.iter().map(read).unzip();
        let is_state = |(text, toggle): (&String, &Option<(Toggle, bool)>)| {
            text.is_empty() || matches!(toggle, Some((Toggle::Switch, _)))
        };
        let kind = toggles
            .iter()
            .flatten()
            .next()
            .filter(|_| texts.iter().zip(&toggles).all(is_state))
            .map(|(kind, _)| *kind);
        if kind.is_some() && heading.title.is_empty() {
            let values = toggles
                .iter()
                .map(|own| own.map_or(Value::Null, |(_, is_on)| Value::Number(u8::from(is_on).into())));
            return Column { heading, texts, values: values.collect(), toggle: kind };
        }
        if kind.is_some() {
            texts = toggles
                .iter()
                .map(|own| own.map(|(_, is_on)| is_on.to_string()).unwrap_or_default())
                .collect();
        }
        let values = values_of_texts(&heading.name, &texts.iter().map(String::as_str).collect::<Vec<_>>());
        Column { heading, texts, values, toggle: None }
    }
}
