//! One adapter of the page's: checking it, calling it, and blaming it.

use bridge_page::bad_option;
use bridge_page::js::{Arguments, Js};
use vtable_tools::{Code, Error, Result, clip};
use web_sys::Element;

const REQUIRED: [&str; 4] = ["grids", "element", "columns", "records"];
/// Each with the methods that it is of no use without.
const OPTIONAL: [(&str, &[&str]); 12] = [
    ("shown", &[]),
    ("total", &[]),
    ("write", &[]),
    ("view", &[]),
    ("onPage", &[]),
    ("sort", &["view", "shown"]),
    ("filter", &["view", "shown"]),
    ("turnTo", &["view"]),
    ("scrollTo", &[]),
    ("cell", &[]),
    ("editing", &[]),
    ("openEditor", &["cell", "editing"]),
];
const NAME_CHARS: usize = 60;

#[derive(Clone)]
pub struct Adapter {
    pub(crate) name: String,
    pub(crate) object: Js,
}

impl Adapter {
    /// Takes the `grids` option.
    pub fn from_option(option: &Js) -> Result<Vec<Self>> {
        if !option.is_nullish() && !option.is_array() {
            return Err(bad_option("takes `grids` as an array of adapters"));
        }
        option.items().map(Self::checked).collect()
    }

    /// The selectors for its library's overlays.
    pub fn profile(&self) -> Js {
        self.object.get("profile")
    }

    pub(crate) fn of(object: Js) -> Self {
        Self { name: clip(&object.get("name").text(), NAME_CHARS).into_owned(), object }
    }

    fn checked(object: Js) -> Result<Self> {
        if object.is_function() || object.get("name").string().is_none_or(|name| name.trim().is_empty()) {
            return Err(bad_option("takes each adapter in `grids` as an object with a `name`"));
        }
        let adapter = Self::of(object);
        let given = OPTIONAL.iter().filter(|(method, _)| !adapter.object.get(method).is_nullish());
        let mut needed = REQUIRED.iter().chain(given.flat_map(|(method, with)| with.iter().chain([method])));
        match needed.find(|method| !adapter.has(method)) {
            Some(method) => {
                Err(bad_option(&format!("needs a function `{method}` in the adapter \"{}\"", adapter.name)))
            }
            None => Ok(adapter.clone()),
        }
    }

    pub(crate) fn has(&self, method: &'static str) -> bool {
        self.object.get(method).is_function()
    }

    pub(crate) fn call(&self, method: &'static str, args: impl Arguments) -> Result<Js> {
        self.object.call(method, args).map_err(|error| self.failure(method, &error))
    }

    pub(crate) fn failure(&self, method: &str, cause: &Error) -> Error {
        Code::PageError
            .error(format!("`{method}` of the page's adapter \"{}\" failed. {}", self.name, cause.message))
    }

    /// `rule` completes "must …".
    pub(crate) fn fault(&self, method: &str, rule: &str) -> Error {
        Code::PageError.error(format!("`{method}` of the page's adapter \"{}\" must {rule}.", self.name))
    }

    /// A copy of what `method` gave, which must be an array of objects.
    pub(crate) fn objects(&self, method: &str, answer: &Js) -> Result<Js> {
        let copy = || {
            let copy = Js::global().get("Array").call("from", (answer,)).ok()?;
            // `Object(value)` is the value itself only for an object.
            let boxed = copy.call("map", (Js::global().get("Object"),)).ok()?;
            bridge_records::loops::differences(&copy, &boxed).ok()?.is_empty().then_some(copy)
        };
        answer.is_array().then(copy).flatten().ok_or_else(|| self.fault(method, "return an array of objects"))
    }

    pub(crate) fn element(&self, method: &str, answer: Js) -> Result<Element> {
        // A look-alike would crash the first call of web-sys, and `instanceof` fails for another frame's.
        match Js::global().get("Element.prototype.hasAttributes").apply(&answer, ()) {
            Ok(_) => Ok(answer.unchecked_into()),
            Err(_) => Err(self.fault(method, "return an element")),
        }
    }
}
