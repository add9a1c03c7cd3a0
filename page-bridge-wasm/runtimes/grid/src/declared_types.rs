//! The `types` option, by which a page says what its columns mean. It lasts for the page load.

use bridge_page::bad_option;
use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use vtable_tools::Result;
use vtable_tools::notation::TypeName;

/// A list of `[table, field, type]`.
const DECLARED: &str = "declaredTypes";

pub fn declare_types(option: &Js) -> Result<()> {
    let is_map = |value: &Js| value.is_object() && !value.is_array();
    let is_valid = option.is_nullish()
        || (is_map(option) && option.keys().iter().all(|table| is_map(&option.at(table))));
    if !is_valid {
        return Err(bad_option("takes `types` by table and field, such as { t1: { amount: \"number\" } }"));
    }
    let mut all: Vec<_> = persistent::get(DECLARED).items().collect();
    for table in option.keys() {
        all.retain(|entry| !entry.at(0).text().eq_ignore_ascii_case(&table));
        for field in option.at(&table).keys() {
            let word = option.at(&table).at(&field).text();
            word.parse::<TypeName>()
                .map_err(|why| bad_option(&format!("can't take `types.{table}.{field}`: {why}")))?;
            all.push(Js::from_iter([&table, &field, &word]));
        }
    }
    persistent::set(DECLARED, Js::from_iter(all));
    Ok(())
}

/// For the table that has these names.
pub fn declared_for(names: &[&String]) -> Vec<(String, TypeName)> {
    let is_own = |entry: &Js| names.iter().any(|name| entry.at(0).text().eq_ignore_ascii_case(name));
    persistent::get(DECLARED)
        .items()
        .filter(is_own)
        .filter_map(|entry| Some((entry.at(1).text(), entry.at(2).text().parse().ok()?)))
        .collect()
}
