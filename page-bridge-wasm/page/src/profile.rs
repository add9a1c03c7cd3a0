//! What a component library's markup means, as CSS selectors. The shipped profiles are the files in `profiles/`.

use std::cell::RefCell;
use std::rc::Rc;

use serde::Deserialize;
use vtable_tools::{Code, Result, clip};
use web_sys::{Element, Node};

use crate::dom::{self, select};
use crate::js::Js;
use crate::recovery::persistent;

const ARIA: &str = include_str!("../profiles/aria.json");
const LIBRARIES: [&str; 4] = [
    include_str!("../profiles/ant-design.json"),
    include_str!("../profiles/arco.json"),
    include_str!("../profiles/element-plus.json"),
    include_str!("../profiles/vtable.json"),
];

/// Alternatives, of which an element matches any.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Selectors(Vec<String>);

impl Selectors {
    /// As one selector. `:is` matches nothing when empty, and skips what an older browser does not know.
    pub fn css(&self) -> String {
        format!(":is({})", self.0.join(","))
    }

    pub fn matches(&self, element: &Element) -> bool {
        dom::matches(element, &self.css())
    }

    /// The element itself, or the nearest that it lies in.
    pub fn closest(&self, element: &Element) -> Option<Element> {
        element.closest(&self.css()).ok()?
    }

    /// The matches inside an element, a document or a shadow root.
    pub fn within(&self, root: &Node) -> Vec<Element> {
        select(root, &self.css()).collect()
    }

    pub fn union<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        Self(all.into_iter().flat_map(|selectors| selectors.0.clone()).collect())
    }
}

macro_rules! profile {
    ($($(#[$doc:meta])* $field:ident,)+) => {
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Profile {
            $($(#[$doc])* pub $field: Selectors,)+
        }

        impl Profile {
            fn selectors(&self) -> impl Iterator<Item = &String> {
                [$(&self.$field),+].into_iter().flat_map(|selectors| &selectors.0)
            }

            fn merged(mut self, other: &Self) -> Self {
                $(
                    self.$field.0.retain(|selector| !other.$field.0.contains(selector));
                    self.$field.0.extend_from_slice(&other.$field.0);
                )+
                self
            }
        }
    };
}

profile! {
    modal,
    drawer,
    dropdown,
    popover,
    tooltip,
    toast,
    notification,
    /// No overlay is in here: a menu that is part of the layout, or something on its way out.
    ignore,
    /// An overlay's heading.
    title,
    /// An item of a dropdown.
    option,
    /// What holds one control with its label and its error message.
    form_item,
    form_label,
    form_error,
    /// A widget that opens a dropdown of options.
    select,
    /// A select, or its dropdown, that takes several options.
    multi_select,
    chosen_option,
    /// What an empty select shows.
    placeholder,
    /// A password field or what holds one, also while it shows its text.
    password,
    /// The iframe of the app's active tab.
    active_frame,
    /// A control for turning pages, and in it: a page's number, the present one, the two arrows, and the count of rows.
    pager,
    pager_item,
    pager_current,
    pager_previous,
    pager_next,
    pager_total,
}

impl Profile {
    /// What the web platform itself says. Roles are also given to things that are no overlays, so it is kept apart.
    pub fn aria() -> Rc<Self> {
        thread_local!(static PROFILE: Rc<Profile> = Rc::new(serde_json::from_str(ARIA).unwrap_or_default()));
        PROFILE.with(Rc::clone)
    }

    fn shipped() -> Self {
        let libraries = LIBRARIES.iter().filter_map(|json| serde_json::from_str(json).ok());
        libraries.fold(Self::default(), |all, library| all.merged(&library))
    }

    /// Reads the `profile` option of `attachBridge`.
    pub fn from_option(option: &Js) -> Result<Self> {
        let refuse = |why: &str| {
            Code::BadArguments
                .error(format!("attachBridge takes a `profile` like {{ toast: [\".my-toast\"] }}: {why}."))
        };
        if option.is_nullish() {
            return Ok(Self::default());
        }
        let json = Js::global().get("JSON").call("stringify", (option,))?.text();
        if !json.starts_with('{') {
            return Err(refuse("this is not an object"));
        }
        let profile: Self = serde_json::from_str(&json).map_err(|error| refuse(&error.to_string()))?;
        if let Some(wrong) = profile.selectors().find(|selector| !is_selector(selector)) {
            return Err(refuse(&format!("`{}` is not a CSS selector", clip(wrong, 100))));
        }
        persistent::get_or("profiles", || Js::object([])).put(json, true)?;
        Ok(profile)
    }
}

/// CSS closes open brackets at the end of its input, so something must follow for those to be noticed.
fn is_selector(text: &str) -> bool {
    let condition = format!("selector(:not({text})) and (color: red)");
    web_sys::css::supports(&condition).unwrap_or(false)
}

/// The shipped profiles, and those that the page has added.
pub struct Profiles(RefCell<Rc<Profile>>);

impl Default for Profiles {
    fn default() -> Self {
        Self(RefCell::new(Rc::new(Profile::shipped())))
    }
}

impl Profiles {
    pub fn current(&self) -> Rc<Profile> {
        self.0.borrow().clone()
    }

    /// Adds those that an instance had which has trapped.
    pub fn restore(&self) {
        persistent::get("profiles")
            .keys()
            .iter()
            .flat_map(|json| serde_json::from_str(json))
            .for_each(|own| self.add(own));
    }

    pub fn add(&self, profile: Profile) {
        self.0.replace(Rc::new(profile.merged(&self.current())));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shipped_file_is_a_profile() {
        for json in LIBRARIES.iter().chain([&ARIA]) {
            assert!(serde_json::from_str::<Profile>(json).unwrap().selectors().next().is_some());
        }
    }

    #[test]
    fn adding_a_profile_twice_adds_it_once() {
        let profiles = Profiles::default();
        let shipped = profiles.current().toast.0.len();
        for _ in 0..2 {
            profiles.add(serde_json::from_str(r#"{"toast": [".mine"]}"#).unwrap());
        }
        assert_eq!(profiles.current().toast.0.len(), shipped + 1);
    }
}
