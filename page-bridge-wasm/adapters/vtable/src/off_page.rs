//! Keeps the address of a record that is not on the user's page true, however late the app uses it.
//!
//! Such a record is written in a widened grid, in a row that belongs to another record a moment later. So the app is
//! told a row outside the page instead: counted from the page's first row, which keeps `page * size + row` right, or
//! else far past the end. The table's methods are then taught what that row stands for. No row is ever given out for
//! two places, so an app's own history, or a listener that awaits, reaches that record or none.

use std::cell::RefCell;

use bridge_engine::grid::{Cell, GridRead, Kind};
use bridge_page::js::Js;
use bridge_page::recovery::{persistent, until_trap};
use bridge_page::watch::hook::{Completion, Hook, Invocation};
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

use crate::loops::follow;
use crate::{VTable, cell_args, cell_from};

/// Past the rows of any table.
const FAR: i64 = 100_000_000;
const EVENTS: [&str; 5] = [
    "change_cell_value",
    "change_cell_values",
    "checkbox_state_change",
    "switch_state_change",
    "radio_state_change",
];
const RECORD_GETTERS: [&str; 3] = ["getCellOriginRecord", "getRecordByCell", "getRecordByRowCol"];
/// The other methods that take a `col` and a `row`, and that a listener has reason to call.
const VALUE_METHODS: [&str; 13] = [
    "changeCellValue",
    "getCellRawRecord",
    "getRecordIndexByCell",
    "getCellValue",
    "getCellOriginValue",
    "getCellRawValue",
    "getCellInfo",
    "getCellCheckboxState",
    "getCellSwitchState",
    "getCellRadioState",
    "setCellCheckboxState",
    "setCellSwitchState",
    "getHierarchyState",
];
/// These tell nothing of the record.
const COLUMN_METHODS: [&str; 4] = ["getBodyField", "getBodyColumnDefine", "getCellType", "getCellLocation"];

/// The user's page, as it was before the grid was widened.
#[derive(Clone)]
pub struct Page {
    table: Js,
    /// The index key of its first row, and how many rows of records it has.
    first: Js,
    length: usize,
    /// With headers and totals.
    alongs: usize,
    /// How many rows come before it in the widened grid, and how many that has before any are appended.
    offset: usize,
    listed: usize,
}

/// Who is calling the methods of a widened grid.
#[derive(Clone)]
enum Caller {
    /// The bridge or VTable, who mean the widened rows.
    Inside(Page),
    Listener(Page),
}

thread_local!(static CALLER: RefCell<Option<Caller>> = const { RefCell::new(None) });

/// Puts back who was calling before.
pub struct Scope(Option<Caller>);

impl Scope {
    fn enter(caller: Caller) -> Self {
        Self(CALLER.replace(Some(caller)))
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        CALLER.set(self.0.take());
    }
}

impl VTable {
    fn alongs(&self) -> usize {
        self.count(if self.is_transposed() { "colCount" } else { "rowCount" })
    }

    fn listed_rows(&self) -> Js {
        self.source().get("_currentPagerIndexedData")
    }

    pub fn page_shown(&self) -> Page {
        let rows = self.listed_rows();
        match self.caller() {
            Some(Caller::Inside(page) | Caller::Listener(page)) => page,
            None => Page {
                table: self.table.clone(),
                first: rows.item(0),
                length: rows.len(),
                alongs: self.alongs(),
                offset: 0,
                listed: 0,
            },
        }
    }

    /// Comes once all pages are one.
    pub fn enter_widened(&self, page: Page) -> Scope {
        let rows = self.listed_rows();
        let past_last = || self.count("pagination.currentPage") * self.count("pagination.perPageCount");
        let offset = rows
            .call("indexOf", (&page.first,))
            .ok()
            .and_then(|offset| offset.index())
            .unwrap_or_else(past_last);
        let listed = if page.listed > 0 { page.listed } else { rows.len() };
        Scope::enter(Caller::Inside(Page { offset, listed, ..page }))
    }

    fn caller(&self) -> Option<Caller> {
        let is_own = |caller: &Caller| matches!(caller, Caller::Inside(page) | Caller::Listener(page) if page.table == self.table);
        CALLER.with_borrow(|caller| caller.clone().filter(is_own))
    }

    /// `rows` leads from each row that was given out to its record and its page, and `far` from a record to its far row.
    /// `uncountable` lists the entries of a paged list that had to have one.
    fn given_out(&self) -> Js {
        Js::of(persistent::weak_map("offPageRows")).call("get", (&self.table,)).unwrap_or_default()
    }

