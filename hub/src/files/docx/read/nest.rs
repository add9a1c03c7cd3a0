//! Word's flat run of paragraphs, to the quotes, lists and code blocks that they show.

use std::collections::HashSet;
use std::iter::{from_fn, once};

use vtable_tools::document::Node;

use super::numbering::Item;
use super::xml::Element;
use crate::files::docx::{LIST_LEVELS, NUMBER_FORMATS};

pub struct Block<'a> {
    pub node: Node,
    pub is_quote: bool,
    pub item: Option<Item<'a>>,
    /// The level of the item that it says it is a further paragraph of.
    pub continues: Option<usize>,
    pub indent: i32,
}

impl Block<'_> {
    pub fn table(node: Node, table: &Element, continues: Option<usize>) -> Self {
        let indent = table.child("tblPr").and_then(|own| own.child("tblInd")?.attribute("w")?.parse().ok());
        Self { node, is_quote: false, item: None, continues, indent: indent.unwrap_or(0) }
    }

    /// Styles such as List Bullet 2 nest by their indent alone, each at the top of a list of its own.
    fn lies_in(&self, outer: &Item<'_>, indent: i32) -> bool {
        match &self.item {
            Some(item) if item.list == outer.list || self.indent == indent => item.level > outer.level,
            Some(_) => self.indent > indent,
            None if self.node.kind == "heading" => false,
            None => self.continues.map_or(indent > 0 && self.indent >= indent, |level| level >= outer.level),
        }
    }
}

pub fn nest(mut blocks: Vec<Block<'_>>) -> Vec<Node> {
    // A quoted item among others that are not is a quote in an item, and not a list in a quote.
    let is_listed = |block: &Block<'_>| block.item.is_some() || block.continues.is_some();
    for run in blocks.chunk_by_mut(|one, next| is_listed(one) && is_listed(next)) {
        let unquoted: HashSet<_> = run
            .iter()
            .filter(|block| !block.is_quote)
            .filter_map(|block| Some(block.item.as_ref()?.list))
            .collect();
        for block in run.iter_mut().filter(|block| block.is_quote) {
            if block.item.as_ref().is_some_and(|item| unquoted.contains(item.list)) {
                block.node = Node::new("blockquote", vec![std::mem::take(&mut block.node)]);
                block.is_quote = false;
            }
        }
    }
    nest_in(blocks, 0)
}

/// Some programs make a paragraph of each line of code, and others one of a whole block.
fn is_line_of_code(node: &Node) -> bool {
    node.kind == "codeBlock"
        && node.content.first().is_none_or(|first| !first.text.trim_start().contains('\n'))
}

/// `lists` is how many lists the blocks lie in.
fn nest_in(blocks: Vec<Block<'_>>, lists: usize) -> Vec<Node> {
    let (mut blocks, mut nodes) = (blocks.into_iter().peekable(), Vec::<Node>::new());
    while let Some(block) = blocks.next() {
        if block.is_quote {
            let quoted = once(block).chain(from_fn(|| blocks.next_if(|next| next.is_quote)));
            let quoted = quoted.map(|block| Block { is_quote: false, ..block }).collect();
            nodes.push(Node::new("blockquote", nest_in(quoted, lists)));
        } else if let Some(item) = &block.item {
            let has_room = lists + 1 < LIST_LEVELS;
            let inner =
                from_fn(|| blocks.next_if(|next| has_room && next.lies_in(item, block.indent))).collect();
            let content = once(block.node).chain(nest_in(inner, lists + 1)).collect();
            add_item(&mut nodes, item, Node::new("listItem", content));
        } else if let Some(code) =
            nodes.last_mut().filter(|last| is_line_of_code(last) && is_line_of_code(&block.node))
        {
            code.content.push(Node::of_text(&format!("\n{}", block.node.plain_text()), Vec::new()));
        } else {
            nodes.push(block.node);
        }
    }
    nodes
}

fn add_item(nodes: &mut Vec<Node>, item: &Item<'_>, node: Node) {
    let style = NUMBER_FORMATS.iter().find(|(_, word)| *word == item.format).map(|(html, _)| *html);
    let goes_on = |list: &&mut Node| match item.format {
        "bullet" => list.kind == "bulletList",
        _ => {
            let next = list.count("start").unwrap_or(1) + list.content.len();
            list.kind == "orderedList" && list.string("type") == style && next == item.number
        }
    };
    if let Some(list) = nodes.last_mut().filter(goes_on) {
        return list.content.push(node);
    }
    let mut list = Node::new(if item.format == "bullet" { "bulletList" } else { "orderedList" }, vec![node]);
    if item.format != "bullet" && item.number != 1 {
        list = list.with("start", item.number);
    }
    list.attrs.extend(style.map(|style| ("type".into(), style.into())));
    nodes.push(list);
}
