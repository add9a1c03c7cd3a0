//! What the user is shown of a call, beside its arguments.

use vtable_tools::catalog::cell::CellCall;
use vtable_tools::catalog::page::BridgeCall;
use vtable_tools::catalog::ui::UiCall;
use vtable_tools::catalog::vtable::VtableCall;
use vtable_tools::{Call, Result};

use crate::bridge::Bridge;
use crate::history::{Preview, Row};
use crate::js::Js;
use crate::turn::Turn;
use crate::value::Value;
use crate::vtable::act::proposal::of_cell;
use crate::vtable::act::target::CellName;
use crate::vtable::catalog::Page;
use crate::{page_tools, ui};

#[derive(Clone, Default, PartialEq)]
pub struct Proposal {
    /// What the call is aimed at, a line for each thing.
    pub targets: Vec<String>,
    /// The first [`ROWS_SHOWN`](crate::history::ROWS_SHOWN) changes.
    pub rows: Vec<Row>,
    pub changes: usize,
    /// These are not shown, but an approval holds only while they stay the same.
    pub elements: Vec<Js>,
    pub values: Vec<(String, Value)>,
}

pub fn is_made_by_handler(call: &Call) -> bool {
    matches!(call, Call::Vtable(VtableCall::Edit(_)) | Call::Doc(_) | Call::Sheet(_))
}

/// A call that would be refused for its target is refused here, and the user is not troubled.
pub async fn of(call: &Call, bridge: &Bridge, turn: &Turn) -> Result<Proposal> {
    let mut proposal = match call {
        Call::Page(BridgeCall::History(args)) => {
            let (edit, Preview { rows, changes }) = bridge.history.preview(args)?;
            Proposal { rows, changes, values: vec![(edit, Value::Null)], ..Proposal::default() }
        }
        Call::Page(BridgeCall::CallTool(args)) => page_tools::proposal(args, bridge)?,
        Call::Cell(CellCall::CellClick(args)) => of_cell(bridge, &CellName::of(&args.cell), None)?,
        Call::Cell(CellCall::CellType(args)) => of_cell(bridge, &CellName::of(&args.cell), Some(&args.text))?,
        Call::Cell(CellCall::DropFiles(args)) => of_cell(bridge, &CellName::of(&args.cell), None)?,
        Call::Ui(UiCall::Interact(args)) => ui::proposal(args, bridge).await?,
        Call::Vtable(VtableCall::View(args)) => {
            let table = Page::new(&bridge.tables).table(args.table.as_deref())?;
            Proposal { targets: vec![table.name.clone()], ..Proposal::default() }
        }
        _ => Proposal::default(),
    };
    proposal.targets.extend(turn.transfer.iter().flat_map(|transfer| transfer.file_names()));
    Ok(proposal)
}
