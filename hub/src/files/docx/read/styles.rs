//! Styles. They are told by their names, which are English in every language of Word, and never by their ids.

use std::collections::HashMap;
use std::iter::successors;

use super::xml::Element;

/// Ends a chain of styles that is a circle.
const MAX_ANCESTORS: usize = 16;
const TITLES: [&str; 2] = ["title", "标题"];
const SUBTITLES: [&str; 2] = ["subtitle", "副标题"];

pub struct Styles<'a> {
    by_id: HashMap<&'a str, &'a Element>,
    default_paragraph: Option<&'a str>,
}

/// What a paragraph's style says that it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Heading(usize),
    Quote,
    Code,
    TableHeading,
}

/// Sets of properties, of which the first that has one decides.
#[derive(Clone, Default)]
pub struct Layers<'a>(pub Vec<&'a Element>);

impl<'a> Layers<'a> {
    pub fn get(&self, name: &str) -> Option<&'a Element> {
        self.0.iter().find_map(|layer| layer.child(name))
    }

    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.get(name)?.attribute("val")
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(Element::is_on)
    }
}

impl<'a> Styles<'a> {
    pub fn new(part: &'a Element) -> Self {
        let by_id =
            part.all("style").filter_map(|style| Some((style.attribute("styleId")?, style))).collect();
        let default = part.all("style").find(|style| {
            style.attribute("type") == Some("paragraph")
                && matches!(style.attribute("default"), Some("1" | "true" | "on"))
        });
        Self { by_id, default_paragraph: default.and_then(|style| style.attribute("styleId")) }
    }

    /// The style and those that it is based on.
    pub fn chain(&self, id: Option<&str>) -> impl Iterator<Item = &'a Element> {
        let find = |id: Option<&str>| self.by_id.get(id?).copied();
        successors(find(id), move |style| find(style.value("basedOn"))).take(MAX_ANCESTORS)
    }

    pub fn of_paragraph(&self, paragraph: &'a Element) -> Option<&'a str> {
        paragraph.child("pPr").and_then(|own| own.value("pStyle")).or(self.default_paragraph)
    }

    /// The `pPr` or `rPr` of an element, and then those of its style.
    pub fn layers(&self, owner: Option<&'a Element>, style: Option<&str>, name: &str) -> Layers<'a> {
        Layers(owner.into_iter().chain(self.chain(style)).filter_map(|layer| layer.child(name)).collect())
    }

    pub fn role(&self, id: Option<&str>) -> Option<Role> {
        let plain = |name: &str| name.to_lowercase().replace(' ', "");
        let mut names: Vec<_> = self.chain(id).filter_map(|style| style.value("name")).map(plain).collect();
        if names.is_empty() {
            // Some libraries use the built-in styles without defining them.
            names.push(plain(id?));
        }
        // The lines under a title, such as its author and date, borrow its style for the look alone.
        let is_title = TITLES.iter().any(|word| names[0].ends_with(word))
            && !SUBTITLES.iter().any(|word| names[0].ends_with(word));
        names.iter().find_map(|name| match TITLES.contains(&name.as_str()) {
            true => is_title.then_some(Role::Heading(1)),
            false => role_named(name),
        })
    }
}

fn role_named(name: &str) -> Option<Role> {
    // WPS saves some names in Chinese.
    if let Some(level) = ["heading", "标题"].iter().find_map(|word| name.strip_prefix(word)?.parse().ok()) {
        return Some(Role::Heading(level));
    }
    match name {
        "quote" | "intensequote" | "blocktext" | "quotations" | "blockquotation" | "引用" => {
            Some(Role::Quote)
        }
        "sourcecode" | "htmlpreformatted" | "preformattedtext" | "code" | "codeblock" => Some(Role::Code),
        "tableheading" => Some(Role::TableHeading),
        _ => None,
    }
}

/// From the left margin, in twentieths of a point. Strict documents may give it in points.
pub fn indent(properties: &Element) -> Option<i32> {
    let indent = properties.child("ind")?;
    let length = indent.attribute("left").or(indent.attribute("start"))?;
    let (number, scale) = length.strip_suffix("pt").map_or((length, 1.0), |points| (points, 20.0));
    Some((number.parse::<f64>().ok()? * scale) as i32)
}
