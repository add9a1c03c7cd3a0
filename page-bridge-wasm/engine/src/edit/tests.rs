use std::cell::Cell;

use vtable_tools::catalog::page::HistoryAction;

use super::*;
use crate::grid::memory::event_loop::block_on;
use crate::grid::memory::{App, List, Object, Page};
use crate::run::{Caller, User};
use crate::value::Value;

const RUN: Run<'_> = Run { caller: &User, wait_ms: 5000.0, keeps_going: false };

fn page_with(quantities: &[usize]) -> Page {
    Page::of([App::with_quantities(quantities)])
}

fn code<T>(outcome: Result<T>) -> Code {
    outcome.err().expect("a refusal").code
}

fn number(number: usize) -> Value {
    Value::Number(number as f64)
}

#[test]
fn each_write_reaches_its_record_although_the_last_one_has_reordered_the_rows() {
    let page = page_with(&[1, 2, 3, 4]);
    page.app().is_sorted_by_qty.set(true);
    page.edit("UPDATE t1 SET qty = 20 - qty").unwrap();
    assert_eq!(page.app().numbers("qty"), [19, 18, 17, 16]);
}

#[test]
fn an_app_that_copies_its_records_at_each_write_is_edited_and_undone() {
    let page = page_with(&[1, 2, 3]);
    page.app().on_change(|app, _, _| {
        app.copy_records();
        Ok(())
    });
    page.edit("UPDATE t1 SET qty = qty * 10").unwrap();
    assert_eq!(page.app().numbers("qty"), [10, 20, 30]);
    page.undo().unwrap();
    assert_eq!(page.app().numbers("qty"), [1, 2, 3]);
}

#[test]
fn what_the_checks_refuse_is_not_begun() {
    let page = page_with(&[1, 5, 9]);
    page.app().least_qty.set(2);
    page.app().most_qty.set(10);
    page.app().on_change(|_, _, _| panic!("the app must hear of nothing"));
    for (sql, expected) in [
        ("UPDATE t1 SET qty = qty + 2 WHERE id > 1", Code::InvalidValue),
        ("UPDATE t1 SET qty = 'many' WHERE id = 2", Code::InvalidValue),
        ("UPDATE t1 SET qty = 7", Code::HiddenByFilter),
        ("DELETE FROM t1", Code::HiddenByFilter),
        ("UPDATE t1 SET qty = 7, id = 8 WHERE id = 2", Code::NotEditable),
        ("UPDATE t1 SET qty$text = '7' WHERE id = 2", Code::NotEditable),
        ("INSERT INTO t1 (id, qty) VALUES (2, 3)", Code::InvalidValue),
        ("INSERT INTO t1 (id, qty) VALUES (4, 11)", Code::InvalidValue),
        ("INSERT INTO t1 (id, qty, _parent) VALUES (4, 3, 0)", Code::NotEditable),
    ] {
        assert_eq!(code(page.edit(sql)), expected, "{sql}");
    }
    assert_eq!(code(page.plan("UPDATE t1 SET qty = 7 WHERE id > 1", Some(1), false)), Code::CountMismatch);
    assert_eq!(page.app().numbers("qty"), [1, 5, 9]);
}

#[test]
fn rows_that_are_one_object_are_refused() {
    let (page, shared) = (page_with(&[]), Object::new(1, 1));
    page.app().roots.replace(List::of([shared.clone(), shared]));
    assert_eq!(code(page.edit("UPDATE t1 SET qty = 2 WHERE _row = 1")), Code::Unsupported);
}

#[test]
fn a_listener_that_throws_in_the_second_table_rolls_both_back() {
    let page = Page::of([App::with_quantities(&[1, 2]), App::with_quantities(&[3, 4])]);
    page.apps[1].on_change(|_, object, _| match object.number("id") {
        2 => Err(Code::PageError.error("The page threw.")),
        _ => Ok(()),
    });
    let error =
        page.edit("UPDATE t1 SET qty = 0; DELETE FROM t1 WHERE id = 1; UPDATE t2 SET qty = 0").err().unwrap();
    assert!(error.message.ends_with("The edit was rolled back."), "{}", error.message);
    assert_eq!([page.apps[0].numbers("qty"), page.apps[1].numbers("qty")], [[1, 2], [3, 4]]);
}

