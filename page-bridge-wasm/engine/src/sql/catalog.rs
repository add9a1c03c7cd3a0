//! Every table that the SQL of one call may name: grids, files and sheets alike.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use vtable_tools::Result;

use super::doubts::Doubts;
use super::session::Session;
use super::{Source, Staged};
use crate::Clock;
use crate::types::UtcOffset;
use crate::value::Value;

/// One kind of table, for the length of a call.
pub trait Provider {
    fn names(&self) -> Vec<String>;
    /// Opens a table by one of its [`Provider::names`].
    fn open(&self, name: &str) -> Result<Rc<dyn Source>>;
    /// What a reader should know about the tables that the call has used.
    fn notes(&self) -> Result<Vec<String>>;
    /// Why there may be more tables than it can name.
    fn unseen(&self) -> &[String] {
        &[]
    }
}

pub struct Catalog {
    providers: Vec<Rc<dyn Provider>>,
    pub(super) clock: Clock,
    pub(super) utc_offset: UtcOffset,
    /// Of all the SQL that it has run.
    pub(super) doubts: RefCell<Doubts>,
}

impl Catalog {
    /// Where two providers have the same name, the first one's table is meant.
    pub fn new(providers: Vec<Rc<dyn Provider>>, clock: Clock, utc_offset: UtcOffset) -> Self {
        Self { providers, clock, utc_offset, doubts: RefCell::default() }
    }

    /// Runs one reading statement, handing each row to `visit` until it breaks. Returns the column names.
    pub fn query(
        &self,
        sql: &str,
        visit: &mut dyn FnMut(Vec<Value>) -> ControlFlow<()>,
    ) -> Result<Vec<String>> {
        Session::new(self).query(sql, visit)
    }

    /// Runs writing statements without changing any table. Returns their effect by table name.
    pub fn stage(&self, sql: &str) -> Result<Vec<(String, Staged)>> {
        Session::new(self).stage(sql)
    }

    /// Refuses if the SQL so far is probably not what was meant. For a caller that is about to act on its result.
    pub fn check_doubts(&self) -> Result<()> {
        self.doubts.borrow().refusal().map_or(Ok(()), Err)
    }

    /// Why the SQL so far may not be what was meant.
    pub fn doubt_notes(&self) -> Vec<String> {
        self.doubts.borrow().notes()
    }

    /// The doubts about the SQL, and then what should be known of its tables.
    pub fn notes(&self) -> Result<Vec<String>> {
        let of_tables = self.providers.iter().map(|provider| provider.notes());
        Ok([Ok(self.doubt_notes())].into_iter().chain(of_tables).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Lazily, since listing some tables takes work.
    pub(super) fn tables(&self) -> impl Iterator<Item = (String, &dyn Provider)> {
        self.providers
            .iter()
            .flat_map(|provider| provider.names().into_iter().map(|name| (name, &**provider)))
    }

    pub(super) fn unseen(&self) -> String {
        self.providers.iter().flat_map(|provider| provider.unseen()).cloned().collect::<Vec<_>>().join(" ")
    }
}
