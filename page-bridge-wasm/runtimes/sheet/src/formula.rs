//! What a formula names, as far as its text tells.

use std::collections::BTreeSet;

use super::address::{Area, split_sheet};

/// Functions that fetch, or make a link that can carry data away, in Univer or in whatever opens an export.
const NETWORK: [&str; 16] = [
    "CALL",
    "DDE",
    "DETECTLANGUAGE",
    "GOOGLEFINANCE",
    "GOOGLETRANSLATE",
    "HYPERLINK",
    "IMAGE",
    "IMPORTDATA",
    "IMPORTFEED",
    "IMPORTHTML",
    "IMPORTRANGE",
    "IMPORTXML",
    "RTD",
    "STOCKHISTORY",
    "TRANSLATE",
    "WEBSERVICE",
];
pub const EXTERNAL_LINK: &str = "a link to another file";
const COMPUTE_REFERENCES: [&str; 3] = ["INDIRECT", "OFFSET", "EVALUATE"];
/// They stretch one range to the size of another.
const STRETCH: [&str; 3] = ["SUMIF", "AVERAGEIF", "LOOKUP"];

#[derive(Debug, Default)]
pub struct Formula {
    /// Functions and names, in upper case, with and without prefixes such as `_xlfn.`.
    pub words: BTreeSet<String>,
    /// Each with its sheet, if it names one.
    pub references: Vec<(Option<String>, Area)>,
    /// It has a reference that can't be read from its text: `A1:INDEX(…)`, `A1#` or `Table[Column]`.
    is_opaque: bool,
    /// It links to another file or program.
    is_external: bool,
}

impl Formula {
    pub fn scan(text: &str) -> Self {
        let mut formula = Self::default();
        formula.read(text, true);
        formula.read(text, false);
        // Where quotes nest oddly, Univer may see code in what was taken for a string.
        if formula.is_opaque && text.contains(['[', '\'']) {
            text.split(|c: char| !c.is_alphanumeric()).for_each(|word| formula.add_word(word));
        }
        if STRETCH.iter().any(|name| formula.words.contains(*name)) {
            let sizes = formula.references.iter().map(|(_, area)| area.size());
            let (rows, cols) = sizes.fold((1, 1), |most, size| (most.0.max(size.0), most.1.max(size.1)));
            formula.references.iter_mut().for_each(|(_, area)| *area = Area::sized(area.first, (rows, cols)));
        }
        formula
    }

    /// White space may part two references, or may be dropped from within a name, so both readings count.
    fn read(&mut self, text: &str, space_parts: bool) {
        let (mut chars, mut token) = (text.chars(), String::new());
        while let Some(c) = chars.next() {
            match c {
                '\'' => {
                    let name: String = chars.by_ref().take_while(|c| *c != '\'').collect();
                    self.is_opaque |= name.contains('"');
                    token += &format!("'{name}'");
                }
                _ if c.is_whitespace() && !space_parts => {}
                _ if c.is_whitespace() || "\"=+-*/^&%<>(){},;@#|[]".contains(c) => {
                    self.is_opaque |= c == '[' || (c == '#' && !token.is_empty());
                    self.is_external |= c == '|' || (c == ']' && names_sheet(chars.as_str()));
                    self.add(&std::mem::take(&mut token), c == '(');
                    if c == '"' {
                        chars.find(|c| *c == '"');
                    }
                }
                _ => token.push(c),
            }
        }
        self.add(&token, false);
    }

    fn add(&mut self, token: &str, is_called: bool) {
        let (sheet, rest) = split_sheet(token);
        let qualifier = sheet.as_deref().unwrap_or_default();
        self.is_external |= qualifier.contains(['/', '\\', '[']);
        match Area::parse(rest).filter(|_| !is_called && !qualifier.contains(':')) {
            Some(area) => self.references.push((sheet, area)),
            None => {
                self.is_opaque |= token.contains(':') || rest.contains(['\'', '$']);
                rest.split([':', '\'']).for_each(|word| self.add_word(word));
            }
        }
    }

