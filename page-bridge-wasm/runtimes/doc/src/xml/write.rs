//! Shows a stretch of a document as XML. Attributes that have their default are left out.

use std::ops::Range;

use super::{NODE_ID, OWN_ID, brief_text, tag_of, to_text};
use crate::adapter::{Attrs, Mark, Part, Type};
use crate::text::letters_of;

pub struct Writer<'a> {
    window: Range<usize>,
    id_of: Option<&'a dyn Fn(&Part) -> String>,
    xml: String,
}

impl<'a> Writer<'a> {
    pub fn new(window: Range<usize>, id_of: Option<&'a dyn Fn(&Part) -> String>) -> Self {
        Self { window, id_of, xml: String::new() }
    }

    /// Siblings, with a line for each that is a block.
    pub fn finish(mut self, parts: &[Part], is_code: bool) -> String {
        self.siblings(parts, is_code, "\n");
        self.xml.trim_end_matches('\n').into()
    }

    /// Only its start tag.
    pub fn tag(mut self, part: &Part) -> String {
        self.start(&part.kind, None, part.attrs());
        self.xml + ">"
    }

    fn siblings(&mut self, parts: &[Part], is_code: bool, after_block: &str) {
        let (window, mut open): (_, &[Mark]) = (self.window.clone(), &[]);
        for part in parts.iter().filter(|part| part.outer.start < window.end && window.start < part.outer.end)
        {
            let marks = if part.kind.is_inline { &part.marks[..] } else { &[] };
            self.change_marks(open, marks);
            open = marks;
            if part.is_text() {
                let letters = letters_of(part).filter(|letter| window.contains(&letter.pos));
                letters.for_each(|letter| self.escape(letter.char, !is_code));
            } else {
                self.node(part);
                self.xml += if part.kind.is_inline { "" } else { after_block };
            }
        }
        self.change_marks(open, &[]);
    }

    fn change_marks(&mut self, from: &[Mark], to: &[Mark]) {
        let kept = from.iter().zip(to).take_while(|(one, other)| one == other).count();
        for mark in from.iter().skip(kept).rev() {
            self.xml += &format!("</{}>", tag_of(&mark.kind));
        }
        for mark in to.iter().skip(kept) {
            self.start(&mark.kind, None, mark.attrs());
            self.xml.push('>');
        }
    }

    fn node(&mut self, part: &Part) {
        let id = self.id_of.filter(|_| part.kind.name != "hardBreak").map(|id_of| id_of(part));
        let tag = self.start(&part.kind, id, part.attrs());
        if self.id_of.is_some() && (part.outer.start < self.window.start || self.window.end < part.outer.end)
        {
            self.attribute("partial", "true");
        }
        if part.kind.is_leaf {
            return self.xml += "/>";
        }
        self.xml.push('>');
        self.siblings(&part.children, part.kind.is_code, "");
        self.xml += &format!("</{tag}>");
    }

    /// Returns the tag.
    fn start(&mut self, kind: &Type, id: Option<String>, mut attrs: Attrs) -> String {
        let level = (kind.name == "heading").then(|| attrs.shift_remove("level")).flatten();
        let tag = level
            .and_then(|level| level.as_u64())
            .map_or_else(|| tag_of(kind).into(), |level| format!("h{level}"));
        self.xml += &format!("<{tag}");
        id.inspect(|id| self.attribute(NODE_ID, id));
        for (name, value) in &attrs {
            if let Some(default) = kind.defaults.get(name).filter(|default| *default != value) {
                // A mark has no id to be kept by, so all of it is shown.
                let text = if kind.is_mark { to_text(value, default) } else { brief_text(value, default) };
                self.attribute(if name == NODE_ID { OWN_ID } else { name }, &text);
            }
        }
        tag
    }

    fn attribute(&mut self, name: &str, text: &str) {
        self.xml += &format!(" {name}=\"");
        for character in text.chars() {
            match character {
                '"' => self.xml += "&quot;",
                '\t' => self.xml += "&#9;",
                other => self.escape(other, true),
            }
        }
        self.xml.push('"');
    }

    fn escape(&mut self, character: char, escapes_lines: bool) {
        match character {
            '&' => self.xml += "&amp;",
            '<' => self.xml += "&lt;",
            '\r' => self.xml += "&#13;",
            '\n' if escapes_lines => self.xml += "&#10;",
            other => self.xml.push(other),
        }
    }
}
