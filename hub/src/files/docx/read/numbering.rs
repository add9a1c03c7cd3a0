//! Counts numbered paragraphs as Word does. A file holds only the rules, and not the numbers.

use std::collections::{HashMap, HashSet};

use super::styles::{Layers, Styles, indent};
use super::xml::Element;
use crate::files::docx::LIST_LEVELS;

const MAX_LABEL_CHARS: usize = 100;

pub struct Numbering<'a> {
    /// Each numbering, with the id and the content of its definition.
    by_id: HashMap<&'a str, (&'a Element, &'a str, &'a Element)>,
    /// Numberings that share a definition count together.
    counts: HashMap<&'a str, [Option<usize>; LIST_LEVELS]>,
    begun: HashSet<(&'a str, usize)>,
}

/// A paragraph's place in a list.
pub struct Item<'a> {
    pub list: &'a str,
    pub level: usize,
    pub format: &'a str,
    pub number: usize,
    /// As Word shows it, such as `2.1`.
    pub label: String,
    pub indent: Option<i32>,
    /// Whether it shows a number or a bullet. pandoc gives an item's further paragraphs a blank one.
    pub is_marked: bool,
}

impl<'a> Numbering<'a> {
    pub fn new(part: &'a Element, styles: &Styles<'a>) -> Self {
        let keyed = |name, key| -> HashMap<_, _> {
            part.all(name).filter_map(|one| Some((one.attribute(key)?, one))).collect()
        };
        let (numberings, definitions) = (keyed("num", "numId"), keyed("abstractNum", "abstractNumId"));
        let defined = |numbering: &'a Element| definitions.get_key_value(numbering.value("abstractNumId")?);
        // A definition may stand for that of a list style.
        let linked = |definition: &Element| {
            let style = styles.layers(None, definition.value("numStyleLink"), "pPr");
            defined(numberings.get(style.get("numPr")?.value("numId")?)?)
        };
        let by_id = numberings.iter().filter_map(|(&id, &numbering)| {
            let own = defined(numbering)?;
            let (&key, &definition) = linked(own.1).unwrap_or(own);
            Some((id, (numbering, key, definition)))
        });
        Self { by_id: by_id.collect(), counts: HashMap::new(), begun: HashSet::new() }
    }

    /// Counts the paragraph that has these properties and this style, if it is numbered.
    pub fn next(&mut self, properties: &Layers<'a>, style: Option<&str>) -> Option<Item<'a>> {
        let settings = Layers(properties.0.iter().filter_map(|layer| layer.child("numPr")).collect());
        let list = settings.value("numId")?;
        let &(numbering, key, definition) = self.by_id.get(list)?;
        let of_style =
            || definition.all("lvl").position(|level| style.is_some() && level.value("pStyle") == style);
        let level = settings.value("ilvl").and_then(|level| level.parse().ok()).or_else(of_style);
        let level = level.unwrap_or(0).min(LIST_LEVELS - 1);
        let changed = |level| at_level(numbering, "lvlOverride", level);
        let rule =
            |level| changed(level).and_then(|one| one.child("lvl")).or(at_level(definition, "lvl", level));
        let start = |level| rule(level).and_then(|rule| rule.number("start")).unwrap_or(1);
        let format = |level| rule(level).and_then(|rule| rule.value("numFmt")).unwrap_or("decimal");

        let counts = self.counts.entry(key).or_default();
        let restart = changed(level).and_then(|one| one.number("startOverride"));
        let restart = restart.filter(|_| self.begun.insert((list, level)));
        let number = restart.or(counts[level].map(|last| last + 1)).unwrap_or_else(|| start(level));
        counts[level] = Some(number);
        counts[level + 1..].fill(None);

        let pattern = rule(level)?.value("lvlText").unwrap_or_default();
        let mut label: String = pattern.chars().take(MAX_LABEL_CHARS).collect();
        for (outer, count) in counts.iter().enumerate().take(level + 1) {
            let numeral = numeral(count.unwrap_or_else(|| start(outer)), format(outer));
            label = label.replace(&format!("%{}", outer + 1), &numeral);
        }
        let indent = rule(level)?.child("pPr").and_then(indent);
        let has_sign = !label.chars().all(is_space) || rule(level)?.child("lvlPicBulletId").is_some();
        let is_blank = !has_sign && rule(level)?.child("lvlText").is_some();
        let is_marked = format(level) != "none" && !is_blank;
        Some(Item { list, level, format: format(level), number, label, indent, is_marked })
    }
}

/// LibreOffice saves a blank bullet as the Symbol font's space.
fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{F020}' | '\u{200B}')
}

fn at_level<'a>(parent: &'a Element, name: &str, level: usize) -> Option<&'a Element> {
    parent
        .all(name)
        .take(LIST_LEVELS)
        .find(|one| one.attribute("ilvl").and_then(|at| at.parse().ok()) == Some(level))
}

/// In digits where the format is another, or the number is past what a heading reaches.
pub fn numeral(number: usize, format: &str) -> String {
    const ROMAN: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    const CHINESE: [&str; 10] = ["", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
    let (tens, ones) = (number / 10, number % 10);
    let numeral = match (format, number) {
        ("lowerLetter" | "upperLetter", 1..=26) => char::from(b'a' + number as u8 - 1).into(),
        ("lowerRoman" | "upperRoman", 1..40) => "x".repeat(tens) + ROMAN[ones],
        ("chineseCounting" | "chineseCountingThousand" | "japaneseCounting", 1..100) => {
            [if tens > 1 { CHINESE[tens] } else { "" }, if tens > 0 { "十" } else { "" }, CHINESE[ones]]
                .concat()
        }
        _ => number.to_string(),
    };
    if format.starts_with("upper") { numeral.to_uppercase() } else { numeral }
}
