//! The blocks of a document, as WordprocessingML. Word has no nesting but tables: a paragraph shows the quotes and
//! lists around it by its style, numbering and indent.

mod inline;
mod package;
mod picture;
mod table;

use vtable_tools::document::Node;
use vtable_tools::losses::Losses;
use vtable_tools::{Result, clip};

use self::package::{List, Media};
use super::{LIST_LEVELS, NUMBER_FORMATS};
use crate::files::write::File;

/// Between the margins of the page. Like all lengths here, it is in twentieths of a point.
const TEXT_WIDTH: usize = 9026;
/// Of one level of a list.
const INDENT: usize = 720;
const QUOTE_INDENT: usize = 300;
const LEAST_ROOM: usize = 150;
/// Attributes that are written, or that mean nothing outside the editor.
const KNOWN_ATTRIBUTES: [&str; 10] =
    ["id", "level", "textAlign", "align", "start", "type", "checked", "colspan", "rowspan", "colwidth"];

#[derive(Default)]
struct Writer {
    body: String,
    links: Vec<String>,
    lists: Vec<List>,
    media: Vec<Media>,
    /// How many have been drawn, since each needs a number of its own.
    pictures: usize,
    losses: Losses,
}

/// What a block lies in.
#[derive(Clone, Copy, Default)]
struct Container<'a> {
    lists: usize,
    is_quote: bool,
    is_header: bool,
    align: Option<&'a str>,
    /// The width inside the cell, if it lies in one.
    cell_width: Option<usize>,
    /// The numbering of the item that the block starts, and what goes before its text.
    item: Option<(usize, &'static str)>,
}

impl Container<'_> {
    /// The width that its blocks have.
    fn room(&self) -> usize {
        let indent = if self.is_quote && self.lists == 0 { QUOTE_INDENT } else { self.lists * INDENT };
        self.cell_width.unwrap_or(TEXT_WIDTH).saturating_sub(indent).max(LEAST_ROOM)
    }
}

pub fn write(blocks: &[Node]) -> Result<File> {
    let mut writer = Writer::default();
    writer.story(blocks, Container::default())?;
    let bytes = package::pack(&writer.body, &writer.links, &writer.lists, &writer.media)?;
    Ok(File { bytes, warnings: writer.losses.warnings() })
}

impl Writer {
    /// The body or a cell. Word wants each to end in a paragraph.
    fn story(&mut self, blocks: &[Node], container: Container<'_>) -> Result<()> {
        self.blocks(blocks, container)?;
        if !self.body.ends_with("</w:p>") {
            self.body += "<w:p></w:p>";
        }
        Ok(())
    }

    fn blocks(&mut self, blocks: &[Node], mut container: Container<'_>) -> Result<()> {
        for block in blocks {
            self.block(block, container)?;
            container.item = None;
        }
        Ok(())
    }

    fn block(&mut self, node: &Node, container: Container<'_>) -> Result<()> {
        let container = Container { align: node.string("textAlign").or(container.align), ..container };
        match node.kind.as_str() {
            "paragraph" => self.paragraph(None, &node.content, container),
            "heading" => {
                let style = format!("Heading{}", node.count("level").unwrap_or(1).clamp(1, 6));
                self.paragraph(Some(&style), &node.content, container);
            }
            "codeBlock" => self.paragraph(Some("SourceCode"), &node.content, container),
            "horizontalRule" => self.paragraph(Some("HorizontalLine"), &[], container),
            "blockquote" => {
                if container.is_quote {
                    self.losses.note("Quotes within quotes became one quote");
                }
                self.blocks(&node.content, Container { is_quote: true, ..container })?;
            }
            "bulletList" | "orderedList" | "taskList" => self.list(node, container)?,
            "table" => self.table(node, container)?,
            _ => return self.unknown_block(node, container),
        }
        self.note_attributes(node, &[]);
        Ok(())
    }

    fn unknown_block(&mut self, node: &Node, container: Container<'_>) -> Result<()> {
        if node.content.is_empty() || node.content.iter().any(|child| child.kind == "text") {
            self.paragraph(None, std::slice::from_ref(node), container);
            return Ok(());
        }
        self.note_unknown(node);
        self.blocks(&node.content, container)
    }

    fn list(&mut self, list: &Node, container: Container<'_>) -> Result<()> {
        if container.item.is_some() {
            self.paragraph(None, &[], container);
        }
        if container.lists == LIST_LEVELS {
            self.losses.note("Lists more than nine deep were put at the ninth level");
        }
        let level = container.lists.min(LIST_LEVELS - 1);
        let format = NUMBER_FORMATS.iter().find(|(html, _)| list.string("type") == Some(html));
        let format = (list.kind == "orderedList").then(|| format.map_or("decimal", |(_, word)| word));
        self.lists.push(List { level, format, start: list.count("start").unwrap_or(1) });
        let numbering = self.lists.len();
        for item in &list.content {
            let tick = match item.attrs.get("checked").and_then(|checked| checked.as_bool()) {
                Some(true) => "☑ ",
                Some(false) => "☐ ",
                None => "",
            };
            self.blocks(
                &item.content,
                Container { lists: level + 1, item: Some((numbering, tick)), ..container },
            )?;
        }
        Ok(())
    }

    fn paragraph(&mut self, style: Option<&str>, content: &[Node], container: Container<'_>) {
        if style.is_some() && container.is_quote {
            self.losses.note("Headings, code and rules in a quote are not shown as quoted");
        }
        let by_place = [
            (container.is_quote, "Quote"),
            (container.lists > 0, "ListParagraph"),
            (container.is_header, "TableHeading"),
        ];
        // A table has no space under it, and only the styles of headings have some above them.
        let needs_space =
            self.body.ends_with("</w:tbl>") && !style.is_some_and(|own| own.starts_with("Heading"));
        self.body += "<w:p><w:pPr>";
        if let Some(style) = style.or(by_place.iter().find(|(applies, _)| *applies).map(|(_, style)| *style))
        {
            self.body += &format!(r#"<w:pStyle w:val="{style}"/>"#);
        }
        if let Some((numbering, _)) = container.item {
            let level = container.lists - 1;
            self.body +=
                &format!(r#"<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{numbering}"/></w:numPr>"#);
        }
        if needs_space {
            self.body += r#"<w:spacing w:before="160"/>"#;
        }
        if container.item.is_none() && container.lists > 0 {
            self.body += &format!(r#"<w:ind w:left="{}"/>"#, container.lists * INDENT);
        }
        match container.align {
            Some("justify") => self.body += r#"<w:jc w:val="both"/>"#,
            Some(side @ ("left" | "center" | "right")) => self.body += &format!(r#"<w:jc w:val="{side}"/>"#),
            _ => {}
        }
        self.body += "</w:pPr>";
        self.run(container.item.map_or("", |(_, tick)| tick), "");
        self.inlines(content, container.room());
        self.body += "</w:p>";
    }

    fn note_unknown(&mut self, node: &Node) {
        self.losses.note(&format!("Of `{}` nodes only the text was kept", clip(&node.kind, 40)));
    }

    fn note_attributes(&mut self, node: &Node, written: &[&str]) {
        for (name, value) in &node.attrs {
            let is_set = !(value.is_null() || value == "" || value == 0 || value == false);
            if is_set && !KNOWN_ATTRIBUTES.iter().chain(written).any(|known| known == name) {
                let (name, kind) = (clip(name, 40), clip(&node.kind, 40));
                self.losses.note(&format!("The `{name}` of `{kind}` was left out"));
            }
        }
    }
}
