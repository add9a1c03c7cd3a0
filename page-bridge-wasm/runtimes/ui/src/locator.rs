//! From a caller's description to exactly one element.

use bridge_page::controls::actionable::visible_part;
use bridge_page::dom::roots::Roots;
use bridge_page::dom::{
    ancestors, as_document, as_element, attribute, children, document, is_shown, matches, select, style,
    text_property,
};
use bridge_page::host;
use bridge_page::js::thrown;
use bridge_page::labels::{Similarity, best, list, quoted, similarity, text_of};
use bridge_page::mask::regions;
use bridge_page::profile::Profile;
use vtable_tools::{Code, Error, Result, clip};
use web_sys::{Document, Element, Node, XPathResult};

use super::entry::Entry;
use super::layer::{is_in, top_layer};
use super::naming::name_of;
use super::region::Region;
use super::roles::{elements_with_roles, is_control, role_of};
use crate::Ui;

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
    pub fn find(&self, ui: &Ui) -> Result<Element> {
        let mut found = self.all(ui, &Region::named(self.frame)?)?;
        prefer(&mut found, |element| is_shown(&visible_part(element)));
        if found.len() > 1 {
            let layer = top_layer(&ui.watch.open_overlays());
            prefer(&mut found, |element| is_in(&layer, element));
        }
        match &found[..] {
            [] => Err(self.not_found("")),
            [only] => Ok(only.clone()),
            several if !several.iter().any(|element| is_shown(&visible_part(element))) => {
                Err(self.not_found(&format!(" {} hidden elements do.", several.len())))
            }
            several => Err(Code::Ambiguous.error(format!(
                "{} elements match {self}. Pass the `ref` of one: {}.",
                several.len(),
                lines(ui, several)
            ))),
        }
    }

    fn all(&self, ui: &Ui, region: &Region) -> Result<Vec<Element>> {
        let roots = || Roots::of_page().all.into_iter();
        let invalid =
            |error: Error| Code::BadArguments.error(format!("The {self} is not valid. {}", error.message));
        let mut found: Vec<_> = match self.by {
            By::Ref(name) => vec![ui.refs.element(name).and_then(|own| regions::check(&own).map(|()| own))?],
            By::Css(css) => {
                document().query_selector(css).map_err(thrown).map_err(invalid)?;
                check_selector(css)?;
                roots().flat_map(|root| select(&root, css)).collect()
            }
            By::Xpath(_) if regions::are_set() => return Err(probing("XPath")),
            By::Xpath(xpath) => {
                let documents = roots().filter_map(as_document);
                let found: Result<Vec<_>> = documents.map(|document| evaluate(&document, xpath)).collect();
                found.map_err(invalid)?.concat()
            }
            By::Text(text) => {
                let profile = ui.watch.profile();
                let found = roots()
                    .flat_map(|root| elements_with_text(&root, text))
                    .map(|label| control_behind(&profile, &label).unwrap_or(label))
                    .filter(|element| region.holds(element));
                return self.filter_by_name(ui, found.collect(), text, shown_text);
            }
            By::Role { role, name } => {
                let profile = ui.watch.profile();
                let parts = region
                    .root()
                    .map(|root| elements_with_roles(&profile, &root, |_| true))
                    .into_iter()
                    .flatten()
                    .filter(|part| {
                        role.map_or(is_control(&part.role), |role| role.eq_ignore_ascii_case(&part.role))
                            && region.holds(&part.element)
                    });
                let found = parts.map(|part| part.element).collect();
                let Some(name) = name else { return Ok(found) };
                return self.filter_by_name(ui, found, name, |element| name_of(&profile, element));
            }
        };
        found.retain(|element| region.holds(element) && !regions::is_masked(element));
        Ok(found)
    }

    /// A part of a name is only suggested: "Save" must not press "Don't save".
    fn filter_by_name(
        &self,
        ui: &Ui,
        all: Vec<Element>,
        wanted: &str,
        label: impl Fn(&Element) -> String,
    ) -> Result<Vec<Element>> {
        let closest = best(all.iter().cloned(), wanted, &label);
        match closest.first().and_then(|element| similarity(&label(element), wanted)) {
            Some(Similarity::Part) => Err(self.not_found(&format!(" Like it: {}.", lines(ui, &closest)))),
            None if !all.is_empty() => Err(self.not_found(&format!(" There are: {}.", lines(ui, &all)))),
            _ => Ok(closest),
        }
    }

    fn not_found(&self, hint: &str) -> Error {
        let hint = if hint.is_empty() { " ui_snapshot lists what is there." } else { hint };
        let notes = host::note_on_frames(&Roots::of_page().frames).into_iter().chain(regions::note());
        let notes: String = notes.flat_map(|note| [" ".into(), note]).collect();
        Code::NotFound.error(format!("Nothing shown matches {self}.{hint}{notes}"))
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

/// Whether an element around a region matches would tell what is in the region.
pub fn check_selector(css: &str) -> Result<()> {
    // An escape can spell `:has` too, but is also how a selector names a class such as `md:flex`.
    let has_letter_escape =
        css.split('\\').skip(1).any(|rest| rest.starts_with(|next: char| next.is_alphanumeric()));
    match regions::are_set() && (css.to_lowercase().contains(":has(") || has_letter_escape) {
        true => Err(probing("a selector with :has() or an escaped letter")),
        false => Ok(()),
    }
}

fn probing(what: &str) -> Error {
    Code::Denied.error(format!(
        "The page masks regions, and {what} could test what is in them. Name the element by ref, role, text or plain css."
    ))
}

fn prefer(found: &mut Vec<Element>, is_better: impl Fn(&Element) -> bool) {
    if found.iter().any(&is_better) {
        found.retain(is_better);
    }
}

fn lines(ui: &Ui, elements: &[Element]) -> String {
    list(elements.iter().map(|element| Entry::of(ui, element).line()))
}

fn evaluate(document: &Document, xpath: &str) -> Result<Vec<Element>> {
    let kind = XPathResult::ORDERED_NODE_SNAPSHOT_TYPE;
    let found = document.evaluate_with_opt_callback_and_type(xpath, document, None, kind).map_err(thrown)?;
    let nodes =
        (0..found.snapshot_length().unwrap_or(0)).filter_map(|index| found.snapshot_item(index).ok()?);
    let element_of = |node: Node| as_element(&node).or_else(|| node.parent_element());
    Ok(nodes.filter_map(element_of).collect())
}

const INPUT_BUTTON: &str = "input:is([type=button], [type=submit], [type=reset])";

fn shown_text(element: &Element) -> String {
    attribute(element, "value").filter(|_| matches(element, INPUT_BUTTON)).unwrap_or_else(|| text_of(element))
}

/// The control that a press on its whole label goes to, if the label takes no pointer events. Apps also disable things
/// in that way, so the press must pass through no other control, and nothing that is marked as disabled.
fn control_behind(profile: &Profile, label: &Element) -> Option<Element> {
    let is_a_control = |element: &Element| role_of(profile, element).is_some_and(|role| is_control(&role));
    let is_marked =
        |element: &Element| matches(element, "[disabled], [aria-disabled=true], [class*=disabled]");
    let takes_pointer = |element: &Element| style(element, "pointer-events") != "none";
    let met = ancestors(label).find(|own| takes_pointer(own) || is_a_control(own) || is_marked(own))?;
    (takes_pointer(&met) && is_a_control(&met) && shown_text(&met) == shown_text(label)).then_some(met)
}

/// The innermost shown elements of a document or shadow root that hold the text.
fn elements_with_text(root: &Node, text: &str) -> Vec<Element> {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    let wanted = squeeze(text);
    let holders = |parent: &Node| -> Vec<Element> {
        let holds = |child: &Element| {
            squeeze(&text_property(child, "textContent").unwrap_or_default()).contains(&wanted)
        };
        children(parent)
            .filter(|child| {
                !matches(child, "script, style, head") && holds(child) && !regions::is_masked(child)
            })
            .collect()
    };
    let buttons = select(root, INPUT_BUTTON)
        .filter(|button| squeeze(&shown_text(button)).contains(&wanted) && !regions::is_masked(button));
    let (mut found, mut waiting): (Vec<_>, _) = (buttons.collect(), holders(root));
    waiting.reverse();
    while let Some(element) = waiting.pop() {
        let inner = holders(&element);
        if inner.is_empty() {
            found.push(element);
        }
        waiting.extend(inner.into_iter().rev());
    }
    found.retain(|element| is_shown(element) && similarity(&shown_text(element), text).is_some());
    found
}
