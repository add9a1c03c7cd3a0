//! Excel's rules for a sheet's name. Univer takes any.

const MAX_UNITS: usize = 31;

pub const RULES: &str = r"A sheet's name has 1 to 31 characters, none of : \ / ? * [ ], no space or ' at either end, and is not History.";

fn is_forbidden(c: char) -> bool {
    c.is_control() || r":\/?*[]".contains(c)
}

/// Excel allows spaces at the ends, and files have them.
fn excel_allows(name: &str) -> bool {
    (1..=MAX_UNITS).contains(&name.encode_utf16().count())
        && !name.contains(is_forbidden)
        && name.trim_matches('\'') == name
        && !name.eq_ignore_ascii_case("history")
}

pub fn is_legal(name: &str) -> bool {
    excel_allows(name) && name.trim() == name
}

/// `name` or the nearest that Excel allows, and then the same with (2), (3) and so on.
pub fn candidates(name: &str) -> impl Iterator<Item = String> {
    let mended = name.trim_matches('\'').replace(is_forbidden, "_");
    let numbered = move |number: usize| {
        let suffix = if number > 1 { format!(" ({number})") } else { String::new() };
        let mut units = suffix.len();
        let fits = |c: &char| {
            units += c.len_utf16();
            units <= MAX_UNITS
        };
        mended.chars().take_while(fits).collect::<String>() + &suffix
    };
    (1..).map(numbered).filter(|name| excel_allows(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numbered_name_is_still_legal() {
        let two = |name: &str| candidates(name).take(2).collect::<Vec<_>>();
        assert_eq!(two("Q1/Q2"), ["Q1_Q2", "Q1_Q2 (2)"]);
        assert_eq!(two("History"), ["History (2)", "History (3)"]);
        assert_eq!(two(&"🚚".repeat(20)), ["🚚".repeat(15), "🚚".repeat(13) + " (2)"]);
    }
}
