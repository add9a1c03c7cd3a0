//! What the tools would do with apps in memory, which it calls `t1`, `t2`, …

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

use serde_json::Value as Json;
use vtable_tools::Result;
use vtable_tools::catalog::page::{History as Args, HistoryAction};

use super::App;
use super::event_loop::{EventLoop, block_on};
use crate::edit::{Edit, Request};
use crate::grid::Grid;
use crate::history::{History, Origin, Outcome, Report, Storage};
use crate::pages::Snapshot;
use crate::reply::Reply;
use crate::run::{Run, User};
use crate::settle::Observation;
use crate::sql::{Catalog, Provider, Source};
use crate::table::{Environment, FindTables, Table, Tables};

#[derive(Clone)]
pub struct Page {
    pub apps: Vec<Rc<App>>,
    pub environment: Environment,
    pub event_loop: Rc<EventLoop>,
    /// `t1_all`.
    pub snapshot: Rc<RefCell<Option<Rc<Snapshot>>>>,
    pub storage: Session,
    history: Rc<History>,
}

/// What outlasts a reload.
#[derive(Clone, Default)]
pub struct Session(pub Rc<RefCell<Option<String>>>);

impl Storage for Session {
    fn load(&self) -> Option<String> {
        self.0.borrow().clone()
    }

    fn save(&self, json: &str) {
        self.0.replace(Some(json.into()));
    }
}

pub fn reply() -> Reply {
    Reply::new("t".to_owned().try_into().unwrap(), 100_000)
}

pub fn history_args(action: HistoryAction, edit: Option<String>) -> Args {
    let (offset, path, overwrite, accept_dialog, wait_ms, skip_conflicts) = Default::default();
    Args { action, edit, offset, path, overwrite, accept_dialog, wait_ms, skip_conflicts }
}

impl Tables for Page {
    fn grid_names(&self) -> Vec<String> {
        (1..=self.apps.len()).map(|number| format!("t{number}")).collect()
    }

    fn table(&self, name: &str) -> Result<Rc<Table>> {
        if let Some(snapshot) = self.snapshot.borrow().clone().filter(|snapshot| snapshot.name() == name) {
            return Table::open(
                name,
                &(snapshot as _),
                &Environment { backend: None, ..self.environment.clone() },
            )
            .map(Rc::new);
        }
        let grid: Rc<dyn Grid> = self.apps[name[1..].parse::<usize>().unwrap() - 1].clone();
        Table::open(name, &grid, &self.environment).map(Rc::new)
    }

    fn observe(&self) -> Result<Box<dyn Observation>> {
        Ok(self.event_loop.observe())
    }
}

impl Provider for Page {
    fn names(&self) -> Vec<String> {
        self.grid_names()
            .into_iter()
            .chain(self.snapshot.borrow().as_ref().map(|snapshot| snapshot.name()))
            .collect()
    }

    fn open(&self, name: &str) -> Result<Rc<dyn Source>> {
        Ok(self.table(name)?)
    }

    fn notes(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

impl Page {
    pub fn of(apps: impl IntoIterator<Item = App>) -> Self {
        let (environment, (event_loop, snapshot, storage)) =
            (Environment::new(Default::default(), || 0.0), Default::default());
        let history = new_history(&environment, &storage, &event_loop);
        Self {
            apps: apps.into_iter().map(Rc::new).collect(),
            environment,
            event_loop,
            snapshot,
            storage,
            history,
        }
    }

    /// Leaves only the apps' values and the storage.
    pub fn reload(&mut self) {
        self.apps.iter().for_each(|app| app.copy_records());
        self.snapshot.take();
        self.history = new_history(&self.environment, &self.storage, &self.event_loop);
        self.history.restore(&self.finder());
    }

    pub fn finder(&self) -> FindTables {
        // With a history of its own, since the real one will hold it.
        let history = new_history(&self.environment, &Session::default(), &self.event_loop);
        let tables = Rc::new(Self { history, ..self.clone() });
        Rc::new(move || tables.clone())
    }

    pub fn app(&self) -> &App {
        &self.apps[0]
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::new(vec![Rc::new(self.clone())], self.environment.clock, |_| 0)
    }

    /// The rows, as JSON.
    pub fn query(&self, sql: &str) -> Result<String> {
        let mut rows = Vec::new();
        self.catalog().query(sql, &mut |row| {
            rows.push(row);
            ControlFlow::Continue(())
        })?;
        Ok(serde_json::to_string(&rows).unwrap())
    }

    pub fn plan(&self, sql: &str, expected: Option<usize>, needs_approval: bool) -> Result<Edit> {
        Edit::plan(
            &Request { sql, expected, needs_approval },
            &self.catalog(),
            self.finder()(),
            self.finder(),
        )
    }

    /// Awaits the validators, commits, and records the edit. Returns its id too, if anything was kept.
    pub fn commit(&self, mut edit: Edit, run: &Run<'_>) -> Result<(Option<String>, Report)> {
        if edit.is_validating() {
            block_on(edit.await_validators())?;
        }
        if edit.changes_nothing() {
            return Ok((None, edit.dry_run()));
        }
        let Outcome { change, report, later, .. } = block_on(edit.commit(run))?;
        let origin = Origin::new("test".into(), String::new(), "vtable_edit", "");
        Ok((change.map(|change| self.history.record(origin, change, later)), report))
    }

    /// The same, where anything but a whole edit is an error.
    pub fn finish(&self, edit: Edit) -> Result<Report> {
        let (edit, report) = self.commit(edit, &Run::new(&User, None, false))?;
        report.check_whole(edit.as_deref(), &reply()).map(|()| report)
    }

    pub fn edit(&self, sql: &str) -> Result<Report> {
        self.finish(self.plan(sql, None, false)?)
    }

    pub fn call_history(&self, args: &Args) -> Result<Json> {
        block_on(self.history.handle(args, &User, &|_, _| {}, &reply()))
            .map(|json| serde_json::from_str(&json.0).unwrap())
    }

    pub fn history(&self, action: HistoryAction, edit: Option<String>) -> Result<()> {
        self.call_history(&history_args(action, edit)).map(drop)
    }

    pub fn undo(&self) -> Result<()> {
        self.history(HistoryAction::Undo, None)
    }
}

fn new_history(environment: &Environment, storage: &Session, event_loop: &Rc<EventLoop>) -> Rc<History> {
    let (edits, event_loop) = (Cell::new(1), event_loop.clone());
    let next_number = move || edits.replace(edits.get() + 1);
    History::new(environment.mask.clone(), storage.clone(), next_number, move |task| event_loop.spawn(task))
}
