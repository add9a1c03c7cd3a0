//! SQLite's virtual-table callbacks, over a [`Staging`]. None of them runs the page's code.

// rusqlite's traits are unsafe because of one layout rule, and ask for `Send` although a page has one thread.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::cell::{RefCell, RefMut};
use std::ffi::{CStr, CString, c_int};
use std::panic::RefUnwindSafe;
use std::rc::Rc;

use rusqlite::types::{Assign, ToSql, ValueRef};
use rusqlite::vtab::{
    Context, CreateVTab, Filters, IndexConstraintOp, IndexInfo, Inserts, Module, OrderBy, UpdateVTab,
    Updates, VTab, VTabConnection, VTabCursor, VTabKind,
};
use rusqlite::{Connection, Error, Result, ffi};
use vtable_tools::Code;

use super::lookup::Search;
use super::scan::{Bound, Rows, Scan};
use super::staging::Staging;
use super::texts::Terminated;

const PREFETCHED_ROWS: usize = 64;

#[derive(Clone)]
pub struct Shared(Rc<RefCell<Staging>>);

// SAFETY: a `Session` makes each of these and each connection that holds one, and none leaves its thread.
unsafe impl Send for Shared {}
// SAFETY: as above.
unsafe impl Sync for Shared {}
impl RefUnwindSafe for Shared {}

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Shared {
    pub fn new(staging: Staging) -> Self {
        Self(Rc::new(RefCell::new(staging)))
    }

    #[inline]
    pub fn lock(&self) -> RefMut<'_, Staging> {
        self.0.borrow_mut()
    }

    pub fn register(&self, db: &Connection, name: &str) -> Result<()> {
        const MODULE: Module<Table> = Module::update_module();
        db.create_module(name, &MODULE, Some(self.clone()))
    }

    fn write<T>(&self, write: impl FnOnce(&mut Staging) -> vtable_tools::Result<T>) -> Result<T> {
        let mut staging = self.lock();
        write(&mut staging).map_err(|refusal| {
            staging.refusal = Some(refusal);
            Error::ModuleError("refused".into())
        })
    }
}

#[repr(C)]
struct Table {
    base: ffi::sqlite3_vtab,
    staging: Shared,
}

// SAFETY: only SQLite uses the pointers in `base`, on the thread that holds the connection.
unsafe impl Send for Table {}