#[test]
fn a_value_that_the_app_takes_back_fails_the_whole_edit() {
    let page = page_with(&[1, 2]);
    page.app().on_change(|app, _, _| {
        app.object(2).set("qty", number(2));
        Ok(())
    });
    assert_eq!(code(page.edit("UPDATE t1 SET qty = 9")), Code::InvalidValue);
    assert_eq!(page.app().numbers("qty"), [1, 2]);
}

#[test]
fn a_rollback_that_the_app_defeats_is_not_passed_off_as_one() {
    let page = page_with(&[1]);
    page.app().on_change(|_, object, _| {
        object.set("qty", number(5));
        Err(Code::PageError.error("The page threw."))
    });
    assert_eq!(code(page.edit("UPDATE t1 SET qty = 9")), Code::OutcomeUnknown);
}

#[test]
fn what_the_app_adjusts_and_changes_in_turn_is_reported_and_undone() {
    let page = page_with(&[1, 2]);
    page.app().on_change(|app, object, _| {
        object.set("qty", number(object.number("qty").min(50)));
        app.object(2).set("name", Value::Text(format!("after {}", object.number("qty"))));
        Ok(())
    });
    let report = page.edit("UPDATE t1 SET qty = 99 WHERE id = 1").unwrap();
    assert_eq!(serde_json::to_value(&report.changes).unwrap()[0]["after"], 50);
    assert_eq!(
        serde_json::to_value(&report.side_effects).unwrap(),
        serde_json::json!([
            { "table": "t1", "_row": 1, "key": 2, "field": "name", "before": "item 2", "after": "after 50" },
            { "table": "t1", "_row": 0, "key": 1, "field": "qty", "before": 99, "after": 50 },
        ])
    );
    page.undo().unwrap();
    assert_eq!(page.app().numbers("qty"), [1, 2]);
}

#[test]
fn an_undo_takes_away_a_key_that_the_record_never_had() {
    let page = page_with(&[1]);
    page.edit("UPDATE t1 SET note = 'new'").unwrap();
    page.undo().unwrap();
    assert_eq!(page.app().object(1).get("note"), None);
}

#[test]
fn deleted_records_come_back_in_their_places_with_their_children() {
    let page = Page::of([App { is_tree: true, ..App::with_quantities(&[1, 1, 1]) }]);
    page.edit("INSERT INTO t1 (id, qty, _parent) VALUES (4, 1, 1), (5, 1, 1)").unwrap();
    assert_eq!(code(page.edit("DELETE FROM t1 WHERE id = 2")), Code::CountMismatch);
    assert_eq!(page.edit("DELETE FROM t1 WHERE id <> 3").unwrap().counts.deleted, 4);
    page.undo().unwrap();
    assert_eq!(page.query("SELECT id, _depth FROM t1").unwrap(), "[[1,0],[2,0],[4,1],[5,1],[3,0]]");
}

#[test]
fn a_deleted_record_is_not_put_back_among_other_data() {
    let page = page_with(&[1, 2]);
    page.edit("DELETE FROM t1 WHERE id = 1").unwrap();
    page.app().roots.replace(List::of([Object::new(8, 8)]));
    assert_eq!(code(page.undo()), Code::Conflict);
}

#[test]
fn a_copy_that_has_only_the_id_left_is_the_same_record_only_for_a_library_with_keys() {
    for (is_keyed, outcome, qty) in [(false, Err(Code::Conflict), 7), (true, Ok(()), 1)] {
        let page = Page::of([App { is_keyed, ..App::with_quantities(&[1]) }]);
        page.edit("UPDATE t1 SET qty = 7").unwrap();
        page.app().copy_records();
        ["name", "note"]
            .into_iter()
            .for_each(|key| page.app().object(1).set(key, Value::Text("other".into())));
        assert_eq!(
            (page.undo().map_err(|error| error.code), page.app().numbers("qty")),
            (outcome, vec![qty])
        );
    }
}

