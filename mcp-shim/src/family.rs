//! The groups of tools that `--tools` chooses among.

use clap::ValueEnum;
use vtable_tools::{Code, Result, Tool, catalog, clip};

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
    /// What is offered unless the user chooses.
    pub const DEFAULTS: &str = "page,vtable,ui,browser";

    /// Reads names that are separated by commas.
    pub fn list(names: &str) -> Result<Vec<Self>> {
        let unknown = |name: &str| {
            let known = Self::value_variants().iter().filter_map(Self::to_possible_value);
            let known: Vec<_> = known.map(|family| family.get_name().to_owned()).collect();
            Code::BadArguments.error(format!(
                "`{}` is not a family of tools. Choose among: {}.",
                clip(name, 60),
                known.join(", ")
            ))
        };
        names.split(',').map(|name| Self::from_str(name, false).map_err(|_| unknown(name))).collect()
    }

    /// In the order that clients list them.
    pub fn tools_of(families: &[Self]) -> impl Iterator<Item = &'static Tool> {
        catalog::all().filter(|tool| families.iter().any(|family| family.includes(tool)))
    }

    fn includes(self, tool: &Tool) -> bool {
        Self::from_str(tool.family(), false) == Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_can_be_selected() {
        for tool in catalog::all() {
            assert!(Family::value_variants().iter().any(|family| family.includes(tool)), "{}", tool.name);
        }
    }
}
