//! What the user is shown of a call, beside its arguments.

use vtable_tools::catalog::cell::CellCall;
use vtable_tools::catalog::page::BridgeCall;
use vtable_tools::catalog::ui::UiCall;
use vtable_tools::catalog::vtable::VtableCall;
use vtable_tools::{Call, Result};

use crate::bridge::Bridge;
use crate::history::{Difference, Place, What};
use crate::js::Js;
use crate::turn::Turn;
use crate::value::Value;
use crate::vtable::act::proposal::of_cell;
use crate::vtable::act::target::CellName;
use crate::vtable::catalog::Page;
use crate::{page_tools, ui};

pub const ROWS_SHOWN: usize = 200;

#[derive(Clone, Default, PartialEq)]
pub struct Proposal {
    /// What the call is aimed at, a line for each thing.
    pub targets: Vec<String>,
    /// The first [`ROWS_SHOWN`] changes.
    pub rows: Vec<Row>,
    pub changes: usize,
    /// These are not shown, but an approval holds only while they stay the same.
    pub elements: Vec<Js>,
    pub values: Vec<(String, Value)>,
}

/// One line of a before-and-after table. A side is None where the thing does not exist.
#[derive(Clone, PartialEq)]
pub struct Row {
    pub place: String,
    pub field: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Row {
    pub fn reversed(self) -> Self {
        Self { before: self.after, after: self.before, ..self }
    }
}

impl From<Difference> for Row {
    fn from(Difference { place, what }: Difference) -> Self {
        let (place, name) = match place {
            Place::Record { table, key, .. } => (format!("{table} · {}", key.to_text()), key.to_text()),
            Place::Cells { sheet, range: Some(range) } => (format!("{sheet}!{range}"), range),
            Place::Cells { sheet: name, .. } | Place::Node { r#type: name, .. } => (name.clone(), name),
        };
        let content = |value: Option<Value>| Some(value.map_or(name, |value| value.to_text()));
        let (field, before, after) = match what {
            What::Changed { field, before, after } => (field, Some(before.to_text()), Some(after.to_text())),
            What::Inserted { after, .. } => (None, None, content(after)),
            What::Deleted { before, .. } => (None, content(before), None),
        };
        Self { place, field: field.unwrap_or_default(), before, after }
    }
}

pub fn is_made_by_handler(call: &Call) -> bool {
    matches!(call, Call::Vtable(VtableCall::Edit(_)) | Call::Doc(_) | Call::Sheet(_))
}

/// A call that would be refused for its target is refused here, and the user is not troubled.
pub async fn of(call: &Call, bridge: &Bridge, turn: &Turn) -> Result<Proposal> {
    let mut proposal = match call {
        Call::Page(BridgeCall::History(args)) => bridge.history.proposal(args)?,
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
