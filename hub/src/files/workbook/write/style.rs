//! A cell's style, as Excel's format.

use rust_xlsxwriter::{Color, Format, FormatAlign, FormatBorder, FormatUnderline};
use vtable_tools::losses::Losses;
use vtable_tools::workbook::{Align, Stroke, Style};

use crate::files::color;

type Switch = fn(Format) -> Format;
type Setter<T> = fn(Format, T) -> Format;

const SIDES: [(Setter<FormatBorder>, Setter<Color>); 4] = [
    (Format::set_border_top, Format::set_border_top_color),
    (Format::set_border_right, Format::set_border_right_color),
    (Format::set_border_bottom, Format::set_border_bottom_color),
    (Format::set_border_left, Format::set_border_left_color),
];

fn set<T>(format: Format, value: Option<T>, setter: Setter<T>) -> Format {
    value.into_iter().fold(format, setter)
}

pub fn format(style: &Style, losses: &mut Losses) -> Format {
    let mut color = |css: &Option<String>| {
        let rgb = color::parse(css.as_ref()?);
        if rgb.is_none() {
            losses.note("Colours given by name were left out");
        }
        rgb.map(Color::RGB)
    };
    let switches: [(bool, Switch); 4] = [
        (style.bold, Format::set_bold),
        (style.italic, Format::set_italic),
        (style.strike, Format::set_font_strikethrough),
        (style.wraps, Format::set_text_wrap),
    ];
    let mut format =
        switches.iter().filter(|(is_on, _)| *is_on).fold(Format::new(), |format, (_, on)| on(format));
    format = set(format, style.underline.then_some(FormatUnderline::Single), Format::set_underline);
    format = set(format, style.number_format.clone(), Format::set_num_format);
    format = set(format, style.font.clone(), Format::set_font_name);
    format = set(format, style.points, Format::set_font_size);
    format = set(format, color(&style.color), Format::set_font_color);
    format = set(format, color(&style.fill), Format::set_background_color);
    format = set(format, style.horizontal.map(|align| alignments(align).0), Format::set_align);
    format = set(format, style.vertical.map(|align| alignments(align).1), Format::set_align);
    for (side, (set_line, set_color)) in style.borders.iter().zip(SIDES) {
        if let Some((stroke, css)) = side {
            format = set(set_line(format, border(*stroke)), color(css), set_color);
        }
    }
    format
}

/// Across, and down.
fn alignments(align: Align) -> (FormatAlign, FormatAlign) {
    match align {
        Align::Start => (FormatAlign::Left, FormatAlign::Top),
        Align::Middle => (FormatAlign::Center, FormatAlign::VerticalCenter),
        Align::End => (FormatAlign::Right, FormatAlign::Bottom),
        Align::Justify => (FormatAlign::Justify, FormatAlign::VerticalJustify),
    }
}

fn border(stroke: Stroke) -> FormatBorder {
    match stroke {
        Stroke::Thin => FormatBorder::Thin,
        Stroke::Medium => FormatBorder::Medium,
        Stroke::Thick => FormatBorder::Thick,
        Stroke::Dotted => FormatBorder::Dotted,
        Stroke::Dashed => FormatBorder::Dashed,
        Stroke::Double => FormatBorder::Double,
    }
}
