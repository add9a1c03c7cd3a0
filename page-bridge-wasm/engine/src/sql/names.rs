//! Gives each field an SQL name of its own. SQLite ignores letter case, and some names are taken.

use std::collections::HashSet;

pub const TEXT_SUFFIX: &str = "$text";

pub struct Names(HashSet<String>);

impl Names {
    pub fn besides<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        Self(taken.into_iter().map(str::to_ascii_lowercase).collect())
    }

    /// `wanted`, or with a number after it if that or its `$text` column would clash.
    pub fn claim(&mut self, wanted: &str) -> String {
        let wanted = wanted.replace('\0', "");
        let mut name = wanted.clone();
        for number in 2.. {
            let forms = [name.to_ascii_lowercase(), name.to_ascii_lowercase() + TEXT_SUFFIX];
            if !name.is_empty() && !forms.iter().any(|form| self.0.contains(form)) {
                self.0.extend(forms);
                break;
            }
            name = format!("{wanted}_{number}");
        }
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clashing_names_are_numbered() {
        let mut names = Names::besides(["_row"]);
        let claimed = ["id", "ID", "id_2", "_row", "id$text", "", "仓库"].map(|wanted| names.claim(wanted));
        assert_eq!(claimed, ["id", "ID_2", "id_2_2", "_row_2", "id$text_2", "_2", "仓库"]);
    }
}
