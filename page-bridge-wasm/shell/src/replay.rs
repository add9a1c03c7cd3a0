//! Says how a call that names its target by ref, point or grid position would name it in a replay.

use bridge_page::dom::geometry::Point;
use vtable_tools::Call;
use vtable_tools::catalog::ui::{Gesture, Interact, UiCall};
use vtable_tools::remark::Remark;

use crate::bridge::Bridge;

/// None if there is nothing to rename. It must be asked before the call runs, which may move or remove the target.
pub fn remark_on(request: &Call, bridge: &Bridge) -> Option<Remark> {
    match request {
        Call::Ui(UiCall::Interact(Interact {
            action: Gesture::Click,
            x: Some(x),
            y: Some(y),
            analysis_id: Some(analysis),
            ..
        })) => bridge.grids.replay_remark_at(analysis, Point { x: *x, y: *y }),
        Call::Ui(UiCall::Interact(args)) if args.analysis_id.is_none() => {
            bridge_ui::without_refs(args, &bridge.ui)
        }

        _ => bridge.grids.replay_remark(request),
    }
}