#[test]
fn a_write_that_the_app_stores_later_is_verified_later() {
    let page = Page::of([App { pending: Some(Vec::new().into()), ..App::with_quantities(&[1, 2]) }]);
    let app = page.apps[0].clone();
    page.event_loop.later(20.0, move || app.store_pending());
    page.edit("UPDATE t1 SET qty = 9 WHERE id = 2").unwrap();
    assert_eq!(page.app().numbers("qty"), [1, 9]);
    assert_eq!(code(page.edit("UPDATE t1 SET qty = 4")), Code::InvalidValue);
}

#[test]
fn an_edit_that_waits_for_a_validator_notices_what_the_user_did_meanwhile() {
    let page =
        Page::of([App { validates_later: true, most_qty: Cell::new(10), ..App::with_quantities(&[1, 2]) }]);
    let plan = |qty| page.plan(&format!("UPDATE t1 SET qty = {qty} WHERE id = 2"), Some(1), false).unwrap();
    assert_eq!(code(block_on(plan(5).commit(&RUN))), Code::InvalidValue);
    assert_eq!(code(page.finish(plan(11))), Code::InvalidValue);
    let edit = plan(5);
    page.app().object(2).set("qty", number(3));
    assert_eq!(code(page.finish(edit)), Code::Conflict);
    let edit = page.plan("UPDATE t1 SET qty = 5 WHERE name = 'item 2'", Some(1), false).unwrap();
    page.app().object(2).set("name", Value::Text("renamed".into()));
    assert_eq!(code(page.finish(edit)), Code::Conflict);
    let edit = plan(5);
    page.app().object(2).set("note", Value::Text("a field that the SQL does not use".into()));
    page.app().roots.borrow().0.borrow_mut().reverse();
    page.finish(edit).unwrap();
    assert_eq!((page.app().numbers("id"), page.app().numbers("qty")), (vec![2, 1], vec![5, 1]));
}

struct Paused;

impl Caller for Paused {
    fn name(&self) -> &str {
        "test"
    }

    fn may_continue(&self) -> Result<()> {
        Err(Code::Denied.error("Paused."))
    }

    fn progress(&self, _: vtable_tools::wire::Step) {}
}

#[test]
fn an_approved_edit_meets_the_validators_again_and_the_last_word() {
    let page = page_with(&[1, 2]);
    let plan =
        || page.plan("UPDATE t1 SET qty = 9 WHERE id = 1; DELETE FROM t1 WHERE id = 2", None, true).unwrap();
    let mut edit = plan();
    let sides: Vec<_> = edit.preview().unwrap().rows.into_iter().map(|row| (row.place, row.after)).collect();
    assert_eq!(sides, [("2".into(), None), ("1".into(), Some("9".into()))]);
    assert_eq!(code(block_on(plan().commit(&Run { caller: &Paused, ..RUN }))), Code::Denied);
    page.app().most_qty.set(8);
    assert_eq!(code(edit.check_after_approval()), Code::InvalidValue);
    assert_eq!(page.app().numbers("qty"), [1, 2]);
    assert_eq!(code(page.history(HistoryAction::Undo, None)), Code::NotFound);
}

#[test]
fn a_typed_edit_takes_along_what_the_editor_filled_in() {
    let page = page_with(&[1, 2]);
    let table = page.table("t1").unwrap();
    let typed = TypedEdit::start(&table, 0, table.field("qty").unwrap(), "6", page.finder())
        .unwrap()
        .observe()
        .unwrap();
    page.app().objects().iter().for_each(|object| object.set("qty", number(6)));
    let TypedOutcome { value, outcome, .. } = block_on(typed.finish(&RUN)).unwrap();
    assert_eq!((value, outcome.report.side_effect_cells), (number(6), 1));
    block_on(outcome.change.unwrap().revert(&RUN)).unwrap();
    assert_eq!(page.app().numbers("qty"), [1, 2]);
}
