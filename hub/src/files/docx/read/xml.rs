//! One part of a package, as a tree of bounded size. Names lose their namespace, which is all that sets a Strict
//! document apart from a Transitional one here.

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use vtable_tools::{Code, Result};

use super::damaged;

const MAX_DEPTH: usize = 100;
const MAX_ELEMENTS: usize = 2_000_000;

#[derive(Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
}

impl Element {
    pub fn parse(xml: &str) -> Result<Self> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let (mut outer, mut current, mut count) = (Vec::new(), Self::default(), 0);
        loop {
            match reader.read_event().map_err(damaged)? {
                Event::Start(tag) => {
                    count += 1;
                    if outer.len() == MAX_DEPTH {
                        return Err(super::too_deep());
                    } else if count > MAX_ELEMENTS {
                        return Err(
                            Code::TooLarge.error(format!("has over {MAX_ELEMENTS} XML elements. Split it."))
                        );
                    }
                    outer.push(std::mem::replace(&mut current, Self::opened(&tag)?));
                }
                Event::End(_) => {
                    let Some(parent) = outer.pop().filter(|_| !outer.is_empty()) else { return Ok(current) };
                    let child = std::mem::replace(&mut current, parent);
                    current.children.push(child);
                }
                Event::Text(text) => current.text += &text.xml10_content(),
                Event::CData(text) => current.text += &text.xml10_content(),
                Event::GeneralRef(name) => match name.resolve_char_ref().map_err(damaged)? {
                    Some(character) => current.text.push(character),
                    None => {
                        current.text +=
                            resolve_xml_entity(&name).ok_or_else(|| damaged("an unknown entity"))?
                    }
                },
                Event::Eof => return Err(damaged("its XML is cut short")),
                _ => {}
            }
        }
    }

    fn opened(tag: &BytesStart<'_>) -> Result<Self> {
        let mut element = Self { name: tag.local_name().into_inner().into(), ..Self::default() };
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(damaged)?;
            let value = attribute.normalized_value(XmlVersion::Explicit1_0).map_err(damaged)?;
            element.attributes.push((attribute.key.local_name().into_inner().into(), value.into()));
        }
        Ok(element)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.all(name).next()
    }

    /// The `val` of a child.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.child(name)?.attribute("val")
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.value(name)?.parse::<u32>().ok().map(|number| number as usize)
    }

    /// Whether a switch such as `<w:b/>` is on.
    pub fn is_on(&self) -> bool {
        !matches!(self.attribute("val"), Some("0" | "false" | "off" | "none" | "nil"))
    }

    /// The outermost elements of this name, at any depth.
    pub fn find(&self, name: &str) -> Vec<&Self> {
        self.children
            .iter()
            .flat_map(|child| if child.name == name { vec![child] } else { child.find(name) })
            .collect()
    }
}
