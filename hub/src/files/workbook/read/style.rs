//! A file's cell formats, as styles.

use std::collections::HashMap;
use std::io::Cursor;

use calamine::{
    Border, BorderStyle, Color, FillPattern, HorizontalAlignment, NumberFormat, TextRotation,
    VerticalAlignment, Xlsx,
};
use vtable_tools::Result;
use vtable_tools::losses::Losses;
use vtable_tools::workbook::{Align, GENERAL, Sheet, Stroke, Style};

use super::damaged;

/// By their numbers in the file.
pub struct Styles(Vec<calamine::Style>);

impl Styles {
    /// calamine gives them only through a sheet.
    pub fn read(mut file: Xlsx<Cursor<&[u8]>>, sheet: &str) -> Result<Self> {
        let reader = file.worksheet_cells_reader(sheet).map_err(|error| damaged(&error.to_string()))?;
        Ok(Self(reader.styles().to_vec()))
    }

    /// Whether it shows in an empty cell, or decides what is typed there.
    pub fn matters_when_empty(&self, number: usize) -> bool {
        self.0.get(number).map(style).is_some_and(|style| {
            style.number_format.is_some() || style.fill.is_some() || style.borders.iter().any(Option::is_some)
        })
    }

    /// The styles that cells have. Each cell's number becomes its place among them.
    pub fn used_by(&self, sheets: &mut [Sheet], losses: &mut Losses) -> Vec<Style> {
        let (mut used, mut places) = (Vec::new(), HashMap::new());
        for cell in sheets.iter_mut().flat_map(|sheet| &mut sheet.cells) {
            let own = self.0.get(cell.style);
            if own.is_some_and(has_more_than_a_style) {
                losses.note(
                    "Indents, rotated or shrunk text, patterned fills and diagonal lines were left out",
                );
            }
            cell.style = *places.entry(cell.style).or_insert_with(|| {
                used.push(own.map(style).unwrap_or_default());
                used.len() - 1
            });
        }
        used
    }
}

fn has_more_than_a_style(own: &calamine::Style) -> bool {
    own.alignment.as_ref().is_some_and(|text| {
        let is_rotated = !matches!(text.text_rotation, TextRotation::None | TextRotation::Degrees(0));
        is_rotated || text.shrink_to_fit || text.indent.is_some_and(|indent| indent > 0)
    }) || own
        .fill
        .as_ref()
        .is_some_and(|fill| !matches!(fill.pattern, FillPattern::None | FillPattern::Solid))
        || own
            .borders
            .as_ref()
            .is_some_and(|all| all.diagonal_up.is_visible() || all.diagonal_down.is_visible())
}

fn style(own: &calamine::Style) -> Style {
    let mut style =
        Style { number_format: own.number_format.as_ref().and_then(number_format), ..Style::default() };
    if let Some(font) = &own.font {
        (style.font, style.color) = (font.name.clone(), font.color.map(css));
        style.points = font.size.filter(|points| (1.0..=409.0).contains(points));
        (style.bold, style.italic) = (font.is_bold(), font.is_italic());
        (style.underline, style.strike) = (font.has_underline(), font.has_strikethrough());
    }
    let fill = own.fill.as_ref().filter(|fill| fill.pattern == FillPattern::Solid);
    style.fill = fill.and_then(|fill| fill.get_color()).map(css);
    if let Some(text) = &own.alignment {
        style.wraps = text.wrap_text;
        style.horizontal = match text.horizontal {
            HorizontalAlignment::Left => Some(Align::Start),
            HorizontalAlignment::Center | HorizontalAlignment::CenterContinuous => Some(Align::Middle),
            HorizontalAlignment::Right => Some(Align::End),
            HorizontalAlignment::Justify | HorizontalAlignment::Distributed => Some(Align::Justify),
            _ => None,
        };
        style.vertical = match text.vertical {
            VerticalAlignment::Top | VerticalAlignment::Justify => Some(Align::Start),
            VerticalAlignment::Center | VerticalAlignment::Distributed => Some(Align::Middle),
            _ => None,
        };
    }
    if let Some(all) = &own.borders {
        style.borders = [&all.top, &all.right, &all.bottom, &all.left].map(border);
    }
    style
}

/// A file gives only a number for the formats that follow the reader's region.
fn number_format(format: &NumberFormat) -> Option<String> {
    let code = match (format.format_id, format.format_code.as_str()) {
        (Some(5 | 6), GENERAL) => "$#,##0_);($#,##0)",
        (Some(7 | 8), GENERAL) => "$#,##0.00_);($#,##0.00)",
        (Some(14), "mm-dd-yy") | (Some(27..=31 | 36 | 50..=54 | 57 | 58), GENERAL) => "yyyy-mm-dd",
        (Some(22), "m/d/yy h:mm") => "yyyy-mm-dd h:mm",
        (Some(32..=35 | 55 | 56), GENERAL) => "h:mm:ss",
        (Some(47), "mmss.0") => "mm:ss.0",
        (_, code) => code,
    };
    (!code.is_empty() && !code.eq_ignore_ascii_case(GENERAL)).then(|| code.into())
}

fn border(side: &Border) -> Option<(Stroke, Option<String>)> {
    let stroke = match side.style {
        BorderStyle::None => return None,
        BorderStyle::Thin | BorderStyle::Hair => Stroke::Thin,
        BorderStyle::Medium => Stroke::Medium,
        BorderStyle::Thick => Stroke::Thick,
        BorderStyle::Double => Stroke::Double,
        BorderStyle::Dotted => Stroke::Dotted,
        _ => Stroke::Dashed,
    };
    Some((stroke, side.color.map(css)))
}

fn css(Color { red, green, blue, .. }: Color) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
