//! Damaged files, paths and content from a page end in a value or a refusal.

use std::io::{Cursor, Read, Write};
use std::path::{Component, Path};

use encoding_rs::{GBK, UTF_8};
use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use vtable_mangle::{self as mangle, Rng};
use vtable_tools::{Code, Result};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::output::{self, Format};
use super::{Folder, color, docx, formula, read, workbook, write};

const CSV: &str = "sep=;\nStock 2024\n\nid;when;price;note;ok\n007;31/12/2024 23:59:60;\"1.234,50 €\";\"a \"\"b\"\"\nc\";TRUE\n\
                   8;1/2/24 1:05 PM;(12,5%);'=1+1;n/a\nTotal;;1e3;;\n";
const TSV: &str =
    "名\twhen\tn\n仓\t2024-02-29T10:00:00.5+08:00\t-$1,234.50\nb\t2024年3月1日\t9007199254740993\n";
const JSON: &str =
    r#"[{"a": 1.5, "b": {"c": [1]}, "d": "2024-01-31"}, {"a": null, "e": true, "d": "\u4ed3"}]"#;
/// What Word writes and the hub does not.
const FROM_WORD: &str = r#"<w:p><w:pPr><w:outlineLvl w:val="1"/><w:ind w:left="720" w:hanging="360"/></w:pPr>
<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText>HYPERLINK "https://a.test/1" \l "b"</w:instrText></w:r>
<w:r><w:fldChar w:fldCharType="separate"/></w:r><w:ins><w:r><w:sym w:char="F041"/><w:tab/><w:t>1</w:t></w:r></w:ins>
<w:r><w:fldChar w:fldCharType="end"/></w:r></w:p><w:sdt><w:sdtContent><w:tbl><w:tr><w:trPr><w:gridBefore w:val="1"/>
<w:gridAfter w:val="1"/></w:trPr><w:tc><w:tcPr><w:gridSpan w:val="2"/><w:vMerge/></w:tcPr><w:p/></w:tc></w:tr></w:tbl>
</w:sdtContent></w:sdt>"#;

fn document() -> Value {
    let node = |kind: &str, attrs: Value, content: Value| json!({ "type": kind, "attrs": attrs, "content": content });
    let marks = json!([
        { "type": "bold" },
        { "type": "link", "attrs": { "href": "https://a.test/?b=1" } },
        { "type": "textStyle", "attrs": { "color": "#f00", "fontSize": "12px" } }
    ]);
    let words = json!([{ "type": "text", "text": "a 1\tb", "marks": marks }, { "type": "hardBreak" }]);
    let paragraph = node("paragraph", json!({ "textAlign": "center" }), words.clone());
    let item = |inner: Value| node("listItem", json!({}), json!([paragraph, inner]));
    let bullets = node("bulletList", json!({}), json!([item(paragraph.clone())]));
    let cell = |cols, rows| {
        node("tableCell", json!({ "colspan": cols, "rowspan": rows, "colwidth": [90] }), json!([paragraph]))
    };
    let row = |cells: Value| node("tableRow", json!({}), cells);
    let blocks = json!([
        node("heading", json!({ "level": 2 }), words.clone()),
        node("orderedList", json!({ "start": 3, "type": "i" }), json!([item(bullets)])),
        node("blockquote", json!({}), json!([node("codeBlock", json!({}), words)])),
        node(
            "table",
            json!({}),
            json!([row(json!([cell(1, 2), cell(2, 1)])), row(json!([cell(1, 1), cell(1, 1)]))])
        ),
    ]);
    node("doc", json!({}), blocks)
}

fn workbook() -> Value {
    let style = |format: &str| {
        json!({ "number_format": format, "font": "Arial", "points": 11, "bold": true, "italic": false, "underline": false,
                "strike": false, "color": "rgb(1, 2, 3)", "wraps": true, "borders": [["Thin", "#abc"], null, null, null] })
    };
    let cell =
        |row, col, value: Value, style| json!({ "row": row, "col": col, "value": value, "style": style });
    let cells = json!([
        cell(0, 0, "n".into(), 0), cell(0, 1, "when".into(), 0), cell(0, 2, "sum".into(), 0),
        cell(1, 0, 1.5.into(), 0), cell(1, 1, 45000.25.into(), 1), cell(2, 0, true.into(), 0),
        { "row": 1, "col": 2, "value": 2, "formula": "=SUM(A2:A3)", "spills_to": [2, 2], "style": 0 }
    ]);
    let lines = json!([{ "index": 2, "pixels": 30, "is_hidden": true }]);
    let layout =
        json!({ "rows": lines, "cols": lines, "col_pixels": 80, "frozen_rows": 1, "frozen_cols": 1 });
    let sheet = json!({ "name": "A 1", "is_hidden": false, "cells": cells, "merges": [[3, 0, 4, 1]], "layout": layout });
    json!({ "sheets": [sheet], "styles": [style("0.0%"), style("yyyy-mm-dd hh:mm")], "names": [["Rate", "'A 1'!$A$2"]] })
}

fn saved(content: &Value, format: Format) -> Result<Vec<u8>> {
    output::file(&[to_raw_value(&content.to_string()).unwrap()], 0, format).map(|(file, _)| file.bytes)
}

