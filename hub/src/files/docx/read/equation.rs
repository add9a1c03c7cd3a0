//! An equation on one line, as it would be typed. Its characters alone would turn ½ into 12.

use super::xml::Element;

pub fn linear(element: &Element) -> String {
    let part = |name| element.child(name).map(linear).unwrap_or_default();
    let setting = |name| element.child(&format!("{}Pr", element.name))?.value(name);
    let script = |sign: char, name| match part(name) {
        text if text.is_empty() => text,
        text => format!("{sign}{}", grouped(text)),
    };
    let scripts = || script('_', "sub") + &script('^', "sup");
    let each = |name, between: &str| element.all(name).map(linear).collect::<Vec<_>>().join(between);
    match element.name.as_str() {
        "t" => element.text.replace('\u{200B}', ""),
        "del" | "moveFrom" => String::new(),
        "f" if setting("type") == Some("noBar") => format!("{}; {}", part("num"), part("den")),
        "f" => format!("({}/{})", grouped(part("num")), grouped(part("den"))),
        "sSup" | "sSub" | "sSubSup" => grouped(part("e")) + &scripts(),
        "sPre" => format!("{} {}", scripts(), part("e")),
        "rad" => match part("deg") {
            degree if degree.is_empty() => format!("√({})", part("e")),
            degree => format!("({})^(1/{})", part("e"), grouped(degree)),
        },
        "nary" => format!("{}{} {}", setting("chr").unwrap_or("∫"), scripts(), part("e")),
        "limLow" => part("e") + &script('_', "lim") + " ",
        "limUpp" => part("e") + &script('^', "lim") + " ",
        "func" => format!("{} {}", part("fName"), part("e")),
        "acc" => grouped(part("e")) + setting("chr").unwrap_or("\u{302}"),
        "bar" => grouped(part("e")) + "\u{305}",
        "d" => {
            let inside = each("e", setting("sepChr").unwrap_or("|"));
            [setting("begChr").unwrap_or("("), &inside, setting("endChr").unwrap_or(")")].concat()
        }
        "m" => each("mr", "; "),
        "mr" => each("e", ", "),
        "eqArr" => each("e", "; "),
        "oMathPara" => each("oMath", "; "),
        _ => followed_safely(element),
    }
}

/// The children, with a space where an exponent or an index would run into what follows it.
fn followed_safely(parent: &Element) -> String {
    let (mut text, mut is_open) = (String::new(), false);
    for child in &parent.children {
        let next = linear(child);
        if is_open && next.starts_with(char::is_alphanumeric) {
            text.push(' ');
        }
        is_open = matches!(child.name.as_str(), "sSup" | "sSub" | "sSubSup") || (is_open && next.is_empty());
        text += &next;
    }
    text
}

/// In brackets, unless it is one number, one sign, or in brackets already.
fn grouped(text: String) -> String {
    let inside = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let is_one = text.chars().count() == 1
        || text.chars().all(|character| character.is_ascii_digit() || character == '.')
        || inside.is_some_and(|inside| !inside.contains(['(', ')']));
    if is_one { text } else { format!("({text})") }
}
