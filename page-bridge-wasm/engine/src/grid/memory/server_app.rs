//! An app whose records live on a server, in the several ways in which such apps are written.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use serde_json::json;
use vtable_tools::Result;

use super::event_loop::{EventLoop, request};
use super::{App, List, Object, Page};
use crate::backend::{Backend, Position};
use crate::grid::Extent;
use crate::pages::Snapshot;
use crate::settle::{Precedent, Request, Timer};
use crate::table::Table;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OnRefusal {
    PutsBack,
    LoadsAgain,
    DoesNothing,
}

#[derive(Clone, Debug)]
pub struct Habits {
    pub page_size: usize,
    /// The server orders by `qty`, so edits move records between pages.
    pub sorts_by_qty: bool,
    /// It replaces all records with copies after each change, at once or this much later.
    pub copies_after_ms: Option<f64>,
    /// The server stores no more than this.
    pub most_qty: usize,
    pub debounce_ms: Option<f64>,
    pub latency_ms: f64,
    /// The server refuses the records whose id is a multiple of this, with this status.
    pub locked_every: usize,
    pub refusal_status: u16,
    pub on_refusal: OnRefusal,
    pub loads_after_save: bool,
    /// It saves with a POST that has the id in its body, and not with a PUT to the record's address.
    pub posts: bool,
    /// It polls, and reports each edit to a slow analytics service.
    pub is_noisy: bool,
}

pub struct ServerApp {
    pub habits: Habits,
    /// The server's `qty` by id.
    pub stored: RefCell<BTreeMap<usize, usize>>,
    /// The id and the `qty` of each save that the server has been sent.
    pub saves: RefCell<Vec<(usize, usize)>>,
    pub page: Cell<usize>,
    /// Saves and loads that are not over.
    pub busy: Cell<usize>,
    grid: Weak<App>,
    event_loop: Rc<EventLoop>,
    snapshot: Rc<RefCell<Option<Rc<Snapshot>>>>,
    debounced: RefCell<BTreeMap<usize, Rc<Timer>>>,
    me: Weak<Self>,
}

impl ServerApp {
    /// With ids from 1.
    pub fn start(habits: Habits, quantities: &[usize]) -> (Page, Rc<Self>) {
        let mut page = Page::of([App::with_quantities(&[])]);
        let app = Rc::new_cyclic(|me| Self {
            habits,
            stored: RefCell::new((1..).zip(quantities.iter().copied()).collect()),
            saves: RefCell::default(),
            page: Cell::new(1),
            busy: Cell::new(0),
            grid: Rc::downgrade(&page.apps[0]),
            event_loop: page.event_loop.clone(),
            snapshot: page.snapshot.clone(),
            debounced: RefCell::default(),
            me: me.clone(),
        });
        let listener = app.clone();
        page.app().on_change(move |_, object, _| {
            listener.changed(object.number("id"), object.number("qty"));
            Ok(())
        });
        page.environment.backend = Some(app.clone());
        page.event_loop.has_server.set(true);
        app.show_page();
        if app.habits.is_noisy {
            app.poll();
        }
        (page, app)
    }

    fn me(&self) -> Rc<Self> {
        self.me.upgrade().unwrap()
    }

    pub fn pages(&self) -> usize {
        self.stored.borrow().len().div_ceil(self.habits.page_size)
    }

    pub fn show_page(&self) {
        let mut all: Vec<_> = self.stored.borrow().clone().into_iter().collect();
        all.sort_by_key(|(_, qty)| self.habits.sorts_by_qty.then_some(*qty));
        let rows =
            all.into_iter().skip((self.page.get() - 1) * self.habits.page_size).take(self.habits.page_size);
        self.grid.upgrade().unwrap().roots.replace(List::of(rows.map(|(id, qty)| Object::new(id, qty))));
    }

    fn load(&self) {
        let app = self.me();
        self.busy.update(|busy| busy + 1);
        self.event_loop.send(
            Request { precedent: Precedent::BroughtRows, ..request("GET /items", json!({})) },
            40.0,
            move || {
                app.show_page();
                app.busy.update(|busy| busy - 1);
                (200, json!(null))
            },
        );
    }

