//! Tells a hub that keeps an audit log all that a call changed. The result won't do: its caller chooses its size.

use bridge_engine::history::Change;
use serde_json::value::to_raw_value;
use vtable_tools::limits::{FILE_PART_BYTES, MAX_AUDITED_BYTES};
use vtable_tools::remark::{Changes, Remark};

use crate::call::HubCall;
use crate::clock::keep_alive;

/// How many changes are copied out of the page at a time.
const BATCH: usize = 1000;

pub fn report(hub: &dyn HubCall, edit: &str, change: &dyn Change) {
    let batches = (0..).map(|batch| {
        keep_alive();
        change.differences(batch * BATCH, BATCH)
    });
    let send = |total, listed| {
        hub.remark(Remark::Changed(Changes { edit: Some(edit.into()), total, listed }));
    };
    let (mut part, mut total, mut bytes, mut sent_bytes) = (Vec::new(), 0, 0, 0);
    for difference in batches.take_while(|batch| !batch.is_empty()).flatten() {
        total += 1;
        if bytes <= MAX_AUDITED_BYTES
            && let Ok(json) = to_raw_value(&difference)
        {
            bytes += json.get().len();
            part.push(json);
        }
        if bytes - sent_bytes > FILE_PART_BYTES {
            send(total, std::mem::take(&mut part));
            sent_bytes = bytes;
        }
    }
    send(total, part);
}
