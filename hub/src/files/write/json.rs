//! A JSON list of objects, one to a line.

use std::collections::HashSet;

use serde::Serializer;
use vtable_tools::limits::MAX_FILE_BYTES;
use vtable_tools::{Code, Result, clip};

use super::{File, Row};

pub fn write(columns: &[String], rows: impl Iterator<Item = Result<Row>>) -> Result<File> {
    let (keys, warnings) = distinct(columns);
    let mut bytes = b"[".to_vec();
    for (index, row) in rows.enumerate() {
        bytes.extend(if index == 0 { &b"\n"[..] } else { b",\n" });
        serde_json::Serializer::new(&mut bytes)
            .collect_map(keys.iter().zip(row?))
            .expect("scalars serialize");
        // The keys are repeated in each row, so the file can be far larger than what the page sent.
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Code::TooLarge.error(format!(
                "As JSON this is over {} MiB. Use .csv, or fewer rows.",
                MAX_FILE_BYTES >> 20
            )));
        }
    }
    bytes.extend(b"\n]\n");
    Ok(File { bytes, warnings })
}

/// Of two equal keys a reader would keep one, so the later gets a number.
fn distinct(columns: &[String]) -> (Vec<String>, Vec<String>) {
    let mut taken: HashSet<_> = columns.iter().cloned().collect();
    let (mut seen, mut warnings) = (HashSet::new(), Vec::new());
    let key = |name: &String| {
        if seen.insert(name.clone()) {
            return name.clone();
        }
        let key = (2..)
            .map(|number| format!("{name}_{number}"))
            .find(|key| taken.insert(key.clone()))
            .unwrap_or_default();
        warnings.push(format!(
            "Another column is also named `{}`, so its key is `{}`.",
            clip(name, 40),
            clip(&key, 50)
        ));
        key
    };
    let keys = columns.iter().map(key).collect();
    (keys, warnings)
}
