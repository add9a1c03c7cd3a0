//! The readers, on files as people save them.

mod hints;
mod totals;
mod workbooks;

use std::io::{Cursor, Write};

use rust_xlsxwriter::{ExcelDateTime, Format as Look, Formula, Workbook, Worksheet, XlsxError};
use serde_json::{Value, json};
use vtable_tools::limits::{MAX_FILE_COLUMNS, MAX_FILE_ROWS};
use zip::write::SimpleFileOptions;

use super::*;

/// With no hints.
fn table(bytes: &[u8], format: Format, encoding: &'static Encoding, sheet: Option<&str>) -> Result<Table> {
    super::table(bytes, format, encoding, sheet, &Hints::default())
}

fn csv(text: &str) -> Result<Table> {
    table(text.as_bytes(), Format::Csv, UTF_8, None)
}

fn from_json(text: &str) -> Result<Table> {
    table(text.as_bytes(), Format::Json, UTF_8, None)
}

fn workbook(fill: impl FnOnce(&mut Worksheet) -> std::result::Result<&mut Worksheet, XlsxError>) -> Table {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet()).unwrap();
    table(&workbook.save_to_buffer().unwrap(), Format::Workbook, UTF_8, None).unwrap()
}

/// Each column's values, or its doubt, by name.
fn columns(table: &Table) -> Value {
    let values =
        |column: &Column| column.values.as_ref().map_or_else(|doubt| json!(doubt), |values| json!(values));
    table.columns.iter().map(|column| (column.name.clone(), values(column))).collect()
}

/// The column `n` of a file that has these cells in it.
fn column(cells: &[&str]) -> Column {
    let rows: String = cells.iter().map(|cell| format!("x,\"{cell}\"\n")).collect();
    csv(&format!("id,n\n{rows}")).unwrap().columns.remove(1)
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks one of {parts:?}");
}

#[test]
fn a_file_as_people_save_it_gives_the_rows_of_a_clean_one() {
    let clean = json!({ "sku": ["007", "螺栓"], "qty": [1234, 5], "price": [1.5, 20] });
    for (text, lines, note) in [
        ("sku,qty,price\n007,1234,1.5\n螺栓,5,20\n", [2, 3], ""),
        ("\u{FEFF}sku,qty,price\r\n007,1234,1.5\r\n螺栓,5,20", [2, 3], ""),
        ("sku,qty,price\r007,1234,1.5\r\r螺栓,5,20\r", [2, 4], ""),
        ("sku;qty;price\n007;1.234;1,5\n螺栓;5;20\n", [2, 3], ""),
        ("sep=|\r\nsku|qty|price\r\n007|1234|1.5\r\n螺栓|5|20\r\n", [3, 4], ""),
        ("sku\tqty\tprice\n007\t1 234\t1.50\n螺栓\t5\t20\n", [2, 3], ""),
        (
            "\u{FEFF}\"sku\",\"qty\",\"price\"\r\n\"007\",\"1234\",\"1.5\"\r\n\"螺栓\",\"5\",\"20\"\r\n",
            [2, 3],
            "",
        ),
        ("\u{FEFF}sku,qty,price\r\n=\"007\",\"1,234\",$1.50\r\n螺栓,5,$20\r\n", [2, 3], ""),
        (" sku , qty, \"price\"\n\"007\" , 1234, 1.5\n 螺栓, 5, 20\n", [2, 3], ""),
        ("\n,,,,\n,sku,,qty,price,\n,007,,1234,1.5,\n,,,,,\n\n,螺栓,,5,20,\n,,\n", [4, 7], ""),
        (
            "Count, May\nBy:,Li\n\nsku,qty,price\n007,1234,1.5\n螺栓,5,20\n",
            [5, 6],
            "line 1 and 1 more ('Count  May')",
        ),
        (
            "sku,qty,price\n007,1234,1.5\n螺栓,5,20\n合计,1239,\nSigned: Li\n",
            [2, 3],
            "at its end: line 4 and 1 more",
        ),
        ("sku,qty,price\n007,1234,1.5\n螺栓,5,20\n\nPrinted on Monday\n", [2, 3], "at its end: line 5"),
        ("sku,qty,price\n007,1234,1.5\n螺栓,5,20\n```\n", [2, 3], "at its end: line 4"),
        ("sku,qty,price\n,pcs,$\n007,1234,1.5\n螺栓,5,20\n", [3, 4], "row of units: line 2"),
        ("sku,qty,price\n007,1234,1.5\nsku,qty,price\n螺栓,5,20\n", [2, 4], "repeat of the header: line 3"),
    ] {
        let table = csv(text).unwrap();
        assert_eq!((columns(&table), &table.lines[..]), (clean.clone(), &lines[..]), "{text:?}");
        assert_eq!(table.notes.len(), usize::from(!note.is_empty()), "{:?}", table.notes);
        assert_says(&table.notes.concat(), &[note]);
    }
}

