//! AG Grid's columns as the engine's.

use bridge_engine::grid::{Accessor, GridColumn, Handle, Place};
use bridge_page::js::Js;

use crate::{AgGrid, ask};

/// What stands behind an [`Accessor::Computed`].
#[derive(PartialEq)]
pub struct Reader {
    pub column: Js,
    pub is_formatted: bool,
}

/// The data types whose own formatter shows a value as it is.
const PLAIN_TYPES: [&str; 5] = ["number", "bigint", "boolean", "dateString", "dateTimeString"];

impl AgGrid {
    /// In screen order.
    pub fn displayed_columns(&self) -> Js {
        self.bean("visibleCols.allCols")
    }

    pub fn column_at(&self, col: usize) -> Js {
        self.displayed_columns().item(col)
    }

    pub fn col_of(&self, column: &Js) -> Option<usize> {
        self.displayed_columns().call("indexOf", (column,)).ok()?.index()
    }

    pub fn all_columns(&self) -> Js {
        self.bean("colModel.colsList").or_else(|| self.ask("colModel", "getCols"))
    }

    /// The displayed ones, then the hidden ones.
    pub fn placed_columns(&self) -> Vec<(Js, Place)> {
        let displayed =
            self.displayed_columns().items().enumerate().map(|(col, own)| (own, Place::Line(col)));
        let hidden = self.all_columns().items().filter(|column| self.col_of(column).is_none());
        displayed.chain(hidden.map(|column| (column, Place::Hidden))).collect()
    }

    /// None for one that shows no value, such as a column of buttons.
    pub fn described(&self, column: Js, place: Place) -> Option<GridColumn> {
        let accessor = accessor_of(&column)?;
        Some(GridColumn {
            format: self.has_format(&column).then(|| computed(&column, true)),
            key: ["colDef.colId", "colDef.field"].into_iter().find_map(|path| column.get(path).string()),
            title: self.title_of(&column),
            group: group_titles(&column).into_iter().filter(|title| !title.is_empty()).collect(),
            ..GridColumn::new(accessor, place, Handle::new(column))
        })
    }

    pub fn title_of(&self, column: &Js) -> String {
        let title = self.bean("colNames").call("getDisplayNameForColumn", (column, "header"));
        title.ok().and_then(|title| title.string()).unwrap_or_default()
    }

    /// Its title, or else its id.
    pub fn name_of(&self, column: &Js) -> String {
        Some(self.title_of(column)).filter(|title| !title.is_empty()).unwrap_or_else(|| id_of(column).text())
    }

    pub fn has_format(&self, column: &Js) -> bool {
        let (formatter, data_type) = (column.get("colDef.valueFormatter"), column.get("colDef.cellDataType"));
        let is_data_types = || {
            let own = self.bean("dataTypeSvc").call("getDataTypeDefinition", (column,)).unwrap_or_default();
            PLAIN_TYPES.contains(&&*data_type.text())
                && !self.option("dataTypeDefinitions").has(&data_type)
                && [own.get("groupSafeValueFormatter"), own.get("valueFormatter")].contains(&formatter)
        };
        (formatter.is_truthy() && !is_data_types())
            || column.get("colDef.refData").is_truthy()
            || self.is_on("enableCellExpressions")
    }
}

fn computed(column: &Js, is_formatted: bool) -> Accessor {
    Accessor::Computed(Handle::new(Reader { column: column.clone(), is_formatted }))
}

pub fn accessor_of(column: &Js) -> Option<Accessor> {
    if column.get("colDef.valueGetter").is_truthy() {
        return Some(computed(column, false));
    }
    let field = column.get("colDef.field").string().filter(|field| !field.is_empty())?;
    Some(match ask(column, "isFieldContainsDots").is_truthy() {
        true => Accessor::Path(field.split('.').map(String::from).collect()),
        false => Accessor::Key(field),
    })
}

pub fn id_of(column: &Js) -> Js {
    column.get("colId")
}

/// The groups above a column by `parent`, a method of theirs and of its, from the top.
pub fn groups_above(column: &Js, parent: &'static str) -> Vec<Js> {
    let above = |child: &Js| ask(child, parent).present();
    let mut groups: Vec<_> = std::iter::successors(above(column), above).collect();
    groups.reverse();
    groups
}

/// One for each header row above the column's own. It is empty where the column has no group.
pub fn group_titles(column: &Js) -> Vec<String> {
    let title = |group: &Js| {
        let name = ask(group, "getColGroupDef").get("headerName").string();
        name.filter(|_| !ask(group, "isPadding").is_truthy()).unwrap_or_default()
    };
    groups_above(column, "getOriginalParent").iter().map(title).collect()
}
