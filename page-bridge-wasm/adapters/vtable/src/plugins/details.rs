//! The details of all of a master's records as one table, whether their rows are open or not. It has no cells of its
//! own: an edit goes through the table in the record's open row.

use std::collections::BTreeSet;

use bridge_engine::grid::{
    Accessor, Baseline, Batch, DataCell, Editability, Extent, Field, Grid, GridColumn, GridRead,
    GridStructure, GridWrite, Handle, Hold, MaskedParts, Place, Purpose, Record, Records, Stored, Subset,
    Undo, Values, Verdict,
};
use bridge_engine::mask::Mask;
use bridge_engine::value::Value;
use bridge_grid::PageGrid;
use bridge_page::js::Js;
use bridge_records::{JsBaseline, JsRecords, JsValues, array_of, js_of, loops, read_records};
use vtable_tools::{Code, Error, Result};
use web_sys::Element;

use crate::VTable;
use crate::cell_types::{cell_type_of, toggle_from};
use crate::columns::{accessor_from, collect_leaves, define_of, new_column};
use crate::mask::masked_column;

const OPEN_A_ROW: &str = "Open the row with vtable_view's `expand` on the master. Its table has this one's name, then _ \
                          and the master record's _row; vtable_meta lists it.";

pub struct AllDetails {
    pub master: VTable,
    pub plugin: Js,
}

impl AllDetails {
    /// Each of the master's records that has details, with its row and those.
    fn lists(&self) -> Result<Vec<(usize, Js, Js)>> {
        let records = self.master.records(Hold::InPlace)?.nodes();
        let lists = self.master.details_of(&records)?.items().enumerate();
        Ok(lists
            .filter(|(_, list)| list.is_array())
            .map(|(row, list)| (row, records.item(row), list))
            .collect())
    }

    /// The options of the table that a record's row has when it is open.
    fn options_for(&self, record: &Js, row: usize) -> Js {
        let options = self.plugin.get("configManager").call("getDetailConfigForRecord", (record, row));
        options.unwrap_or_default()
    }

    /// The different ones, of which there may be several if a function gives them.
    fn all_options(&self) -> Vec<Js> {
        match self.plugin.get("pluginOptions.detailTableOptions") {
            options if options.is_function() => {
                let lists = self.lists().unwrap_or_default().into_iter().filter(|(.., list)| list.len() > 0);
                lists.map(|(row, record, _)| self.options_for(&record, row)).collect()
            }
            options => vec![options],
        }
    }

    /// The master's record of each of `details`, with its row.
    fn owners(&self, details: &Js) -> Result<Vec<Option<(usize, Js)>>> {
        let (all, masters) = (self.records(Hold::Copy)?, self.master.records(Hold::InPlace)?);
        let parents = self.parent_rows(&all)?;
        let owner = |row: Option<usize>| parents.get(row?).copied()?.map(|row| (row, masters.node(row)));
        Ok(loops::positions(&all.nodes(), details)?.into_iter().map(owner).collect())
    }
}

/// The columns of `options` that show a field, with the titles above each.
fn leaves(options: &Js) -> impl Iterator<Item = (Accessor, Js, Vec<String>)> + use<> {
    let mut leaves = Vec::new();
    collect_leaves(&options.get("columns"), &[], &mut leaves);
    leaves
        .into_iter()
        .filter_map(|(define, group)| Some((accessor_from(&define.get("field"))?, define, group)))
}

/// A control's state is in the table of its open row, and not in the records.
fn is_control(define: &Js) -> bool {
    toggle_from(&cell_type_of(define)).is_some()
}

fn has_editor(options: &Js, accessor: &Accessor) -> bool {
    leaves(options).any(|(own, define, _)| {
        own == *accessor && define.get("editor").or_else(|| options.get("editor")).is_truthy()
    })
}

impl GridRead for AllDetails {
    fn library(&self) -> &str {
        self.master.library()
    }

    fn is_live(&self) -> bool {
        self.master.is_live() && self.master.master_plugin().is_some()
    }

