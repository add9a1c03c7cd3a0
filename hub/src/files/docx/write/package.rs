//! The parts around a document's body, and the archive that holds them.

use std::io::{Cursor, Write};

use quick_xml::escape::escape;
use vtable_tools::{Code, Result};
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::INDENT;
use crate::files::docx::LIST_LEVELS;

pub const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const A4_PAGE: &str = r#"<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/></w:sectPr>"#;
/// Without it Word opens the file in compatibility mode.
const SETTINGS: &str = r#"<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>"#;
const HEADING_HALF_POINTS: [usize; 6] = [40, 32, 28, 24, 22, 22];

/// Each list has a numbering of its own, so that none goes on counting from another.
pub struct List {
    pub level: usize,
    /// None for bullets.
    pub format: Option<&'static str>,
    pub start: usize,
}

/// The file of a picture.
#[derive(PartialEq)]
pub struct Media {
    /// Both its extension and its media subtype.
    pub format: &'static str,
    pub bytes: Vec<u8>,
}

pub fn pack(body: &str, links: &[String], lists: &[List], media: &[Media]) -> Result<Vec<u8>> {
    let parts = [
        ("document", format!("<w:body>{body}{A4_PAGE}</w:body>")),
        ("styles", styles()),
        ("numbering", numbering(lists)),
        ("settings", SETTINGS.into()),
    ];
    let mut types = r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>"#.to_owned();
    let (mut related, mut files) = (String::new(), Vec::new());
    for (name, content) in parts {
        let role = if name == "document" { "document.main" } else { name };
        types += &format!(
            r#"<Override PartName="/word/{name}.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.{role}+xml"/>"#
        );
        if name != "document" {
            related += &relationship(name, name, &format!("{name}.xml"));
        }
        let xml = format!(
            r#"<w:{name} xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships">{content}</w:{name}>"#
        );
        files.push((format!("word/{name}.xml"), xml));
    }
    related.extend(
        links.iter().enumerate().map(|(at, url)| relationship(&format!("link{at}"), "hyperlink", url)),
    );
    let mut pictures = Vec::new();
    for (at, Media { format, bytes }) in media.iter().enumerate() {
        let name = format!("media/image{at}.{format}");
        types += &format!(r#"<Override PartName="/word/{name}" ContentType="image/{format}"/>"#);
        related += &relationship(&format!("media{at}"), "image", &name);
        pictures.push((format!("word/{name}"), bytes.as_slice()));
    }
    let relationships = |all: &str| {
        format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{all}</Relationships>"#)
    };
    let index = [
        (
            "[Content_Types].xml",
            format!(r#"<Types xmlns="{SCHEMAS}/package/2006/content-types">{types}</Types>"#),
        ),
        ("_rels/.rels", relationships(&relationship("main", "officeDocument", "word/document.xml"))),
        ("word/_rels/document.xml.rels", relationships(&related)),
    ];
    zipped(index.into_iter().map(|(name, xml)| (name.into(), xml)).chain(files), pictures).map_err(|error| {
        Code::BadFile.error(format!("The document could not be made, so nothing was saved: {error}"))
    })
}

fn zipped(
    files: impl Iterator<Item = (String, String)>,
    pictures: Vec<(String, &[u8])>,
) -> ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in files {
        archive.start_file(name, SimpleFileOptions::default())?;
        write!(archive, r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{xml}"#)?;
    }
    for (name, bytes) in pictures {
        archive
            .start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn relationship(id: &str, kind: &str, target: &str) -> String {
    let mode = if kind == "hyperlink" { r#" TargetMode="External""# } else { "" };
    let target = escape(target);
    format!(
        r#"<Relationship Id="{id}" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"{mode}/>"#
    )
}

fn styles() -> String {
    let headings = (1..).zip(HEADING_HALF_POINTS).map(|(level, size)| {
        let outline = level - 1;
        format!(
            r#"<w:style w:type="paragraph" w:styleId="Heading{level}"><w:name w:val="heading {level}"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/><w:pPr><w:keepNext/><w:spacing w:before="240" w:after="120"/><w:outlineLvl w:val="{outline}"/></w:pPr><w:rPr><w:b/><w:sz w:val="{size}"/></w:rPr></w:style>"#
        )
    });
    include_str!("styles.xml").lines().map(|line| line.trim().to_owned()).chain(headings).collect()
}

fn numbering(lists: &[List]) -> String {
    let definitions = (1..).zip(lists).map(|(id, list)| {
        let levels: String = (0..LIST_LEVELS).map(|level| list_level(list, level)).collect();
        format!(r#"<w:abstractNum w:abstractNumId="{id}"><w:multiLevelType w:val="multilevel"/>{levels}</w:abstractNum>"#)
    });
    let uses = (1..=lists.len())
        .map(|id| format!(r#"<w:num w:numId="{id}"><w:abstractNumId w:val="{id}"/></w:num>"#));
    definitions.chain(uses).collect()
}

fn list_level(list: &List, level: usize) -> String {
    let start = if level == list.level { list.start } else { 1 };
    let (format, label) = match list.format {
        Some(format) => (format, format!("%{}.", level + 1)),
        None => ("bullet", ["•", "◦", "▪"][level % 3].into()),
    };
    let indent = (level + 1) * INDENT;
    format!(
        r#"<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{label}"/><w:lvlJc w:val="left"/><w:pPr><w:ind w:left="{indent}" w:hanging="360"/></w:pPr></w:lvl>"#
    )
}
