//! The body of a .docx, under the names of tiptap's own extensions. Errors are worded to follow the file's name.

mod drawing;
mod equation;
mod inline;
mod marks;
mod nest;
mod numbering;
mod package;
mod styles;
mod symbol;
mod table;
mod xml;

use std::collections::HashMap;
use std::fmt::Display;

use vtable_tools::document::{Imported, Node};
use vtable_tools::limits::{MAX_DOCUMENT_BYTES, MAX_DOCUMENT_DEPTH};
use vtable_tools::losses::Losses;
use vtable_tools::{Code, Error, Result, clip};

use self::drawing::Media;
use self::inline::{Field, Line};
use self::nest::{Block, nest};
use self::numbering::{Item, Numbering, numeral};
pub use self::package::Package;
use self::styles::{Layers, Role, Styles, indent};
pub use self::xml::Element;
use super::NUMBER_FORMATS;

const TRACKED: &str = "Tracked changes were taken as accepted";
/// About what a node or a mark takes as JSON, besides its text.
const NODE_BYTES: usize = 30;
/// Three parts of each kind to a section, and seldom many that differ.
const MAX_MARGIN_PARTS: usize = 6;
/// Bullets that say whether a task is done.
const CHECKBOXES: [&str; 3] = ["☐", "☑", "☒"];

struct Reader<'a> {
    styles: Styles<'a>,
    numbering: Numbering<'a>,
    links: HashMap<&'a str, &'a str>,
    media: Media<'a>,
    /// Those that are open, outermost first. One may span paragraphs.
    fields: Vec<Field>,
    /// That of the last paragraph. pandoc shows only by its cells that a table lies in a list item.
    continues: Option<usize>,
    losses: Losses,
    bytes: usize,
}

pub fn read(bytes: &[u8]) -> Result<Imported> {
    let mut package = Package::open(bytes)?;
    let name =
        package.relationships("")?.parts("officeDocument").next().unwrap_or("word/document.xml".into());
    let document = package.part(&name)?.unwrap_or_default();
    let body = document.child("body").ok_or_else(|| {
        Code::BadFile
            .error("is an archive with no Word document in it. Save it as .docx in a word processor.")
    })?;
    let related = package.relationships(&name)?;
    let (styles, numbering) = (package.related(&related, "styles")?, package.related(&related, "numbering")?);
    let styles = Styles::new(&styles);
    let mut has_margins = false;
    for name in related.parts("header").chain(related.parts("footer")).take(MAX_MARGIN_PARTS) {
        let part = package.part(&name)?.unwrap_or_default();
        has_margins |= ["t", "drawing", "pict"].iter().any(|content| !part.find(content).is_empty());
    }
    let mut reader = Reader {
        numbering: Numbering::new(&numbering, &styles),
        styles,
        links: related.links(),
        media: Media::new(package, related.pictures()),
        fields: Vec::new(),
        continues: None,
        losses: Losses::default(),
        bytes: 0,
    };
    let blocks = reader.story(body)?;
    if reader.fields.iter().any(|field| !field.shows_result) {
        return Err(damaged("a field has no end"));
    } else if depth(&blocks) > MAX_DOCUMENT_DEPTH {
        return Err(too_deep());
    }
    if has_margins {
        reader.losses.note("Headers and footers were left out");
    }
    Ok(Imported { blocks, losses: reader.losses })
}

impl<'a> Reader<'a> {
    /// The body or a cell.
    fn story(&mut self, parent: &'a Element) -> Result<Vec<Node>> {
        let mut nodes = nest(self.blocks(parent)?);
        // Word needs this paragraph, and its author did not ask for it.
        if let [.., table, last] = nodes.as_slice()
            && table.kind == "table"
            && last.kind == "paragraph"
            && last.content.is_empty()
        {
            nodes.pop();
        }
        Ok(nodes)
    }

