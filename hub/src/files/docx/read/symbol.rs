//! Characters of the fonts that draw signs in the places of letters. Without its font, 5 μg would read 5 mg.

/// Codes, and what the font shows for each.
const SYMBOL: [(&str, &str); 3] = [
    ("abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ"),
    ("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"),
    ("-@¢£¥«¬\u{AD}®¯°±²³´µ¶·¸¹º»ÎÒÓÔÖ×ÛÞåò", "−≅′≤∞↔←↑→↓°±″≥×∝∂•÷≠≡≈∈®©™√⋅⇔⇒∑∫"),
];
const WINGDINGS: [(&str, &str); 1] = [("lno§¨ßàèûüýþ", "●■☐▪☐←→➔✗✓☒☑")];
/// The Symbol font has these where every font does.
const PLAIN: &str = " !#%&()+,./0123456789:;<=>?[]_{|}";

pub fn is_symbol_font(font: &str) -> bool {
    ["Symbol", "Wingdings"].contains(&font)
}

/// Word stores such a code either as it is or in the private use area.
pub fn character(font: &str, code: u32) -> Option<char> {
    let own = char::from_u32(if code >> 8 == 0xF0 { code & 0xFF } else { code })?;
    let table: &[_] = match font {
        _ if own == ' ' || own == '\t' || (code > 0xFF && !(0xE000..0xF900).contains(&code)) => {
            return Some(own);
        }
        "Symbol" if PLAIN.contains(own) => return Some(own),
        "Symbol" => &SYMBOL,
        "Wingdings" => &WINGDINGS,
        _ => return None,
    };
    let mut pairs = table.iter().flat_map(|(codes, shown)| codes.chars().zip(shown.chars()));
    pairs.find(|(code, _)| *code == own).map(|(_, shown)| shown)
}