#[test]
fn headers_may_be_missing_in_part_or_altogether() {
    for (text, expected) in [
        (",qty\na,1\nb,2\n", json!({ "c1": ["a", "b"], "qty": [1, 2] })),
        (",city,land\na,b,c\nd,e,f\n", json!({ "c1": ["a", "d"], "city": ["b", "e"], "land": ["c", "f"] })),
        ("a,1\nb,2\n", json!({ "c1": ["a", "b"], "c2": [1, 2] })),
        ("a,2025-01-01\nb,2025-01-02\n", json!({ "c1": ["a", "b"], "c2": ["2025-01-01", "2025-01-02"] })),
        ("item,2024,2025\na,1,2\n", json!({ "item": ["a"], "2024": [1], "2025": [2] })),
        ("id,\"Unit\nprice\",note\n", json!({ "id": [], "Unit price": [], "note": [] })),
        (
            "id,a,b,c\nx,,,\ny,,,\n",
            json!({ "id": ["x", "y"], "a": [null, null], "b": [null, null], "c": [null, null] }),
        ),
        ("name\nLi; Wei\nAnn\n", json!({ "name": ["Li; Wei", "Ann"] })),
    ] {
        assert_eq!(columns(&csv(text).unwrap()), expected, "{text:?}");
    }
    assert_says(&csv("a,1\nb,2\n").unwrap().notes[0], &["no header"]);
}

#[test]
fn a_damaged_csv_is_refused_with_its_line() {
    for (text, parts) in [
        ("id,n\na,1\nb,1,234\nc,2\n", ["line 3", "'234'"]),
        ("id,n,note\na,1,\nb,1,234,\n", ["line 3", "'234'"]),
        ("n\n1,5\n2,5\n", ["line 2", "'5'"]),
        ("id,n\n\"a\nb\",1\n\"c,2\nd,3\n", ["line 4", "'\"c,2'"]),
        ("id,n\n\"big\" box,1\n", ["line 2", "quote"]),
        ("id,n\n1, \"a\" b\n", ["line 2", "quote"]),
        (" \n,,\n", ["is empty", ""]),
    ] {
        let error = csv(text).unwrap_err();
        assert_eq!(error.code, Code::BadFile);
        assert_says(&error.message, &parts);
    }
    assert_says(&csv("id,n,g\na,1,x\nb,2").unwrap().notes[0], &["fewer fields", "line 3"]);
}

