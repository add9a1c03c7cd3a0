//! Seeded sequences on apps that copy, clamp, refuse, delay, re-render late and page on a server.
//!
//! The server is the model. It must be sent no save but those that a step means, and what each reply and the history
//! say must be what it holds once the app has come to rest.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fastrand::Rng;
use serde_json::Value as Json;
use vtable_tools::catalog::page::{History as Args, HistoryAction};
use vtable_tools::{Code, Result};

use crate::grid::memory::event_loop::block_on;
use crate::grid::memory::server_app::{Habits, OnRefusal, ServerApp};
use crate::grid::memory::{Page, history_args};
use crate::history::Item;
use crate::pages::collect;
use crate::run::{Run, User};
use crate::table::Tables;

const SEEDS: u64 = 150;
const STEPS: usize = 12;

/// `qty` by id.
type Stored = BTreeMap<usize, usize>;

#[derive(Debug, Default, serde::Serialize)]
struct Tally {
    kept: usize,
    adjusted: usize,
    rejected: usize,
    pending: usize,
    not_tried: usize,
    conflicts: usize,
    across_pages: usize,
    reverted: usize,
    reverted_after_reload: usize,
    skipped: usize,
}

struct Sequence<'a> {
    rng: Rng,
    page: Page,
    app: Rc<ServerApp>,
    /// The edits that are older than the last reload.
    before_reload: BTreeSet<String>,
    tally: &'a mut Tally,
}

fn ids<'a>(items: impl IntoIterator<Item = &'a Item>) -> BTreeSet<usize> {
    items.into_iter().map(|item| item.key.to_text().parse().unwrap()).collect()
}

