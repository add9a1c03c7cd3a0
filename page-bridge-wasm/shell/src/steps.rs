//! `page_run` for a caller inside the page. The hub runs its own callers' steps itself.

use std::time::Duration;

use bridge_engine::reply::Json;
use bridge_page::call::CallContext;
use bridge_page::js;
use vtable_tools::catalog::page::Run;
use vtable_tools::steps::Sequence;
use vtable_tools::{Code, Request, Result, TabId};

use crate::bridge::Bridge;

pub async fn run(
    bridge: &Bridge,
    (run, tab): (&Run, &TabId),
    max_bytes: usize,
    call: &CallContext,
) -> Result<Json> {
    if call.hub.is_some() {
        return Err(Code::Unsupported.error("page_run is answered by the hub, not by a page."));
    }
    run.check_steps(tab, check_needs_no_hub)?;
    let (began, mut sequence) = (js::now(), Sequence::new(run, tab.clone(), max_bytes));
    while let Some((tool, args)) = sequence.next_call(Duration::from_millis((js::now() - began) as u64)) {
        if call.is_cancelled() {
            sequence.abandon();
            break;
        }
        let outcome = Box::pin(bridge.execute(tool, &args, &call.for_step())).await;
        sequence.record(outcome.as_ref().map(|result| result.0.as_str()));
    }
    sequence.finish().map(|report| Json(report.to_string()))
}

fn check_needs_no_hub(step: &Request) -> Result<()> {
    if !step.tool.in_page {
        return Err(Code::Unsupported.error("It is answered by the hub, not by a page."));
    }
    if step.files.names_any() { Err(bridge_engine::files::needs_hub()) } else { Ok(()) }
}