    fn add_word(&mut self, word: &str) {
        let word = word.to_uppercase();
        self.words.extend(word.rsplit('.').next().map(str::to_owned));
        self.words.insert(word);
    }

    /// Takes in what the defined names that it uses stand for. Their references are relative to where they are used.
    pub fn expand(mut self, defined: &[(String, String)]) -> Self {
        let mut unused: Vec<_> = defined.iter().collect();
        while let Some(index) = unused.iter().position(|(name, _)| self.words.contains(&name.to_uppercase()))
        {
            let (_, text) = unused.swap_remove(index);
            let inner = Self::scan(text);
            let is_fixed = |(sheet, _): &(Option<String>, Area)| sheet.is_some();
            let corners = 1 + usize::from(text.contains(':'));
            let is_one_fixed_range = inner.references.iter().all(is_fixed)
                && !text.contains(['(', ','])
                && text.matches('$').count() == 2 * corners;
            self.is_opaque |= inner.is_opaque || !(inner.references.is_empty() || is_one_fixed_range);
            self.is_opaque |= STRETCH.iter().any(|name| self.words.contains(*name));
            self.is_external |= inner.is_external;
            self.words.extend(inner.words);
            self.references.extend(inner.references);
        }
        self
    }

    /// What in it reaches the network.
    pub fn network_use(&self) -> Option<&'static str> {
        let function = NETWORK.into_iter().find(|name| self.words.contains(*name));
        function.or(self.is_external.then_some(EXTERNAL_LINK))
    }

    /// Whether it may read cells other than its `references`.
    pub fn may_read_anything(&self) -> bool {
        self.is_opaque || COMPUTE_REFERENCES.iter().any(|name| self.words.contains(*name))
    }
}

/// Whether `[Book]` is followed by `Sheet!`.
fn names_sheet(rest: &str) -> bool {
    rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with('!')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_network_is_seen_through_case_prefixes_and_names() {
        let defined = [("Logo".into(), "=Inner".into()), ("inner".into(), "=IMAGE(A1)+Logo".into())];
        let reaches = |text| Formula::scan(text).expand(&defined).network_use().is_some();
        for text in [
            "=webService(A1)",
            "=1+_xlfn._xlws.IMAGE (A1)",
            "=@ımage(A1)",
            "=IMA\nGE(A1)",
            "=LET(f,IMAGE,f(A1))",
            "=\"a\"\"\"&IMAGE(A1)",
            "=A1:IMAGE(A1)",
            "='\"'&IMAGE(A1)&'\"'",
            "=logo",
            "=cmd|' /c x'!A1",
            "='https://files.test/[a.xlsx]S'!A1",
            "=[a.xlsx]S!A1",
        ] {
            assert!(reaches(text), "{text}");
        }
        for text in ["=\"IMAGE(\"&A1", "=Image!A1", "='My image'!A1", "=\"a|b\"", "=IMAGINARY(A1)", "=T[qty]"]
        {
            assert!(!reaches(text), "{text}");
        }
    }

    #[test]
    fn references_are_listed_or_said_to_be_unknown() {
        let listed = |text| {
            let formula = Formula::scan(text);
            assert!(!formula.may_read_anything(), "{text}");
            let all = formula
                .references
                .iter()
                .map(|(sheet, area)| format!("{}{area}", sheet.as_deref().unwrap_or("")));
            all.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ")
        };
        assert_eq!(listed("=LOG10($a$1)+SUM('It''s'!B:B, 2:3)&\"C3\""), "2:3 A1 It'sB:B");
        assert_eq!(listed("=B2 B2"), "B2");
        assert_eq!(listed("=SUMIF(A1:A9,1,B1)"), "A1:A9 B1:B9");
        for text in [
            "=indirect(\"B2\")",
            "=A1:INDEX(C:C,3)",
            "=A1 : C3",
            "=A1:A2:C3",
            "=A1#",
            "=T[x]",
            "=S1:S3!A1",
            "=(A1):(C3)",
        ] {
            assert!(Formula::scan(text).may_read_anything(), "{text}");
        }
    }
}
