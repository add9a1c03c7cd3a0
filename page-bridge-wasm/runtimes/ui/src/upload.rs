//! `ui_interact`'s upload: gives files to whatever the element is, as a user would have.

use bridge_engine::files::File;
use bridge_page::dom::geometry::Point;
use bridge_page::dom::{control_of, describe, select, tree, wait};
use bridge_page::input::{FILE_INPUT, Input, as_file_input};
use vtable_tools::{Code, Result};
use web_sys::{Element, HtmlInputElement};

use super::locator::Locator;
use crate::Ui;

const BUTTON: &str = "button, a, [role=button], [role=menuitem], input[type=button]";

/// How an element takes files.
pub enum Receiver {
    FileInput(HtmlInputElement),
    /// It opens the chooser of an input that may not exist yet.
    Button(Element, Point),
    DropZone(Point),
}

/// The element if it is a file input, or the one that its label is for.
fn file_input_of(element: &Element) -> Option<HtmlInputElement> {
    let labelled = || tree::closest(element, "label").and_then(|label| control_of(&label));
    std::iter::once(element.clone()).chain(labelled()).find_map(as_file_input)
}

impl Receiver {
    /// The file input that a locator names, if it names one. Most are hidden on purpose, so it need not be in reach.
    pub async fn named_input(locator: Locator<'_>, ui: &Ui, timeout_ms: f64) -> Result<Option<Self>> {
        let is_answer =
            |found: &Result<Element>| !matches!(found, Err(error) if error.code == Code::NotFound);
        let found = wait::until(timeout_ms, || Some(locator.find(ui)).filter(is_answer)).await;
        Ok(file_input_of(&found.unwrap_or_else(|| locator.find(ui))?).map(Self::FileInput))
    }

    /// For any other element, which a pointer reaches at `point`.
    pub fn of(element: &Element, point: Point) -> Result<Self> {
        match &select(element, FILE_INPUT).filter_map(as_file_input).collect::<Vec<_>>()[..] {
            _ if tree::closest(element, BUTTON).is_some() => Ok(Self::Button(element.clone(), point)),
            [] => Ok(Self::DropZone(point)),
            [only] => Ok(Self::FileInput(only.clone())),
            several => Err(Code::Ambiguous.error(format!(
                "{} holds {} file inputs. Name one.",
                describe(element),
                several.len()
            ))),
        }
    }

    /// Returns whether the page took them.
    pub async fn give(&self, files: &[File], input: &Input) -> Result<bool> {
        let file_input = match self {
            Self::DropZone(point) => return input.drop_files(*point, files, || Ok(())).await,
            Self::FileInput(file_input) => Some(file_input.clone()),
            Self::Button(button, point) => input.click_for_chooser(button, *point).await?,
        };
        let Some(file_input) = file_input else { return Ok(false) };
        input.choose_files(&file_input, files).await.map(|()| true)
    }
}
