//! The life of one tab: a task that feeds its dispatcher with messages, calls and time.

use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, yield_now};
use tokio::time::sleep_until;
use vtable_tools::TabId;
use vtable_tools::wire::{PageInfo, PageTime, ToHub, ToPage};

use super::dispatcher::Dispatcher;
use super::job::{Failure, Job, not_served};
use super::{Ending, Tabs, listing};
use crate::limits::MAX_PARTS_AT_ONCE;

/// Messages that the transport has not taken yet. A page that lets this many pile up has stopped reading.
const MAX_UNSENT: usize = 64 + MAX_PARTS_AT_ONCE;

/// A tab's place in the registry, which it gives up when this is dropped.
pub struct Link {
    tabs: Arc<Tabs>,
    id: TabId,
    jobs: mpsc::UnboundedReceiver<Job>,
    ending: Ending,
    /// For a frame, the tab of its page, whose role it shares.
    top: TabId,
    /// What the browser is doing for the page. It runs to its end, so that no button stays down.
    service: Option<(u64, JoinHandle<vtable_tools::Result<()>>)>,
    /// Whether the page can read [`ToPage::Restrictions`].
    follows_restrictions: bool,
}

impl Link {
    pub(super) fn new(
        tabs: Arc<Tabs>,
        id: TabId,
        top: TabId,
        jobs: mpsc::UnboundedReceiver<Job>,
        follows_restrictions: bool,
    ) -> Self {
        Self { tabs, id, jobs, ending: Ending::Lost, top, service: None, follows_restrictions }
    }

    /// Serves the tab over any transport until the page goes. `clock` is from the hello that has just arrived.
    pub async fn run(
        mut self,
        clock: PageTime,
        from_page: impl Stream<Item = Result<ToHub, Ending>>,
        to_page: impl Sink<ToPage>,
    ) -> Ending {
        let mut dispatcher = Dispatcher::new(self.id.clone(), clock, Instant::now());
        // Writing goes on beside dispatching, so that deadlines are kept while a page does not read.
        let (outbox, mut unsent) = mpsc::channel(MAX_UNSENT);
        let write = async {
            let mut to_page = pin!(to_page);
            // A ping and its call leave together.
            while let Some(message) = unsent.recv().await
                && to_page.feed(message).await.is_ok()
                && (!unsent.is_empty() || to_page.flush().await.is_ok())
            {}
            // After a failed write, the page's last reply and its `Leaving` message may still be there to read.
            std::future::pending().await
        };
        let ending = tokio::select! {
            ending = self.dispatch(&mut dispatcher, from_page, outbox) => ending,
            ending = write => ending,
        };
        // The tab leaves first, so that a caller who tries again at once does not find it.
        self.ending = ending;
        drop(self);
        dispatcher.close(ending);
        ending
    }

    async fn dispatch(
        &mut self,
        dispatcher: &mut Dispatcher,
        from_page: impl Stream<Item = Result<ToHub, Ending>>,
        outbox: mpsc::Sender<ToPage>,
    ) -> Ending {
        let mut from_page = pin!(from_page);
        let mut primary = self.tabs.primary.subscribe();
        let mut told = None;
        loop {
            let other_primary = primary.borrow_and_update().clone().filter(|primary| *primary != self.top);
            let restrictions = self.tabs.restrictions();
            if self.follows_restrictions && told.replace(restrictions) != Some(restrictions) {
                dispatcher.enqueue(ToPage::Restrictions(restrictions));
            }
            let messages = dispatcher.advance(other_primary.as_ref(), Instant::now());
            if messages.into_iter().any(|message| outbox.try_send(message).is_err()) {
                return Ending::Lost;
            }
            self.tabs.update(&self.id, |tab| tab.unanswered_since = dispatcher.unanswered_since());
            tokio::select! {
                message = from_page.next() => {
                    let message = message.unwrap_or(Err(Ending::Lost));
                    if let Err(ending) = message.and_then(|message| self.receive(dispatcher, message)) {
                        return ending;
                    }
                    // A file comes as hundreds of messages that are all ready, and the other tabs must not wait.
                    yield_now().await;
                }
                Some(job) = self.jobs.recv() => dispatcher.submit(job, Instant::now()),
                served = served(&mut self.service) => dispatcher.enqueue(served),
                _ = primary.changed() => {}
                () = sleep_until(dispatcher.wake_at().into()) => {}
            }
        }
    }

    fn receive(&mut self, dispatcher: &mut Dispatcher, message: ToHub) -> Result<(), Ending> {
        let now = Instant::now();
        dispatcher.note_activity(now);
        match message {
            ToHub::Pong { serial, clock, page } => {
                dispatcher.pong(serial, clock, now);
                self.note_page(page);
            }
            ToHub::Changed(page) => self.note_page(page),
            ToHub::Reverted(reversal) => self.tabs.log.note_reversal(&self.id, reversal),
            ToHub::Working => {}
            ToHub::Progress { id, step } => dispatcher.progress(id, step, now),
            ToHub::Output { id, part } => dispatcher.output(id, part),
            ToHub::Ask { id, serial, service } => {
                match dispatcher.service_handler(id).filter(|_| self.service.is_none()) {
                    Some(service_handler) => {
                        self.service = Some((serial, tokio::spawn(service_handler.serve(service))))
                    }
                    None => dispatcher.enqueue(ToPage::Served { serial, error: Some(not_served()) }),
                }
            }
            ToHub::Remark { id, remark } => dispatcher.remark(id, remark),
            ToHub::Reply { id, outcome } => dispatcher.reply(id, outcome),
            ToHub::Asking(id) => dispatcher.asking(id, now),
            ToHub::Approved(id) => dispatcher.approved(id, now),
            ToHub::TakeOver if self.has_badge() => drop(self.tabs.make_primary(&self.id)),
            ToHub::PauseAll(is_on) if self.has_badge() => self.tabs.pause_all(is_on),
            ToHub::TakeOver | ToHub::PauseAll(_) => {}
            ToHub::Leaving(departure) => return Err(Ending::Left(departure)),
            ToHub::Hello { .. } => return Err(Ending::Malformed),
        }
        Ok(())
    }

    /// A frame in the hub's own browser has none.
    fn has_badge(&self) -> bool {
        self.id == self.top || self.tabs.is_granted(&self.id)
    }

    fn note_page(&self, page: PageInfo) {
        let page = listing::clean(page, &self.tabs.page_token);
        self.tabs.update(&self.id, |tab| tab.set_page(page));
    }
}

async fn served(service: &mut Option<(u64, JoinHandle<vtable_tools::Result<()>>)>) -> ToPage {
    let Some((serial, task)) = service else { return std::future::pending().await };
    let (serial, error) = (*serial, task.await.map_or_else(|_| Some(not_served()), Result::err));
    *service = None;
    ToPage::Served { serial, error }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.tabs.leave(&self.id, self.ending);
        while let Ok(job) = self.jobs.try_recv() {
            job.refuse(Failure::Gone(self.ending));
        }
    }
}
