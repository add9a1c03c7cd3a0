//! Seeded sequences of an agent's edits, undos and redos among a user's own steps, against a plain model.
//!
//! After each step the app must hold exactly what the model does. The model also says which steps must be refused,
//! and the engine may refuse no other unless the app's copies of its records have left room for doubt.

use std::collections::BTreeMap;

use fastrand::Rng;
use vtable_tools::Result;
use vtable_tools::catalog::page::HistoryAction;

use crate::grid::memory::{App, Page};
use crate::value::Value;

const SEEDS: u64 = 300;
const STEPS: usize = 40;
const MOST_QTY: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Item {
    qty: usize,
    parent: Option<usize>,
}

/// By id.
type Data = BTreeMap<usize, Item>;

/// The records that an edit touched, as they were before and after it.
#[derive(Clone)]
struct Entry {
    before: Data,
    after: Data,
    is_undone: bool,
    /// The app has copied its records since, so the engine knows them by their values alone.
    is_in_doubt: bool,
}

#[derive(Debug, Default)]
struct Tally {
    edits: usize,
    refused_edits: usize,
    reverts: usize,
    refused_reverts: usize,
    doubted_reverts: usize,
}

struct Run<'a> {
    rng: Rng,
    page: Page,
    data: Data,
    history: Vec<Entry>,
    next_id: usize,
    copies_at_each_write: bool,
    tally: &'a mut Tally,
}

fn data_of(app: &App) -> Data {
    let all = app.roots.borrow().flatten();
    let items = all.iter().map(|(object, parent)| {
        (
            object.number("id"),
            Item { qty: object.number("qty"), parent: parent.map(|row| all[row].0.number("id")) },
        )
    });
    let data: Data = items.collect();
    assert_eq!(data.len(), all.len(), "a record is there twice");
    data
}

impl Run<'_> {
    fn is_shown(&self, item: &Item) -> bool {
        item.qty >= self.page.app().least_qty.get()
    }

    fn some_id(&mut self) -> Option<usize> {
        self.rng.choice(self.data.keys().copied().collect::<Vec<_>>())
    }

    /// An SQL condition, and the records that it matches.
    fn condition(&mut self) -> (String, Data) {
        let (divisor, rest, least) = (self.rng.usize(2..6), self.rng.usize(0..2), self.rng.usize(0..12));
        let matched = self.data.iter().filter(|(id, item)| *id % divisor == rest && item.qty >= least);
        (
            format!("id % {divisor} = {rest} AND qty >= {least}"),
            matched.map(|(id, item)| (*id, *item)).collect(),
        )
    }

    /// Whether each record's parent would be there once `before` has become `after`.
    fn leaves_a_tree(&self, before: &Data, after: &Data) -> bool {
        let data = self.changed(before, after);
        data.values().all(|item| item.parent.is_none_or(|parent| data.contains_key(&parent)))
    }

    fn changed(&self, before: &Data, after: &Data) -> Data {
        let others = self.data.iter().filter(|(id, _)| !before.contains_key(id));
        others.chain(after).map(|(id, item)| (*id, *item)).collect()
    }

    fn edit(&mut self) {
        let (sql, before, after) = match self.rng.usize(0..4) {
            0 => {
                let (condition, matched) = self.condition();
                (format!("DELETE FROM t1 WHERE {condition}"), matched, Data::new())
            }
            1 => {
                let (id, qty) = (self.next_id, self.rng.usize(0..30));
                let parent = self.some_id().filter(|_| self.page.app().is_tree && self.rng.bool());
                self.next_id += 1;
                let sql = match parent {
                    Some(parent) => format!(
                        "INSERT INTO t1 (id, name, qty, _parent) SELECT {id}, 'new', {qty}, _row FROM t1 WHERE id = {parent}"
                    ),
                    None => format!("INSERT INTO t1 (id, name, qty) VALUES ({id}, 'new', {qty})"),
                };
                (sql, Data::new(), Data::from([(id, Item { qty, parent })]))
            }
            _ => {
                let ((condition, matched), more) = (self.condition(), self.rng.usize(1..8));
                let after =
                    matched.iter().map(|(id, item)| (*id, Item { qty: item.qty + more, ..*item })).collect();
                (format!("UPDATE t1 SET qty = qty + {more} WHERE {condition}"), matched, after)
            }
        };
        let is_allowed = before.values().all(|item| self.is_shown(item))
            && after.values().all(|item| item.qty <= MOST_QTY)
            && self.leaves_a_tree(&before, &after);
        let outcome = self
            .page
            .plan(&sql, Some(before.len().max(after.len())), false)
            .and_then(|edit| self.page.finish(edit));
        assert_eq!(outcome.is_ok(), is_allowed, "{sql}: {:?}", outcome.err());
        if !is_allowed {
            self.tally.refused_edits += 1;
        } else if before != after {
            self.tally.edits += 1;
            self.data = self.changed(&before, &after);
            self.history.push(Entry { before, after, is_undone: false, is_in_doubt: false });
        }
    }

    /// Undoes any edit, or redoes it.
    fn revert(&mut self) {
        let Some(index) = self.rng.choice(0..self.history.len()) else { return };
        let Entry { before, after, is_undone, is_in_doubt } = self.history[index].clone();
        let (from, to, action) = if is_undone {
            (before, after, HistoryAction::Redo)
        } else {
            (after, before, HistoryAction::Undo)
        };
        let is_as_left = from
            .iter()
            .all(|(id, item)| self.data.get(id) == Some(item) && (to.is_empty() || self.is_shown(item)));
        let is_absent = !from.is_empty() || to.keys().all(|id| !self.data.contains_key(id));
        let is_allowed = is_as_left && is_absent && self.leaves_a_tree(&from, &to);
        match self.page.history(action, Some(format!("e{}", index + 1))) {
            Ok(()) => {
                assert!(is_allowed, "{action:?} of {from:?} to {to:?} in {:?}", self.data);
                self.tally.reverts += 1;
                self.data = self.changed(&from, &to);
                self.history[index].is_undone = !is_undone;
            }
            Err(error) if is_allowed => {
                assert!(
                    is_in_doubt || self.copies_at_each_write,
                    "{action:?} of {from:?} to {to:?}: {error}"
                );
                self.tally.doubted_reverts += 1;
            }
            Err(_) => self.tally.refused_reverts += 1,
        }
    }

    fn user_step(&mut self) {
        let app = self.page.apps[0].clone();
        match self.rng.usize(0..6) {
            0 => app.is_sorted_by_qty.set(self.rng.bool()),
            1 => app.least_qty.set(if self.rng.bool() { 0 } else { self.rng.usize(0..8) }),
            2 => self.rng.shuffle(&mut app.roots.borrow().0.borrow_mut()),
            3 => {
                app.copy_records();
                self.history.iter_mut().for_each(|entry| entry.is_in_doubt = true);
            }
            4 => {
                let (Some(id), qty) = (self.some_id(), self.rng.usize(0..MOST_QTY)) else { return };
                app.object(id).set("qty", Value::Number(qty as f64));
                self.data.get_mut(&id).unwrap().qty = qty;
            }
            _ => {
                app.roots.borrow().0.borrow_mut().pop();
                self.data = data_of(&app);
            }
        }
    }
}

