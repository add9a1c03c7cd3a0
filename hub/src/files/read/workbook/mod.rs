//! One sheet of a workbook: .xlsx and .xlsm, .xls, or .ods.

mod builder;
mod dense;
mod ods;
mod xlsx;

use std::fmt::Display;
use std::io::Cursor;

use calamine::{Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use vtable_tools::{Code, Error, Result};
use zip::ZipArchive;

use super::quote;
use super::sheet::Sheet;
use crate::files::archive;
use crate::limits::MAX_UNPACKED_BYTES;

/// Real workbooks unpack to 5 to 30 times their size.
const MAX_UNPACK_RATIO: u64 = 100;
/// What any file may unpack to, however small it is.
const FREE_UNPACKED_BYTES: u64 = 32 << 20;
const LISTED_SHEETS: usize = 20;

/// The sheet called `wanted`, or else the first visible one that is not empty.
pub fn read(bytes: &[u8], wanted: Option<&str>) -> Result<Sheet<'static>> {
    let bytes = &*archive::mended(bytes);
    let archive = ZipArchive::new(Cursor::new(bytes)).ok();
    if let Some(archive) = &archive {
        check_unpacked_size(archive, bytes.len())?;
    }
    match Xlsx::new(Cursor::new(bytes)) {
        Ok(book) => choose(book, wanted, |book, name| xlsx::read(book, bytes, name)),
        Err(XlsxError::Password) => Err(has_password()),
        Err(_) if bytes.starts_with(archive::COMPOUND_FILE) => dense::read_xls(bytes, wanted),
        Err(_) if archive.is_some_and(|archive| archive.index_for_name(ods::CONTENT).is_some()) => {
            dense::read_ods(bytes, wanted)
        }
        Err(error) => Err(unreadable(error)),
    }
}

fn choose<'a, Book: Reader<Cursor<&'a [u8]>>>(
    mut book: Book,
    wanted: Option<&str>,
    mut read: impl FnMut(&mut Book, &str) -> Result<Sheet<'static>>,
) -> Result<Sheet<'static>> {
    let mut all = book.sheets_metadata().to_vec();
    all.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let names_besides = |taken: &str| {
        let others = all.iter().filter(|sheet| sheet.name != taken).take(LISTED_SHEETS);
        others.map(|sheet| quote(&sheet.name)).collect::<Vec<_>>().join(", ")
    };
    if let Some(wanted) = wanted {
        let found = all.iter().find(|sheet| sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase());
        let missing =
            || Code::NotFound.error(format!("has no sheet {}. It has {}.", quote(wanted), names_besides("")));
        return read(&mut book, &found.ok_or_else(missing)?.name);
    }
    for name in all.iter().filter(|sheet| sheet.visible == SheetVisible::Visible).map(|sheet| &sheet.name) {
        let mut sheet = read(&mut book, name)?;
        if sheet.is_empty() {
            continue;
        }
        if all.len() > 1 {
            let (name, others) = (quote(name), names_besides(name));
            sheet
                .notes
                .push(format!("is sheet {name}. Passed over: {others}; add #NAME to the path to read one."));
        }
        return Ok(sheet);
    }
    Ok(Sheet::default())
}

/// The declared sizes can be trusted: the zip crate stops reading an entry that passes its own.
fn check_unpacked_size(archive: &ZipArchive<Cursor<&[u8]>>, packed: usize) -> Result<()> {
    let entries = (0..archive.len()).filter_map(|index| archive.by_index_data(index).ok());
    let unpacked = entries.map(|entry| entry.size()).fold(0, u64::saturating_add);
    let most = (packed as u64 * MAX_UNPACK_RATIO + FREE_UNPACKED_BYTES).min(MAX_UNPACKED_BYTES);
    if unpacked > most {
        return Err(Code::TooLarge.error(format!(
            "unpacks to {} MiB, and a workbook of its size may unpack to {}. Save the sheet as .csv.",
            unpacked >> 20,
            most >> 20
        )));
    }
    Ok(())
}

fn has_password() -> Error {
    Code::BadFile.error("has a password. Save it without one.")
}

fn unreadable(cause: impl Display) -> Error {
    Code::BadFile
        .error(format!("is not a sound workbook ({cause}). Open it in a spreadsheet and save it as .xlsx."))
}
