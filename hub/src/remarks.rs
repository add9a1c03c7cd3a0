//! What a page has said of one call, besides its reply.

use std::mem;
use std::sync::{Arc, Mutex};

use vtable_tools::limits::MAX_AUDITED_BYTES;
use vtable_tools::remark::{Changes, Remark};

use crate::lock;

/// The most remarks about one call's target that are kept.
const MAX_REMARKS: usize = 4;

/// Shared with a call's job, so that they can be read however the job ends.
#[derive(Clone, Default)]
pub struct Remarks {
    /// Whether the page is asked for all that the call changes.
    pub is_audited: bool,
    received: Arc<Mutex<Received>>,
}

#[derive(Default)]
struct Received {
    remarks: Vec<Remark>,
    changes: Changes,
    change_bytes: usize,
}

impl Remarks {
    pub fn new(is_audited: bool) -> Self {
        Self { is_audited, received: Arc::default() }
    }

    pub fn add(&self, remark: Remark) {
        let received = &mut *lock(&self.received);
        match remark {
            Remark::Changed(changes) if self.is_audited => received.add_changes(changes),
            Remark::Changed(_) => {}
            remark if received.remarks.len() < MAX_REMARKS => received.remarks.push(remark),
            _ => {}
        }
    }

    pub fn on_target(&self) -> Vec<Remark> {
        lock(&self.received).remarks.clone()
    }

    pub fn take_changes(&self) -> Changes {
        mem::take(&mut lock(&self.received).changes)
    }
}

/// Whether the page has said that the call types into an ordinary field. If it has not, the text may be a password.
pub fn is_plain_field(remarks: &[Remark]) -> bool {
    remarks.iter().any(|remark| matches!(remark, Remark::PlainField))
        && !remarks.iter().any(|remark| matches!(remark, Remark::PasswordField(_)))
}

impl Received {
    fn add_changes(&mut self, Changes { edit, total, listed }: Changes) {
        /// No real change is shorter, and a flood of shorter ones would take more memory than their text.
        const LEAST_BYTES: usize = 32;
        (self.changes.edit, self.changes.total) = (edit, total);
        self.changes.listed.extend(listed.into_iter().take_while(|change| {
            self.change_bytes += change.get().len().max(LEAST_BYTES);
            self.change_bytes <= MAX_AUDITED_BYTES
        }));
    }
}
