//! The fields that a page keeps from every tool.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use vtable_tools::{Code, Error};

/// What a result shows in place of something masked.
pub const PLACEHOLDER: &str = "***";

type Path = Vec<String>;

/// A set of dotted paths that only grows, so that nothing can lift it. Its clones grow with it.
#[derive(Clone, Default)]
pub struct Mask(Rc<RefCell<BTreeSet<Path>>>);

impl Mask {
    /// Adds all of `names`, or none if one has an empty key. Returns whether it did.
    pub fn add(&self, names: &[String]) -> bool {
        let paths: Vec<_> = names.iter().map(|name| path_of(name)).collect();
        let are_valid = !paths.iter().flatten().any(String::is_empty);
        if are_valid {
            self.0.borrow_mut().extend(paths);
        }
        are_valid
    }

    pub fn names(&self) -> Vec<String> {
        self.0.borrow().iter().map(|path| path.join(".")).collect()
    }

    /// How many names are masked. What was noted at a smaller size may hold what is masked now.
    pub fn size(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn is_set(&self) -> bool {
        self.size() > 0
    }

    /// Whether a field, named by its dotted path, is masked or lies under one that is.
    pub fn covers(&self, field: &str) -> bool {
        self.0.borrow().iter().any(|masked| runs_through(&path_of(field), masked))
    }

    /// The last key of each masked path, in lower case.
    pub fn last_keys(&self) -> Vec<String> {
        self.0.borrow().iter().filter_map(|path| path.last().cloned()).collect()
    }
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
