//! From a caller's description to exactly one element.

use bridge_page::controls::actionable::surface;
use bridge_page::dom::matches;
use bridge_page::dom::tree::{attribute, is_element, is_shown};
use bridge_page::host;
use bridge_page::js::Js;
use bridge_page::labels::{Likeness, best, likeness, list, quoted, text_of};
use bridge_page::watch::roots::{DOCUMENT, Roots, select};
use vtable_tools::{Code, Error, Result, clip};

use super::entry::Entry;
use super::layer::{is_in, top_layer};
use super::naming::name_of;
use super::region::Region;
use super::roles::{is_control, survey};
use crate::Ui;

const ORDERED_SNAPSHOT: u32 = 7;

/// The arguments that name an element, as a tool got them.
#[derive(Clone, Copy, Default)]
pub struct Description<'a> {
    pub r#ref: Option<&'a str>,
    pub role: Option<&'a str>,
    pub name: Option<&'a str>,
    pub text: Option<&'a str>,
    pub css: Option<&'a str>,
    pub xpath: Option<&'a str>,
    pub frame: Option<&'a str>,
}

#[derive(Clone, Copy)]
enum By<'a> {
    Ref(&'a str),
    Role { role: Option<&'a str>, name: Option<&'a str> },
    Text(&'a str),
    Css(&'a str),
    Xpath(&'a str),
}

#[derive(Clone, Copy)]
pub struct Locator<'a> {
    by: By<'a>,
    frame: Option<&'a str>,
}

impl<'a> Description<'a> {
    /// None if it names no element.
    pub fn locator(self) -> Result<Option<Locator<'a>>> {
        let Self { role, name, frame, .. } = self;
        let ways = [
            self.r#ref.map(By::Ref),
            role.or(name).map(|_| By::Role { role, name }),
            self.text.map(By::Text),
            self.css.map(By::Css),
            self.xpath.map(By::Xpath),
        ];
        match ways.into_iter().flatten().collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [by] => Ok(Some(Locator { by, frame })),
            _ => Err(Code::BadArguments.error(
                "Name the element in one way only: ref, role and name, text, css or xpath. What to type goes in `value`.",
            )),
        }
    }
}

impl Locator<'_> {
    /// Fails at once for what waiting won't mend: a stale ref, or an unknown frame.
    pub fn check(&self, ui: &Ui) -> Result<()> {
        Region::named(self.frame)?;
        if let By::Ref(name) = self.by { ui.refs.element(name).map(drop) } else { Ok(()) }
    }

    /// The one match as the page is now. Shown elements go before hidden ones, and those of an open modal, drawer or
    /// dropdown before those behind it.
    pub fn find(&self, ui: &Ui) -> Result<Js> {
        let mut found = self.all(ui, &Region::named(self.frame)?)?;
        prefer(&mut found, |element| is_shown(&surface(element)));
        if found.len() > 1 {
            let layer = top_layer(&ui.watch.open_overlays());
            prefer(&mut found, |element| is_in(&layer, element));
        }
        match &found[..] {
            [] => Err(self.not_found("")),
            [only] => Ok(only.clone()),
            several if !several.iter().any(|element| is_shown(&surface(element))) => {
                Err(self.not_found(&format!(" {} hidden elements do.", several.len())))
            }
            several => Err(Code::Ambiguous.error(format!(
                "{} elements match {self}. Pass the `ref` of one: {}.",
                several.len(),
                lines(ui, several)
            ))),
        }
    }

    fn all(&self, ui: &Ui, region: &Region) -> Result<Vec<Js>> {
        let roots = || Roots::of_page().all.into_iter();
        let invalid =
            |error: Error| Code::BadArguments.error(format!("The {self} is not valid. {}", error.message));
        let mut found: Vec<_> = match self.by {
            By::Ref(name) => vec![ui.refs.element(name)?],
            By::Css(css) => {
                Js::global().get("document").call("querySelector", (css,)).map_err(invalid)?;
                roots().flat_map(|root| select(&root, css)).collect()
            }
            By::Xpath(xpath) => {
                let documents = roots().filter(|root| root.get("nodeType").index() == Some(DOCUMENT));
                let found: Result<Vec<_>> = documents.map(|document| evaluate(&document, xpath)).collect();
                found.map_err(invalid)?.concat()
            }
            By::Text(text) => {
                let found =
                    roots().flat_map(|root| holding(&root, text)).filter(|element| region.holds(element));
                return self.called(ui, found.collect(), text, shown_text);
            }
            By::Role { role, name } => {
                let profile = ui.watch.profile();
                let parts = survey(&profile, &region.root(), &mut |_| true).into_iter().filter(|part| {
                    role.map_or(is_control(&part.role), |role| role.eq_ignore_ascii_case(&part.role))
                        && region.holds(&part.element)
                });
                let found = parts.map(|part| part.element).collect();
                let Some(name) = name else { return Ok(found) };
                return self.called(ui, found, name, |element| name_of(&profile, element));
            }
        };
        found.retain(|element| region.holds(element));
        Ok(found)
    }

    /// A part of a name is only suggested: "Save" must not press "Don't save".
    fn called(&self, ui: &Ui, all: Vec<Js>, wanted: &str, label: impl Fn(&Js) -> String) -> Result<Vec<Js>> {
        let closest = best(all.iter().cloned(), wanted, &label);
        match closest.first().and_then(|element| likeness(&label(element), wanted)) {
            Some(Likeness::Part) => Err(self.not_found(&format!(" Like it: {}.", lines(ui, &closest)))),
            None if !all.is_empty() => Err(self.not_found(&format!(" There are: {}.", lines(ui, &all)))),
            _ => Ok(closest),
        }
    }

    fn not_found(&self, hint: &str) -> Error {
        let hint = if hint.is_empty() { " ui_snapshot lists what is there." } else { hint };
        let frames = host::note_on_frames(&Roots::of_page().frames).map(|note| format!(" {note}"));
        Code::NotFound.error(format!("Nothing shown matches {self}.{hint}{}", frames.unwrap_or_default()))
    }
}