#[test]
fn a_column_has_one_type() {
    for (cells, expected, note) in [
        (
            &["1,234.5", "-2,000", "1,23,456"][..],
            json!([1234.5, -2000, 123456]),
            "'1,234.5' on line 2 as 1234.5",
        ),
        (&["1.234", "0,5"], json!([1234, 0.5]), "'1.234' on line 2 as 1234"),
        (&["1.234", "2.000"], json!([1.234, 2]), ""),
        (&["(5)", "6-", "−7", "+8", "1.5E+3", ".5"], json!([-5, -6, -7, 8, 1500, 0.5]), "as -5"),
        (&["1.1%", "100 %"], json!([0.011, 1]), "as 0.011"),
        (&["5", "n/a", "", "-"], json!([5, null, null, null]), "2 cell(s) such as 'n/a' on line 3"),
        (&["5", "#DIV/0!"], json!([5, null]), "'#DIV/0!' on line 3"),
        (&["1,234", "lost", "open"], json!(["1,234", "lost", "open"]), "misread '1,234' on line 2"),
        (&["NA", "CN"], json!(["NA", "CN"]), ""),
        (&["12", "007"], json!(["12", "007"]), "text because of '007' on line 3"),
        (
            &["110105199003071234", "+8613800138000", "12E3"],
            json!(["110105199003071234", "+8613800138000", "12E3"]),
            "",
        ),
        (&["４．５", "－１"], json!([4.5, -1]), "as 4.5"),
        (&["2-Jan-2025", "March 4, 2025"], json!(["2025-01-02", "2025-03-04"]), "YYYY-MM-DD"),
        (&["TRUE", "false"], json!([true, false]), ""),
        (&["2025/1/2", "2025年12月31日"], json!(["2025-01-02", "2025-12-31"]), "YYYY-MM-DD"),
        (&["01.02.2025 9:05", "13.02.2025"], json!(["2025-02-01 09:05", "2025-02-13"]), "YYYY-MM-DD"),
        (
            &["1/15/2024 9:05 AM", "12/14/24"],
            json!(["2024-01-15 09:05", "2024-12-14"]),
            "is 2024-01-15 09:05",
        ),
        (&["1/15/2024", "n/a", "-"], json!(["2024-01-15", null, null]), "2 cell(s) such as 'n/a' on line 3"),
        (&["2024-01-15T08:00:00Z", "-"], json!(["2024-01-15T08:00:00Z", null]), "'-' on line 3 as NULL"),
        (&["13/1/2024", "1/13/2024"], json!(["13/1/2024", "1/13/2024"]), "because of '1/13/2024' on line 3"),
        (&["7:45", "n/a"], json!(["7:45", null]), "as NULL"),
        (&["9:05 PM", "12:30 AM"], json!(["21:05:00", "00:30:00"]), "is 21:05:00"),
        (&["1.1", "1.10", "1.2"], json!(["1.1", "1.10", "1.2"]), "'1.1' on line 2 and '1.10' on line 3"),
        (&["1.10", "1.2", "1.10"], json!([1.1, 1.2, 1.1]), ""),
        (&["20", "20.00", "1.5"], json!([20, 20, 1.5]), ""),
        (&["1.5", "1.50", "-2.5"], json!([1.5, 1.5, -2.5]), ""),
        (&["6.02214E+23", "0.5"], json!([6.02214e23, 0.5]), ""),
        (&["01/02/2025", "03/04/2025"], json!(["01/02/2025", "03/04/2025"]), "'01/02/2025' on line 2 either"),
    ] {
        let column = column(cells);
        assert_eq!(json!(column.values.unwrap()), expected);
        assert_eq!(column.notes.is_empty(), note.is_empty(), "{:?}", column.notes);
        assert_says(&column.notes.concat(), &[note]);
    }
}

#[test]
fn a_column_that_can_be_misread_has_no_values_but_keeps_its_text() {
    for (cells, parts) in [
        (["5", "1,234"], ["'1,234' on line 3", "thousands or decimals"]),
        (["1.5", "2,5"], ["'1.5' on line 2", "'2,5' on line 3"]),
        (["1,234.50", "lost"], ["'1,234.50' on line 2", "'lost' on line 3"]),
        (["1.23457E+18", "5"], ["'1.23457E+18' on line 2", "long id"]),
        (["7", "1,23457E+11"], ["'1,23457E+11' on line 3", "long id"]),
        (["$5", "€6"], ["'$5' on line 2", "'€6' on line 3"]),
    ] {
        let column = column(&cells);
        assert_says(&column.values.unwrap_err(), &parts);
        assert_eq!(json!(column.written), json!(cells));
    }
    assert_says(csv("id;n\na;1.234\n").unwrap().columns[1].values.as_ref().unwrap_err(), &["'1.234'"]);
    assert_eq!(json!(column(&["1.10", "2"]).written), json!(["1.10", "2"]));
    assert_eq!(column(&["1.1", "2"]).written, None);
}

#[test]
fn number_like_codes_are_declared_text() {
    for (cells, is_code) in [
        (["1.1", "1.10"], true),
        (["12", "007"], true),
        (["=\"1\"", "=\"2\""], true),
        (["7:45", "8:30"], false),
    ] {
        let cells = cells.map(|cell| cell.replace('"', "\"\""));
        assert_eq!(column(&[&cells[0], &cells[1]]).declared.is_some(), is_code, "{cells:?}");
    }
}

