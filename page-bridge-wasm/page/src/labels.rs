//! Comparing what a caller wrote with what the page shows.

use vtable_tools::clip;
use web_sys::Element;

use crate::dom::text_property;
use crate::mask::regions;

const LISTED: usize = 20;

fn is_chinese(character: char) -> bool {
    ('\u{4e00}'..='\u{9fff}').contains(&character)
}

/// Collapses white space, and takes out the space that Ant Design puts in a button of two Chinese characters.
pub fn normalize(text: &str) -> String {
    let text = text.split(|c: char| c.is_whitespace() || c == '\u{200b}').filter(|word| !word.is_empty());
    let text = text.collect::<Vec<_>>().join(" ");
    match text.chars().take(4).collect::<Vec<_>>()[..] {
        [first, ' ', second] if is_chinese(first) && is_chinese(second) => [first, second].iter().collect(),
        _ => text,
    }
}

/// An element's text as drawn. It never holds the value of a field.
pub fn text_of(element: &Element) -> String {
    normalize(
        &regions::masked_text(element)
            .or_else(|| text_property(element, "innerText"))
            .or_else(|| text_property(element, "textContent"))
            .unwrap_or_default(),
    )
}

/// How well a label answers what was asked for, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Similarity {
    Part,
    OtherCase,
    Same,
}

pub fn similarity(label: &str, wanted: &str) -> Option<Similarity> {
    let wanted = normalize(wanted);
    if label == wanted {
        return Some(Similarity::Same);
    }
    let (label, wanted) = (label.to_lowercase(), wanted.to_lowercase());
    if label == wanted {
        return Some(Similarity::OtherCase);
    }
    (!wanted.is_empty() && label.contains(&wanted)).then_some(Similarity::Part)
}

/// The items whose labels are most like `wanted`.
pub fn best<T>(items: impl IntoIterator<Item = T>, wanted: &str, label: impl Fn(&T) -> String) -> Vec<T> {
    let rate = |item| Some((similarity(&label(&item), wanted)?, item));
    let rated: Vec<_> = items.into_iter().filter_map(rate).collect();
    let top = rated.iter().map(|(similarity, _)| *similarity).max();
    rated.into_iter().filter(|(similarity, _)| Some(*similarity) == top).map(|(_, item)| item).collect()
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
