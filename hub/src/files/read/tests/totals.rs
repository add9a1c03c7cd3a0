//! Which rows are totals.

use super::*;

/// The lines that are kept, and those of them that are noted as a possible total.
fn kept(text: &str) -> (Vec<usize>, String) {
    let table = csv(&text.replace('|', "\n")).unwrap();
    let doubt = table.notes.iter().find_map(|note| note.split_once("NOT IN (")?.1.split_once(')'));
    (table.lines.clone(), doubt.map_or("", |(lines, _)| lines).into())
}

#[test]
fn a_last_row_with_the_sums_and_one_more_sign_is_skipped() {
    for last in [
        "County Totals,,30",
        "总计（2条）,,30",
        "合 计,,30",
        "Total,EUR,30",
        "All,,30",
        "All,x,30",
        ",Итого:,30",
        "Total,,31",
    ] {
        assert_eq!(kept(&format!("id,g,n|a,x,10|b,y,20|{last}")), (vec![2, 3], "".into()), "{last}");
    }
    for text in [
        "id,g,n|a,x,10|b,y,25|c,y,7|Yhteensä,,42",
        "id,g,n|a,x,10|b,y,25|c,y,7|,,42|Signed",
        "no,name,n|1,a,10|2,b,25|3,c,7|Összesen,d,42",
        "id;g;n|a;x;1.000,5|b;y;25|c;y;7|Celkem;;1.032,5",
        "id,g,n|a,x,7:45|b,y,8:30|c,y,1:00|Week total,,17:15",
        "id,g,n|a,x,33.33|b,y,33.33|c,y,133.33|Net total,,200.00",
        "id,price,n|a,5,10|b,6,25|c,7,7|Total,6,42",
    ] {
        assert_eq!(kept(text), (vec![2, 3, 4], "".into()), "{text}");
    }
}

#[test]
fn subtotals_of_any_depth_are_skipped() {
    let flat = "g,n|N,10|N,20|North Total,30|S,5|South Total,5|W,1|W,-3|West Total,-2|Grand Total,33";
    assert_eq!(kept(flat), (vec![2, 3, 5, 7, 8], "".into()));
    let nested = "land,city,n|A,a,1|A,a,4|A,a 小计,5|A 合计,,5|B,b,2|B,b,6|B,b 小计,8|B,c,3|B,c,7|B,c 小计,10|B 合计,,18|总计,,23";
    assert_eq!(kept(nested), (vec![2, 3, 6, 7, 9, 10], "".into()));
}

#[test]
fn a_row_that_may_be_a_record_is_kept_and_named() {
    for (text, doubtful) in [
        ("id,n|a,10|b,20|c,30", "4"),
        ("id,g,n|a,x,10|b,y,20|c,,30", "4"),
        ("id,qty,n|a,1,10|b,2,20|c,4,40|d,7,70", "5"),
        ("firm,n|Shell,30|BP,20|Total,25", "4"),
        ("firm,n|Shell,30|Total,25|BP,20", "3"),
        ("film,year,n|Up,2009,10|Jaws,1975,20|Total Recall,1990,30|Big,1988,4", "4"),
        ("g,n|a,10|b,20|Pohjoinen,30|c,5|d,6|Etelä,11|Kaikki,41", "4, 7, 8"),
    ] {
        assert_eq!(kept(text), ((2..=text.split('|').count()).collect(), doubtful.into()), "{text}");
    }
}

#[test]
fn ordinary_rows_get_no_note() {
    let mut random = fastrand::Rng::with_seed(1);
    let rows = (1..=2000)
        .map(|id| format!("|{id},item,{},{}.{:02}", random.i32(-3..9), random.u32(..90), random.u32(..100)));
    let long = format!("id,name,qty,price{}", rows.collect::<String>());
    for text in
        ["id,name|1,a|2,b|3,c", "id,n|a,1|b,2|c,3|d,4", "id,n|a,5|b,5", "id,n|a,0|b,0|c,0", "n|1|2|3", &long]
    {
        let table = csv(&text.replace('|', "\n")).unwrap();
        assert_eq!((table.lines.len() + 1, table.notes), (text.split('|').count(), vec![]));
    }
}
