//! The page's plain text, for `ui_snapshot`.

use bridge_page::dom::plain_text::plain_text;
use bridge_page::dom::roots::Roots;
use bridge_page::watch::privacy::Passwords;
use web_sys::Element;

use crate::Ui;

/// That of each of `roots` in turn, without the others that lie in it.
pub fn of(roots: &[Element], ui: &Ui, is_left_out: &dyn Fn(&Element) -> bool) -> String {
    let (profile, grids) = (ui.watch.profile(), ui.tables.surfaces());
    let text_of = |root: &Element| {
        // A grid's markup has only the rows in sight, and its masked cells are known only to its adapter.
        let stand_in = |element: &Element| match grids.iter().find(|(_, surface)| surface == element) {
            Some((name, _)) => Some(format!("[table {name}]")),
            None => (is_left_out(element) || (element != root && roots.contains(element))).then(String::new),
        };
        plain_text(root, &profile, &stand_in)
    };
    let text = roots.iter().map(text_of).collect::<Vec<_>>().join("\n");
    Passwords::in_roots(&Roots::of_page().all, &profile).hide(text.trim())
}
