//! Looks for text and elements that a person could see.

use bridge_page::dom::tree::is_shown;
use bridge_page::dom::{ancestors, wait};
use bridge_page::js::Js;
use bridge_page::watch::Watch;
use bridge_page::watch::content::text_of;
use bridge_page::watch::overlay::{open_in, style};
use bridge_page::watch::privacy::one_line;
use bridge_page::watch::roots::{DOCUMENT, is_opaque, is_rendered};

/// Text in the form in which it is compared.
pub fn folded(text: &str) -> String {
    one_line(text).to_lowercase()
}

/// The outermost elements of a document or a shadow root that have text.
pub fn tops_of(root: &Js) -> Vec<Js> {
    match root.get("nodeType").index() {
        Some(DOCUMENT) => root.get("body").present().into_iter().collect(),
        _ => root.get("children").items().collect(),
    }
}

pub struct Sight {
    /// In a hidden tab an overlay never gets to fade in, though it has opened.
    stuck_overlays: Vec<Js>,
}

impl Sight {
    pub fn new(roots: &[Js], watch: &Watch) -> Self {
        let open =
            if wait::is_hidden() { open_in(roots, &watch.profile(), &*watch.grids) } else { Vec::new() };
        Self { stuck_overlays: open.into_iter().map(|overlay| overlay.element).collect() }
    }

    pub fn sees(&self, element: &Js) -> bool {
        // A wrapper of floating things has no size of its own.
        let takes_room = is_shown(element) || element.get("children").items().any(|child| is_shown(&child));
        takes_room && is_opaque(element)
            || is_rendered(element) && ancestors(element).any(|outer| self.stuck_overlays.contains(&outer))
    }

    /// Whether `needle`, already folded, can be read in an element. `innerText` includes what is transparent, so
    /// this goes down to the elements that hold the text.
    pub fn reads(&self, element: &Js, needle: &str) -> bool {
        let is_boxless = |element: &Js| style(element, "display") == "contents";
        let counted = |element: Js| {
            let count = folded(&text_of(&element)).matches(needle).count();
            (count > 0 && (is_rendered(&element) || is_boxless(&element))).then_some((element, count))
        };
        let mut holders = Vec::from_iter(counted(element.clone()));
        while let Some((holder, count)) = holders.pop() {
            let inner: Vec<_> = holder.get("children").items().filter_map(counted).collect();
            let holds_it_itself = count > inner.iter().map(|(_, count)| count).sum();
            if holds_it_itself
                && ancestors(&holder).find(|outer| !is_boxless(outer)).is_some_and(|outer| self.sees(&outer))
            {
                return true;
            }
            holders.extend(inner);
        }
        false
    }
}

/// The line that has the most pairs of letters in common with `needle`, if it has half of them.
pub fn likest_line<'a>(text: &'a str, needle: &str) -> Option<&'a str> {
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
    use super::likest_line;

    #[test]
    fn the_likest_line_is_offered_only_if_it_is_alike() {
        let page = "Orders\nSaved 2 rows\n已保存两行";
        assert_eq!(likest_line(page, "saved 3 rows"), Some("Saved 2 rows"));
        assert_eq!(likest_line(page, "已保存三行"), Some("已保存两行"));
        assert_eq!(likest_line(page, "welcome back"), None);
    }
}
