//! Which values a cell's editor would let a user enter. AG Grid's editors check only while they are open, so their
//! rules are applied here from their parameters.

use bridge_engine::grid::Verdict;
use bridge_engine::value::Value;
use bridge_grid::{EditorInfo, EditorKind};
use bridge_page::js::Js;
use bridge_records::value_of;
use vtable_tools::{Code, Error, Result, clip};

use crate::columns::id_of;
use crate::{AgGrid, loops, merged};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    LargeText,
    Number,
    Date,
    DateString,
    Checkbox,
    Select,
    Custom,
}

/// Each with the module that it needs.
const PROVIDED: [(&str, Kind, &str); 9] = [
    ("agCellEditor", Kind::Text, "TextEditor"),
    ("agTextCellEditor", Kind::Text, "TextEditor"),
    ("agLargeTextCellEditor", Kind::LargeText, "LargeTextEditor"),
    ("agNumberCellEditor", Kind::Number, "NumberEditor"),
    ("agDateCellEditor", Kind::Date, "DateEditor"),
    ("agDateStringCellEditor", Kind::DateString, "DateEditor"),
    ("agCheckboxCellEditor", Kind::Checkbox, "CheckboxEditor"),
    ("agSelectCellEditor", Kind::Select, "SelectEditor"),
    ("agRichSelectCellEditor", Kind::Select, "RichSelect"),
];
const LARGE_TEXT_LENGTH: usize = 200;
/// The methods by which an editor of the app's own refuses a value.
const REFUSING_METHODS: [&str; 2] = ["getValidationErrors", "isCancelAfterEnd"];
const TYPE_INSTEAD: &str = "vtable_cell_type enters text as the user does.";

pub struct Editor<'a> {
    grid: &'a AgGrid,
    column: Js,
    node: Js,
    kind: Kind,
    module: &'static str,
    /// The app's own class or component, if it is one.
    component: Js,
    /// What the editor would be given.
    params: Js,
}

fn invalid(why: String) -> Error {
    Code::InvalidValue.error(why)
}

impl<'a> Editor<'a> {
    pub fn of(grid: &'a AgGrid, column: &Js, node: &Js) -> Result<Self> {
        let (definition, cell) = (column.get("colDef"), loops::cell_params(&grid.beans(), column, node)?);
        cell.set("value", grid.value_in(column, node)?)?;
        cell.set("rowIndex", node.get("rowIndex"))?;
        let resolve = |own: Js| if own.is_function() { own.apply(&Js::UNDEFINED, (&cell,)) } else { Ok(own) };
        let chosen = resolve(definition.get("cellEditorSelector"))?;
        let given = chosen.get("component").or_else(|| definition.get("cellEditor"));
        let name = if given.is_truthy() { given.string() } else { Some("agCellEditor".into()) };
        let registered = name.as_ref().map(|name| grid.option("components").at(name)).and_then(Js::present);
        let provided =
            PROVIDED.iter().find(|(own, ..)| registered.is_none() && Some(*own) == name.as_deref());
        let (kind, module) =
            provided.map_or((Kind::Custom, "CustomEditor"), |(_, kind, module)| (*kind, *module));
        let params =
            merged(&merged(&cell, &resolve(definition.get("cellEditorParams"))?)?, &chosen.get("params"))?;
        let (column, node, component) = (column.clone(), node.clone(), registered.unwrap_or(given));
        Ok(Self { grid, column, node, kind, module, component, params })
    }

    pub fn check_registered(&self) -> Result<()> {
        // A checkbox is ticked in its cell, with no editor.
        if self.kind == Kind::Checkbox || self.grid.has_module(self.module) {
            return Ok(());
        }
        Err(Code::NotEditable.error(format!(
            "The app has not registered AG Grid's {}Module, which this cell needs.",
            self.module
        )))
    }

    pub fn options(&self) -> Option<Vec<Value>> {
        let values = self.params.get("values");
        (matches!(self.kind, Kind::Select | Kind::Custom) && values.is_array())
            .then(|| values.items().map(|value| value_of(&value)).collect())
    }

