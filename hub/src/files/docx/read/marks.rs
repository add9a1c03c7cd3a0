//! The look of a run, as marks.

use vtable_tools::document::Node;

use super::styles::Layers;

const MONOSPACE: [&str; 6] = ["courier", "consolas", "menlo", "monaco", " mono", " code"];
const SWITCHES: [(&str, &str); 4] =
    [("b", "bold"), ("i", "italic"), ("strike", "strike"), ("dstrike", "strike")];
/// Word's highlighters.
const HIGHLIGHTS: [(&str, &str); 15] = [
    ("green", "00ff00"),
    ("cyan", "00ffff"),
    ("magenta", "ff00ff"),
    ("blue", "0000ff"),
    ("red", "ff0000"),
    ("darkBlue", "000080"),
    ("darkCyan", "008080"),
    ("darkGreen", "008000"),
    ("darkMagenta", "800080"),
    ("darkRed", "800000"),
    ("darkYellow", "808000"),
    ("darkGray", "808080"),
    ("lightGray", "c0c0c0"),
    ("black", "000000"),
    ("yellow", YELLOW),
];
const YELLOW: &str = "ffff00";
/// Text that is moved this many half points from the baseline is an exponent or an index.
const SCRIPT_OFFSET: i32 = 4;

pub fn marks(look: &Layers<'_>, link: Option<&str>, font: Option<&str>) -> Vec<Node> {
    let mark = |kind: &str| Node::new(kind, Vec::new());
    let mut marks: Vec<_> = link.map(|address| mark("link").with("href", address)).into_iter().collect();
    marks.extend(SWITCHES.iter().filter(|(switch, _)| look.is_on(switch)).map(|(_, kind)| mark(kind)));
    marks.dedup();
    let by_offset = match look.value("position").and_then(|offset| offset.parse::<i32>().ok()) {
        Some(SCRIPT_OFFSET..) => Some("superscript"),
        Some(offset) if offset <= -SCRIPT_OFFSET => Some("subscript"),
        _ => None,
    };
    marks.extend(look.value("vertAlign").filter(|place| place.ends_with("script")).or(by_offset).map(mark));
    let pen = HIGHLIGHTS.iter().find(|(name, _)| look.value("highlight") == Some(name)).map(|(_, hex)| *hex);
    let fill = pen.or(look.get("shd").and_then(|shade| shade.attribute("fill"))).and_then(hex_color);
    marks.extend(fill.filter(|fill| fill != "#ffffff").map(|fill| match fill.ends_with(YELLOW) {
        // It is the default, which an editor with one highlighter has too.
        true => mark("highlight"),
        false => mark("highlight").with("color", fill),
    }));
    // A link is blue and underlined by its nature.
    if link.is_none() {
        if look.value("u").is_some_and(|line| line != "none") {
            marks.push(mark("underline"));
        }
        let color = look.value("color").and_then(hex_color).filter(|color| color != "#000000");
        marks.extend(color.map(|color| mark("textStyle").with("color", color)));
    }
    if font.map(str::to_lowercase).is_some_and(|font| MONOSPACE.iter().any(|name| font.contains(name))) {
        marks.push(mark("code"));
    }
    marks
}

/// None for `auto`.
fn hex_color(hex: &str) -> Option<String> {
    u32::from_str_radix(hex, 16).ok().filter(|_| hex.len() == 6).map(|rgb| format!("#{rgb:06x}"))
}