    fn poll(&self) {
        let app = self.me();
        self.event_loop.send(
            Request { precedent: Precedent::Other, ..request("GET /unread", json!({})) },
            20_000.0,
            || (200, json!(null)),
        );
        self.event_loop.set_timeout(250.0, move || app.poll());
    }

    fn changed(&self, id: usize, qty: usize) {
        let (app, grid) = (self.me(), self.grid.upgrade().unwrap());
        match self.habits.copies_after_ms {
            Some(0.0) => grid.copy_records(),
            Some(delay) => self.event_loop.later(delay, move || grid.copy_records()),
            None => {}
        }
        if self.habits.is_noisy {
            let event = request("POST /v1/batch", json!({ "event": "edit", "id": id, "qty": qty }));
            self.event_loop.send(event, 20_000.0, || (503, json!(null)));
        }
        self.busy.update(|busy| busy + 1);
        let Some(delay) = self.habits.debounce_ms else { return self.save(id, qty) };
        let timer = self.event_loop.set_timeout(delay, move || app.save(id, qty));
        if self.debounced.borrow_mut().insert(id, timer).is_some_and(|last| !last.is_over.replace(true)) {
            self.busy.update(|busy| busy - 1);
        }
    }

    fn save(&self, id: usize, qty: usize) {
        let (app, save) = match self.habits.posts {
            true => (self.me(), request("POST /items/update", json!({ "id": id, "qty": qty }))),
            false => (self.me(), request(&format!("PUT /items/{id}"), json!({ "qty": qty }))),
        };
        // Answers do not come in the order of their requests.
        self.event_loop.send(save, self.habits.latency_ms + (id * 37 % 90) as f64, move || {
            app.saves.borrow_mut().push((id, qty));
            app.busy.update(|busy| busy - 1);
            let is_refused = id.is_multiple_of(app.habits.locked_every);
            if !is_refused {
                app.stored.borrow_mut().insert(id, qty.min(app.habits.most_qty));
            }
            match (is_refused, app.habits.on_refusal) {
                (true, OnRefusal::DoesNothing) => {}
                (true, OnRefusal::LoadsAgain) => app.load(),
                (false, _) if app.habits.loads_after_save => app.load(),
                _ => app.show_stored(id),
            }
            if !is_refused {
                return (200, json!({ "id": id, "qty": app.stored.borrow()[&id] }));
            }
            app.event_loop.messages.borrow_mut().push("Could not save.".into());
            app.event_loop.set_timeout(3000.0, || {});
            (app.habits.refusal_status, json!({ "ok": false, "message": format!("{id} is locked") }))
        });
    }

    fn show_stored(&self, id: usize) {
        let grid = self.grid.upgrade().unwrap();
        self.habits.copies_after_ms.inspect(|_| grid.copy_records());
        let shown = grid.objects().into_iter().filter(|object| object.number("id") == id);
        shown.for_each(|object| object.set("qty", Value::Number(self.stored.borrow()[&id] as f64)));
    }
}

impl Backend for ServerApp {
    fn extent(&self, _: &Table) -> Extent {
        Extent::Part { total: Some(self.stored.borrow().len()) }
    }

    fn has_server(&self, _: &Table) -> bool {
        true
    }

    fn position(&self, _: &Table) -> Option<Position> {
        Some(Position { page: Some(self.page.get()), pages: Some(self.pages()), ..Position::default() })
    }

    /// Its pager shows two numbers on either side.
    fn step_towards(&self, _: &Table, _: Option<usize>, page: usize) -> Result<Option<usize>> {
        self.page.update(|from| page.clamp(from.saturating_sub(2), from + 2));
        self.load();
        Ok(Some(self.page.get()))
    }

    fn snapshot(&self, _: &Table) -> Option<Rc<Snapshot>> {
        self.snapshot.borrow().clone()
    }
}
