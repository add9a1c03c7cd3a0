//! The words that a person reads in an element, with the values of its fields. Masked regions and passwords are not
//! among them.

use bridge_engine::mask::PLACEHOLDER;
use web_sys::{Element, Node};

use super::tree::{child_nodes, is_text_field};
use super::{as_element, attribute, field_value, labels_of, matches, style, tag_of, text_property};
use crate::js::Js;
use crate::mask::regions;
use crate::profile::Profile;
use crate::watch::privacy::{is_password, one_line};

const UNREAD: &str = "script, style, noscript, template, head, desc, title, \
                      details:not([open]) > :not(summary), vtable-bridge-badge, vtable-bridge-notice";
const BUTTONS: &str = "input:is([type=button], [type=submit], [type=reset])";

enum Piece {
    /// With how its parent shows text.
    Node(Node, Showing),
    Break(char),
}

#[derive(Clone, Copy, Default)]
struct Showing {
    is_hidden: bool,
    keeps_lines: bool,
    /// A table's row stays on one line.
    is_in_cell: bool,
}

/// A line for each block, with a tab between a table's cells. `stand_in` may give other text for an element.
pub fn plain_text(
    root: &Element,
    profile: &Profile,
    stand_in: &dyn Fn(&Element) -> Option<String>,
) -> String {
    if regions::is_masked(root) {
        return PLACEHOLDER.into();
    }
    // In a hidden panel everything inherits that.
    let is_root_visible = style(root, "visibility") == "visible";
    let (mut text, mut waiting) = (String::new(), vec![Piece::Node(root.clone().into(), Showing::default())]);
    while let Some(piece) = waiting.pop() {
        crate::clock::keep_alive();
        let (node, around) = match piece {
            Piece::Break(mark) => {
                text.push(mark);
                continue;
            }
            Piece::Node(node, around) => (node, around),
        };
        if node.node_type() == Node::TEXT_NODE && !around.is_hidden {
            let is_space =
                |letter| letter == '\t' || (letter == '\n' && (!around.keeps_lines || around.is_in_cell));
            text.push_str(&node.node_value().unwrap_or_default().replace(is_space, " "));
        }
        let Some(element) = as_element(node).filter(|element| !matches(element, UNREAD)) else { continue };
        let display = style(&element, "display");
        if display == "none" {
            continue;
        }
        let is_cell = display == "table-cell" && element != *root;
        let own = Showing {
            is_hidden: (is_root_visible && style(&element, "visibility") != "visible")
                || style(&element, "content-visibility") == "hidden"
                || matches(&element, "details:not([open])"),
            keeps_lines: style(&element, "white-space").starts_with("pre"),
            is_in_cell: around.is_in_cell || is_cell,
        };
        let is_inline = (display.starts_with("inline") || display == "contents") && !matches(&element, "br");
        if is_cell {
            waiting.push(Piece::Break(if around.is_in_cell { ' ' } else { '\t' }));
        } else if !is_inline {
            let mark = if around.is_in_cell { ' ' } else { '\n' };
            text.push(mark);
            waiting.push(Piece::Break(mark));
        }
        let masked = regions::is_region(&element).then(|| PLACEHOLDER.into());
        match masked.or_else(|| stand_in(&element)).or_else(|| value_shown(&element, profile)) {
            Some(_) if own.is_hidden => {}
            Some(words) => text.extend([" ", &one_line(&words), " "]),
            None if own.is_hidden && !matches(&element, "details") => {}
            None => {
                waiting.extend(child_nodes(&element).into_iter().rev().map(|node| Piece::Node(node, own)))
            }
        }
    }
    let tidy =
        |line: &str| line.split('\t').map(one_line).collect::<Vec<_>>().join("\t").trim_end().to_owned();
    text.lines().map(tidy).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// None unless it shows something other than its content, as a field does.
fn value_shown(field: &Element, profile: &Profile) -> Option<String> {
    let is_secret = || {
        let own = ["aria-label", "placeholder"].into_iter().filter_map(|name| attribute(field, name));
        let labels = labels_of(field).filter_map(|label| text_property(&label, "textContent"));
        is_password(profile, field, &own.chain(labels).collect::<String>())
    };
    Some(match tag_of(field).as_str() {
        // What is in these is only a fallback.
        "canvas" | "video" | "audio" | "object" => String::new(),
        "select" => {
            let chosen = Js::of(field).get("selectedOptions").items().filter_map(as_element);
            let labels =
                chosen.filter(|own| !regions::is_masked(own)).filter_map(|own| text_property(&own, "label"));
            labels.collect::<Vec<_>>().join(", ")
        }
        // A grid keeps a transparent input, only to hold the focus.
        "input" | "textarea" if style(field, "opacity") == "0" => String::new(),
        "input" | "textarea" if is_secret() => PLACEHOLDER.into(),
        "input" | "textarea" if is_text_field(field) || matches(field, BUTTONS) => field_value(field),
        _ => return None,
    })
}