fn number(json: &Json) -> usize {
    json.as_u64().unwrap_or_else(|| panic!("{json} is no number")) as usize
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

impl Sequence<'_> {
    fn stored(&self) -> Stored {
        self.app.stored.borrow().clone()
    }

    fn pairs(&self, sql: &str) -> Stored {
        serde_json::from_str::<Vec<(usize, usize)>>(&self.page.query(sql).unwrap())
            .unwrap()
            .into_iter()
            .collect()
    }

    /// Lets the app come to rest, and returns what has changed on the server since `before`. It must have been sent
    /// nothing but `meant`.
    fn changes_since(&self, before: &Stored, meant: &Stored) -> Stored {
        self.page.event_loop.run_until(|| self.app.busy.get() == 0);
        for (id, qty) in self.app.saves.take() {
            assert_eq!(meant.get(&id), Some(&qty), "a write reached record {id}");
        }
        // An app that leaves a refused value on screen would mislead its user too.
        if self.app.habits.on_refusal == OnRefusal::DoesNothing {
            self.app.show_page();
        }
        self.stored().into_iter().filter(|(id, qty)| before[id] != *qty).collect()
    }

    fn entry(&self, edit: &str) -> Json {
        self.page.call_history(&history_args(HistoryAction::List, Some(edit.into()))).unwrap()
    }

    fn side(entry: &Json, side: &str) -> Stored {
        list(&entry["changes"]).iter().map(|change| (number(&change["key"]), number(&change[side]))).collect()
    }

    fn collect(&mut self) {
        let (home, table) = (self.app.page.get(), self.page.table("t1").unwrap());
        let collected =
            block_on(collect(table, self.page.finder(), 1000, String::new(), &Run::new(&User, None, false)))
                .unwrap();
        assert!(collected.is_complete, "{:?}", collected.notes);
        self.page.snapshot.replace(Some(Rc::new(collected.snapshot)));
        assert_eq!((self.pairs("SELECT id, qty FROM t1_all"), self.app.page.get()), (self.stored(), home));
    }

    fn edit(&mut self, table: &str) {
        let (condition, more) =
            (format!("id % {} = {}", self.rng.usize(2..5), self.rng.usize(0..2)), self.rng.usize(1..15));
        let (before, home) = (self.stored(), self.app.page.get());
        let meant = self.pairs(&format!("SELECT id, qty + {more} FROM {table} WHERE {condition}"));
        let edit = self
            .page
            .plan(&format!("UPDATE {table} SET qty = qty + {more} WHERE {condition}"), None, false)
            .unwrap();
        let outcome = self.page.commit(edit, &Run::new(&User, None, self.rng.bool()));
        let at_reply = self.stored();
        let changed = self.changes_since(&before, &meant);
        let (edit, report) = match outcome {
            Ok(outcome) => outcome,
            Err(error) => {
                assert!(
                    table == "t1_all" && error.code == Code::Conflict && changed.is_empty(),
                    "{error}: {changed:?}"
                );
                self.tally.conflicts += 1;
                return;
            }
        };
        let rejected = ids(report.rejected.iter().map(|refusal| &refusal.item));
        let lists = [ids(&report.kept), rejected, ids(&report.unconfirmed), ids(&report.not_tried)];
        let mut named: Vec<_> = lists.iter().flatten().collect();
        named.sort();
        assert_eq!(named, Vec::from_iter(meant.keys()), "each record is accounted for once");
        let [kept, rejected, _, not_tried] = &lists;
        assert!(
            kept.iter().all(|id| at_reply[id] != before[id]),
            "kept {kept:?}, but the server changed {changed:?}"
        );
        assert!(
            rejected.union(not_tried).all(|id| !changed.contains_key(id)),
            "{} {changed:?} {:?}",
            serde_json::to_string(&report.rejected).unwrap(),
            self.app.habits
        );
        let adjusted = ids(report.adjusted.iter().map(|adjustment| &adjustment.item));
        assert!(
            kept.iter().all(|id| adjusted.contains(id) == (changed[id] != meant[id])),
            "adjusted {adjusted:?}"
        );

        let entry = edit.map(|edit| self.entry(&edit)).filter(|entry| entry["state"] != "rejected");
        assert_eq!(
            entry.map(|entry| Self::side(&entry, "after")).unwrap_or_default(),
            changed,
            "the history"
        );
        assert!(self.app.page.get() == home || !report.pending.is_empty());
        assert!(
            report.pending.is_empty() || self.app.habits.latency_ms > 5000.0,
            "held up by {:?}",
            report.pending
        );
        self.tally.kept += kept.len();
        self.tally.adjusted += adjusted.len();
        self.tally.rejected += rejected.len();
        self.tally.not_tried += not_tried.len();
        self.tally.pending += report.unconfirmed.len();
        self.tally.across_pages += if table == "t1_all" { kept.len() } else { 0 };
    }

    fn revert(&mut self) -> Result<()> {
        let entries = self.page.call_history(&history_args(HistoryAction::List, None))?;
        let Some(listed) =
            self.rng.choice(list(&entries["edits"])).filter(|entry| entry["state"] != "rejected")
        else {
            return Ok(());
        };
        let (edit, is_undo) = (listed["edit"].as_str().unwrap().to_owned(), listed["state"] != "undone");
        let (entry, before, home) = (self.entry(&edit), self.stored(), self.app.page.get());
        let (action, from, to) = if is_undo {
            (HistoryAction::Undo, "after", "before")
        } else {
            (HistoryAction::Redo, "before", "after")
        };
        let (from, mut meant) = (Self::side(&entry, from), Self::side(&entry, to));
        meant.retain(|id, _| before[id] == from[id]);
        let outcome = self.page.call_history(&Args {
            skip_conflicts: self.rng.bool(),
            ..history_args(action, Some(edit.clone()))
        });
        let changed = self.changes_since(&before, &meant);
        let (account, kept) = match outcome {
            Ok(reply) => (reply.clone(), number(&reply["cells"]) - list(&reply["unconfirmed"]).len()),
            Err(error) if error.code == Code::Conflict => {
                assert!(changed.is_empty() && meant.len() < from.len(), "{error}");
                self.tally.conflicts += 1;
                return Ok(());
            }
            Err(error) => error
                .details
                .clone()
                .map(|details| (Json::clone(&details), list(&details["kept"]).len()))
                .ok_or(error)?,
        };
        assert_eq!(kept + list(&account["unconfirmed"]).len(), changed.len(), "{account}");
        assert!(
            list(&account["skipped"]).iter().all(|own| !meant.contains_key(&number(&own["key"]))),
            "{account}"
        );
        assert!(self.app.page.get() == home || account["settled"] == false);
        self.tally.reverted += changed.len();
        self.tally.skipped += list(&account["skipped"]).len();
        self.tally.reverted_after_reload +=
            if self.before_reload.contains(&edit) { changed.len() } else { 0 };
        Ok(())
    }

    fn step(&mut self) {
        match self.rng.usize(0..12) {
            0..3 => self.edit("t1"),
            3..6 if self.page.snapshot.borrow().is_some() => self.edit("t1_all"),
            3..6 => self.collect(),
            6..9 => self.revert().unwrap(),
            9 => {
                self.app.page.set(self.rng.usize(1..=self.app.pages()));
                self.app.show_page();
            }
            10 => {
                let id = self.rng.usize(1..=self.stored().len());
                self.app.stored.borrow_mut().insert(id, self.rng.usize(0..20));
                self.app.show_page();
            }
            _ => {
                let entries = self.page.call_history(&history_args(HistoryAction::List, None)).unwrap();
                self.before_reload.extend(
                    list(&entries["edits"]).iter().map(|entry| entry["edit"].as_str().unwrap().to_owned()),
                );
                self.page.reload();
                self.app.page.set(1);
                self.app.show_page();
            }
        }
    }
}

