//! Mends a zip archive that spreadsheets and word processors open, and the zip crate would refuse.

use std::borrow::Cow;
use std::io::Cursor;
use std::ops::Range;

use zip::ZipArchive;

/// Starts a .doc or an .xls, and also the wrapper that Office puts around an encrypted file.
pub const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
/// The flag that says that an entry's sizes follow its content.
const HAS_DESCRIPTOR: u8 = 1 << 3;
/// Where the flags are in an entry's own header, and in the directory.
const LOCAL_FLAGS: usize = 6;
const CENTRAL_FLAGS: usize = 8;
/// In both, the time and date of the last change are these bytes, counted from the flags.
const MODIFIED: Range<usize> = 4..8;

/// Some writers that stream, such as fflate, set that flag in the entry and leave it out of the directory. They
/// also read the clock once for each, so the two times may differ.
pub fn mended(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut mended = Cow::Borrowed(bytes);
    let Ok(archive) = ZipArchive::new(Cursor::new(bytes)) else { return mended };
    for entry in (0..archive.len()).filter_map(|index| archive.by_index_data(index).ok()) {
        let local = (entry.header_start() as usize).saturating_add(LOCAL_FLAGS);
        let central = (entry.central_header_start() as usize).saturating_add(CENTRAL_FLAGS);
        let flag = |at: usize| bytes.get(at).map(|flags| flags & HAS_DESCRIPTOR != 0);
        if (flag(local), flag(central)) == (Some(true), Some(false)) {
            mended.to_mut()[central] |= HAS_DESCRIPTOR;
        }
        let modified = |flags: usize| bytes.get(flags..)?.get(MODIFIED);
        if let Some((time, _)) = modified(local).zip(modified(central)).filter(|(one, other)| one != other) {
            mended.to_mut()[central..][MODIFIED].copy_from_slice(time);
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    #[test]
    fn an_entry_with_two_times_is_read() {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file("a", SimpleFileOptions::default()).unwrap();
        let mut bytes = archive.finish().unwrap().into_inner();
        bytes[LOCAL_FLAGS + MODIFIED.start] ^= 1;
        // As calamine does.
        let opens =
            |bytes: &[u8]| ZipArchive::new(Cursor::new(bytes)).unwrap().validate_header_consistency().is_ok();
        assert_eq!((opens(&bytes), opens(&mended(&bytes))), (false, true));
    }
}
