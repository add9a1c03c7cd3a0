//! `ui_wait`.

use std::ops::ControlFlow;

use bridge_engine::reply::{Json, Reply};
use bridge_engine::value::Value;
use bridge_page::call::CallContext;
use bridge_page::clock::keep_alive;
use bridge_page::dom::roots::Roots;
use bridge_page::dom::{document, inner_text, is_rendered, select, wait};
use bridge_page::js;
use bridge_page::mask::regions;
use bridge_page::watch::content::Overlay;
use bridge_page::watch::privacy::Passwords;
use serde::Serialize;
use vtable_tools::catalog::watch::{DEFAULT_WAIT_MS, Wait};
use vtable_tools::{Code, Error, Result, clip};
use web_sys::Node;

use super::locator::check_selector;
use super::text::{Visibility, folded, most_similar_line, tops_of};
use crate::Ui;

const POLL_MS: f64 = 40.0;
/// The pause between checks is this many times the cost of one, so that the app keeps most of the thread.
const PAUSE_PER_WORK: f64 = 4.0;
/// How late a hidden tab may run a timer.
const HIDDEN_TIMER_MS: f64 = 1000.0;
const RECENT_OVERLAYS: usize = 3;

enum Condition<'a> {
    Text(String),
    Css { css: &'a str, text: Option<String> },
    Sql(&'a str),
}

#[derive(Serialize)]
struct Body<'a> {
    met: bool,
    waited_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<&'a [Value]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frames_out_of_reach: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

/// One check of the page.
#[derive(Default)]
struct Finding {
    /// None while the table that the SQL names is not there, or the page can't be read: no answer either way.
    holds: Option<bool>,
    /// A sentence on what is there.
    detail: String,
    /// The one by which an SQL condition holds.
    row: Option<Vec<Value>>,
    /// Why its SQL may not be what was meant.
    doubts: Option<String>,
}

pub async fn handle(args: &Wait, ui: &Ui, call: &CallContext, reply: &Reply) -> Result<Json> {
    let condition = Condition::of(args)?;
    let (began, timeout_ms) = (js::now(), args.timeout_ms.map_or(DEFAULT_WAIT_MS, |timeout| timeout.get()));
    let end = began + timeout_ms as f64;
    loop {
        let (checked_at, roots) = (js::now(), Roots::of_page());
        let finding = match args.sql.is_none().then(|| ui.watch.grids.clear_page()) {
            Some(Err(error)) => Finding { holds: None, detail: error.message, ..Finding::default() },
            _ => condition.check(ui, &roots.all)?,
        };
        let now = keep_alive();
        if finding.holds == Some(!args.gone) {
            let frames_out_of_reach = Some(roots.frames_out_of_reach()).filter(|frames| *frames > 0);
            return reply.sample(1, |room| Body {
                met: true,
                waited_ms: (now - began) as u64,
                row: finding.row.as_deref().filter(|_| room > 0),
                frames_out_of_reach,
                note: condition
                    .note()
                    .or(finding.doubts.as_ref().map(|text| clip(text, reply.max_bytes / 5).into())),
            });
        }
        if call.consent.is_paused() {
            return Err(bridge_page::consent::paused());
        }
        if now >= end || call.may_continue().is_err() {
            return Err(timed_out(timeout_ms, &condition, &finding, ui, &roots));
        }
        pause_between_checks(POLL_MS.max((now - checked_at) * PAUSE_PER_WORK), end - now).await;
    }
}

async fn pause_between_checks(wanted_ms: f64, left_ms: f64) {
    // `pause` keeps a hidden tab busy in order to be on time, which a long wait has no need of.
    if wait::is_hidden() && left_ms > wanted_ms + HIDDEN_TIMER_MS {
        // Only a timer that is set from a timer is ever put off for a minute.
        wait::next_task().await;
        js::sleep(wanted_ms).await;
    } else {
        wait::pause(wanted_ms.min(left_ms)).await;
    }
}

impl<'a> Condition<'a> {
    fn of(args: &'a Wait) -> Result<Self> {
        let refuse = |message: String| Err(Code::BadArguments.error(message));
        match (args.text.as_deref().map(folded), args.css.as_deref(), args.sql.as_deref()) {
            (Some(text), ..) if text.is_empty() => refuse("`text` is empty.".into()),
            (_, Some(css), None) if document().query_selector(css).is_err() => {
                refuse(format!("`{}` is not a CSS selector.", clip(css, 100)))
            }
            (text, Some(css), None) => check_selector(css).map(|()| Self::Css { css, text }),
            (Some(text), None, None) => Ok(Self::Text(text)),
            (None, None, Some(sql)) => Ok(Self::Sql(sql)),
            _ => refuse("ui_wait takes `text`, `css`, both of them, or else `sql`.".into()),
        }
    }

    fn note(&self) -> Option<String> {
        regions::note().filter(|_| !matches!(self, Self::Sql(_)))
    }

    fn check(&self, ui: &Ui, roots: &[Node]) -> Result<Finding> {
        let visibility = Visibility::new(roots, &ui.watch);
        let (holds, detail) = match self {
            Self::Sql(sql) => return ask(sql, ui),
            Self::Text(text) => {
                let is_there = roots.iter().flat_map(tops_of).any(|top| visibility.shows_text(&top, text));
                (is_there, if is_there { "The text is visible." } else { "The text is not visible." }.into())
            }
            Self::Css { css, text } => {
                let all: Vec<_> = roots
                    .iter()
                    .flat_map(|root| select(root, css))
                    .filter(|own| !regions::is_masked(own))
                    .collect();
                let seen: Vec<_> = all.iter().filter(|element| visibility.is_visible(element)).collect();
                let hit = seen
                    .iter()
                    .find(|element| text.as_ref().is_none_or(|text| visibility.shows_text(element, text)));
                let example = hit.or(seen.first()).map(|element| {
                    Passwords::in_roots(roots, &ui.watch.profile()).redact(&inner_text(element), 120)
                });
                let example = example.map(|text| format!(", such as \"{text}\"")).unwrap_or_default();
                (
                    hit.is_some(),
                    format!(
                        "The selector matches {} hidden and {} visible{example}.",
                        all.len() - seen.len(),
                        seen.len()
                    ),
                )
            }
        };
        Ok(Finding { holds: Some(holds), detail, ..Finding::default() })
    }
}

/// A row counts unless it is a lone value that says no, so that `SELECT count(*)` and `SELECT *` both work.
fn ask(sql: &str, ui: &Ui) -> Result<Finding> {
    let (mut holds, mut last_row) = (false, None);
    let outcome = ui.tables.query(sql, &mut |row| {
        holds = !matches!(row.as_slice(), [lone] if is_falsy(lone));
        last_row = Some(row);
        if holds { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    match outcome {
        Ok(doubts) => {
            let text = last_row.as_ref().and_then(|row| serde_json::to_string(row).ok());
            let detail = format!("The query returns {}.", clip(text.as_deref().unwrap_or("no row"), 200));
            let doubts = (!doubts.is_empty()).then(|| doubts.join(" "));
            Ok(Finding { holds: Some(holds), detail, row: last_row.filter(|_| holds), doubts })
        }
        Err(error)
            if matches!(error.code, Code::NotFound | Code::NoRuntime)
                || error.message.contains("no such table") =>
        {
            Ok(Finding { holds: None, detail: error.message, ..Finding::default() })
        }
        Err(error) => Err(error),
    }
}

fn is_falsy(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Number(number) => *number == 0.0,
        Value::Text(text) => text.is_empty(),
        _ => false,
    }
}

fn timed_out(timeout_ms: usize, condition: &Condition, finding: &Finding, ui: &Ui, roots: &Roots) -> Error {
    let mut sentences = vec![format!("Not met after {timeout_ms} ms."), finding.detail.clone()];
    if let (Condition::Text(needle), Some(false)) = (condition, finding.holds) {
        let texts: Vec<_> =
            roots.all.iter().flat_map(tops_of).filter(is_rendered).map(|top| inner_text(&top)).collect();
        let similar = most_similar_line(&texts.join("\n"), needle)
            .map(|line| Passwords::in_roots(&roots.all, &ui.watch.profile()).redact(line, 200));
        sentences.extend(similar.map(|line| format!("The nearest is \"{line}\".")));
        if ui.tables.has_grid() {
            sentences.push("A grid's cells are not page text: wait for those with `sql`.".into());
        }
    }
    sentences.extend(condition.note().or(finding.doubts.clone()));
    let overlays = ui.watch.monitor().map(|monitor| monitor.event_log.overlays_since(0)).unwrap_or_default();
    let mention = |overlay: &Overlay| overlay.mention() + if overlay.gone { " (gone)" } else { "" };
    let recent: Vec<_> = overlays.iter().rev().take(RECENT_OVERLAYS).map(mention).collect();
    sentences.extend((!recent.is_empty()).then(|| format!("Latest overlays: {}.", recent.join(", "))));
    let unseen = roots.frames_out_of_reach();
    sentences.extend(
        (unseen > 0).then(|| format!("Frames of another origin, which were not searched: {unseen}.")),
    );
    sentences.extend(
        wait::is_hidden().then(|| "The tab is hidden, where the app's timers and animations lag.".into()),
    );
    Code::Timeout.error(sentences.join(" "))
}