    /// Comes before a write in a widened grid. A table that nobody listens to is left as it is.
    pub fn keep_addresses_true(&self) {
        thread_local!(static INSTANCE: Js = Js::object([]));
        let instance = INSTANCE.with(Js::clone);
        if self.kind().is_pivot()
            || self.given_out().get("instance") == instance
            || !EVENTS.iter().any(|event| self.has_listener(event))
        {
            return;
        }
        // After a trap the rows stay given out, but the hooks are dead.
        let made = |class| Js::global().get(class).construct(()).unwrap_or_default().into();
        let given_out = self.given_out().or_else(|| {
            Js::object([("rows", made("Map")), ("far", made("WeakMap")), ("uncountable", made("Array"))])
        });
        given_out.set("instance", instance).ok();
        Js::of(persistent::weak_map("offPageRows")).call("set", (&self.table, given_out)).ok();
        Hook::permanent(&self.table, "fireListeners", tell_listeners);
        for name in RECORD_GETTERS {
            self.teach(name, true, |_, record, _| Ok(record.into()));
        }
        VALUE_METHODS.into_iter().for_each(|name| self.teach(name, true, Self::at_record));
        COLUMN_METHODS.into_iter().for_each(|name| self.teach(name, false, Self::at_record));
        // VTable would answer -1 for every row above the page, which is the last record of the page before.
        self.teach("getRecordShowIndexByCell", false, |grid, _, call| {
            let along = call.args.item(usize::from(!grid.is_transposed())).number().unwrap_or_default();
            Ok((along - grid.body_start() as f64).into())
        });
    }

    /// Has `answer` stand in for a method, for the addresses that were given out.
    fn teach(
        &self,
        name: &'static str,
        finds_record: bool,
        answer: fn(&Self, &Js, &Invocation) -> Completion,
    ) {
        Hook::permanent(&self.table, name, move |call| {
            meant(call, finds_record)
                .map_or_else(|| call.proceed(), |(grid, record)| answer(&grid, &record, call))
        });
    }

    /// A record whose far row a listener has read without asking the table for it, since this was last asked. That
    /// listener counts rows itself, and has not found it.
    pub fn take_miscounted(&self) -> Option<Js> {
        let entries = self.given_out().get("uncountable").call("splice", (0,)).ok()?;
        let missed = entries
            .items()
            .find(|entry| entry.get("wasRead").is_truthy() && !entry.get("wasFound").is_truthy())?;
        missed.get("record").call("deref", ()).ok()?.present()
    }

    /// The row that the app is told for a cell of the widened grid.
    fn address_of(&self, page: &Page, at: Cell) -> Result<i64> {
        let (along, start) = (if self.is_transposed() { at.col } else { at.row }, self.body_start());
        let Some(position) = along.checked_sub(start) else { return Ok(along as i64) };
        let relative = along as i64 - page.offset as i64;
        if (page.offset..page.offset + page.length).contains(&position) {
            return Ok(relative);
        }
        let (rows, far) = (self.given_out().get("rows"), self.given_out().get("far"));
        let record = self.table.call("getCellOriginRecord", cell_args(at))?;
        let given_for = rows.call("get", (relative as f64,))?.get("offset").index();
        let is_free = !(0..page.alongs as i64).contains(&relative)
            && given_for.is_none_or(|offset| offset == page.offset);
        let is_countable = self.kind() == Kind::List && position < page.listed;
        let address = if is_free && is_countable {
            relative
        } else {
            let known = far.call("get", (&record,))?.number();
            let address =
                known.map_or(FAR + rows.get("size").index().unwrap_or(0) as i64, |known| known as i64);
            far.call("set", (&record, address as f64)).map(|_| address)?
        };
        let held = Js::global().get("WeakRef").construct((&record,))?;
        let is_own = |entry: &Js| entry.get("record").call("deref", ()).is_ok_and(|own| own == record);
        // One write may send several events.
        let entry = self.given_out().get("uncountable").items().next_back().filter(is_own);
        let is_new = entry.is_none();
        let entry =
            entry.unwrap_or_else(|| Js::object([("record", held.into()), ("offset", page.offset.into())]));
        if is_new && is_countable && !is_free {
            self.given_out().get("uncountable").call("push", (&entry,))?;
        }
        rows.call("set", (address as f64, entry)).map(|_| address)
    }

