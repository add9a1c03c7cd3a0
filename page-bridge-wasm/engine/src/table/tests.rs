use vtable_tools::Code;

use super::*;
use crate::grid::memory::{App, Page};

#[test]
fn sql_sees_every_record_and_how_the_grid_shows_it() {
    let page = Page::of([App::with_quantities(&[30, 5, 20])]);
    page.app().is_sorted_by_qty.set(true);
    page.app().least_qty.set(10);
    assert_eq!(
        page.query("SELECT id, _row, _shown, _order, qty$text FROM t1").unwrap(),
        r#"[[1,0,1,1,"30"],[2,1,0,null,"5"],[3,2,1,0,"20"]]"#
    );
    let table = page.table("t1").unwrap();
    assert_eq!(table.grid.sequence(&table.records).unwrap().rows, [2, 0]);
}

#[test]
fn an_adapter_that_only_reads_is_queried_and_refuses_the_rest() {
    let page = Page::of([App { is_read_only: true, ..App::with_quantities(&[1, 2]) }]);
    assert_eq!(page.query("SELECT sum(qty) FROM t1").unwrap(), "[[3]]");
    let table = page.table("t1").unwrap();
    let refusals = [page.edit("UPDATE t1 SET qty = 0").err(), table.layout().err(), table.view().err()];
    assert_eq!(refusals.map(|refusal| refusal.unwrap().code), [Code::Unsupported; 3]);
    assert_eq!(page.app().numbers("qty"), [1, 2]);
}

#[test]
fn a_table_that_is_loaded_in_part_says_so() {
    let notes = |extent| {
        Page::of([App { extent, ..App::with_quantities(&[1, 2]) }]).table("t1").unwrap().notes().unwrap()
    };
    assert!(notes(Extent::Part { total: Some(50) })[0].contains("only the 2 loaded rows of 50."));
    assert!(notes(Extent::Part { total: None })[0].contains("only the 2 loaded rows."));
    assert!(notes(Extent::Part { total: Some(2) }).is_empty() && notes(Extent::Whole).is_empty());
}

#[test]
fn a_mask_holds_with_no_help_from_the_adapter() {
    let page = Page::of([App::with_quantities(&[777])]);
    page.app().object(1).set("salary", Value::Number(777.0));
    assert!(page.environment.mask.add(&["qty".into(), "Salary".into()]));
    assert_eq!(page.query("SELECT * FROM t1").unwrap(), r#"[[1,"item 1",null]]"#);
    let table = page.table("t1").unwrap();
    assert_eq!(Search::of(&table, "777").unwrap().total(), 0);
    assert_eq!(table.field("qty").err().unwrap().code, Code::Denied);
    assert!(table.notes().unwrap()[0].ends_with("qty, salary."));
}

#[test]
fn a_search_lists_its_matches_by_row() {
    let page = Page::of([App::with_quantities(&[2, 7])]);
    let table = page.table("t1").unwrap();
    let matches =
        serde_json::to_value(Search::of(&table, "2").unwrap().matches(0, 9).collect::<Vec<_>>()).unwrap();
    let places =
        matches.as_array().unwrap().iter().map(|found| format!("{} {}", found["_row"], found["field"]));
    assert_eq!(places.collect::<Vec<_>>(), [r#"0 "qty""#, r#"1 "id""#, r#"1 "name""#]);
}