    fn columns(&self) -> Vec<GridColumn> {
        let (mut columns, mut names) = (Vec::new(), BTreeSet::new());
        for (accessor, define, group) in self.all_options().iter().flat_map(leaves) {
            if is_control(&define) {
                continue;
            }
            // A function of the options makes its columns anew for each row.
            if names.insert(accessor.name().unwrap_or_else(|| define.get("title").text())) {
                let place = if define.get("hide") == Js::of(true) {
                    Place::Hidden
                } else {
                    Place::Line(columns.len())
                };
                // One that asks for its cell has none here.
                let takes_record = |own: &Accessor| !matches!(own, Accessor::Computed(function) if js_of(function).len() > 1);
                let format = accessor_from(&define.get("fieldFormat")).filter(takes_record);
                let key = define.get("key").string();
                columns.extend(takes_record(&accessor).then(|| GridColumn {
                    format,
                    key,
                    group,
                    ..new_column(accessor, place, None, define)
                }));
            }
        }
        columns
    }

    fn records(&self, _: Hold) -> Result<Records> {
        let masters = self.master.records(Hold::InPlace)?;
        let lists: Js = self.lists()?.into_iter().map(|(.., list)| list).collect();
        let records = read_records(lists.call("flat", ())?, &[], Hold::InPlace, Extent::Whole)?;
        Ok(Records { source: masters.source, ..records })
    }

    fn source_id(&self, records: &Records) -> Handle {
        bridge_records::source_id(records)
    }

    fn parent_rows(&self, _: &Records) -> Result<Vec<Option<usize>>> {
        // As `flat` does, this leaves out a list's holes.
        let rows = |(row, _, list): (usize, Js, Js)| {
            std::iter::repeat_n(Some(row), list.call("flat", (0,)).unwrap_or_default().len())
        };
        Ok(self.lists()?.into_iter().flat_map(rows).collect())
    }

    fn keys(&self, records: &Records, limit: usize) -> Result<Vec<String>> {
        self.master.keys(records, limit)
    }

    fn value(&self, record: &Record, accessor: &Accessor) -> Result<Stored> {
        self.master.value(record, accessor)
    }

    fn values(&self, records: Subset<'_>, field: &Field) -> Result<Box<dyn Values>> {
        Ok(Box::new(JsValues(self.master.read(&array_of(records)?, &field.accessor, None)?)))
    }

    fn simulate(&self, record: &Record, accessor: &Accessor, value: &Stored) -> Option<Undo> {
        self.master.simulate(record, accessor, value)
    }

    fn to_stored(&self, value: &Value) -> Result<Stored> {
        self.master.to_stored(value)
    }

    /// A record passes if its master does, and the filter of its open row lets it through.
    fn shown(&self, records: Subset<'_>) -> Result<Vec<bool>> {
        let details = array_of(records)?;
        let owners: Vec<_> =
            self.owners(&details)?.into_iter().map(|own| own.unwrap_or_default().1).collect();
        let mut shown = self.master.passing_filter(&owners.iter().collect())?;
        for (owner, table) in
            self.master.open_details().iter().filter(|(_, own)| own.filter_rules().len() > 0)
        {
            for ((shown, own), passes) in shown.iter_mut().zip(&owners).zip(table.passing_filter(&details)?) {
                *shown &= passes || own != owner;
            }
        }
        Ok(shown)
    }

    fn notes(&self, name: &str) -> Result<Vec<String>> {
        let lists = self.master.details_of(&self.master.records(Hold::InPlace)?.nodes())?;
        let unloaded = lists.items().filter(|list| *list == Js::of(true)).count();
        let notes = [
            (unloaded > 0).then(|| {
                format!("{name} lacks the details of {unloaded} record(s), which the app loads when their rows are opened.")
            }),
            self.all_options().iter().flat_map(leaves).any(|(_, define, _)| is_control(&define)).then(|| {
                format!("{name} has what the records store. What is ticked is in the table of each open row, {name}_N.")
            }),
        ];
        Ok(notes.into_iter().flatten().collect())
    }

    /// No part of the canvas is this table's, so a masked column has no line.
    fn masked_parts(&self, mask: &Mask, records: Subset<'_>) -> Result<MaskedParts> {
        let records = array_of(records)?;
        let masked =
            |own: GridColumn| masked_column(define_of(&own), None, Some(own.accessor), mask, &records);
        Ok(MaskedParts {
            columns: self.columns().into_iter().filter_map(masked).collect(),
            ..MaskedParts::default()
        })
    }
}

impl GridWrite for AllDetails {
    fn editability(&self, column: &GridColumn) -> Editability {
        let editable = !column.accessor.is_computed()
            && self.all_options().iter().any(|options| has_editor(options, &column.accessor));
        Editability { editable, per_record: editable, options: None }
    }