    /// Whether it is the app's own, and has no list of values to go by.
    pub fn is_opaque(&self) -> bool {
        self.kind == Kind::Custom && self.options().is_none()
    }

    pub fn info(&self) -> EditorInfo {
        let kind = match self.kind {
            Kind::Select => EditorKind::List,
            Kind::Custom => EditorKind::Custom,
            _ => EditorKind::Input,
        };
        EditorInfo { kind, options: self.options() }
    }

    pub fn validate(&self, value: &Js) -> Result<Verdict> {
        let plain = value_of(value);
        if self.has_hidden_rules() {
            return Err(Code::Unsupported.error(format!(
                "The cell's editor knows which values it takes only once it is open. {TYPE_INSTEAD}"
            )));
        }
        if self.grid.is_on("enableCellExpressions") && plain.to_text().starts_with('=') {
            return Err(invalid("This grid would run text that begins with = as JavaScript.".into()));
        }
        // The Delete key clears any cell.
        if let Some(options) =
            self.options().filter(|options| !value.is_nullish() && !options.contains(&plain))
        {
            return Ok(Verdict::NotAmong(options));
        }
        if self.grid.bean("dataTypeSvc").call_if_present("checkType", (&self.column, value))? == Js::of(false)
        {
            let data_type = self.column.get("colDef.cellDataType").text();
            return Err(invalid(format!("{plain} is not of the column's data type, {data_type}.")));
        }
        self.check_fits(value, &plain)?;
        self.check_parsed(value, &plain)?;
        let errors = self.cell_errors(value)?.into_iter().chain(self.row_errors(value)?).collect::<Vec<_>>();
        match &errors[..] {
            [] => Ok(Verdict::Accepted),
            // The app's words may quote a masked value.
            _ if bridge_page::mask::of_page().is_set() => Ok(Verdict::Refused),
            _ => Err(invalid(format!("The editor refuses {plain}: {}", clip(&errors.join(" "), 300)))),
        }
    }

    /// A minifier keeps the names of methods, and a React component's are in its source.
    fn has_hidden_rules(&self) -> bool {
        let own = &self.component;
        let refuses = |method: &str| {
            own.get("prototype").has(method)
                || [own.clone(), own.get("render"), own.get("type"), own.get("type.render"), own.get("setup")]
                    .iter()
                    .any(|code| code.is_function() && code.text().contains(method))
        };
        match self.kind {
            Kind::Select => self.options().is_none(),
            Kind::Custom => REFUSING_METHODS.into_iter().any(refuses),
            _ => false,
        }
    }

    /// What the input itself would cut off.
    fn check_fits(&self, value: &Js, plain: &Value) -> Result<()> {
        let given = self.params.get("maxLength").index();
        let longest = match self.kind {
            Kind::Text => given,
            Kind::LargeText => given.filter(|length| *length > 0).or(Some(LARGE_TEXT_LENGTH)),
            _ => None,
        };
        if let Some(longest) = longest.filter(|longest| plain.to_text().encode_utf16().count() > *longest) {
            return Err(invalid(format!("The editor takes at most {longest} characters.")));
        }
        let is_finer = |places: &usize| {
            value.number().is_some_and(|own| format!("{own:.0$}", (*places).min(20)).parse() != Ok(own))
        };
        match self.params.get("precision").index().filter(|_| self.kind == Kind::Number).filter(is_finer) {
            Some(places) => {
                Err(invalid(format!("The editor takes at most {places} decimal place(s). Use round().")))
            }
            None => Ok(()),
        }
    }

