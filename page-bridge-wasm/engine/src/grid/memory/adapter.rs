//! The grid traits for [`App`]. Like a real grid, it writes to a position on screen, and not to a record.

use std::collections::BTreeSet;

use vtable_tools::{Code, Result};

use super::{App, FIELDS, List, Object};
use crate::grid::*;
use crate::value::Value;

/// A record of a library that has keys.
struct Keyed(Object);

impl PartialEq for Keyed {
    fn eq(&self, other: &Self) -> bool {
        self.0.get("id") == other.0.get("id")
    }
}

fn object(Record(handle): &Record) -> &Object {
    handle.get().unwrap_or_else(|| &handle.get::<Keyed>().unwrap().0)
}

impl App {
    fn record(&self, object: Object) -> Record {
        Record(if self.is_keyed { Handle::new(Keyed(object)) } else { Handle::new(object) })
    }

    fn siblings(&self, records: &Records, parent: Option<usize>) -> List {
        parent.map_or_else(|| self.roots.borrow().clone(), |row| object(&records.get(row)).children().clone())
    }
}

impl RecordList for Vec<Record> {
    fn get(&self, row: usize) -> Record {
        self.as_slice().get(row).cloned().unwrap_or_else(|| Record(Handle::new(Object::default())))
    }

    fn first_rows(&self, records: &[Record]) -> Result<Vec<Option<usize>>> {
        Ok(records.iter().map(|record| self.iter().position(|own| own == record)).collect())
    }

    fn first_repeat(&self, records: &[Record]) -> Result<Option<[usize; 2]>> {
        Ok(records.iter().find_map(|record| {
            let mut rows = (0..self.len()).filter(|&row| self[row] == *record);
            Some([rows.next()?, rows.next()?])
        }))
    }
}

impl Grid for App {
    fn writer(&self) -> Option<&dyn GridWrite> {
        (!self.is_read_only).then_some(self)
    }
}

impl GridRead for App {
    fn library(&self) -> &str {
        "the test library"
    }

    fn is_live(&self) -> bool {
        true
    }

    fn kind(&self) -> Kind {
        if self.is_tree { Kind::Tree } else { Kind::List }
    }

    fn columns(&self) -> Vec<GridColumn> {
        let column = |(line, key): (usize, &str)| {
            GridColumn::new(Accessor::Key(key.into()), Place::Line(line), Handle::new(line))
        };
        FIELDS.into_iter().enumerate().map(column).collect()
    }

    fn records(&self, _: Hold) -> Result<Records> {
        let roots = self.roots.borrow().clone();
        let (list, parents): (Vec<_>, Vec<_>) =
            roots.flatten().into_iter().map(|(object, parent)| (self.record(object), parent)).unzip();
        Ok(Records {
            present: vec![true; list.len()],
            list: Box::new(list),
            source: Handle::new(roots),
            parents: if self.is_tree { parents } else { Vec::new() },
            extent: self.extent,
        })
    }

    fn keys(&self, records: &Records, limit: usize) -> Result<Vec<String>> {
        let keys_of = |record: &Record| object(record).0.values.borrow().clone().into_keys();
        let keys: BTreeSet<_> = Subset::All(records).to_vec().iter().flat_map(keys_of).collect();
        Ok(keys.into_iter().take(limit).collect())
    }

    fn value(&self, record: &Record, accessor: &Accessor) -> Result<Stored> {
        let value = object(record).get(&accessor.name().unwrap());
        value.map_or(Ok(Stored::default()), |value| self.to_stored(&value))
    }

    fn simulate(&self, record: &Record, accessor: &Accessor, value: &Stored) -> Option<Undo> {
        let (object, key) = (object(record).clone(), accessor.name().unwrap());
        let before = object.0.values.borrow().clone();
        object.set(&key, value.value.clone());
        Some(Box::new(move || drop(object.0.values.replace(before))))
    }

    fn to_stored(&self, value: &Value) -> Result<Stored> {
        Ok(Stored { value: value.clone(), original: Some(Handle::new(value.clone())) })
    }

    fn shown(&self, records: Subset<'_>) -> Result<Vec<bool>> {
        Ok(records.to_vec().iter().map(|record| self.passes_filter(object(record))).collect())
    }

