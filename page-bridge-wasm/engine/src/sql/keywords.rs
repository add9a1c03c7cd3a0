//! What SQLite does not report about a statement when it compiles it.

/// The words of `sql` outside quotes and comments, and its parentheses and commas.
fn words(mut sql: &str) -> impl Iterator<Item = &str> {
    const ENCLOSED: [(&str, &str); 6] =
        [("'", "'"), ("\"", "\""), ("`", "`"), ("[", "]"), ("--", "\n"), ("/*", "*/")];
    std::iter::from_fn(move || {
        loop {
            if let Some((inside, close)) =
                ENCLOSED.iter().find_map(|(open, close)| Some((sql.strip_prefix(open)?, close)))
            {
                sql = inside.split_once(close)?.1;
                continue;
            }
            let first = sql.chars().next()?;
            let length =
                sql.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(sql.len());
            let token;
            (token, sql) = sql.split_at(length.max(first.len_utf8()));
            if length > 0 || matches!(first, '(' | ')' | ',') {
                return Some(token);
            }
        }
    })
}

pub fn asks_for_upsert(sql: &str) -> bool {
    words(sql).zip(words(sql).skip(1)).any(|(word, next)| {
        next.eq_ignore_ascii_case("into")
            && ["replace", "ignore"].iter().any(|w| word.eq_ignore_ascii_case(w))
    })
}

pub fn has_union(sql: &str) -> bool {
    words(sql).any(|word| word.eq_ignore_ascii_case("union"))
}

/// Whether `sql` has `(a, b) IN …`. The parenthesis of a row value follows a keyword or punctuation, where a
/// function's follows its name.
pub fn has_row_value_in(sql: &str) -> bool {
    const BEFORE_VALUE: [&str; 8] = ["where", "and", "or", "not", "on", "having", "(", ","];
    // For each open parenthesis: whether it may start a row value, and whether it holds a comma.
    let (mut open, mut previous, mut after_row_value) = (Vec::new(), "(", false);
    for word in words(sql) {
        if std::mem::take(&mut after_row_value) && word.eq_ignore_ascii_case("in") {
            return true;
        }
        match word {
            "(" => open.push((BEFORE_VALUE.iter().any(|word| word.eq_ignore_ascii_case(previous)), false)),
            "," => open.last_mut().into_iter().for_each(|group| group.1 = true),
            ")" => after_row_value = open.pop() == Some((true, true)),
            _ => {}
        }
        previous = word;
    }
    false
}