fn run(seed: u64, tally: &mut Tally) {
    let mut rng = Rng::with_seed(seed);
    let habits = Habits {
        page_size: rng.choice([4, 7, 100]).unwrap(),
        sorts_by_qty: rng.usize(0..4) == 0,
        copies_after_ms: rng.choice([None, Some(0.0), Some(1.0), Some(20.0)]).unwrap(),
        most_qty: rng.choice([25, usize::MAX]).unwrap(),
        debounce_ms: rng.choice([None, None, Some(400.0), Some(3000.0)]).unwrap(),
        latency_ms: rng.choice([0.0, 50.0, 300.0, 300.0, 7000.0]).unwrap(),
        locked_every: rng.choice([3, 7, usize::MAX]).unwrap(),
        refusal_status: rng.choice([200, 409]).unwrap(),
        on_refusal: rng.choice([OnRefusal::PutsBack, OnRefusal::LoadsAgain, OnRefusal::DoesNothing]).unwrap(),
        loads_after_save: rng.usize(0..3) == 0,
        posts: rng.bool(),
        is_noisy: rng.bool(),
    };
    let quantities: Vec<_> = (0..rng.usize(5..30)).map(|_| rng.usize(0..20)).collect();
    let (page, app) = ServerApp::start(habits, &quantities);
    let mut sequence = Sequence { rng, page, app, before_reload: BTreeSet::new(), tally };
    (0..STEPS).for_each(|_| sequence.step());
    sequence.page.event_loop.stop();
}

#[test]
fn a_page_may_look_like_the_one_before() {
    run(7549, &mut Tally::default());
}

/// `MODEL_SEEDS` sets how many sequences run, and `FIRST_SEED` where they start.
#[test]
fn every_reply_agrees_with_the_server() {
    let seeds = std::env::var("MODEL_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    let mut tally = Tally::default();
    let first = std::env::var("FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    for seed in first..first + seeds {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(seed, &mut tally)));
        assert!(outcome.is_ok(), "seed {seed} failed");
    }
    println!("{tally:?}");
    let counts: BTreeMap<String, usize> =
        serde_json::from_value(serde_json::to_value(tally).unwrap()).unwrap();
    assert!(counts.values().all(|count| *count as u64 > seeds / 20), "some outcome hardly occurs");
}