fn unzipped(archive: &[u8]) -> Vec<(String, String)> {
    let mut archive = ZipArchive::new(Cursor::new(archive)).unwrap();
    let indexes = 0..archive.len();
    let part = |index| {
        let (mut entry, mut text) = (archive.by_index(index).unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        (String::from_utf8_lossy(entry.name_raw()).into_owned(), text)
    };
    indexes.map(part).collect()
}

fn zipped(parts: &[(String, String)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive
            .start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Damages the XML inside a sound archive, and then the archive.
fn damaged_archives(mut parts: Vec<(String, String)>, is_read: impl Fn(&[u8]) -> bool) {
    parts.retain(|(name, _)| !name.contains("theme") && !name.starts_with("docProps"));
    let whole = zipped(&parts);
    assert!(is_read(&whole));
    let damage = |rng: &mut Rng| {
        let at = rng.usize(..parts.len());
        (at, mangle::xml(rng, &parts[at].1))
    };
    mangle::run(600, damage, |(at, text)| {
        let mut parts = parts.clone();
        parts[*at].1.clone_from(text);
        is_read(&zipped(&parts))
    });
    mangle::run(200, |rng| mangle::bytes(rng, &whole), |bytes| is_read(bytes));
}

fn is_taken<T>(outcome: Result<T>) -> bool {
    let is_about_the_file = |code| matches!(code, Code::BadFile | Code::TooLarge);
    outcome.inspect_err(|error| assert!(is_about_the_file(error.code), "{error:?}")).is_ok()
}

fn is_table(bytes: &[u8], format: read::Format, encoding: &'static encoding_rs::Encoding) -> bool {
    is_taken(read::table(bytes, format, encoding, None, &read::Hints::default()).inspect(|table| {
        let mut lengths = table.columns.iter().flat_map(|column| column.values.as_ref().map(Vec::len));
        assert!(lengths.all(|length| length == table.lines.len()));
    }))
}

#[test]
fn text_tables() {
    for (sample, format) in [(CSV, read::Format::Csv), (TSV, read::Format::Tsv), (JSON, read::Format::Json)] {
        assert!(is_table(sample.as_bytes(), format, UTF_8));
        mangle::texts(&[sample], 1500, |text| is_table(text.as_bytes(), format, UTF_8));
        let gbk = GBK.encode(sample).0;
        mangle::run(300, |rng| mangle::bytes(rng, &gbk), |bytes| is_table(bytes, format, GBK));
    }
}

#[test]
fn workbooks() {
    let parts = unzipped(&saved(&workbook(), Format::Xlsx).unwrap());
    damaged_archives(parts, |bytes| is_table(bytes, read::Format::Workbook, UTF_8));
}

#[test]
fn imported_workbooks() {
    let parts = unzipped(include_bytes!("../../../tests/support/workbooks/libreoffice.xlsx"));
    damaged_archives(parts, |bytes| is_taken(workbook::read(bytes)));
}

#[test]
fn word_documents() {
    let mut parts = unzipped(&saved(&document(), Format::Docx).unwrap());
    parts.iter_mut().for_each(|(_, xml)| *xml = xml.replace("<w:body>", &format!("<w:body>{FROM_WORD}")));
    damaged_archives(parts, |bytes| is_taken(docx::read(bytes)));
}

#[test]
fn a_document_from_a_page_is_refused_or_makes_a_file_that_can_be_read() {
    mangle::values(&[document()], 300, |content| {
        saved(content, Format::Docx).inspect(|bytes| drop(docx::read(bytes).unwrap())).is_ok()
    });
}

#[test]
fn workbooks_and_tables_from_a_page() {
    mangle::values(&[workbook()], 400, |content| saved(content, Format::Xlsx).is_ok());
    let table = [json!([{ "columns": ["a", "a"] }, { "rows": [[1.5, "=x"], [null, true]] }])];
    for (_, format) in write::FORMATS {
        mangle::values(&table, 300, |parts| {
            let parts = parts.as_array().into_iter().flatten().map(|part| to_raw_value(part).unwrap());
            write::table(&parts.collect::<Vec<_>>(), 2, *format).is_ok()
        });
    }
}

#[test]
fn a_path_is_refused_or_stays_in_the_folder() {
    let root = tempfile::tempdir().unwrap();
    let folder = Folder::create(root.path()).unwrap();
    mangle::texts(&["a/b 1.csv", "../a.XLSX#İ", "./c:/con.json"], 3000, |name| {
        let Ok(path) = folder.path(read::split_sheet(name).0) else { return false };
        assert!(Path::new(path.as_str()).components().all(|step| matches!(step, Component::Normal(_))));
        path.format(read::FORMATS).is_ok()
    });
}

#[test]
fn colours_and_neutralised_formulas() {
    mangle::texts(&["#abc", "#aabbccdd", "rgba(1, 2, 3 / 0.5)"], 3000, |css| {
        color::parse(css).inspect(|rgb| assert!(*rgb <= 0xFF_FFFF)).is_some()
    });
    mangle::texts(&["=1+1", "' -1,234.5%"], 3000, |text| {
        assert_eq!(formula::restore(&formula::neutralise(text)), text);
        formula::neutralise(text) == text
    });
}
