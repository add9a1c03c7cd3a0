//! Builds the badge's elements. Whatever comes from an agent or a table goes in as text, never as markup.

use bridge_page::dom::document;
use bridge_page::js::thrown;
use vtable_tools::{Result, clip};
use web_sys::Element;

use super::Command;

const TEXT_CHARS: usize = 4000;

/// An element that is still to be made.
#[derive(Default)]
pub struct Node {
    tag: &'static str,
    attributes: Vec<(&'static str, String)>,
    text: String,
    children: Vec<Node>,
    command: Option<Command>,
}

pub fn node(tag: &'static str, class: &str) -> Node {
    Node { tag, ..Node::default() }.with("class", class)
}

pub fn text(tag: &'static str, class: &str, text: &str) -> Node {
    Node { text: clip(text, TEXT_CHARS).into(), ..node(tag, class) }
}

pub fn button(class: &str, label: &str, command: Command) -> Node {
    Node { command: Some(command), ..text("button", class, label).with("type", "button") }
}

impl Node {
    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.attributes.push((name, value.to_string()));
        self
    }

    pub fn with_children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn make(self, commands: &mut Vec<Command>) -> Result<Element> {
        let element = document().create_element(self.tag).map_err(thrown)?;
        for (name, value) in self.attributes {
            element.set_attribute(name, &value).map_err(thrown)?;
        }
        element.set_text_content(Some(&self.text));
        commands.extend(self.command);
        for child in self.children {
            element.append_with_node_1(&*child.make(commands)?).map_err(thrown)?;
        }
        Ok(element)
    }
}

/// A button that shows and hides `content`.
pub fn disclosure(
    label: &str,
    command: Command,
    content: Option<Node>,
) -> impl Iterator<Item = Node> + use<> {
    [button("disclosure", label, command).with("aria-expanded", content.is_some())].into_iter().chain(content)
}