// SAFETY: `Table` is `repr(C)` and starts with `sqlite3_vtab`.
unsafe impl VTab for Table {
    type Aux = Shared;
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        staging: Option<&Shared>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let staging = staging.ok_or(Error::InvalidQuery)?.clone();
        let declaration = CString::new(staging.lock().declaration())?;
        Ok((declaration.into(), Self { base: ffi::sqlite3_vtab::default(), staging }))
    }

    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        let mut staging = self.staging.lock();
        // The authorizer names most columns, but not those of a NATURAL or USING join. The mask is all ones for
        // an UPDATE, and its last bit stands for all further columns.
        let used = info.col_used();
        staging.wanted.extend((0..63).filter(|column| used != u64::MAX && used >> column & 1 == 1));
        let (mut equalities, mut estimate) = (Vec::new(), staging.rows().max(1) as f64);
        let mut bounds = Vec::new();
        for (index, constraint) in info.constraints().enumerate() {
            let Ok(column) = usize::try_from(constraint.column()) else { continue };
            if let Some(loaded) = staging.unwritten_column(column).filter(|_| constraint.is_usable())
                && let Some(limit) = info.rhs_value(index)?
            {
                bounds.extend(
                    Bound::of(column, loaded, constraint.operator(), limit).map(|bound| (index, bound)),
                );
            }
            let is_loose = constraint.operator() == IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_MATCH;
            if !is_loose && constraint.operator() != IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ {
                continue;
            }
            staging.wanted.insert(column);
            // SQLite would test an IN's rows again with the wrong affinity, and lose '007' IN (7).
            let may_be_in = info.is_in_constraint(index)? || staging.in_row_value_sql;
            if constraint.is_usable()
                && (is_loose || (!may_be_in && info.collation(index)?.eq_ignore_ascii_case("BINARY")))
            {
                equalities.push((index, Search { column, is_loose }));
                // A constant may match much of the table, where a join's key seldom does.
                let is_broad = info.rhs_value(index)?.is_some() && !staging.is_position(column);
                estimate = if is_broad { (estimate / 4.0).max(1.0) } else { 1.0 };
            }
        }
        let scan = if equalities.is_empty() {
            for (argument, (index, _)) in (1..).zip(&bounds) {
                // SQLite leaves a test out only if it is also an argument.
                let mut usage = info.constraint_usage(*index);
                usage.set_argv_index(argument);
                usage.set_omit(true);
            }
            let term = |by: OrderBy<'_>| {
                let column = usize::try_from(by.column()).ok().filter(|column| staging.is_loaded(*column))?;
                Some((column, by.is_order_by_desc()))
            };
            let order = info.order_bys().map(term).collect::<Option<Vec<_>>>().unwrap_or_default();
            info.set_order_by_consumed(!order.is_empty());
            Scan::Within { bounds: bounds.into_iter().map(|(_, bound)| bound).collect(), order }
        } else {
            for (argument, (index, _)) in (1..).zip(&equalities) {
                info.constraint_usage(*index).set_argv_index(argument);
            }
            // A constant is searched for once, which is quicker with no index.
            if let [(index, Search { column, is_loose: false })] = equalities[..]
                && info.rhs_value(index)?.is_none()
                && let Some(lookup) = staging.exact_lookup(column)
            {
                info.constraint_usage(index).set_omit(true);
                Scan::Same(lookup)
            } else {
                Scan::Equal(equalities.into_iter().map(|(_, search)| search).collect())
            }
        };
        info.set_idx_num(staging.add_scan(scan) as c_int);
        info.set_estimated_rows(estimate as i64);
        info.set_estimated_cost(estimate);
        Ok(true)
    }

    fn open(&self) -> Result<Cursor<'_>> {
        let base = ffi::sqlite3_vtab_cursor::default();
        Ok(Cursor {
            base,
            staging: &self.staging,
            scan: None,
            rows: Visit::All,
            found: Vec::new(),
            end: 0,
            place: 0,
            row: None,
        })
    }
}

impl CreateVTab for Table {
    const KIND: VTabKind = VTabKind::EponymousOnly;
}

/// SQLite passes the old and the new rowid before the columns.
const FIRST_COLUMN: usize = 2;

fn row_of(rowid: ValueRef<'_>) -> Result<usize> {
    usize::try_from(rowid.as_i64()?).map_err(|_| Error::InvalidQuery)
}

fn rowid_is_fixed() -> vtable_tools::Error {
    Code::NotEditable.error("`rowid` can't be written.")
}

impl UpdateVTab for Table {
    fn delete(&mut self, rowid: ValueRef<'_>) -> Result<()> {
        let row = row_of(rowid)?;
        self.staging.write(|staging| staging.delete(row))
    }

    fn insert(&mut self, args: &Inserts<'_>) -> Result<i64> {
        self.staging.write(|staging| {
            if args.iter().nth(1) != Some(ValueRef::Null) {
                return Err(rowid_is_fixed());
            }
            let row = staging.insert()?;
            for (column, value) in args.iter().skip(FIRST_COLUMN).enumerate() {
                if value != ValueRef::Null {
                    staging.update(row, column, value)?;
                }
            }
            Ok(row as i64)
        })
    }

    fn update(&mut self, args: &Updates<'_>) -> Result<()> {
        let row = row_of(args.iter().next().ok_or(Error::InvalidQuery)?)?;
        self.staging.write(|staging| {
            if args.iter().nth(1) != args.iter().next() {
                return Err(rowid_is_fixed());
            }
            for (index, value) in args.iter().enumerate().skip(FIRST_COLUMN) {
                if !args.no_change(index) {
                    staging.update(row, index - FIRST_COLUMN, value)?;
                }
            }
            Ok(())
        })
    }
}

/// A text of a read-only [`Staging`], which SQLite need not copy, not even to end it with a NUL.
struct LastingText<'a>(Terminated<'a>);