    fn blocks(&mut self, parent: &'a Element) -> Result<Vec<Block<'a>>> {
        let (mut blocks, mut line) = (Vec::new(), Line::default());
        let mut children =
            self.unwrapped(parent).into_iter().filter(|child| child.name != "sectPr").peekable();
        while let Some(child) = children.next() {
            match child.name.as_str() {
                "p" => {
                    let is_joined = children.peek().is_some_and(|next| next.name == "p");
                    if let Some(block) = self.paragraph(child, &mut line, is_joined)? {
                        blocks.push(block);
                        for text_box in std::mem::take(&mut line).text_boxes {
                            blocks.extend(self.blocks(text_box)?);
                        }
                    }
                }
                "tbl" => {
                    blocks.extend(self.table(child)?.map(|node| Block::table(node, child, self.continues)))
                }
                "altChunk" => {
                    self.losses.note("Embedded HTML or RTF was left out; saving the file in Word converts it")
                }
                _ => {}
            }
        }
        Ok(blocks)
    }

    /// The children, seen through content controls and with tracked changes accepted.
    fn unwrapped(&mut self, parent: &'a Element) -> Vec<&'a Element> {
        let mut children = Vec::new();
        for child in &parent.children {
            if matches!(child.name.as_str(), "ins" | "del" | "moveTo" | "moveFrom") {
                self.losses.note(TRACKED);
            }
            match child.name.as_str() {
                "del" | "moveFrom" | "sdtPr" | "sdtEndPr" => {}
                "ins" | "moveTo" | "sdt" | "sdtContent" | "customXml" | "smartTag" | "dir" | "bdo" => {
                    children.extend(self.unwrapped(child));
                }
                "AlternateContent" => {
                    let fallback = child.child("Fallback").filter(|fallback| !fallback.children.is_empty());
                    if let Some(choice) = fallback.or(child.child("Choice")) {
                        children.extend(self.unwrapped(choice));
                    }
                }
                _ => children.push(child),
            }
        }
        children
    }

    /// None if its end was deleted and it `may_join` the next, whose start is then in `line`.
    fn paragraph(
        &mut self,
        paragraph: &'a Element,
        line: &mut Line<'a>,
        may_join: bool,
    ) -> Result<Option<Block<'a>>> {
        let style = self.styles.of_paragraph(paragraph);
        let properties = self.styles.layers(Some(paragraph), style, "pPr");
        let outline = properties.value("outlineLvl").and_then(|level| level.parse::<usize>().ok());
        let role = self
            .styles
            .role(style)
            .or(outline.filter(|level| *level < 9).map(|level| Role::Heading(level + 1)));
        // The editor has its own look for a role, so the bold of a heading's style is no mark.
        line.look = if role.is_some() { Layers::default() } else { self.styles.layers(None, style, "rPr") };
        self.inlines(paragraph, None, line)?;
        let own = paragraph.child("pPr");
        let end = own.and_then(|own| own.child("rPr"));
        if may_join && end.is_some_and(|end| end.child("del").or(end.child("moveFrom")).is_some()) {
            self.losses.note(TRACKED);
            return Ok(None);
        }
        self.count_bytes(NODE_BYTES)?;
        let place = self.numbering.next(&properties, style);
        let indent = (own.and_then(indent).or(place.as_ref().and_then(|place| place.indent)))
            .or_else(|| properties.0.iter().find_map(|layer| indent(layer)));
        let continues = place.as_ref().filter(|place| !place.is_marked).map(|place| place.level);
        self.continues = continues;
        let mut item = place.filter(|place| place.is_marked);
        let mut node = Node::new("paragraph", std::mem::take(&mut line.nodes));
        if let Some(item) = item.as_ref().filter(|item| CHECKBOXES.contains(&item.label.as_str())) {
            node.content.insert(0, Node::of_text(&format!("{} ", item.label), Vec::new()));
        }
        let has_border =
            properties.get("pBdr").and_then(|sides| sides.child("bottom")).is_some_and(Element::is_on);
        match role {
            _ if node.content.is_empty() && item.is_none() && (line.has_rule || has_border) => {
                node.kind = "horizontalRule".into();
            }
            Some(Role::Heading(level)) => {
                if let Some(item) =
                    item.take().filter(|item| item.format != "bullet" && !item.label.is_empty())
                {
                    self.losses.note("The numbers of headings became text");
                    node.content.insert(0, Node::of_text(&format!("{} ", item.label), Vec::new()));
                }
                if level > 6 {
                    self.losses.note("Headings below the sixth level were put at the sixth");
                }
                node = Node::new("heading", node.content).with("level", level.clamp(1, 6));
            }
            Some(Role::Code) if item.is_none() && node.content.iter().all(|child| child.kind != "image") => {
                let text = Some(node.plain_text()).filter(|text| !text.is_empty());
                node =
                    Node::new("codeBlock", text.iter().map(|text| Node::of_text(text, Vec::new())).collect());
            }
            _ => {}
        }
        if let Some(side) = alignment(&properties).filter(|_| matches!(&*node.kind, "paragraph" | "heading"))
        {
            node = node.with("textAlign", side);
        }
        if item.as_ref().is_some_and(|item| !is_plainly_numbered(item)) {
            self.losses.note("List numbers such as 1.1 or 一、 became plain ones");
        }
        Ok(Some(Block {
            node,
            is_quote: role == Some(Role::Quote),
            item,
            continues,
            indent: indent.unwrap_or(0),
        }))
    }

    /// A little XML can stand for much JSON, such as one long link over many runs.
    fn count_bytes(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > MAX_DOCUMENT_BYTES {
            return Err(Code::TooLarge
                .error(format!("holds over {} MiB of content. Split it.", MAX_DOCUMENT_BYTES >> 20)));
        }
        Ok(())
    }
}

fn alignment(properties: &Layers<'_>) -> Option<&'static str> {
    match properties.value("jc")? {
        "center" => Some("center"),
        "right" | "end" => Some("right"),
        "both" | "distribute" => Some("justify"),
        _ => None,
    }
}

fn is_plainly_numbered(item: &Item<'_>) -> bool {
    let is_known = item.format == "decimal" || NUMBER_FORMATS.iter().any(|(_, word)| *word == item.format);
    item.format == "bullet"
        || (is_known && item.label.trim_matches(['.', '(', ')']) == numeral(item.number, item.format))
}

fn depth(nodes: &[Node]) -> usize {
    nodes.iter().map(|node| 1 + depth(&node.content)).max().unwrap_or(0)
}

fn too_deep() -> Error {
    Code::TooLarge.error("is nested too deeply. Take its innermost tables or lists out of the others.")
}

fn damaged(cause: impl Display) -> Error {
    let cause = cause.to_string();
    Code::BadFile
        .error(format!("is damaged ({}). Open it in a word processor and save it again.", clip(&cause, 200)))
}
