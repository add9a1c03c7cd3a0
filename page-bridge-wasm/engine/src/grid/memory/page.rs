//! What the tools would do with apps in memory, which it calls `t1`, `t2`, …

use std::cell::Cell;
use std::ops::ControlFlow;
use std::pin::pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use vtable_tools::Result;
use vtable_tools::catalog::page::{History as Args, HistoryAction};

use super::App;
use crate::edit::{Edit, Request, Tables};
use crate::grid::Grid;
use crate::history::{History, Origin, Report};
use crate::reply::Reply;
use crate::sql::{Catalog, Provider, Source};
use crate::table::{Environment, Table};

#[derive(Clone)]
pub struct Page {
    pub apps: Vec<Rc<App>>,
    pub environment: Environment,
    history: Rc<History>,
}

impl Tables for Page {
    fn table(&self, name: &str) -> Result<Rc<Table>> {
        let grid: Rc<dyn Grid> = self.apps[name[1..].parse::<usize>().unwrap() - 1].clone();
        Table::open(name, &grid, &self.environment).map(Rc::new)
    }
}

impl Provider for Page {
    fn names(&self) -> Vec<String> {
        (1..=self.apps.len()).map(|number| format!("t{number}")).collect()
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
        let (environment, edits) =
            (Environment { mask: Default::default(), clock: || 0.0, declared: Vec::new() }, Cell::new(1));
        let history = Rc::new(History::new(environment.mask.clone(), move || edits.replace(edits.get() + 1)));
        Self { apps: apps.into_iter().map(Rc::new).collect(), environment, history }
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
        let tables = Rc::new(self.clone());
        Edit::plan(
            &Request { sql, expected, needs_approval },
            &self.catalog(),
            tables.clone(),
            Rc::new(move || tables.clone()),
        )
    }

    /// Awaits the validators, commits, and records the edit.
    pub fn finish(&self, mut edit: Edit) -> Result<Report> {
        if edit.is_validating() {
            let answer = pin!(edit.await_validators()).poll(&mut Context::from_waker(Waker::noop()));
            let Poll::Ready(verdict) = answer else { panic!("the app's validators answer at once") };
            verdict?;
        }
        if edit.changes_nothing() {
            return Ok(edit.dry_run());
        }
        let (change, report) = edit.commit(|| Ok(()))?;
        self.history.record(Origin::new("test".into(), String::new(), "vtable_edit", ""), change);
        Ok(report)
    }

    pub fn edit(&self, sql: &str) -> Result<Report> {
        self.finish(self.plan(sql, None, false)?)
    }

    pub fn history(&self, action: HistoryAction, edit: Option<String>) -> Result<()> {
        let args = Args { action, edit, offset: None, path: None, overwrite: false, accept_dialog: false };
        let reply = Reply { tab: "t".to_owned().try_into().unwrap(), max_bytes: 10_000 };
        self.history.handle(&args, &|_, _| {}, &reply).map(drop)
    }

    pub fn undo(&self) -> Result<()> {
        self.history(HistoryAction::Undo, None)
    }
}