#[test]
fn a_quoted_field_may_follow_a_space() {
    let table = csv("\"id\", \"name\"\n\"R2\", \"Nut, M4\"\n\"R3\",  \"a \"\"b\"\"\nc\" \nR4, d\n").unwrap();
    assert_eq!(columns(&table), json!({ "id": ["R2", "R3", "R4"], "name": ["Nut, M4", "a \"b\"\nc", "d"] }));
    assert_eq!(table.lines, [2, 3, 5]);
}

#[test]
fn excels_unicode_text_is_cut_at_its_tabs() {
    let text = "\u{FEFF}name, first, last\tn\r\n仓, a, b\t1\r\n";
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let table = table(&bytes, Format::Txt, UTF_8, None).unwrap();
    assert_eq!(columns(&table), json!({ "name, first, last": ["仓, a, b"], "n": [1] }));
}

#[test]
fn a_tsv_has_another_delimiter_only_if_every_line_does() {
    let tsv = |text: &str| columns(&table(text.as_bytes(), Format::Tsv, UTF_8, None).unwrap());
    assert_eq!(tsv("id;n\na;1\n"), json!({ "id": ["a"], "n": [1] }));
    assert_eq!(tsv("name\nLi, Wei\nNg, Bo\n"), json!({ "name": ["Li, Wei", "Ng, Bo"] }));
}

#[test]
fn a_header_of_two_rows_names_the_columns_from_both() {
    for (text, names) in [
        ("Name,Phone,\n,home,work\nAnn,a,b\nBo,c,d\n", &["Name", "Phone home", "Phone work"][..]),
        ("Id,Name,Phone,\n,,home,work\nx,Ann,a,b\ny,Bo,c,d\n", &["Id", "Name", "Phone home", "Phone work"]),
        (
            "Sales\n\nsku,2024,,2025,\n,Q1,Q2,Q1,Q2\nx,1,2,3,4\n",
            &["sku", "2024 Q1", "2024 Q2", "2025 Q1", "2025 Q2"],
        ),
        ("id,name,\nx,Ann,a\ny,Bo,b\n", &["id", "name", "c3"]),
    ] {
        let table = csv(text).unwrap();
        assert_eq!(table.columns.iter().map(|column| &column.name).collect::<Vec<_>>(), names, "{text:?}");
        assert_eq!(table.lines.last(), Some(&text.lines().count()));
    }
}

#[test]
fn another_encoding_is_named_and_never_guessed() {
    let gbk = b"id,name\na,\xB2\xD6\xBF\xE2\n";
    assert_says(&table(gbk, Format::Csv, UTF_8, None).unwrap_err().message, &["line 2", "`encoding`"]);
    let read = table(gbk, Format::Csv, encoding(Some("GBK")).unwrap(), None).unwrap();
    assert_eq!(columns(&read)["name"], json!(["仓库"]));
    let utf16: Vec<_> = "\u{FEFF}id\tn\na\t1\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(columns(&table(&utf16, Format::Tsv, UTF_8, None).unwrap())["n"], json!([1]));
    assert_says(&table(&utf16[2..], Format::Tsv, UTF_8, None).unwrap_err().message, &["`encoding`"]);
    assert_eq!(encoding(Some("klingon")).unwrap_err().code, Code::BadArguments);
}

