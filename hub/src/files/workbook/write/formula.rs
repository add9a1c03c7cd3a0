//! A formula as a file must have it.

use vtable_tools::workbook::formula::{Kind, tokens};

/// The writer gives newer functions their prefix, but knows them only in upper case, and leaves the parameters of
/// LET and LAMBDA without theirs.
pub fn stored(formula: &str) -> String {
    let all = tokens(formula);
    let parameters = parameters(&all);
    let rewritten = |&(kind, text): &(Kind, &str)| match kind {
        Kind::Word | Kind::Function if parameters.contains(&text.to_uppercase()) => format!("_xlpm.{text}"),
        Kind::Function if !text.starts_with('_') => text.to_ascii_uppercase(),
        _ => text.to_owned(),
    };
    all.iter().map(rewritten).collect()
}

/// In upper case.
fn parameters(all: &[(Kind, &str)]) -> Vec<String> {
    let all: Vec<_> = all.iter().filter(|(_, text)| !text.trim().is_empty()).collect();
    // For each open bracket, what stands before it and how many arguments have ended.
    let (mut open, mut found) = (Vec::<(String, usize)>::new(), Vec::new());
    for pair in all.windows(2) {
        let (&(kind, before), &(_, sign)) = (pair[0], pair[1]);
        match (sign, open.last_mut()) {
            ("(" | "{", _) => open.push((before.to_uppercase(), 0)),
            (")" | "}", _) => _ = open.pop(),
            (",", Some((function, ended))) => {
                let is_name = function == "LAMBDA" || (function == "LET" && *ended % 2 == 0);
                if is_name && kind == Kind::Word && !before.starts_with("_xlpm.") {
                    found.push(before.to_uppercase());
                }
                *ended += 1;
            }
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_get_their_prefix() {
        assert_eq!(
            stored(r#"=let(n, Rate, f, lambda(x,x*n), f(SUM({1,2})) & "n")"#),
            r#"=LET(_xlpm.n, Rate, _xlpm.f, LAMBDA(_xlpm.x,_xlpm.x*_xlpm.n), _xlpm.f(SUM({1,2})) & "n")"#
        );
    }
}
