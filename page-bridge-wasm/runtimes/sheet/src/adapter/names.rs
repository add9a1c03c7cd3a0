//! Defined names, and the names of functions.

use bridge_page::js::Js;
use vtable_tools::Result;

use super::{Book, Mutations};

/// The scope of a name that holds in every sheet.
const WHOLE_WORKBOOK: &str = "AllDefaultWorkbook";

pub struct DefinedName {
    pub name: String,
    /// Its formula or reference.
    pub text: String,
    /// The id of the only sheet in which it holds.
    pub sheet: Option<String>,
}

impl Book {
    fn stored_names(&self) -> Result<Vec<Js>> {
        let all =
            self.service("univer.formula.defined-names.service")?.call("getDefinedNameMap", (&self.id,))?;
        Ok(all.keys().iter().map(|id| all.at(id)).collect())
    }

    pub fn scoped_names(&self) -> Result<Vec<DefinedName>> {
        let read = |stored: Js| DefinedName {
            name: stored.get("name").text(),
            text: stored.get("formulaOrRefString").text(),
            sheet: stored.get("localSheetId").string().filter(|id| id != WHOLE_WORKBOOK),
        };
        Ok(self.stored_names()?.into_iter().map(read).collect())
    }

    /// Each with its formula or reference.
    pub fn defined_names(&self) -> Result<Vec<(String, String)>> {
        Ok(self.scoped_names()?.into_iter().map(|DefinedName { name, text, .. }| (name, text)).collect())
    }

    pub(super) fn define(&self, id: &str, DefinedName { name, text, sheet }: &DefinedName) -> Result<()> {
        let params = Js::object([
            ("id", id.into()),
            ("name", name.into()),
            ("formulaOrRefString", text.into()),
            ("localSheetId", sheet.as_deref().unwrap_or(WHOLE_WORKBOOK).into()),
        ]);
        self.run("sheet.command.insert-defined-name", params)
    }

    /// The command for it would rewrite the formulas that use each.
    pub(super) fn remove_names(&self) -> Result<()> {
        let each = |id| {
            let copy = |stored: Js| Js::global().get("Object").call("assign", (Js::object([]), stored));
            self.stored_names()?
                .into_iter()
                .map(|stored| self.mutation(id, copy(stored)?))
                .collect::<Result<_>>()
        };
        self.apply(Mutations {
            redo: each("formula.mutation.remove-defined-name")?,
            undo: each("formula.mutation.set-defined-name")?,
        })
    }

    /// Tells whether Univer can calculate a function, named in upper case.
    pub fn function_test(&self) -> Result<impl Fn(&str) -> bool + use<>> {
        let functions = self.service("univer.formula-function.service")?;
        Ok(move |name: &str| functions.call("hasExecutor", (name,)).is_ok_and(|has| has.is_truthy()))
    }
}