    fn order(&self, records: &Records) -> Result<Vec<Option<usize>>> {
        let shown = self.screen().into_iter().filter(|object| self.passes_filter(object));
        shown.map(|object| self.record(object)).collect::<Vec<_>>().first_rows(&Subset::All(records).to_vec())
    }
}

impl GridWrite for App {
    fn editability(&self, column: &GridColumn) -> Editability {
        Editability { editable: column.place != Place::Line(0), ..Editability::default() }
    }

    fn batch(&self, records: &[Record], purpose: Purpose) -> Result<Box<dyn Batch + '_>> {
        let screen = self.screen();
        let place = |record: &Record| screen.iter().position(|own| own == object(record));
        let places = records.iter().map(|record| (object(record).clone(), place(record))).collect();
        Ok(Box::new(Addresses { app: self, places, purpose }))
    }

    fn structure(&self) -> Result<&dyn GridStructure> {
        Ok(self)
    }
}

struct Addresses<'a> {
    app: &'a App,
    places: Vec<(Object, Option<usize>)>,
    purpose: Purpose,
}

impl Batch for Addresses<'_> {
    fn cell<'a>(
        &'a self,
        index: usize,
        field: &'a Field,
        column: &'a GridColumn,
    ) -> Result<Box<dyn DataCell + 'a>> {
        let (object, place) = &self.places[index];
        if self.purpose == Purpose::Write
            && place.and_then(|place| self.app.screen().get(place).cloned()).as_ref() != Some(object)
        {
            return Err(Code::Unsupported.error("The record has moved."));
        }
        Ok(Box::new(Address { app: self.app, place: *place, key: &field.name, column }))
    }
}

struct Address<'a> {
    app: &'a App,
    place: Option<usize>,
    key: &'a str,
    column: &'a GridColumn,
}

impl DataCell for Address<'_> {
    fn check_editable(&self) -> Result<()> {
        let is_editable = self.app.editability(self.column).editable;
        if is_editable { Ok(()) } else { Err(Code::NotEditable.error("The cell has no editor.")) }
    }

    fn validate(&self, stored: &Stored) -> Result<Verdict> {
        let accepts = !matches!(stored.value, Value::Number(qty) if qty > self.app.most_qty.get() as f64);
        Ok(match accepts {
            _ if self.app.validates_later => Verdict::Pending(Box::pin(std::future::ready(Ok(accepts)))),
            true => Verdict::Accepted,
            false => Verdict::Refused,
        })
    }

    fn write(&self, stored: &Stored) -> Result<()> {
        let (object, key) = (self.app.screen()[self.place.unwrap()].clone(), self.key);
        match (&self.app.pending, &stored.original) {
            (Some(pending), _) => {
                pending.borrow_mut().push((object.number("id"), key.into(), stored.value.clone()))
            }
            (None, Some(original)) => object.set(key, original.get::<Value>().unwrap().clone()),
            (None, None) => drop(object.0.values.borrow_mut().remove(key)),
        }
        let listener = self.app.listener.borrow().clone();
        listener.map_or(Ok(()), |listener| listener(self.app, &object, key))
    }
}

impl GridStructure for App {
    fn new_record(&self, values: &[(&Field, Stored)]) -> Result<Record> {
        let object = Object::default();
        values.iter().for_each(|(field, stored)| object.set(&field.name, stored.value.clone()));
        Ok(self.record(object))
    }

    fn insert(
        &self,
        records: &Records,
        insertions: &[Insertion],
        _: OnError,
        done: &mut dyn FnMut(usize, Inserted),
    ) -> Result<()> {
        let mut insertions: Vec<_> = insertions.iter().enumerate().collect();
        insertions.sort_by_key(|(_, new)| new.index);
        for (index, new) in insertions {
            let siblings = self.siblings(records, new.parent).0;
            let place = new.index.min(siblings.borrow().len());
            siblings.borrow_mut().insert(place, object(&new.record).clone());
            done(index, Inserted { record: new.record.clone(), made_child_list: false });
        }
        Ok(())
    }

    fn remove(
        &self,
        records: &Records,
        removals: &[Removal],
        _: OnError,
        done: &mut dyn FnMut(usize),
    ) -> Result<()> {
        for (index, Removal { row, .. }) in removals.iter().enumerate() {
            self.siblings(records, records.parent(*row))
                .0
                .borrow_mut()
                .retain(|own| own != object(&records.get(*row)));
            done(index);
        }
        Ok(())
    }
}
