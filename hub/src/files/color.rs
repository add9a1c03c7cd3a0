//! Colours as pages write them.

/// `#rgb`, `#rrggbb` or `rgb(r, g, b)`, as 0xRRGGBB. Opacity is dropped, and what is transparent has no colour.
pub fn parse(css: &str) -> Option<u32> {
    let css = css.trim();
    if let Some(hex) = css.strip_prefix('#') {
        let digits: String = match hex.len() {
            3 => hex.chars().flat_map(|digit| [digit, digit]).collect(),
            6 | 8 => hex.get(..6)?.into(),
            _ => return None,
        };
        return u32::from_str_radix(&digits, 16).ok();
    }
    let inside = css.strip_prefix("rgb")?.trim_start_matches('a').strip_prefix('(')?.strip_suffix(')')?;
    let parts: Vec<_> = inside.split([',', ' ', '/']).filter(|part| !part.is_empty()).collect();
    let [red, green, blue, opacity @ ..] = parts.as_slice() else { return None };
    let rgb = u32::from_be_bytes([0, red.parse().ok()?, green.parse().ok()?, blue.parse().ok()?]);
    (opacity != ["0"]).then_some(rgb)
}
