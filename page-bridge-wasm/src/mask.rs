//! The fields that the page has masked. A mask lasts for the page load and only grows, so that no later attachment
//! and no detach can lift it. `vtable::adapter::Veil` applies it to a grid.

use std::cell::RefCell;

use js_sys::Symbol;
use vtable_tools::{Code, Error, Result};

use crate::attachment::bad_option;
use crate::compact::SortOn;
use crate::js::Js;
use crate::recovery::kept;

/// What stands in a result for something masked.
pub const STAND_IN: &str = "***";

/// A page can overwrite `length`, which counts its frames.
const MAX_WINDOWS: usize = 2000;

type Path = Vec<String>;

thread_local!(static PATHS: RefCell<Vec<Path>> = RefCell::default());

/// Takes the `mask` option.
pub fn extend(option: &Js) -> Result<()> {
    let path = |name: Js| Some(path_of(&name.string()?)).filter(|path| !path.iter().any(String::is_empty));
    let paths = option.items().map(path).collect::<Option<Vec<_>>>();
    let paths = paths.filter(|_| option.is_array() || option.is_nullish()).ok_or_else(|| {
        bad_option("takes `mask` as an array of field names, such as [\"salary\", \"bank.account\"]")
    })?;
    let before = size();
    PATHS.with_borrow_mut(|all| {
        all.extend(paths);
        all.sort_on(Path::clone);
        all.dedup();
    });
    if size() > before {
        kept::set("mask", names());
    }
    Ok(())
}

fn names() -> Js {
    PATHS.with_borrow(|all| all.iter().map(|path| path.join(".")).collect())
}

/// Lets the other bridges of this origin know of the mask.
pub fn publish() -> Result<()> {
    adopt_others();
    Js::global().put(shared_key(), names())
}

/// A frame that attached before the page around it has a bridge of its own, and both see the same tables.
pub fn adopt_others() {
    let mut windows = vec![Js::global().get("top"), Js::global()];
    for _ in 0..MAX_WINDOWS {
        let Some(window) = windows.pop() else { break };
        extend(&window.at(shared_key())).ok();
        windows.extend(window.items().take(MAX_WINDOWS));
    }
}

fn shared_key() -> Symbol {
    Symbol::for_("vtable-bridge.mask")
}

/// How many names are masked. What was noted at a smaller size may hold what is masked now.
pub fn size() -> usize {
    PATHS.with_borrow(Vec::len)
}

pub fn is_set() -> bool {
    size() > 0
}

/// Whether a field, named by its dotted path, is masked or lies under one that is.
pub fn covers(field: &str) -> bool {
    PATHS.with_borrow(|all| all.iter().any(|masked| runs_through(&path_of(field), masked)))
}

/// The last key of each masked path, in lower case.
pub fn last_keys() -> Vec<String> {
    PATHS.with_borrow(|all| all.iter().filter_map(|path| path.last().cloned()).collect())
}

pub fn refusal(what: &str) -> Error {
    Code::Denied.error(format!("{what} is masked by the page: no tool reads, changes or presses it."))
}

fn path_of(name: &str) -> Path {
    name.split('.').map(|key| key.trim().to_lowercase()).collect()
}

/// Positions in arrays need not be named: `jobs.pay` masks `jobs.0.pay`.
fn runs_through(path: &[String], masked: &[String]) -> bool {
    let keys: Path = path.iter().filter(|key| key.parse::<usize>().is_err()).cloned().collect();
    [path, &keys].iter().any(|path| path.windows(masked.len().max(1)).any(|run| run == masked))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_masks_whole_keys_at_any_depth() {
        for (masked, field, expected) in [
            ("salary", "Salary", true),
            ("salary", "pay.salary", true),
            ("pay", "pay.bonus", true),
            ("jobs.pay", "jobs.0.pay", true),
            ("2", "2", true),
            ("pay.salary", "pay.bonus", false),
            ("pay.salary", "salary", false),
            ("pay", "payday", false),
        ] {
            assert_eq!(runs_through(&path_of(field), &path_of(masked)), expected, "{masked} on {field}");
        }
    }
}
