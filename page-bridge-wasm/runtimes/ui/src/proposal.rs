//! What the user is asked to approve, for `ui_interact`.

use bridge_page::consent::{Proposal, Row};
use bridge_page::dom::geometry::Point;
use bridge_page::dom::{describe, matches, tree, wait};
use bridge_page::input::focus::focused;
use bridge_page::js::Js;
use bridge_page::labels::{quoted, text_of};
use bridge_page::user_focus::agents_focus;
use vtable_tools::catalog::ui::{Gesture, Interact};
use vtable_tools::{Code, Result, clip};
use web_sys::Element;

use super::entry::Entry;
use super::interact::{check_arguments, locator_of, timeout_of};
use crate::Ui;

/// What tells one "Delete" or "OK" from another.
const CONTEXT: &str = "tr, [role=row], li, dialog, [role=dialog], [role=alertdialog], [role=tooltip]";

pub async fn proposal(args: &Interact, ui: &Ui) -> Result<Proposal> {
    check_arguments(args)?;
    let element = match (locator_of(args)?, args.x.zip(args.y), &args.analysis_id) {
        (Some(locator), ..) => {
            locator.check(ui)?;
            let is_missing =
                |found: &Result<Element>| found.as_ref().is_err_and(|error| error.code == Code::NotFound);
            let found =
                wait::until(timeout_of(args), || Some(locator.find(ui)).filter(|found| !is_missing(found)));
            found.await.unwrap_or_else(|| locator.find(ui))?
        }
        (None, Some((x, y)), Some(analysis)) => return ui.tables.proposal_at(analysis, Point { x, y }),
        _ => match agents_focus().or_else(focused).filter(|element| !matches(element, "body")) {
            Some(element) => element,
            None => return Ok(Proposal::default()),
        },
    };
    let entry = Entry::of(ui, &element);
    let name = if entry.name.is_empty() {
        describe(&element)
    } else {
        format!("{} {}", entry.role, quoted(&entry.name))
    };
    let context = tree::closest(&element, CONTEXT).map(|around| clip(&text_of(&around), 300).into_owned());
    let context = context.filter(|text| *text != entry.name);
    let mut proposal = Proposal { elements: vec![Js::of(element)], ..Proposal::default() };
    if matches!(args.action, Gesture::Fill | Gesture::Select) {
        let (before, after) = (Some(entry.value.unwrap_or_default()), args.value.clone());
        (proposal.rows, proposal.changes) =
            (vec![Row { place: name, field: String::new(), before, after }], 1);
    } else {
        proposal.targets.push(name);
    }
    proposal.targets.extend(entry.frame.into_iter().chain(context));
    Ok(proposal)
}
