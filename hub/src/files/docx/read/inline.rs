//! The runs of a paragraph, as text with marks.

use vtable_tools::Result;
use vtable_tools::document::Node;
use vtable_tools::losses::quoted;

use super::marks::marks;
use super::styles::Layers;
use super::xml::Element;
use super::{NODE_BYTES, Reader, equation, symbol, too_deep};
use crate::files::docx::{UNSAFE_LINK, safe_link};

const MAX_OPEN_FIELDS: usize = 64;

/// What has been read of one paragraph.
#[derive(Default)]
pub struct Line<'a> {
    pub nodes: Vec<Node>,
    /// What its style gives to each run.
    pub look: Layers<'a>,
    pub text_boxes: Vec<&'a Element>,
    pub has_rule: bool,
}

/// An instruction, and then the result that Word last worked out for it.
#[derive(Default)]
pub struct Field {
    instruction: String,
    pub shows_result: bool,
    link: Option<String>,
}

impl<'a> Reader<'a> {
    pub(super) fn inlines(
        &mut self,
        parent: &'a Element,
        link: Option<&str>,
        line: &mut Line<'a>,
    ) -> Result<()> {
        for child in self.unwrapped(parent) {
            match child.name.as_str() {
                "r" => self.run(child, link, line)?,
                "hyperlink" => {
                    let address = child.attribute("id").and_then(|id| self.links.get(id).copied());
                    let own = self.link(address, child.attribute("anchor"));
                    self.inlines(child, own.as_deref(), line)?;
                }
                "fldSimple" => {
                    let own = self.link_of_field(child.attribute("instr").unwrap_or_default());
                    self.inlines(child, own.as_deref().or(link), line)?;
                }
                "oMath" | "oMathPara" => {
                    let text = equation::linear(child);
                    self.losses.note_quoting("Equations became plain text", quoted(&text));
                    self.add(Node::of_text(&text, Vec::new()), line)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn run(&mut self, run: &'a Element, link: Option<&str>, line: &mut Line<'a>) -> Result<()> {
        let own = run.child("rPr");
        let mut look = self.styles.layers(Some(run), own.and_then(|own| own.value("rStyle")), "rPr");
        look.0.extend(&line.look.0);
        let font = look.0.iter().find_map(|layer| layer.child("rFonts")?.attribute("ascii"));
        for child in self.unwrapped(run) {
            let text = match child.name.as_str() {
                "t" => {
                    // Spaces at the ends count only where the file says so.
                    let text = match child.attribute("space") {
                        Some("preserve") => &child.text,
                        _ => child.text.trim_matches([' ', '\t', '\r', '\n']),
                    };
                    match font.filter(|font| symbol::is_symbol_font(font)) {
                        Some(font) => self.symbols(font, text.chars().map(u32::from)),
                        None => text.replace('\n', " "),
                    }
                }
                "sym" => {
                    let code = child.attribute("char").and_then(|hex| u32::from_str_radix(hex, 16).ok());
                    self.symbols(child.attribute("font").unwrap_or_default(), code.into_iter())
                }
                "tab" | "ptab" => "\t".into(),
                "noBreakHyphen" => "\u{2011}".into(),
                "br" | "cr" if !matches!(child.attribute("type"), Some("page" | "column")) => {
                    self.add(Node::new("hardBreak", Vec::new()), line)?;
                    continue;
                }
                "drawing" | "pict" | "object" => String::new(),
                _ => {
                    self.control(child, link, line)?;
                    continue;
                }
            };
            if look.is_on("vanish") {
                self.losses.note("Hidden text was left out");
                continue;
            }
            let link = link.or(self.fields.iter().rev().find_map(|field| field.link.as_deref()));
            let mut marks = marks(&look, link, font);
            if matches!(child.name.as_str(), "drawing" | "pict" | "object") {
                marks.retain(|mark| mark.kind == "link");
                for node in self.drawing(child, line) {
                    self.add(Node { marks: marks.clone(), ..node }, line)?;
                }
                continue;
            }
            let is_code = marks.iter().any(|mark| mark.kind == "code");
            let own_font = own.and_then(|own| own.child("rFonts")?.attribute("ascii")).filter(|_| !is_code);
            if own_font.is_some() || own.is_some_and(|own| own.child("sz").is_some()) {
                self.losses.note("Fonts and sizes of text gave way to the editor's");
            }
            self.add(Node::of_text(&text, marks), line)?;
        }
        Ok(())
    }

    /// What a run holds besides text.
    fn control(&mut self, element: &'a Element, link: Option<&str>, line: &mut Line<'a>) -> Result<()> {
        match (element.name.as_str(), element.attribute("fldCharType")) {
            ("fldChar", Some("begin")) if self.fields.len() == MAX_OPEN_FIELDS => return Err(too_deep()),
            ("fldChar", Some("begin")) => self.fields.push(Field::default()),
            ("fldChar", Some("separate")) => {
                if let Some(field) = self.fields.pop() {
                    let link = self.link_of_field(&field.instruction);
                    self.fields.push(Field { shows_result: true, link, ..Field::default() });
                }
            }
            ("fldChar", _) => drop(self.fields.pop()),
            ("instrText", _) => {
                if let Some(field) = self.fields.last_mut() {
                    field.instruction += &element.text;
                }
            }
            ("ruby", _) => {
                self.losses.note("Phonetic guides were left out");
                element.all("rubyBase").try_for_each(|base| self.inlines(base, link, line))?;
            }
            ("footnoteReference" | "endnoteReference", _) => {
                self.losses.note("Footnotes and endnotes were left out")
            }
            ("commentReference", _) => self.losses.note("Comments were left out"),
            ("br", _) => self.losses.note("Page and column breaks were left out"),
            _ => {}
        }
        Ok(())
    }

    /// What a symbol font shows for these codes.
    fn symbols(&mut self, font: &str, codes: impl Iterator<Item = u32>) -> String {
        let shown = codes.map(|code| symbol::character(font, code).unwrap_or(char::REPLACEMENT_CHARACTER));
        let text: String = shown.collect();
        if text.contains(char::REPLACEMENT_CHARACTER) {
            self.losses.note("Unknown characters of symbol fonts became \u{FFFD}");
        }
        text
    }

    /// Word splits text into runs at every edit and spelling mistake, so like ones are joined.
    fn add(&mut self, node: Node, line: &mut Line<'a>) -> Result<()> {
        let is_text = node.kind == "text";
        if (is_text && node.text.is_empty()) || self.fields.iter().any(|field| !field.shows_result) {
            return Ok(());
        }
        // A picture's own bytes have a limit of their own.
        let marks = node.marks.iter().map(|mark| NODE_BYTES + mark.string("href").map_or(0, str::len));
        self.count_bytes(NODE_BYTES + node.text.len() + marks.sum::<usize>())?;
        match line.nodes.last_mut() {
            Some(last) if is_text && last.kind == "text" && last.marks == node.marks => {
                last.text += &node.text
            }
            _ => line.nodes.push(node),
        }
        Ok(())
    }

    /// Of an instruction such as `HYPERLINK "https://example.com" \l "part"`.
    fn link_of_field(&mut self, instruction: &str) -> Option<String> {
        let pieces = instruction.split('"').enumerate();
        let mut words = pieces.flat_map(|(at, piece)| match at % 2 {
            0 => piece.split_whitespace().collect(),
            _ => vec![piece],
        });
        words.next().filter(|name| name.eq_ignore_ascii_case("HYPERLINK"))?;
        let (mut address, mut anchor) = (None, None);
        while let Some(word) = words.next() {
            match word {
                r"\l" => anchor = words.next(),
                r"\o" | r"\t" => drop(words.next()),
                _ if word.len() == 2 && word.starts_with('\\') => {}
                _ => address = address.or(Some(word)),
            }
        }
        self.link(address, anchor)
    }

    fn link(&mut self, address: Option<&str>, anchor: Option<&str>) -> Option<String> {
        let Some(address) = address else {
            self.losses.note("Links within the document became plain text");
            return None;
        };
        let link = safe_link(&anchor.map_or_else(|| address.into(), |anchor| format!("{address}#{anchor}")));
        if link.is_none() {
            self.losses.note(UNSAFE_LINK);
        }
        link
    }
}