#[test]
fn json_keeps_its_types() {
    let text = "{\"count\": 2, \"rows\": [\n{\"id\": 123456789012345678901, \"n\": \"5\", \"tags\": [1, 2]},\n\
                {\"n\": \"\", \"id\": \"b\", \"ok\": false, \"tags\": null}]}";
    let table = from_json(text).unwrap();
    let expected = json!({ "id": ["123456789012345678901", "b"], "n": ["5", ""], "tags": ["[1,2]", null], "ok": [null, false] });
    assert_eq!((columns(&table), &table.lines[..]), (expected, &[2, 3][..]));
    assert_says(&table.notes[0], &["'rows'"]);
    assert_eq!(
        columns(&from_json(r#"[["id", "n"], ["a", 1.5]]"#).unwrap()),
        json!({ "id": ["a"], "n": [1.5] })
    );
    assert_says(&from_json(r#"[{"n": "1,234"}]"#).unwrap().columns[0].notes[0], &["numbers as text"]);
    for (text, part) in [
        ("[{\"a\": 1},\n5]", "'5' on line 2"),
        ("[{\"a\": 1, \"a\": 2}]", "twice"),
        ("[{\"a\": 1},\n{\"a\"", "line 2"),
        ("{\"a\": [], \"b\": []}", "2 lists"),
    ] {
        assert_says(&from_json(text).unwrap_err().message, &[part]);
    }
}

#[test]
fn a_sheet_gives_what_its_cells_show() {
    let look = |format| Look::new().set_num_format(format);
    let table = workbook(|sheet| {
        sheet.merge_range(0, 1, 0, 4, "Stock count", &Look::new())?;
        sheet.write_row(2, 1, ["site", "code", "when", "qty", "sum"])?;
        sheet.merge_range(3, 1, 4, 1, "上海", &Look::new())?;
        sheet.write_number_with_format(3, 2, 7, &look("00000"))?.write(4, 2, 12345)?;
        sheet.write_datetime_with_format(
            3,
            3,
            ExcelDateTime::parse_from_str("2025-03-01")?,
            &look("d/m/yy"),
        )?;
        sheet.write_datetime_with_format(
            4,
            3,
            ExcelDateTime::parse_from_str("2025-03-02 08:30:00")?,
            &look("d/m/yy h:mm"),
        )?;
        sheet.write(3, 4, 5)?.write(4, 4, "6")?;
        sheet.write(3, 5, Formula::new("E4*2").set_result("10"))?.write(
            4,
            5,
            Formula::new("1/0").set_result("#DIV/0!"),
        )?;
        sheet.write(1_048_575, 16_383, "far")
    });
    let expected = json!({
        "site": ["上海", "上海"], "code": ["00007", "12345"], "when": ["2025-03-01", "2025-03-02 08:30:00"],
        "qty": [5, 6], "sum": [10, null],
    });
    assert_eq!((columns(&table), &table.lines[..]), (expected, &[4, 5][..]));
    assert_says(&table.notes.concat(), &["merged", "'Stock count'", "line 1048576"]);
    assert_says(&table.columns[4].notes[0], &["'#DIV/0!' on line 5"]);
}

#[test]
fn the_first_visible_sheet_with_cells_is_read_unless_another_is_named() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Empty").unwrap();
    for (name, is_hidden) in [("Lookup", true), ("May", false), ("六月", false)] {
        workbook
            .add_worksheet()
            .set_name(name)
            .unwrap()
            .set_hidden(is_hidden)
            .write_column(0, 0, ["from", name])
            .unwrap();
    }
    let bytes = workbook.save_to_buffer().unwrap();
    let read = |path| table(&bytes, Format::Workbook, UTF_8, split_sheet(path).1);
    assert_eq!(columns(&read("a#1.xlsx").unwrap())["from"], json!(["May"]));
    assert_says(&read("a.xlsx").unwrap().notes[0], &["is sheet 'May'", "'Lookup', '六月'"]);
    assert_eq!(columns(&read("a.XLSX#六月").unwrap())["from"], json!(["六月"]));
    assert_says(&read("a.xlsx#July").unwrap_err().message, &["no sheet 'July'", "'May'"]);
    assert_eq!(table(b"id,n\n", Format::Workbook, UTF_8, None).unwrap_err().code, Code::BadFile);
}

#[test]
fn files_past_a_limit_are_refused() {
    let mut bomb = zip::ZipWriter::new(Cursor::new(Vec::new()));
    bomb.start_file("xl/sharedStrings.xml", SimpleFileOptions::default()).unwrap();
    bomb.write_all(b"small").unwrap();
    let mut bomb = bomb.finish().unwrap().into_inner();
    // Deflating a real one would only slow the test: the size that counts is the one in the directory.
    let entry = bomb.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&(100_u32 << 20).to_le_bytes());
    for (outcome, part) in [
        (table(&bomb, Format::Workbook, UTF_8, None), "unpacks to 100 MiB"),
        (csv(&"a,".repeat(MAX_FILE_COLUMNS + 1)), "990 columns"),
        (from_json(&format!("[{}0]", "0,".repeat(MAX_FILE_ROWS + 1))), "1000000 rows"),
        (csv(&format!("id\n{}", "x".repeat(2 << 20))), "line 2"),
    ] {
        let error = outcome.unwrap_err();
        assert_eq!(error.code, Code::TooLarge);
        assert_says(&error.message, &[part]);
    }
}
