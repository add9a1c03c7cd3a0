//! Parses the XML that an agent writes.

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use vtable_tools::limits::MAX_DOCUMENT_DEPTH;
use vtable_tools::{Code, Error, Result, clip};

#[derive(Debug, Default, PartialEq)]
pub struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    /// None for `<tag/>`.
    pub content: Option<Vec<Content>>,
}

#[derive(Debug, PartialEq)]
pub enum Content {
    Element(Element),
    /// As written, so that its line ends may be only layout.
    Text(String),
    /// From an entity or a CDATA section.
    Exact(String),
}

pub fn parse(xml: &str) -> Result<Vec<Content>> {
    let mut reader = Reader::from_str(xml);
    // They are matched here, where a <br> needs no end.
    (reader.config_mut().check_end_names, reader.config_mut().allow_unmatched_ends) = (false, true);
    let (mut open, mut content) = (Vec::<(Element, Vec<Content>)>::new(), Vec::new());
    loop {
        let item = match reader.read_event().map_err(|error| malformed(&error))? {
            Event::Start(tag) if !["br", "hr"].contains(&tag.name().into_inner()) => {
                if open.len() == MAX_DOCUMENT_DEPTH {
                    return Err(Code::TooLarge
                        .error(format!("The XML is nested over {MAX_DOCUMENT_DEPTH} levels deep.")));
                }
                open.push((element(&tag)?, std::mem::take(&mut content)));
                continue;
            }
            Event::Start(tag) | Event::Empty(tag) => Content::Element(element(&tag)?),
            Event::End(tag) if ["br", "hr"].contains(&tag.name().into_inner()) => continue,
            Event::End(tag) => {
                let name = tag.name().into_inner();
                let (element, outer) = open.pop_if(|(element, _)| element.tag == name).ok_or_else(|| {
                    malformed(&format!("</{name}> does not end the last element that was started"))
                })?;
                Content::Element(Element { content: Some(std::mem::replace(&mut content, outer)), ..element })
            }
            Event::Text(text) => Content::Text(text.xml10_content().into()),
            Event::CData(text) => Content::Exact(text.xml10_content().into()),
            Event::GeneralRef(name) => {
                Content::Exact(match name.resolve_char_ref().map_err(|error| malformed(&error))? {
                    Some(character) => character.into(),
                    None => resolve_xml_entity(&name)
                        .ok_or_else(|| malformed(&format!("&{}; is unknown", &*name)))?
                        .into(),
                })
            }
            Event::Eof => {
                return open
                    .last()
                    .map_or(Ok(content), |(last, _)| Err(malformed(&format!("<{}> has no end", last.tag))));
            }
            _ => continue,
        };
        content.push(item);
    }
}

fn element(tag: &BytesStart<'_>) -> Result<Element> {
    let mut element = Element { tag: tag.name().into_inner().into(), ..Element::default() };
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| malformed(&error))?;
        let value = attribute.normalized_value(XmlVersion::Explicit1_0).map_err(|error| malformed(&error))?;
        element.attributes.push((attribute.key.into_inner().into(), value.into()));
    }
    Ok(element)
}

fn malformed(cause: &dyn ToString) -> Error {
    let cause = cause.to_string();
    Code::BadArguments.error(format!(
        "The XML is malformed: {}. In text, write & as &amp; and < as &lt;.",
        clip(&cause, 200)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn malformed_xml_is_refused() {
        for xml in
            ["<p>a", "a</p>", "<b><i></b></i>", "R&D", "&nope;", "<p a=1/>", "1 < 2", &"<b>".repeat(99)]
        {
            assert!(parse(xml).is_err(), "{xml}");
        }
        assert_eq!(parse("a<br>b").unwrap(), parse("a<br/>b").unwrap());
    }

    #[test]
    fn damaged_xml_is_read_or_refused() {
        let xml = r#"<p id="n1" a='&lt;'>a<br><b>&#x4ed3;&amp;</b><![CDATA[<]]><!-- c --></p><hr/>"#;
        vtable_mangle::texts(&[xml], 5000, |xml| parse(xml).is_ok());
    }
}
