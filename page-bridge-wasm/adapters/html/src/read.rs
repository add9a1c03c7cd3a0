//! A table's columns, records and values.

use bridge_engine::grid::{
    Accessor, Extent, GridColumn, GridRead, Handle, Hold, Kind, MaskedColumn, MaskedParts, Place, Record,
    RecordList, Records, Stored, Subset,
};
use bridge_engine::mask::Mask;
use bridge_engine::value::Value;
use bridge_page::dom::{attribute, is_on_page, is_rendered, matches, select};
use vtable_tools::Result;

use crate::contents::{Column, Reading, shown};
use crate::markup::{VIRTUAL, depth_of, is_own, number_in};
use crate::structure::{Role, Row, Structure};
use crate::titles::{Heading, headings};
use crate::{HtmlTable, NAME, notes};

struct Rows(Vec<Record>);

impl RecordList for Rows {
    fn get(&self, row: usize) -> Record {
        self.0.get(row).cloned().unwrap_or_else(|| Record(Handle::new(())))
    }

    fn first_rows(&self, records: &[Record]) -> Result<Vec<Option<usize>>> {
        let row_of = |record: &Record| {
            let likely = shown(record)?.index;
            (self.0.get(likely) == Some(record))
                .then_some(likely)
                .or_else(|| self.0.iter().position(|own| own == record))
        };
        Ok(records.iter().map(row_of).collect())
    }
}

/// Stands for the text that the column of this name shows.
#[derive(PartialEq)]
struct TextOf(String);

impl Reading {
    pub fn extent(&self) -> Extent {
        let counter = [self.surface.clone()]
            .into_iter()
            .chain(select(&self.surface, "[aria-rowcount]").filter(|own| is_own(&self.surface, own)));
        let count =
            counter.filter_map(|own| attribute(&own, "aria-rowcount")?.trim().parse::<i64>().ok()).next();
        let drawn = self.structure.rows.len() + self.structure.hidden_rows;
        let keeps_room = self.scrolling().is_some_and(|own| own.is_virtual)
            || (matches(&self.surface, VIRTUAL) && !is_rendered(&self.surface));
        match count.map(usize::try_from) {
            Some(Ok(count)) if count > drawn => Extent::Part { total: self.records_among(count) },
            Some(Err(_)) => Extent::Part { total: None },
            _ if keeps_room => Extent::Part { total: None },
            _ => Extent::Whole,
        }
    }

    /// ARIA counts the header and the footer too. Some grids don't, and then give those rows no index.
    fn records_among(&self, count: usize) -> Option<usize> {
        let index = |row: &Row| number_in(&row.element, "aria-rowindex");
        let first = self.structure.with_role(Role::Record).next().and_then(index);
        let others = self.structure.rows.iter().filter(|row| matches!(row.role, Role::Header | Role::Footer));
        let others: Vec<_> = others.map(index).collect();
        match first {
            _ if others.iter().all(Option::is_some) => count.checked_sub(others.len()),
            None => count.checked_sub(others.len()),
            Some(1) => Some(count),
            Some(_) => None,
        }
    }

    /// Empty unless its rows are a tree.
    fn parents(&self) -> Vec<Option<usize>> {
        let (mut open, mut parents) = (Vec::<(usize, usize)>::new(), Vec::new());
        for (index, row) in self.structure.with_role(Role::Record).enumerate() {
            let depth = depth_of(&row.element);
            open.retain(|(above, _)| *above < depth);
            parents.push(open.last().map(|(_, parent)| *parent));
            open.push((depth, index));
        }
        if parents.iter().any(Option::is_some) { parents } else { Vec::new() }
    }
}

impl GridRead for HtmlTable {
    fn library(&self) -> &str {
        NAME
    }

    fn is_live(&self) -> bool {
        is_on_page(&self.surface)
    }

    fn has_only_text(&self) -> bool {
        true
    }

    fn columns(&self) -> Vec<GridColumn> {
        let column = |(col, Column { heading, texts, values, toggle }): (usize, &Column)| {
            let is_formatted = values.iter().zip(texts).any(|(value, text)| value.to_text() != *text);
            GridColumn {
                format: is_formatted.then(|| Accessor::Computed(Handle::new(TextOf(heading.name.clone())))),
                title: heading.title.clone(),
                group: heading.group.clone(),
                toggle: *toggle,
                ..GridColumn::new(Accessor::Key(heading.name.clone()), Place::Line(col), Handle::new(col))
            }
        };
        self.reading().columns().iter().enumerate().map(column).collect()
    }

    fn column_names(&self) -> Vec<String> {
        headings(&Structure::of_header(&self.surface)).into_iter().map(|heading| heading.name).collect()
    }

    fn records(&self, _: Hold) -> Result<Records> {
        // A field's value changes with no change to the elements.
        self.latest.take();
        let reading = self.reading();
        // Now, since the records must keep their values when the app has drawn others.
        reading.columns();
        let rows: Vec<_> = reading.record_rows.iter().filter_map(|row| reading.record_in(*row)).collect();
        Ok(Records {
            present: vec![true; rows.len()],
            list: Box::new(Rows(rows)),
            source: Handle::new(()),
            parents: reading.parents(),
            extent: reading.extent(),
        })
    }

    fn keys(&self, _: &Records, _: usize) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn value(&self, record: &Record, accessor: &Accessor) -> Result<Stored> {
        let read = || {
            let own = shown(record)?;
            let column =
                |name: &String| own.reading.columns().iter().find(|column| column.heading.name == *name);
            match accessor {
                Accessor::Key(name) => column(name)?.values.get(own.index).cloned(),
                Accessor::Computed(text) => {
                    column(&text.get::<TextOf>()?.0)?.texts.get(own.index).cloned().map(Value::Text)
                }
                Accessor::Path(_) => None,
            }
        };
        self.to_stored(&read().unwrap_or_default())
    }

    fn to_stored(&self, value: &Value) -> Result<Stored> {
        Ok(Stored { value: value.clone(), original: Some(Handle::new(())) })
    }

    fn kind(&self) -> Kind {
        if self.reading().parents().is_empty() { Kind::List } else { Kind::Tree }
    }

    fn notes(&self, name: &str) -> Result<Vec<String>> {
        Ok(notes::about(name, &self.reading()))
    }

    fn masked_parts(&self, mask: &Mask, _: Subset<'_>) -> Result<MaskedParts> {
        let reading = self.reading();
        let is_masked =
            |(col, heading): &(usize, Heading)| reading.masks_col(*col) || mask.covers(&heading.name);
        let masked = headings(&reading.structure).into_iter().enumerate().filter(is_masked);
        let columns: Vec<_> = masked
            .map(|(col, own)| MaskedColumn {
                definition: Handle::new(col),
                line: Some(col),
                field: Some(own.name),
                title: own.title,
            })
            .collect();
        let derived_fields = columns.iter().filter_map(|column| column.field.clone()).collect();
        Ok(MaskedParts { columns, derived_fields, ..MaskedParts::default() })
    }
}