    /// A copy of an event with the address that the app is to have.
    fn readdressed(&self, page: &Page, event: &Js) -> Result<Js> {
        let copy = Js::global().get("Object").call("assign", (Js::object([]), event))?;
        if let Some(at) = cell_from(event) {
            let (axis, address) =
                (if self.is_transposed() { "col" } else { "row" }, self.address_of(page, at)?);
            copy.set(axis, address as f64)?;
            if address >= FAR {
                note_reads(&copy, axis, self.given_out().get("rows").call("get", (address as f64,))?)?;
            }
        }
        if event.get("values").is_array() {
            copy.set(
                "values",
                event
                    .get("values")
                    .items()
                    .map(|own| self.readdressed(page, &own))
                    .collect::<Result<Js>>()?,
            )?;
        }
        Ok(copy)
    }

    /// Makes the call on the cell that `record` has while the grid is widened for it. One that is gone has none.
    fn at_record(&self, record: &Js, call: &Invocation) -> Completion {
        let (page, index) = (self.page_shown(), usize::from(!self.is_transposed()));
        let _inside = Scope::enter(Caller::Inside(page.clone()));
        let Ok(addresses) = self.reveal(&Js::from_iter([record])) else { return Ok(Js::UNDEFINED.into()) };
        let Some(along) = addresses.alongs().pop_first() else { return Ok(Js::UNDEFINED.into()) };
        call.args.put(index, along).ok();
        if call.args.len() > 2 && addresses.is_widened() {
            addresses.repaint_afterwards();
        }
        call.proceed()
    }
}

/// Marks `entry` once the app reads `event[axis]`.
fn note_reads(event: &Js, axis: &'static str, entry: Js) -> Result<()> {
    let address = event.get(axis);
    let plain = Js::global().get("Number").call("bind", (Js::NULL, &address))?;
    let get = Closure::<dyn Fn() -> JsValue>::new(move || {
        entry.set("wasRead", true).map_or(JsValue::UNDEFINED, |()| (&address).into())
    });
    let property =
        Js::object([("get", until_trap(&get.into_js_value(), &plain).into()), ("enumerable", true.into())]);
    Js::global().get("Object").call("defineProperty", (event, axis, property)).map(drop)
}

fn tell_listeners(call: &Invocation) -> Completion {
    let Some((grid, Caller::Inside(page))) =
        VTable::new(&call.this).and_then(|grid| Some((grid.clone(), grid.caller()?)))
    else {
        return call.proceed();
    };
    if EVENTS.contains(&call.args.item(0).text().as_str())
        && let Ok(event) = grid.readdressed(&page, &call.args.item(1))
    {
        call.args.put(1, event).ok();
    }
    let _listening = Scope::enter(Caller::Listener(page));
    call.proceed()
}

/// The record that a call means, if its address is one that was given out. Undefined if the record is gone.
fn meant(call: &Invocation, finds_record: bool) -> Option<(VTable, Js)> {
    let table = call.this.get("__v_raw").or_else(|| call.this.clone());
    let is_transposed = table.get("transpose").is_truthy();
    let along = call.args.item(usize::from(!is_transposed)).number()?;
    let is_widened = CALLER.with_borrow(Option::is_some);
    let is_inside = |alongs: f64| (0.0..alongs).contains(&along);
    // This runs for every cell that is drawn.
    if !is_widened && is_inside(table.get(if is_transposed { "colCount" } else { "rowCount" }).number()?) {
        return None;
    }
    let grid = VTable::new(&table)?;
    let given = || {
        let entry = grid.given_out().get("rows").call("get", (along,)).ok()?.present()?;
        entry.set("wasFound", finds_record || entry.get("wasFound").is_truthy()).ok();
        entry.get("record").call("deref", ()).ok()
    };
    let record = match grid.caller() {
        Some(Caller::Inside(_)) => None,
        Some(Caller::Listener(page)) if is_inside(page.alongs as f64) => {
            let position =
                (along as usize).checked_sub(grid.body_start()).filter(|position| *position < page.length)?;
            let key = Js::from_iter([grid.listed_rows().item(page.offset + position)]);
            Some(follow(&grid.view_roots().ok()?, &key).ok()?.item(0)).filter(|_| page.offset > 0)
        }
        None if is_inside(grid.alongs() as f64) => None,
        Some(Caller::Listener(_)) | None => given(),
    };
    Some((grid, record?))
}
