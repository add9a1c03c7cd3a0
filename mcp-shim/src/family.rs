//! The groups of tools that `--tools` chooses among.

use clap::ValueEnum;
use vtable_tools::Tool;

/// The first word of a tool's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Family {
    /// Tabs and the history of edits
    Page,
    /// VTable grids
    Vtable,
    /// The rest of the page
    Ui,
    /// A browser run by the hub
    Browser,
    /// Text documents
    Doc,
    /// Spreadsheets
    Sheet,
}

impl Family {
    pub(crate) fn includes(self, tool: &Tool) -> bool {
        Self::from_str(tool.family(), false) == Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_can_be_selected() {
        for tool in vtable_tools::catalog::all() {
            assert!(Family::value_variants().iter().any(|family| family.includes(tool)), "{}", tool.name);
        }
    }
}