impl ToSql for LastingText<'_> {
    fn to_sql(&self, result: Assign) -> Result<()> {
        let bytes = self.0.with_nul();
        let (start, length) = (bytes.as_ptr().cast(), bytes.len() as u64 - 1);
        // SAFETY: it is UTF-8 and ends in a NUL. Only a write moves or frees it, and the connection keeps the
        // `Staging` alive.
        unsafe { result.assign_raw_text(start, length, ffi::SQLITE_STATIC(), ffi::SQLITE_UTF8_ZT as u8) }
    }
}

#[repr(C)]
struct Cursor<'a> {
    base: ffi::sqlite3_vtab_cursor,
    staging: &'a Shared,
    scan: Option<Rc<Scan>>,
    rows: Visit,
    found: Vec<usize>,
    /// How many there are to visit, and how many have been.
    end: usize,
    place: usize,
    row: Option<usize>,
}

/// Which rows a cursor visits.
enum Visit {
    All,
    /// Those in its own list.
    Found,
    These(Rows),
}

impl Cursor<'_> {
    /// None for all, in their own order.
    fn listed(&self) -> Option<&[usize]> {
        match &self.rows {
            Visit::All => None,
            Visit::Found => Some(&self.found),
            Visit::These(rows) => Some(rows),
        }
    }
}

// SAFETY: `Cursor` is `repr(C)` and starts with `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, number: c_int, _: Option<&CStr>, args: &Filters<'_>) -> Result<()> {
        let mut staging = self.staging.lock();
        self.scan = staging.scan(number as usize);
        self.rows = match self.scan.as_deref().ok_or(Error::InvalidQuery)? {
            Scan::Equal(searches) => {
                let found = staging.candidates(searches, |index| args.iter().nth(index), &mut self.found);
                found.map_or(Visit::All, |()| Visit::Found)
            }
            Scan::Same(lookup) => {
                let (column, value) =
                    staging.column(lookup.column).zip(args.iter().next()).ok_or(Error::InvalidQuery)?;
                lookup.find(column, value, &mut self.found);
                Visit::Found
            }
            Scan::Within { bounds, order } if bounds.is_empty() && order.is_empty() => Visit::All,
            Scan::Within { bounds, order } => {
                Visit::These(staging.rows_within(number as usize, bounds, order))
            }
        };
        (self.end, self.place) = (self.listed().map_or(staging.rows(), <[_]>::len), 0);
        drop(staging);
        self.next()
    }

    fn next(&mut self) -> Result<()> {
        let staging = self.staging.lock();
        self.row = None;
        while self.place < self.end {
            if self.place.is_multiple_of(PREFETCHED_ROWS)
                && let Some(ahead) =
                    self.listed().and_then(|rows| rows.get(self.place..self.place + PREFETCHED_ROWS))
            {
                let bounds = match self.scan.as_deref() {
                    Some(Scan::Within { bounds, .. }) => &bounds[..],
                    _ => &[],
                };
                staging.prefetch(ahead, bounds);
            }
            let row = match self.listed() {
                Some(rows) => rows.get(self.place).map_or(usize::MAX, |row| *row),
                None => self.place,
            };
            self.place += 1;
            if staging.is_present(row) {
                self.row = Some(row);
                break;
            }
        }
        Ok(())
    }

    fn eof(&self) -> bool {
        self.row.is_none()
    }

    fn column(&self, context: &mut Context, column: c_int) -> Result<()> {
        let staging = self.staging.lock();
        if !staging.is_read_only() && context.no_change() {
            return Ok(());
        }
        let (row, column) = (self.row.unwrap_or(usize::MAX), column as usize);
        if staging.is_read_only()
            && let Some(text) = staging.column(column).and_then(|column| column.terminated_text(row))
        {
            return context.set_result(LastingText(text));
        }
        match staging.value(row, column) {
            Some(value) => context.set_result(value),
            None => Err(Error::ModuleError(
                "a joined column was not loaded; join with ON instead of USING".into(),
            )),
        }
    }

    fn rowid(&self) -> Result<i64> {
        self.row.map(|row| row as i64).ok_or(Error::InvalidQuery)
    }
}
