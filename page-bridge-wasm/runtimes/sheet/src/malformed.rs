//! Damaged addresses, formulas and dates end in a value or a refusal.

use vtable_mangle as mangle;

use super::address::{Area, split_sheet};
use super::dates::{Date, Epoch};
use super::formula::Formula;
use super::number_format::is_date_format;

#[test]
fn an_address_that_is_read_is_written_as_the_same_cells() {
    mangle::texts(&["$AA$10:c3", "'It''s'!B:D", "2:9", "XFD1048576"], 5000, |text| {
        let area = Area::parse(split_sheet(text).1);
        area.inspect(|area| assert_eq!(Area::parse(&area.to_string()), Some(*area))).is_some()
    });
}

#[test]
fn formulas() {
    let samples = [r#"=SUM('a''b'!$A$1:B2,T[[x]],C3#)&"q""r"&Rate"#, r#"=_xlfn.IMAGE("a")+[1]S!A:A+1e3"#];
    mangle::texts(&samples, 5000, |text| {
        let formula = Formula::scan(text).expand(&[("Rate".into(), text.into())]);
        formula.network_use().is_none() && !formula.may_read_anything()
    });
}

#[test]
fn a_date_that_is_read_is_written_as_the_same_moment() {
    mangle::texts(&["2024-02-29", "9999-12-31T23:59:59", r#"[$-409]"d"\y_d"#], 5000, |text| {
        is_date_format(text);
        let same = |Date { serial, format }: &Date| {
            let again = Epoch::Of1900.date(&Epoch::Of1900.iso(*serial, format).unwrap());
            assert_eq!(again.unwrap().serial, *serial);
        };
        Epoch::Of1900.date(text).inspect(same).is_some()
    });
}