    fn to_stored_like(&self, value: &Value, example: &Stored) -> Option<Result<Stored>> {
        self.master.to_stored_like(value, example)
    }

    fn batch(&self, records: &[Record], _: Purpose) -> Result<Box<dyn Batch + '_>> {
        let owners = self.owners(&array_of(Subset::These(records))?)?;
        Ok(Box::new(DetailBatch { all: self, records: records.to_vec(), owners }))
    }

    fn finish_writing(&self, fields: &[&Field]) -> Result<()> {
        self.master
            .detail_tables()
            .filter(|table| table.is_rearranged_by(fields))
            .try_for_each(|table| table.refresh())
    }

    fn baseline(&self, records: &Records, added: &[Record], fields: &[&Field]) -> Result<Box<dyn Baseline>> {
        Ok(Box::new(JsBaseline::new(self, records, added, fields)?))
    }

    fn structure(&self) -> Result<&dyn GridStructure> {
        Err(Code::Unsupported.error(format!(
            "Details are added and removed in the table of one open row, so a record that has none can't be given its \
             first. {OPEN_A_ROW}"
        )))
    }
}

struct DetailBatch<'a> {
    all: &'a AllDetails,
    records: Vec<Record>,
    owners: Vec<Option<(usize, Js)>>,
}

impl Batch for DetailBatch<'_> {
    fn cell<'a>(
        &'a self,
        index: usize,
        field: &'a Field,
        _: &'a GridColumn,
    ) -> Result<Box<dyn DataCell + 'a>> {
        let (Some(record), Some(Some((row, owner)))) = (self.records.get(index), self.owners.get(index))
        else {
            return Err(Code::Conflict.error("It is no longer among the details of any record."));
        };
        let no_editor = || Code::NotEditable.error("The cell has no editor.");
        let Some((_, table)) = self.all.master.open_details().into_iter().find(|(own, _)| own == owner)
        else {
            return Err(match has_editor(&self.all.options_for(owner, *row), &field.accessor) {
                false => no_editor(),
                true => Code::NotEditable.error(format!(
                    "Its master's row, _row {row}, is not open, so it has no cell. Open that with vtable_view's `expand` on \
                     the master."
                )),
            });
        };
        let is_own = |column: &GridColumn| column.accessor == field.accessor && column.toggle.is_none();
        let columns: Vec<_> = table.columns().into_iter().filter(is_own).collect();
        let column =
            columns.iter().find(|column| table.editability(column).editable).ok_or_else(no_editor)?.clone();
        Ok(Box::new(DetailCell { table, record, column, field: Field { columns, ..field.clone() } }))
    }
}

/// A cell of an open row's table, which is confirmed at each use.
struct DetailCell<'a> {
    table: VTable,
    record: &'a Record,
    field: Field,
    column: GridColumn,
}

impl DetailCell<'_> {
    fn with<T>(&self, purpose: Purpose, work: impl FnOnce(&dyn DataCell) -> Result<T>) -> Result<T> {
        let batch = self.table.batch(std::slice::from_ref(self.record), purpose)?;
        work(&*batch.cell(0, &self.field, &self.column)?)
    }
}

impl DataCell for DetailCell<'_> {
    fn check_editable(&self) -> Result<()> {
        if self.table.table.get("editorManager.editingEditor").is_truthy() {
            return Err(
                Code::Busy.error("The user is typing in these details; try again when they are done.")
            );
        }
        self.with(Purpose::Check, |cell| cell.check_editable())
    }

    fn validate(&self, value: &Stored) -> Result<Verdict> {
        self.with(Purpose::Check, |cell| cell.validate(value))
    }

    fn write(&self, value: &Stored) -> Result<()> {
        self.with(Purpose::Write, |cell| cell.write(value))
    }
}

impl Grid for AllDetails {
    fn writer(&self) -> Option<&dyn GridWrite> {
        Some(self)
    }

    fn unsupported(&self, _: &str) -> Error {
        Code::Unsupported
            .error(format!("This table is for SQL. Only the details in an open row have cells. {OPEN_A_ROW}"))
    }
}

impl PageGrid for AllDetails {
    fn instance(&self) -> &Js {
        &self.plugin
    }

    fn surface(&self) -> &Element {
        self.master.surface()
    }

    fn record_of(&self, object: Js) -> Record {
        self.master.record_of(object)
    }

    fn object_of(&self, record: &Record) -> Js {
        self.master.object_of(record)
    }
}
