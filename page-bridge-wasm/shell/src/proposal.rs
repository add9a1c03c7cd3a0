//! What the user is shown of a call, beside its arguments.

use bridge_engine::value::Value;
use bridge_page::call::CallContext;
use bridge_page::consent::{self, Proposal};
use vtable_tools::catalog::page::BridgeCall;
use vtable_tools::catalog::ui::UiCall;
use vtable_tools::catalog::vtable::VtableCall;
use vtable_tools::{Call, Result};

use crate::bridge::Bridge;

/// Asks about a call by its target, unless its handler will, once it knows the changes.
pub async fn obtain_consent(request: &Call, bridge: &Bridge, call: &CallContext) -> Result<()> {
    match request {
        Call::Vtable(VtableCall::Edit(_)) | Call::Doc(_) | Call::Sheet(_) => Ok(()),
        _ => consent::obtain(call, async || propose(request, bridge, call).await).await,
    }
}

/// A call that would be refused for its target is refused here, and the user is not troubled.
async fn propose(request: &Call, bridge: &Bridge, call: &CallContext) -> Result<Proposal> {
    let mut proposal = match request {
        Call::Page(BridgeCall::History(args)) => {
            let (edit, preview) = bridge.history.preview(args)?;
            Proposal { values: vec![(edit, Value::Null)], ..preview.into() }
        }
        Call::Page(BridgeCall::CallTool(args)) => {
            bridge_page_tools::proposal(args, &bridge.attachments.tools())?
        }

        Call::Ui(UiCall::Interact(args)) => bridge_ui::proposal(args, &bridge.ui).await?,
        _ => bridge.grids.proposal(request)?,
    };
    proposal.targets.extend(call.transfer.iter().flat_map(|transfer| transfer.file_names()));
    Ok(proposal)
}
