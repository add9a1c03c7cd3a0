//! The options in which a page speaks of single tables: `types`, `keys` and `sources`. They last for the page load.

use bridge_page::bad_option;
use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use vtable_tools::Result;
use vtable_tools::notation::TypeName;

const TYPES: &str = "types";
const KEYS: &str = "keys";
const SOURCES: &str = "sources";
const SOURCE_FUNCTIONS: [&str; 5] = ["fetchPage", "goTo", "page", "insert", "remove"];

/// Checks one table's value, and returns what is kept of it.
type Check = fn(&str, &Js) -> Result<Js>;

fn is_map(value: &Js) -> bool {
    value.is_object() && !value.is_array() && !value.is_function()
}

/// Takes the options of `attachBridge`, all or none.
pub fn declare_tables(options: &Js) -> Result<()> {
    let kinds: [(_, Check); 3] = [(TYPES, check_types), (KEYS, check_key), (SOURCES, check_source)];
    let mut checked = Vec::new();
    for (name, check) in kinds {
        let option = options.get(name);
        if !option.is_nullish() && !is_map(&option) {
            check("", &Js::UNDEFINED)?;
        }
        for table in option.keys() {
            checked.push((name, table.to_lowercase(), check(&table, &option.at(&table))?));
        }
    }
    checked
        .into_iter()
        .try_for_each(|(name, table, value)| declared(name).call("set", (table, value)).map(drop))
}

/// A `Map` by table name, in lower case.
fn declared(option: &'static str) -> Js {
    persistent::get_or(option, || Js::global().get("Map").construct(()).unwrap_or_default())
}

fn check_types(table: &str, types: &Js) -> Result<Js> {
    if !is_map(types) {
        return Err(bad_option("takes `types` by table and field, such as { t1: { amount: \"number\" } }"));
    }
    let entry = |field: String| {
        let word = types.at(&field).text();
        word.parse::<TypeName>()
            .map_err(|why| bad_option(&format!("can't take `types.{table}.{field}`: {why}")))?;
        Ok(Js::from_iter([field, word]))
    };
    types.keys().into_iter().map(entry).collect()
}

fn check_key(_: &str, key: &Js) -> Result<Js> {
    let fields = if key.is_array() {
        key.items().map(|field| field.string()).collect()
    } else {
        key.string().map(|field| vec![field])
    };
    let fields = fields.filter(|fields: &Vec<_>| !fields.is_empty());
    fields
        .map(Js::from_iter)
        .ok_or_else(|| bad_option("takes `keys` by table, such as { orders: [\"no\", \"line\"] }"))
}

fn check_source(_: &str, source: &Js) -> Result<Js> {
    let is_known = |name: &String| {
        SOURCE_FUNCTIONS.contains(&name.as_str())
            && (source.at(name).is_function() || source.at(name).is_nullish())
    };
    if is_map(source) && source.keys().iter().all(is_known) {
        return Ok(source.clone());
    }
    Err(bad_option(&format!(
        "takes `sources` by table, each with some of the functions {}",
        SOURCE_FUNCTIONS.join(", ")
    )))
}

/// What the page has said of one table, under any of its names.
#[derive(Clone)]
pub struct TableOptions {
    pub types: Vec<(String, TypeName)>,
    pub key: Vec<String>,
    /// Undefined if it gave none.
    pub source: Js,
}

impl TableOptions {
    pub fn of<'a>(names: impl Iterator<Item = &'a String> + Clone) -> Self {
        let all = |option| {
            names
                .clone()
                .filter_map(move |name| declared(option).call("get", (name.to_lowercase(),)).ok()?.present())
        };
        let entries = all(TYPES).flat_map(|types| types.items());
        Self {
            types: entries
                .filter_map(|entry| Some((entry.at(0).text(), entry.at(1).text().parse().ok()?)))
                .collect(),
            key: all(KEYS).take(1).flat_map(|key| key.items()).map(|field| field.text()).collect(),
            source: all(SOURCES).next().unwrap_or_default(),
        }
    }
}
