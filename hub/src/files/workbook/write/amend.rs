//! What the writer has no way to say, put into its file afterwards.

use std::io::{Cursor, Read, Write};

use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// The writer tells a result's type from its text, and would save "007" as a number and "TRUE" as a boolean. So
/// each text result is given to it behind this, which [`amended`] takes off.
pub const TEXT_MARK: char = '\'';

pub fn amended(file: &[u8], counts_from_1904: bool) -> ZipResult<Vec<u8>> {
    let (mut source, mut target) =
        (ZipArchive::new(Cursor::new(file))?, ZipWriter::new(Cursor::new(Vec::new())));
    let marked_result = format!("</f><v>{TEXT_MARK}");
    for index in 0..source.len() {
        let (mut entry, mut xml) = (source.by_index(index)?, String::new());
        entry.read_to_string(&mut xml)?;
        // A cell's own `<` is escaped, so these match only markup.
        xml = xml.replace(&marked_result, "</f><v>");
        if counts_from_1904 {
            xml = xml.replace("<workbookPr ", r#"<workbookPr date1904="1" "#);
        }
        target.start_file(String::from_utf8_lossy(entry.name_raw()), SimpleFileOptions::default())?;
        target.write_all(xml.as_bytes())?;
    }
    Ok(target.finish()?.into_inner())
}
