use std::io::{Read, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

const SAMPLE: &[u8] = include_bytes!("../../../../../tests/support/workbooks/xlsxwriter-1904.xlsx");

/// The sample with other XML in its first sheet, whose table `Lines` is A2:F6 and has a totals row.
fn with_sheet(xml: &str) -> Result<Imported> {
    let (mut sample, mut file) =
        (ZipArchive::new(Cursor::new(SAMPLE)).unwrap(), ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..sample.len() {
        let (mut entry, mut content) = (sample.by_index(index).unwrap(), String::new());
        entry.read_to_string(&mut content).unwrap();
        let name = String::from_utf8_lossy(entry.name_raw());
        if name.ends_with("worksheets/sheet1.xml") {
            content = format!("<worksheet>{xml}</worksheet>");
        }
        let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        file.start_file(name, stored).unwrap();
        file.write_all(content.as_bytes()).unwrap();
    }
    read(&file.finish().unwrap().into_inner())
}

fn first_sheet(rows: &str, rest: &str) -> (Sheet, String) {
    let Imported { mut book, losses } = with_sheet(&format!("<sheetData>{rows}</sheetData>{rest}")).unwrap();
    (book.sheets.swap_remove(0), losses.warnings().join(" "))
}

fn formulas(rows: &str) -> Vec<String> {
    first_sheet(rows, "").0.cells.into_iter().filter_map(|cell| cell.formula).collect()
}

#[test]
fn values_are_read_in_each_form_that_writers_use() {
    let row = r#"<row><c t="inlineStr"><is><r><t>a_x000D_</t></r><r><t>_x005F_x0041_</t></r><rPh><t>エー</t></rPh></is></c>
        <c t="str"><v>007</v></c><c t="b"><v>1</v></c><c r="F1" t="e"><v>#N/A</v></c><c><v>1E-3</v></c>
        <c t="d"><v>1904-01-02T12:00:00Z</v></c><c t="d"><v>06:00:00</v></c><c><v/></c></row>"#;
    let (sheet, warnings) = first_sheet(row, "");
    let found: Vec<_> = sheet.cells.iter().map(|cell| (cell.col, &cell.value)).collect();
    let expected = r##"[[0,"a\r_x0041_"],[1,"007"],[2,true],[5,"#N/A"],[6,0.001],[7,1.5],[8,0.25]]"##;
    assert_eq!(serde_json::to_string(&found).unwrap(), expected);
    assert!(warnings.contains("several styles"), "{warnings}");
}

#[test]
fn a_shared_formula_is_given_to_each_of_its_cells() {
    let rows = r#"<row r="8"><c r="B8"><f t="shared" ref="B8:C9" si="4">A8*'Q1 rates'!$B1</f></c>
        <c r="C8"><f t="shared" si="4"/></c></row><row r="9"><c r="B9"><f t="shared" si="4"/></c></row>"#;
    assert_eq!(formulas(rows), ["=A8*'Q1 rates'!$B1", "=B8*'Q1 rates'!$B1", "=A9*'Q1 rates'!$B2"]);
}

#[test]
fn the_parts_of_a_table_become_ranges() {
    for (stored, entered) in [
        ("SUM(lines[qty])&amp;\"Lines[Qty]\"", "=SUM($B$3:$B$5)&\"Lines[Qty]\""),
        ("ROWS(Lines)+ROWS(Lines[#All])", "=ROWS($A$3:$F$5)+ROWS($A$2:$F$6)"),
        ("Lines[[#Totals],[Sum]]/SUM(Lines[[#This Row],[Qty]:[Due]])", "=$F$6/SUM($B4:$D4)"),
        ("[@Qty]*[[#This Row],Price]", "=$B4*$C4"),
        ("Lines[Nope]+[1]Stock!A1", "=Lines[Nope]+[1]Stock!A1"),
    ] {
        assert_eq!(formulas(&format!(r#"<row r="4"><c r="F4"><f>{stored}</f></c></row>"#)), [entered]);
    }
}

#[test]
fn what_reaches_to_the_edge_of_the_grid_ends_near_the_cells() {
    let rows = r#"<row><c><v>1</v></c></row><row r="1048576" hidden="1"><c r="A1048576" s="2"/></row>"#;
    let rest = r#"<cols><col min="3" max="16384" width="0"/></cols>
        <mergeCells><mergeCell ref="A1:XFD1"/><mergeCell ref="B1:B2"/></mergeCells>"#;
    let (Sheet { cells, merges, layout, .. }, warnings) = first_sheet(rows, rest);
    assert_eq!((cells.len(), merges, layout.rows.len()), (1, vec![[0, 0, 0, 26]], 0));
    assert_eq!(layout.cols.iter().filter(|col| col.is_hidden).count(), 25);
    assert!(warnings.contains("empty cells") && warnings.contains("Merges that overlap"), "{warnings}");
}

#[test]
fn a_refusal_names_its_cause() {
    let rows = |rows: &str| with_sheet(&format!("<sheetData>{rows}</sheetData>"));
    for (outcome, code, cause) in [
        (read(b""), Code::BadFile, "is empty"),
        (read(&SAMPLE[..SAMPLE.len() / 2]), Code::BadFile, "is damaged"),
        (read(include_bytes!("../../read/tests/samples/stock.xls")), Code::BadFile, "old .xls"),
        (read(include_bytes!("../../read/tests/samples/stock.ods")), Code::BadFile, "OpenDocument"),
        (rows("<row><c>"), Code::BadFile, "sheet1.xml can't be read"),
        (rows(r#"<row><c t="s"><v>999</v></c></row>"#), Code::BadFile, "Stock!A1"),
        (rows(&"<row><c><f>1</f></c></row>".repeat(20_001)), Code::TooLarge, "formulas"),
        (rows(&"<row><c><v>1</v></c><c><v>2</v></c></row>".repeat(50_001)), Code::TooLarge, "filled cells"),
        (rows(&" ".repeat(33 << 20)), Code::TooLarge, "unpacks to 33 MiB"),
    ] {
        let error = outcome.unwrap_err();
        assert!(error.code == code && error.message.contains(cause), "{cause}: {}", error.message);
    }
}
