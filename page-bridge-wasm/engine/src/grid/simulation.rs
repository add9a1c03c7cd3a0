//! Shows the app's own functions a state that an edit would make, and takes it back before anything else can run.

use super::{Field, GridRead, Record, Records, Stored};

pub type Undo = Box<dyn FnOnce()>;

/// All that it does is undone when it is dropped. It must not be held across an await.
pub struct Simulation<'a> {
    grid: &'a dyn GridRead,
    undos: Vec<Undo>,
}

impl<'a> Simulation<'a> {
    pub fn on(grid: &'a dyn GridRead) -> Self {
        Self { grid, undos: Vec::new() }
    }

    /// Returns whether the record now reads so. A toggle's state is not in its record.
    pub fn set(&mut self, record: &Record, field: &Field, value: &Stored) -> bool {
        let undo = field.is_data().then(|| self.grid.simulate(record, &field.accessor, value)).flatten();
        undo.map(|undo| self.undos.push(undo)).is_some()
    }

    pub fn add(&mut self, records: &Records, record: &Record) {
        self.undos.extend(self.grid.simulate_added(records, record));
    }
}

impl Drop for Simulation<'_> {
    fn drop(&mut self) {
        self.undos.drain(..).rev().for_each(|undo| undo());
    }
}
