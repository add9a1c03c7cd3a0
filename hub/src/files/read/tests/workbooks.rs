//! Workbooks of each kind. `samples/stock.xlsx` is by XlsxWriter, and LibreOffice saved it in the other formats.

use std::io::Read;

use rust_xlsxwriter::{TableColumn, TableFunction};

use super::*;
use crate::files::read::hints::Header;

const ODS: &[u8] = include_bytes!("samples/stock.ods");

fn read(bytes: &[u8], sheet: Option<&str>) -> Result<Table> {
    table(bytes, Format::Workbook, UTF_8, sheet)
}

#[test]
fn every_kind_of_workbook_gives_the_same_table() {
    let expected = json!({
        "sku": ["007", "螺栓"], "home": ["a", "c"], "work": ["b", "d"],
        "day": ["2025-03-01", "2025-03-02 08:30:00"], "hours": ["07:45:00", "30:00:00"], "qty": [10, 20],
    });
    for (name, bytes) in [
        ("a.xlsx", &include_bytes!("samples/stock.xlsx")[..]),
        ("a.xlsm", include_bytes!("samples/stock.xlsm")),
        ("a.xls", include_bytes!("samples/stock.xls")),
        ("a.ods", ODS),
    ] {
        let table = read(bytes, None).unwrap();
        assert_eq!((&columns(&table), &table.lines[..]), (&expected, &[5, 6][..]), "{name}");
        let mut hints = Hints::default();
        hints.header = Some(Header::Lines(3..=4));
        let joined = crate::files::read::table(bytes, Format::Workbook, UTF_8, None, &hints).unwrap();
        assert_eq!(columns(&joined)["Phone work"], expected["work"], "{name}");
        let other = read(bytes, split_sheet(&format!("{name}#june")).1).unwrap();
        assert_eq!(columns(&other), json!({ "from": ["June"] }), "{name}");
        assert_eq!(read(&bytes[..bytes.len() / 2], None).unwrap_err().code, Code::BadFile, "{name}");
    }
}

#[test]
fn a_merged_name_over_text_columns_is_joined_with_those_under_it() {
    let table = workbook(|sheet| {
        sheet.merge_range(0, 0, 1, 0, "Name", &Look::new())?.merge_range(
            0,
            1,
            0,
            2,
            "Phone",
            &Look::new(),
        )?;
        sheet.write_row(1, 1, ["home", "work"])?.write_row(2, 0, ["Ann", "a", "b"])
    });
    assert_eq!(columns(&table), json!({ "Name": ["Ann"], "Phone home": ["a"], "Phone work": ["b"] }));
    assert_eq!(table.notes.len(), 1, "{:?}", table.notes);
}

#[test]
fn an_early_day_is_a_time_among_times_and_a_date_among_dates() {
    let table = workbook(|sheet| {
        sheet.write_row(0, 0, ["long", "time", "day"])?;
        for (col, (format, days)) in
            (0..).zip([("[h]:mm:ss", [7.75 / 24.0, 2.0]), ("h:mm", [0.5, 1.0]), ("d/m/yy", [45717.0, 1.0])])
        {
            sheet.set_column_format(col, &Look::new().set_num_format(format))?.write_column(1, col, days)?;
        }
        Ok(sheet)
    });
    let expected = json!({ "long": ["07:45:00", "48:00:00"], "time": ["12:00:00", "24:00:00"], "day": ["2025-03-01", "1900-01-01"] });
    assert_eq!(columns(&table), expected);
}

#[test]
fn the_totals_row_that_a_table_declares_is_skipped() {
    let table = workbook(|sheet| {
        let columns = [
            TableColumn::new().set_header("id").set_total_label("Keskiarvo"),
            TableColumn::new().set_header("n").set_total_function(TableFunction::Average),
        ];
        sheet.write_column(1, 0, ["a", "b"])?.write_column(1, 1, [10, 20])?;
        sheet.add_table(0, 0, 3, 1, &rust_xlsxwriter::Table::new().set_columns(&columns).set_total_row(true))
    });
    assert_eq!(columns(&table), json!({ "id": ["a", "b"], "n": [10, 20] }));
}

#[test]
fn a_formula_that_was_never_calculated_is_not_read_as_zero_or_nothing() {
    let with_results = |results: [&str; 3]| {
        workbook(|sheet| {
            sheet.write_row(0, 0, ["n", "twice", "thrice"])?.write_column(1, 0, [2, 0])?;
            for ((row, col), result) in [(1, 1), (2, 1), (1, 2)].into_iter().zip(results) {
                sheet.write(row, col, Formula::new("A2*2").set_result(result))?;
            }
            Ok(sheet)
        })
    };
    let doubt = |table: Table| table.columns[1].values.clone().unwrap_err();
    assert_says(
        &doubt(with_results(["0", "0", "0"])),
        &["without its result", "line 2 and 1 more", "f1.twice=number"],
    );
    assert_says(
        &doubt(read(include_bytes!("samples/xlwt-formula.xls"), None).unwrap()),
        &["without its result"],
    );
    let calculated = with_results(["4", "0", "6"]);
    assert_eq!((&columns(&calculated)["twice"], calculated.notes.len()), (&json!([4, 0]), 0));
    assert_says(&with_results(["0", "0", "6"]).notes[0], &["all give 0"]);
}

#[test]
fn an_id_that_a_sheet_has_cut_to_15_digits_is_unclear() {
    let table = workbook(|sheet| sheet.write(0, 0, "id")?.write(1, 0, 110_105_199_003_071_000.0));
    assert_says(table.columns[0].values.as_ref().unwrap_err(), &["long id"]);
}

#[test]
fn an_ods_that_repeats_a_cell_past_the_limits_is_refused() {
    let with_row = |rows: usize, columns: usize, text: &str| {
        let row = format!(
            "<table:table-row table:number-rows-repeated='{rows}'><table:table-cell office:value-type='string' \
             table:number-columns-repeated='{columns}'><text:p>{text}</text:p></table:table-cell></table:table-row>"
        );
        let (mut sample, mut copy) =
            (zip::ZipArchive::new(Cursor::new(ODS)).unwrap(), zip::ZipWriter::new(Cursor::new(Vec::new())));
        for name in ["mimetype", "META-INF/manifest.xml", "content.xml"] {
            let mut xml = String::new();
            sample.by_name(name).unwrap().read_to_string(&mut xml).unwrap();
            copy.start_file(name, SimpleFileOptions::default()).unwrap();
            copy.write_all(xml.replacen("<table:table-row", &format!("{row}<table:table-row"), 1).as_bytes())
                .unwrap();
        }
        read(&copy.finish().unwrap().into_inner(), None)
    };
    assert!(with_row(2, 6, "x").is_ok());
    assert_says(&with_row(100_000, 900, "x").unwrap_err().message, &["20000000 cells"]);
    assert_says(&with_row(1000, 900, &"x".repeat(1000)).unwrap_err().message, &["repeated cells"]);
}
