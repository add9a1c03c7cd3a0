//! Turns a tool's typed result into JSON that fits the caller's `max_bytes`.

use std::cell::RefCell;
use std::rc::Rc;

use serde::Serialize;
use vtable_tools::{Code, Error, Partial, Result, TabId};

/// A result as compact JSON, with `tab`.
pub struct Json(pub String);

impl Json {
    /// Adds a key with as many of `items` as fit in `max_bytes`, if any do.
    pub fn with_list(self, key: &str, items: &[impl Serialize], max_bytes: usize) -> Self {
        let longer = |count| {
            let list = serde_json::to_string(first(items, count)).ok()?;
            Some(format!("{},\"{key}\":{list}}}", self.0.strip_suffix('}')?))
        };
        (1..=items.len()).rev().filter_map(longer).find(|json| json.len() <= max_bytes).map_or(self, Self)
    }
}

#[derive(Clone)]
pub struct Reply {
    pub tab: TabId,
    pub max_bytes: usize,
    /// The tables that the call has met and that the page holds only in part. Every result starts with them.
    partial: Rc<RefCell<Vec<Partial>>>,
}

/// Says that a list was cut and where to go on. It comes early in a result, where a client's own cut spares it.
#[derive(Serialize)]
pub struct Cut {
    truncated: bool,
    next_offset: usize,
}

impl Reply {
    pub fn new(tab: TabId, max_bytes: usize) -> Self {
        Self { tab, max_bytes, partial: Rc::default() }
    }

    pub fn note_partial(&self, partial: Partial) {
        let mut all = self.partial.borrow_mut();
        if all.iter().all(|known| known.table != partial.table) {
            all.push(partial);
        }
    }

    pub fn partial(&self) -> Vec<Partial> {
        self.partial.borrow().clone()
    }

    /// Returns as many as fit of `available` items that start at `offset`. `has_more` says whether others follow.
    pub fn page<T: Serialize>(&self, items: (usize, usize, bool), body: impl Fn(usize) -> T) -> Result<Json> {
        self.counted_page(items, body).map(|(json, _)| json)
    }

    /// The same, with how many did fit.
    pub fn counted_page<T: Serialize>(
        &self,
        (offset, available, has_more): (usize, usize, bool),
        body: impl Fn(usize) -> T,
    ) -> Result<(Json, usize)> {
        let render = |count: usize| {
            let cut = (has_more || count < available)
                .then_some(Cut { truncated: true, next_offset: offset + count });
            self.render(cut, &body(count))
        };
        self.largest(available.min(1), available, &render)
    }

    /// Returns the result with as many as fit of `available` optional items.
    pub fn sample<T: Serialize>(&self, available: usize, body: impl Fn(usize) -> T) -> Result<Json> {
        self.between(0, available, body)
    }

    /// The same, where `least` of them are not optional.
    pub fn between<T: Serialize>(
        &self,
        least: usize,
        most: usize,
        body: impl Fn(usize) -> T,
    ) -> Result<Json> {
        self.largest(least, most, &|count| self.render(None, &body(count))).map(|(json, _)| json)
    }

    fn render<T: Serialize>(&self, cut: Option<Cut>, body: &T) -> Result<String> {
        #[derive(Serialize)]
        struct Whole<'a, T> {
            #[serde(skip_serializing_if = "Vec::is_empty")]
            partial: Vec<Partial>,
            #[serde(flatten)]
            cut: Option<Cut>,
            tab: &'a TabId,
            #[serde(flatten)]
            body: &'a T,
        }
        serde_json::to_string(&Whole { partial: self.partial(), cut, tab: &self.tab, body })
            .map_err(|error| Code::PageError.error(error.to_string()))
    }

    fn largest(
        &self,
        least: usize,
        most: usize,
        render: &dyn Fn(usize) -> Result<String>,
    ) -> Result<(Json, usize)> {
        let whole = render(most)?;
        if whole.len() <= self.max_bytes {
            return Ok((Json(whole), most));
        }
        let mut best = render(least)?;
        if best.len() > self.max_bytes {
            return Err(self.too_large(best.len()));
        }
        let (mut fits, mut too_many) = (least, most);
        while too_many - fits > 1 {
            let count = fits.midpoint(too_many);
            let json = render(count)?;
            if json.len() <= self.max_bytes {
                (fits, best) = (count, json);
            } else {
                too_many = count;
            }
        }
        Ok((Json(best), fits))
    }

    fn too_large(&self, bytes: usize) -> Error {
        Code::TooLarge.error(format!(
            "Even the shortest answer takes {bytes} bytes, and max_bytes is {}. Raise max_bytes (up to 1000000), or ask \
             for fewer columns or shorter text.",
            self.max_bytes
        ))
    }
}

/// The first `count` items, or all if there are fewer.
pub fn first<T>(items: &[T], count: usize) -> &[T] {
    items.get(..count).unwrap_or(items)
}

/// The length of a value's JSON, to stop collecting what can't be sent.
pub fn json_len(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.len())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn page(max_bytes: usize, has_more: bool) -> Result<String> {
        let reply = Reply::new("t".to_owned().try_into().unwrap(), max_bytes);
        let rows = ["仓库仓库仓库仓库仓库仓库"; 3];
        Ok(reply.page((10, rows.len(), has_more), |count| json!({ "rows": first(&rows, count) }))?.0)
    }

    #[test]
    fn a_page_is_cut_by_bytes_and_says_so_first() {
        assert!(page(137, false).unwrap().starts_with(r#"{"tab":"t","rows""#));
        assert!(page(136, false).unwrap().starts_with(r#"{"truncated":true,"next_offset":12,"#));
        assert!(page(999, true).unwrap().starts_with(r#"{"truncated":true,"next_offset":13,"#));
    }

    #[test]
    fn a_list_takes_the_room_that_is_left() {
        let within = |max_bytes| Json(r#"{"a":{}}"#.into()).with_list("b", &[1, 2], max_bytes).0;
        assert_eq!([18, 17, 15].map(within), [r#"{"a":{},"b":[1,2]}"#, r#"{"a":{},"b":[1]}"#, r#"{"a":{}}"#]);
    }

    #[test]
    fn a_page_that_would_make_no_progress_is_an_error() {
        assert_eq!(page(80, false).unwrap_err().code, Code::TooLarge);
    }
}
