//! `notifications/progress` for a call that takes a while.

use std::borrow::Cow;
use std::pin::pin;
use std::time::Duration;

use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::{Peer, RoleServer};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use vtable_client::api::Stage;
use vtable_tools::wire::Step;

/// Most calls are over by then, and get no notification.
const FIRST_AFTER: Duration = Duration::from_millis(250);
/// Clients may start their own timeout afresh with each one.
const AT_LEAST_EVERY: Duration = Duration::from_secs(2);

/// Awaits `call`, and tells the client of its `stage` meanwhile. Nothing is sent once it has ended.
pub(crate) async fn reporting<T>(
    call: impl Future<Output = T>,
    mut stage: watch::Receiver<Stage>,
    token: ProgressToken,
    client: &Peer<RoleServer>,
) -> T {
    let (mut call, started, mut sent) = (pin!(call), Instant::now(), 0);
    loop {
        tokio::select! {
            biased;
            outcome = &mut call => return outcome,
            () = sleep(if sent == 0 { FIRST_AFTER } else { AT_LEAST_EVERY }) => {}
            Ok(()) = stage.changed(), if sent > 0 => {}
        }
        sent += 1;
        let message = format!("{} ({} s)", describe(*stage.borrow_and_update()), started.elapsed().as_secs());
        let notice = ProgressNotificationParam::new(token.clone(), f64::from(sent)).with_message(message);
        // A client that can't be told may still come back for the result.
        client.notify_progress(notice).await.ok();
    }
}

fn describe(stage: Stage) -> Cow<'static, str> {
    Cow::Borrowed(match stage {
        Stage::Working => "Working",
        Stage::ReadingFiles => "Reading the files",
        Stage::Queued => "Waiting for its turn in the tab",
        Stage::Running => "Running in the page",
        Stage::InPage(Step::Settling) => "Waiting for the app to save the edit",
        Stage::InPage(Step::Paging { page, pages }) => {
            return format!("Page {page}{}", pages.map(|pages| format!(" of {pages}")).unwrap_or_default())
                .into();
        }
        Stage::AwaitingApproval => "Waiting for the user to approve it in the page",
        Stage::SavingFile => "Saving the file",
    })
}