    /// A parser may convert units or refuse, so the value must be one that it makes of the value's own text.
    fn check_parsed(&self, value: &Js, plain: &Value) -> Result<()> {
        let is_typed = matches!(self.kind, Kind::Text | Kind::LargeText | Kind::Number | Kind::DateString);
        if !is_typed || !self.column.get("colDef.valueParser").is_truthy() {
            return Ok(());
        }
        let (values, text) = (self.grid.bean("valueSvc"), plain.to_text());
        let parse = |text: &str| {
            let parsed =
                values.call("parseValue", (&self.column, &self.node, text, self.params.get("value")));
            parsed.map(|parsed| value_of(&parsed))
        };
        let parsed = parse(&text)?;
        let displayed = || values.call("formatValue", (&self.column, &self.node, value)).ok()?.string();
        if parsed.to_text() == text
            || displayed().is_some_and(|own| parse(&own).is_ok_and(|own| own == *plain))
        {
            return Ok(());
        }
        let result =
            if bridge_page::mask::of_page().is_set() { "another value".into() } else { parsed.to_string() };
        Err(invalid(format!("The column's parser turns {plain} into {result}. {TYPE_INSTEAD}")))
    }

    /// The app's `getValidationErrors` is shown the editor's own, and has the last word.
    fn cell_errors(&self, value: &Js) -> Result<Vec<String>> {
        let own = self.range_errors(value)?;
        let Some(check) = self.params.get("getValidationErrors").present() else { return Ok(own) };
        let own = if own.is_empty() { Js::NULL } else { own.into_iter().collect() };
        let params = Js::object([
            ("value", value.into()),
            ("internalErrors", own.into()),
            ("cellEditorParams", (&self.params).into()),
        ]);
        Ok(check.apply(&Js::UNDEFINED, (params,))?.items().map(|error| error.text()).collect())
    }

    fn range_errors(&self, value: &Js) -> Result<Vec<String>> {
        let data_types = self.grid.bean("dataTypeSvc");
        let position = match self.kind {
            _ if value.is_nullish() => None,
            Kind::Number => value.number(),
            Kind::DateString if data_types.is_object() => {
                let parser = data_types.call("getDateParserFunction", (&self.column,))?;
                time_of(&parser.apply(&Js::UNDEFINED, (value,))?)
            }
            Kind::Date | Kind::DateString => time_of(value),
            _ => None,
        };
        let beyond = |name: &'static str, words: &str, is_beyond: fn(&f64, &f64) -> bool| {
            let bound = self.params.get(name).present()?;
            let limit = if self.kind == Kind::Number { bound.text().parse().ok() } else { time_of(&bound) };
            is_beyond(&position?, &limit?).then(|| format!("It must be at {words} {}.", value_of(&bound)))
        };
        Ok(beyond("min", "least", f64::lt).into_iter().chain(beyond("max", "most", f64::gt)).collect())
    }

    fn row_errors(&self, value: &Js) -> Result<Vec<String>> {
        let (grid, node) = (self.grid, &self.node);
        let check = grid.bean("gos").call("getCallback", ("getFullRowEditValidationErrors",))?.present();
        let Some(check) = check.filter(|_| grid.edits_whole_rows()) else { return Ok(Vec::new()) };
        let state = |column: Js| {
            let old = grid.value_in(&column, node)?;
            Ok(Js::object([
                ("colId", id_of(&column).into()),
                ("rowIndex", node.get("rowIndex").into()),
                ("rowPinned", node.get("rowPinned").into()),
                ("newValue", if column == self.column { value } else { &old }.into()),
                ("oldValue", old.into()),
                ("column", column.into()),
            ]))
        };
        let edited = grid.displayed_columns().items().filter(|column| grid.editor_at(column, node).is_ok());
        let params = Js::object([("editorsState", edited.map(state).collect::<Result<Js>>()?.into())]);
        Ok(check.apply(&Js::UNDEFINED, (params,))?.items().map(|error| error.text()).collect())
    }
}

/// Of a `Date` or of ISO 8601 text. The editors take a day to begin at local midnight.
fn time_of(date: &Js) -> Option<f64> {
    let local = |text: String| Js::of(if text.len() == 10 { text + "T00:00" } else { text });
    let date =
        Js::global().get("Date").construct((date.string().map_or_else(|| date.clone(), local),)).ok()?;
    date.call("getTime", ()).ok()?.number()
}