fn run(seed: u64, tally: &mut Tally) {
    let mut rng = Rng::with_seed(seed);
    let quantities: Vec<_> = (0..rng.usize(4..14)).map(|_| rng.usize(0..20)).collect();
    let (is_tree, is_keyed, validates_later) = (rng.bool(), rng.usize(0..4) == 0, rng.bool());
    let app = App {
        is_tree,
        is_keyed,
        validates_later,
        most_qty: MOST_QTY.into(),
        ..App::with_quantities(&quantities)
    };
    let copies_at_each_write = rng.usize(0..4) == 0;
    if copies_at_each_write {
        app.on_change(|app, _, _| -> Result<()> {
            app.copy_records();
            Ok(())
        });
    }
    let (data, next_id) = (data_of(&app), quantities.len() + 1);
    let mut run =
        Run { rng, page: Page::of([app]), data, history: Vec::new(), next_id, copies_at_each_write, tally };
    for step in 0..STEPS {
        match run.rng.usize(0..10) {
            0..4 => run.edit(),
            4..8 => run.revert(),
            _ => run.user_step(),
        }
        assert_eq!(data_of(run.page.app()), run.data, "after step {step}");
    }
}

/// `MODEL_SEEDS` sets how many sequences run.
#[test]
fn the_app_always_holds_what_the_model_does() {
    let seeds = std::env::var("MODEL_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    let mut tally = Tally::default();
    for seed in 0..seeds {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(seed, &mut tally)));
        assert!(outcome.is_ok(), "seed {seed} failed");
    }
    println!("{tally:?}");
    let Tally { edits, refused_edits, reverts, refused_reverts, doubted_reverts } = tally;
    assert!([edits, refused_edits, reverts, refused_reverts].iter().all(|count| *count > seeds as usize));
    assert!(doubted_reverts * 10 < reverts, "the engine gives up on too many copies");
}
