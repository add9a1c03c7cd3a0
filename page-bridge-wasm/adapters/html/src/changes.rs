//! Tells whether a table's elements have changed since they were read.

use bridge_page::js::Js;
use bridge_page::recovery::Cleanup;
use web_sys::Element;

/// It follows them only until it is dropped, which is within the call.
pub struct Changes {
    observer: Js,
    delivered: Js,
    disconnecting: Cleanup,
}

impl Changes {
    pub fn follow(surface: &Element) -> Self {
        let delivered = Js::from_iter::<[Js; 0]>([]);
        let start = || {
            let note = delivered.get("push").call("bind", (&delivered,))?;
            let observer = Js::global().get("MutationObserver").construct((note,))?;
            let all = ["subtree", "childList", "attributes", "characterData"].map(|kind| (kind, true.into()));
            observer.call("observe", (surface, Js::object(all))).map(|_| observer)
        };
        let observer = start().unwrap_or_default();
        Self { disconnecting: Cleanup::new(&observer, "disconnect", ()), observer, delivered }
    }

    /// Once it has said no, it must not be asked again.
    pub fn are_none(&self) -> bool {
        self.delivered.len() == 0
            && self.observer.call("takeRecords", ()).is_ok_and(|waiting| waiting.len() == 0)
    }
}

impl Drop for Changes {
    fn drop(&mut self) {
        if self.observer.is_object() {
            self.disconnecting.run().ok();
        }
    }
}
