//! Comparing what a caller wrote with what the page shows.

use vtable_tools::clip;

use crate::js::Js;

const LISTED: usize = 20;

fn is_chinese(character: char) -> bool {
    ('\u{4e00}'..='\u{9fff}').contains(&character)
}

/// Collapses white space, and takes out the space that Ant Design puts in a button of two Chinese characters.
pub fn tidy(text: &str) -> String {
    let text = text.split(|c: char| c.is_whitespace() || c == '\u{200b}').filter(|word| !word.is_empty());
    let text = text.collect::<Vec<_>>().join(" ");
    match text.chars().take(4).collect::<Vec<_>>()[..] {
        [first, ' ', second] if is_chinese(first) && is_chinese(second) => [first, second].iter().collect(),
        _ => text,
    }
}

/// An element's text as drawn. It never holds the value of a field.
pub fn text_of(element: &Js) -> String {
    tidy(&element.get("innerText").or_else(|| element.get("textContent")).string().unwrap_or_default())
}

/// How well a label answers what was asked for, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Part,
    OtherCase,
    Same,
}

pub fn likeness(label: &str, wanted: &str) -> Option<Likeness> {
    let wanted = tidy(wanted);
    if label == wanted {
        return Some(Likeness::Same);
    }
    let (label, wanted) = (label.to_lowercase(), wanted.to_lowercase());
    if label == wanted {
        return Some(Likeness::OtherCase);
    }
    (!wanted.is_empty() && label.contains(&wanted)).then_some(Likeness::Part)
}

/// The items whose labels are most like `wanted`.
pub fn best<T>(items: impl IntoIterator<Item = T>, wanted: &str, label: impl Fn(&T) -> String) -> Vec<T> {
    let rate = |item| Some((likeness(&label(&item), wanted)?, item));
    let rated: Vec<_> = items.into_iter().filter_map(rate).collect();
    let top = rated.iter().map(|(likeness, _)| *likeness).max();
    rated.into_iter().filter(|(likeness, _)| Some(*likeness) == top).map(|(_, item)| item).collect()
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", clip(text, 60))
}

/// For a message: the first few, and how many more there are.
pub fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let count = items.len();
    let listed = items.take(LISTED).collect::<Vec<_>>().join(", ");
    match count {
        0 => "none".into(),
        1..=LISTED => listed,
        _ => format!("{listed} and {} more", count - LISTED),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_labels_win() {
        let labels = ["Bolt M8", "Bolt M8 zinc", "bolt m8", "Nut", "确定"];
        let best = |wanted| best(labels, wanted, |label| (*label).into());
        assert_eq!(best(" Bolt  M8"), ["Bolt M8"]);
        assert_eq!(best("BOLT M8"), ["Bolt M8", "bolt m8"]);
        assert_eq!(best("ZINC"), ["Bolt M8 zinc"]);
        assert_eq!(best("确 定"), ["确定"]);
        assert!(best("").is_empty());
    }
}
