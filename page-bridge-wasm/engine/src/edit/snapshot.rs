//! Turns an edit of a snapshot into a patch for the live table's pages.

use std::collections::HashMap;

use vtable_tools::{Code, Result};

use super::change::TableChange;
use super::check::used_fields;
use super::patch::{PagePatch, Patch};
use crate::pages::Snapshot;
use crate::sql::Staged;
use crate::table::Table;

/// `table` is `snapshot`, opened. `table_count` is how many tables the SQL writes to.
pub fn patch(
    table: &Table,
    snapshot: &Snapshot,
    change: &TableChange,
    staged: &Staged,
    table_count: usize,
) -> Result<Patch> {
    if table_count > 1 {
        return Err(Code::Unsupported
            .error(format!("Edit {} in a call of its own. Nothing was changed.", table.name)));
    }
    // A row that was not collected may share a key that was only inferred, so then all of the record must agree.
    let has_apps_key = change.cell_targets().all(|target| target.identity.apps_key().is_some());
    let premises = match has_apps_key || snapshot.is_complete() {
        true => used_fields(table, staged),
        false => table.fields.iter().filter(|field| field.is_data()).collect(),
    };
    let Some(whole) = PagePatch::of(table, change, &premises)?.pop() else {
        return Ok(Patch::default());
    };
    let mut counts = HashMap::<_, usize>::new();
    for row in 0..table.records.rows() {
        *counts.entry(whole.identity.signature(table, &table.records.get(row), row).values).or_default() += 1;
    }
    if let Some(twin) = whole.records.iter().find(|record| counts.get(&record.signature.values) != Some(&1)) {
        return Err(Code::Unsupported.error(format!(
            "{} has several records that can't be told from {}, so it could not be found again on its page. Nothing was changed. \
             Edit it in {}; a page can also give attachBridge `keys`.",
            table.name,
            twin.key().to_text(),
            snapshot.source.name
        )));
    }
    let (identity, page_of) = (whole.identity.clone().across_pages(), |row| snapshot.page_of_row(row));
    let by_page =
        whole.records.chunk_by(|one, next| page_of(one.signature.row) == page_of(next.signature.row));
    let pages = by_page.map(|records| PagePatch {
        table: snapshot.source.clone(),
        page: records.first().and_then(|record| page_of(record.signature.row)),
        identity: identity.clone(),
        records: records.to_vec(),
        captions: whole.captions.clone(),
    });
    Ok(Patch { pages: pages.collect() })
}
