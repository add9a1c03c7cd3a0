//! The hub's side of one call, over the link.

use std::rc::Rc;

use bridge_page::call::HubCall;
use bridge_page::js;
use futures_util::future::LocalBoxFuture;
use vtable_tools::host::Service;
use vtable_tools::remark::Remark;
use vtable_tools::wire::{CallId, PageTime, Step, ToHub};
use vtable_tools::{Code, Result};
use web_sys::Element;

use super::{Socket, current_socket, tell};

pub struct LinkedCall {
    /// The one that the call came by.
    pub socket: Rc<Socket>,
    pub id: CallId,
    pub is_audited: bool,
}

impl HubCall for LinkedCall {
    fn remark(&self, remark: Remark) {
        tell(&ToHub::Remark { id: self.id, remark });
    }

    fn is_audited(&self) -> bool {
        self.is_audited
    }

    fn progress(&self, step: Step) {
        tell(&ToHub::Progress { id: self.id, step });
    }

    fn say_asking(&self) {
        tell(&ToHub::Asking(self.id));
    }

    fn await_turn(&self) -> LocalBoxFuture<'_, Result<()>> {
        Box::pin(async {
            let start_by = async { current_socket()?.await_turn(self.id).await };
            match start_by.await {
                Some(start_by) if PageTime(js::now()) <= start_by => Ok(()),
                _ => Err(Code::Timeout
                    .error("The call was dropped after the user approved it. Nothing was changed.")),
            }
        })
    }

    fn request<'a>(
        &'a self,
        service: Service,
        subject: Option<&'a Element>,
    ) -> LocalBoxFuture<'a, Result<()>> {
        Box::pin(self.socket.ask(self.id, service, subject))
    }
}
