//! Text and its marks, as runs.

use quick_xml::escape::escape;
use vtable_tools::clip;
use vtable_tools::document::Node;
use vtable_tools::losses::quoted;

use super::Writer;
use crate::files::color;
use crate::files::docx::{UNSAFE_LINK, safe_link};

/// Where tiptap's mentions, formulas and emoji keep what stands for them.
const LABELS: [&str; 6] = ["label", "text", "latex", "alt", "title", "name"];
const YELLOW: u32 = 0xFF_FF00;

fn address(node: &Node) -> Option<&str> {
    node.marks.iter().find(|mark| mark.kind == "link")?.string("href")
}

impl Writer {
    pub(super) fn inlines(&mut self, nodes: &[Node], room: usize) {
        for stretch in nodes.chunk_by(|one, next| address(one) == address(next)) {
            let link = address(&stretch[0]).map(safe_link);
            let is_link = matches!(link, Some(Some(_)));
            match link {
                Some(Some(url)) => {
                    self.body += &format!(r#"<w:hyperlink r:id="link{}">"#, self.links.len());
                    self.links.push(url);
                }
                Some(None) => self.losses.note(UNSAFE_LINK),
                None => {}
            }
            stretch.iter().for_each(|node| self.inline(node, is_link, room));
            if is_link {
                self.body += "</w:hyperlink>";
            }
        }
    }

    fn inline(&mut self, node: &Node, is_link: bool, room: usize) {
        let properties = self.properties(node, is_link);
        match node.kind.as_str() {
            "text" | "hardBreak" => return self.run(&node.plain_text(), &properties),
            "image" => {
                self.picture(node, &properties, room);
                return node.content.iter().for_each(|caption| self.inline(caption, is_link, room));
            }
            _ => self.note_unknown(node),
        }
        if node.content.is_empty() {
            self.run(LABELS.iter().find_map(|name| node.string(name)).unwrap_or_default(), &properties);
        }
        node.content.iter().for_each(|child| self.inline(child, is_link, room));
    }

    fn properties(&mut self, node: &Node, is_link: bool) -> String {
        // Word insists on the order of its schema, which is that of these slots.
        let mut slots: [String; 9] = Default::default();
        if is_link {
            slots[0] = r#"<w:rStyle w:val="Hyperlink"/>"#.into();
        }
        let shade = |fill: u32| format!(r#"<w:shd w:val="clear" w:color="auto" w:fill="{fill:06X}"/>"#);
        for mark in &node.marks {
            match mark.kind.as_str() {
                "link" => {}
                "code" => slots[0] = r#"<w:rStyle w:val="SourceText"/>"#.into(),
                "bold" => slots[1] = "<w:b/><w:bCs/>".into(),
                "italic" => slots[2] = "<w:i/><w:iCs/>".into(),
                "strike" => slots[3] = "<w:strike/>".into(),
                "underline" => slots[6] = r#"<w:u w:val="single"/>"#.into(),
                "highlight" => {
                    slots[7] = shade(mark.string("color").and_then(color::parse).unwrap_or(YELLOW))
                }
                place @ ("subscript" | "superscript") => {
                    slots[8] = format!(r#"<w:vertAlign w:val="{place}"/>"#)
                }
                "textStyle" => {
                    for (name, value) in mark.attrs.keys().filter_map(|name| Some((name, mark.string(name)?)))
                    {
                        match (name.as_str(), color::parse(value), half_points(value)) {
                            ("color", Some(rgb), _) => slots[4] = format!(r#"<w:color w:val="{rgb:06X}"/>"#),
                            ("backgroundColor", Some(rgb), _) => slots[7] = shade(rgb),
                            ("fontSize", _, Some(size)) => slots[5] = format!(r#"<w:sz w:val="{size}"/>"#),
                            _ => self.losses.note(&format!("The `{}` of text was left out", clip(name, 40))),
                        }
                    }
                }
                // It may mean anything, such as a deletion that is only suggested.
                other => {
                    let what = format!("`{}` marks were left out", clip(other, 40));
                    match node.text.trim() {
                        "" => self.losses.note(&what),
                        text => self.losses.note_quoting(&what, quoted(text)),
                    }
                }
            }
        }
        slots.concat()
    }

    pub(super) fn run(&mut self, text: &str, properties: &str) {
        const OPEN: &str = r#"<w:t xml:space="preserve">"#;
        if text.is_empty() {
            return;
        }
        self.body += &format!("<w:r><w:rPr>{properties}</w:rPr>{OPEN}");
        for character in escape(text.replace("\r\n", "\n").replace('\r', "\n")).chars() {
            match character {
                '\n' => self.body += &format!("</w:t><w:br/>{OPEN}"),
                '\t' => self.body += &format!("</w:t><w:tab/>{OPEN}"),
                '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => {
                    self.losses.note("Control characters, which a .docx can't hold, were left out");
                }
                _ => self.body.push(character),
            }
        }
        self.body += "</w:t></w:r>";
    }
}

fn half_points(css: &str) -> Option<u32> {
    let (number, scale) =
        css.strip_suffix("px").map(|px| (px, 1.5)).or(css.strip_suffix("pt").map(|pt| (pt, 2.0)))?;
    Some((number.parse::<f64>().ok()? * scale).round() as u32).filter(|size| (2..=3276).contains(size))
}
