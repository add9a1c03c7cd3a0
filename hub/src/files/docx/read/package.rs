//! The archive of a .docx or an .xlsx, and how its parts point to each other.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use vtable_tools::{Code, Error, Result};
use zip::ZipArchive;

use super::damaged;
use super::xml::Element;
use crate::files::archive::COMPOUND_FILE;

const MAX_PART_BYTES: u64 = 64 << 20;

pub struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

/// What one part points to.
pub struct Relationships {
    folder: String,
    list: Element,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        if !bytes.starts_with(b"PK") {
            return Err(other_format(bytes));
        }
        ZipArchive::new(Cursor::new(bytes)).map(Self).map_err(damaged)
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        let is_wanted = |index: &usize| {
            self.0.by_index_data(*index).is_ok_and(|entry| {
                String::from_utf8_lossy(entry.name_raw()).replace('\\', "/").eq_ignore_ascii_case(name)
            })
        };
        (0..self.0.len()).find(is_wanted)
    }

    /// A part that is not XML. `too_large` if it has more than `most` bytes.
    pub fn bytes(&mut self, name: &str, most: usize) -> Result<Vec<u8>> {
        let index = self.index_of(name).ok_or_else(|| damaged("a part is missing"))?;
        let (mut entry, mut bytes) = (self.0.by_index(index).map_err(damaged)?, Vec::new());
        if entry.size() > most as u64 {
            return Err(Code::TooLarge.error("has too large a part."));
        }
        entry.read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }

    pub fn part(&mut self, name: &str) -> Result<Option<Element>> {
        let Some(index) = self.index_of(name) else { return Ok(None) };
        let mut entry = self.0.by_index(index).map_err(damaged)?;
        // The zip crate stops reading an entry that passes its declared size.
        if entry.size() > MAX_PART_BYTES {
            let (size, most) = (entry.size() >> 20, MAX_PART_BYTES >> 20);
            return Err(
                Code::TooLarge.error(format!("unpacks to {size} MiB of XML, and the most is {most}."))
            );
        }
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).map_err(damaged)?;
        // This heeds a byte-order mark, so UTF-16 is read too.
        let (xml, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            return Err(damaged("its text is not Unicode"));
        }
        Element::parse(&xml).map(Some)
    }

    /// Those of the package itself if `part` is empty.
    pub fn relationships(&mut self, part: &str) -> Result<Relationships> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let list = self.part(&format!("{folder}_rels/{name}.rels"))?.unwrap_or_default();
        Ok(Relationships { folder: folder.into(), list })
    }

    /// Empty if there is none.
    pub fn related(&mut self, relationships: &Relationships, kind: &str) -> Result<Element> {
        let Some(name) = relationships.parts(kind).next() else { return Ok(Element::default()) };
        Ok(self.part(&name)?.unwrap_or_default())
    }
}

impl Relationships {
    fn of_kind(&self, kind: &str) -> impl Iterator<Item = (&str, &str)> {
        let is_wanted =
            move |one: &&Element| one.attribute("Type").and_then(|uri| uri.rsplit('/').next()) == Some(kind);
        let wanted = self.list.children.iter().filter(is_wanted);
        wanted.filter_map(|one| Some((one.attribute("Id")?, one.attribute("Target")?)))
    }

    pub fn parts(&self, kind: &str) -> impl Iterator<Item = String> {
        self.of_kind(kind).map(|(_, target)| self.resolve(target))
    }

    pub fn part(&self, kind: &str, id: &str) -> Option<String> {
        self.of_kind(kind).find(|(own, _)| *own == id).map(|(_, target)| self.resolve(target))
    }

    fn resolve(&self, target: &str) -> String {
        let start = if target.starts_with('/') { "" } else { &self.folder };
        let mut steps = Vec::new();
        for step in start.split('/').chain(target.split('/')).filter(|step| !["", "."].contains(step)) {
            if step == ".." {
                steps.pop();
            } else {
                steps.push(step);
            }
        }
        steps.join("/")
    }

    /// The parts that hold pictures, by their ids.
    pub fn pictures(&self) -> HashMap<&str, String> {
        self.of_kind("image").map(|(id, target)| (id, self.resolve(target))).collect()
    }

    pub fn links(&self) -> HashMap<&str, &str> {
        self.of_kind("hyperlink").collect()
    }
}

fn other_format(bytes: &[u8]) -> Error {
    let stream: Vec<_> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let what = match bytes {
        [] => return Code::BadFile.error("is empty."),
        _ if !bytes.starts_with(COMPOUND_FILE) => "is not a .docx inside, whatever its name",
        // The names of streams start at multiples of 128 bytes.
        _ if bytes.chunks(128).any(|entry| entry.starts_with(&stream)) => {
            return Code::BadFile.error("has a password. Save it without one.");
        }
        _ => "is in the old .doc format",
    };
    Code::BadFile.error(format!("{what}. Open it in a word processor and save it as .docx."))
}
