//! Looks for text and elements that a person could see.

use bridge_page::dom::{
    ancestors, as_document, children, inner_text, is_opaque, is_rendered, is_shown, style, wait,
};
use bridge_page::watch::Watch;
use bridge_page::watch::overlay::open_in;
use bridge_page::watch::privacy::one_line;
use web_sys::{Element, Node};

/// Text in the form in which it is compared.
pub fn folded(text: &str) -> String {
    one_line(text).to_lowercase()
}

/// The outermost elements of a document or a shadow root that have text.
pub fn tops_of(root: &Node) -> Vec<Element> {
    match as_document(root) {
        Some(document) => document.body().into_iter().map(Into::into).collect(),
        None => children(root).collect(),
    }
}

pub struct Visibility {
    /// In a hidden tab an overlay never gets to fade in, though it has opened.
    stuck_overlays: Vec<Element>,
}

impl Visibility {
    pub fn new(roots: &[Node], watch: &Watch) -> Self {
        let open =
            if wait::is_hidden() { open_in(roots, &watch.profile(), &*watch.grids) } else { Vec::new() };
        Self { stuck_overlays: open.into_iter().map(|overlay| overlay.element).collect() }
    }

    pub fn is_visible(&self, element: &Element) -> bool {
        // A wrapper of floating things has no size of its own.
        let takes_room = is_shown(element) || children(element).any(|child| is_shown(&child));
        takes_room && is_opaque(element)
            || is_rendered(element) && ancestors(element).any(|outer| self.stuck_overlays.contains(&outer))
    }

    /// Whether `needle`, already folded, can be read in an element. `innerText` includes what is transparent, so
    /// this goes down to the elements that hold the text.
    pub fn shows_text(&self, element: &Element, needle: &str) -> bool {
        let is_boxless = |element: &Element| style(element, "display") == "contents";
        let counted = |element: Element| {
            let count = folded(&inner_text(&element)).matches(needle).count();
            (count > 0 && (is_rendered(&element) || is_boxless(&element))).then_some((element, count))
        };
        let mut holders = Vec::from_iter(counted(element.clone()));
        while let Some((holder, count)) = holders.pop() {
            let inner: Vec<_> = children(&holder).filter_map(counted).collect();
            let holds_it_itself = count > inner.iter().map(|(_, count)| count).sum();
            if holds_it_itself
                && ancestors(&holder)
                    .find(|outer| !is_boxless(outer))
                    .is_some_and(|outer| self.is_visible(&outer))
            {
                return true;
            }
            holders.extend(inner);
        }
        false
    }
}

/// The line that has the most pairs of letters in common with `needle`, if it has half of them.
pub fn most_similar_line<'a>(text: &'a str, needle: &str) -> Option<&'a str> {
    let chars: Vec<char> = needle.chars().collect();
    let pairs: Vec<String> = chars.windows(2).map(String::from_iter).collect();
    let shared = |line: &str| {
        let line = folded(line);
        if line.contains(needle) { 0 } else { pairs.iter().filter(|pair| line.contains(*pair)).count() }
    };
    let lines =
        text.lines().map(|line| (shared(line), line)).filter(|(shared, _)| shared * 2 >= pairs.len().max(1));
    lines.max_by_key(|(shared, line)| (*shared, std::cmp::Reverse(line.len()))).map(|(_, line)| line)
}

#[cfg(test)]
mod tests {
    use super::most_similar_line;

    #[test]
    fn the_most_similar_line_is_offered_only_if_it_is_close() {
        let page = "Orders\nSaved 2 rows\n已保存两行";
        assert_eq!(most_similar_line(page, "saved 3 rows"), Some("Saved 2 rows"));
        assert_eq!(most_similar_line(page, "已保存三行"), Some("已保存两行"));
        assert_eq!(most_similar_line(page, "welcome back"), None);
    }
}
