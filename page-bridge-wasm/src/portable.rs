//! Says how a call that names its target by ref, point or grid position would name it in a replay.

use vtable_tools::Call;
use vtable_tools::catalog::cell::CellCall;
use vtable_tools::catalog::ui::{Gesture, Interact, UiCall};
use vtable_tools::catalog::vtable::VtableCall;
use vtable_tools::remark::Remark;

use crate::bridge::Bridge;
use crate::dom::geometry::Point;
use crate::ui::portable::without_refs;
use crate::vtable::act::portable::{of_cell, of_point, of_view};
use crate::vtable::act::target::CellName;

/// None if there is nothing to rename. It must be asked before the call runs, which may move or remove the target.
pub fn remark_on(call: &Call, bridge: &Bridge) -> Option<Remark> {
    match call {
        Call::Ui(UiCall::Interact(Interact {
            action: Gesture::Click,
            x: Some(x),
            y: Some(y),
            analysis_id: Some(analysis),
            ..
        })) => of_point(bridge, analysis, Point { x: *x, y: *y }),
        Call::Ui(UiCall::Interact(args)) if args.analysis_id.is_none() => without_refs(args, bridge),
        Call::Cell(CellCall::CellInfo(args)) => of_cell(bridge, &CellName::of(&args.cell)),
        Call::Cell(CellCall::CellClick(args)) => of_cell(bridge, &CellName::of(&args.cell)),
        Call::Cell(CellCall::CellType(args)) => of_cell(bridge, &CellName::of(&args.cell)),
        Call::Cell(CellCall::DropFiles(args)) => of_cell(bridge, &CellName::of(&args.cell)),
        Call::Cell(CellCall::Screenshot(args)) if args.path.is_saved => {
            of_cell(bridge, &CellName::of(&args.cell))
        }
        Call::Vtable(VtableCall::View(args)) => of_view(bridge, args),
        _ => None,
    }
}