impl std::fmt::Display for Locator<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.by {
            By::Ref(name) => write!(f, "ref {}", quoted(name)),
            By::Role { role, name } => {
                write!(f, "{}", clip(role.unwrap_or("control"), 30))?;
                name.map_or(Ok(()), |name| write!(f, " {}", quoted(name)))
            }
            By::Text(text) => write!(f, "text {}", quoted(text)),
            By::Css(css) => write!(f, "css {}", quoted(css)),
            By::Xpath(xpath) => write!(f, "xpath {}", quoted(xpath)),
        }?;
        self.frame.map_or(Ok(()), |frame| write!(f, " in frame {}", quoted(frame)))
    }
}

fn prefer(found: &mut Vec<Js>, is_better: impl Fn(&Js) -> bool) {
    if found.iter().any(&is_better) {
        found.retain(is_better);
    }
}

fn lines(ui: &Ui, elements: &[Js]) -> String {
    list(elements.iter().map(|element| Entry::of(ui, element).line()))
}

fn evaluate(document: &Js, xpath: &str) -> Result<Vec<Js>> {
    let found = document.call("evaluate", (xpath, document, Js::NULL, ORDERED_SNAPSHOT))?;
    let nodes = (0..found.get("snapshotLength").index().unwrap_or(0))
        .filter_map(|index| found.call("snapshotItem", (index,)).ok());
    let element_of =
        |node: Js| if is_element(&node) { Some(node) } else { node.get("parentElement").present() };
    Ok(nodes.filter_map(element_of).collect())
}

const INPUT_BUTTON: &str = "input:is([type=button], [type=submit], [type=reset])";

fn shown_text(element: &Js) -> String {
    attribute(element, "value").filter(|_| matches(element, INPUT_BUTTON)).unwrap_or_else(|| text_of(element))
}

/// The innermost shown elements of a document or shadow root that hold the text.
fn holding(root: &Js, text: &str) -> Vec<Js> {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    let wanted = squeeze(text);
    let holders = |parent: &Js| -> Vec<Js> {
        let holds = |child: &Js| squeeze(&child.get("textContent").text()).contains(&wanted);
        parent
            .get("children")
            .items()
            .filter(|child| !matches(child, "script, style, head") && holds(child))
            .collect()
    };
    let buttons = select(root, INPUT_BUTTON).filter(|button| squeeze(&shown_text(button)).contains(&wanted));
    let (mut found, mut waiting): (Vec<_>, _) = (buttons.collect(), holders(root));
    waiting.reverse();
    while let Some(element) = waiting.pop() {
        let inner = holders(&element);
        if inner.is_empty() {
            found.push(element);
        }
        waiting.extend(inner.into_iter().rev());
    }
    found.retain(|element| is_shown(element) && likeness(&shown_text(element), text).is_some());
    found
}
