//! What a page has said of one call, besides its reply.

use std::mem;
use std::sync::{Arc, Mutex};

use vtable_tools::limits::MAX_AUDITED_BYTES;
use vtable_tools::remark::{Changes, Remark};

use crate::lock;

/// A page has no more than this to say of one call's target.
const MAX_REMARKS: usize = 4;

/// Shared with a call's job, because they count however the job ends.
#[derive(Clone, Default)]
pub struct Remarks {
    /// Whether the page is asked for all that the call changes.
    pub is_audited: bool,
    heard: Arc<Mutex<Heard>>,
}

#[derive(Default)]
struct Heard {
    remarks: Vec<Remark>,
    changes: Changes,
    change_bytes: usize,
}

impl Remarks {
    pub fn new(is_audited: bool) -> Self {
        Self { is_audited, heard: Arc::default() }
    }

    pub fn add(&self, remark: Remark) {
        let heard = &mut *lock(&self.heard);
        match remark {
            Remark::Changed(changes) if self.is_audited => heard.add_changes(changes),
            Remark::Changed(_) => {}
            remark if heard.remarks.len() < MAX_REMARKS => heard.remarks.push(remark),
            _ => {}
        }
    }

    pub fn on_target(&self) -> Vec<Remark> {
        lock(&self.heard).remarks.clone()
    }

    pub fn take_changes(&self) -> Changes {
        mem::take(&mut lock(&self.heard).changes)
    }
}

/// Whether the page has said that the call types into an ordinary field. If it has not, the text may be a password.
pub fn is_plain_field(remarks: &[Remark]) -> bool {
    remarks.iter().any(|remark| matches!(remark, Remark::PlainField))
        && !remarks.iter().any(|remark| matches!(remark, Remark::PasswordField(_)))
}

impl Heard {
    fn add_changes(&mut self, Changes { edit, total, listed }: Changes) {
        /// No true change is shorter, and a flood of shorter ones would take more memory than their text.
        const LEAST_BYTES: usize = 32;
        (self.changes.edit, self.changes.total) = (edit, total);
        self.changes.listed.extend(listed.into_iter().take_while(|change| {
            self.change_bytes += change.get().len().max(LEAST_BYTES);
            self.change_bytes <= MAX_AUDITED_BYTES
        }));
    }
}
