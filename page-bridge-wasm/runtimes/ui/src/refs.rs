//! Short names for elements. An element keeps its ref, no other gets it, and a ref keeps nothing alive.

use std::cell::RefCell;
use std::collections::HashMap;

use bridge_page::dom::{WeakElement, is_on_page};
use bridge_page::js::Js;
use bridge_page::recovery::persistent::Counter;
use js_sys::WeakMap;
use vtable_tools::{Code, Result, clip};
use web_sys::Element;

const SWEEP_EVERY: usize = 2000;

#[derive(Default)]
pub struct Refs {
    numbers: WeakMap,

    elements: RefCell<HashMap<usize, WeakElement>>,
    given: Counter,
}

fn number_in(name: &str) -> Option<usize> {
    name.strip_prefix('e')?.parse().ok()
}

impl Refs {
    pub fn of(&self, element: &Element) -> String {
        let number = Js::of(self.numbers.get(element)).index().unwrap_or_else(|| {
            let number = self.given.next("refs");
            self.numbers.set(element, &number.into());
            let weak = WeakElement::new(element);
            let mut elements = self.elements.take();
            if number.is_multiple_of(SWEEP_EVERY) {
                elements.retain(|_, weak| weak.get().is_some());
            }
            elements.insert(number, weak);
            self.elements.replace(elements);
            number
        });
        format!("e{number}")
    }

    pub fn element(&self, name: &str) -> Result<Element> {
        let number = number_in(name).filter(|number| (1..=self.given.last("refs")).contains(number));
        let weak = number.and_then(|number| self.elements.borrow().get(&number).cloned());
        weak.as_ref().and_then(WeakElement::get).filter(is_on_page).ok_or_else(|| {
            let why = if number.is_some() {
                "is stale: its element has left the page, or the bridge has restarted"
            } else {
                "was never given out"
            };
            Code::NotFound
                .error(format!("The ref `{}` {why}. Call ui_snapshot for current ones.", clip(name, 40)))
        })
    }
}
