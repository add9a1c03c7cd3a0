//! A page's frames, timers and requests, on a clock that only moves when a frame is asked for.

use std::cell::{Cell, OnceCell, RefCell};
use std::future::poll_fn;
use std::pin::pin;
use std::rc::{Rc, Weak};
use std::task::{Context, Poll, Waker};

use serde_json::Value as Json;

use crate::Task;
use crate::settle::{Ending, Observation, Precedent, Request, Timer, Work};

pub const FRAME_MS: f64 = 16.0;

type Inbox = RefCell<Vec<Work>>;
type Callback = Box<dyn FnOnce()>;

#[derive(Default)]
pub struct EventLoop {
    pub now: Cell<f64>,
    /// The app's toasts.
    pub messages: RefCell<Vec<String>>,
    pub has_server: Cell<bool>,
    /// With the time at which each is due.
    queue: RefCell<Vec<(f64, Callback)>>,
    inboxes: RefCell<Vec<Weak<Inbox>>>,
    tasks: RefCell<Vec<Task<'static, ()>>>,
}

fn poll<T>(future: std::pin::Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Poll<T> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

/// For work that somebody waits for, whose frames pass at once.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    let Poll::Ready(result) = poll(pin!(work)) else { panic!("only a spawned task may have to wait") };
    result
}

/// `line` is the method and the path.
pub fn request(line: &str, content: Json) -> Request {
    let (method, path) = line.split_once(" /").unwrap();
    Request {
        label: line.into(),
        method: method.into(),
        host: "app.example".into(),
        path: path.split('/').map(Into::into).collect(),
        content: Some(content).into(),
        precedent: Precedent::None,
        status: OnceCell::new(),
        ending: OnceCell::new(),
    }
}

impl EventLoop {
    /// In a way that can't be observed, as a framework's scheduler has it.
    pub fn later(&self, delay_ms: f64, callback: impl FnOnce() + 'static) {
        self.queue.borrow_mut().push((self.now.get() + delay_ms, Box::new(callback)));
    }

    fn announce(&self, work: impl Fn() -> Work) {
        self.inboxes
            .borrow_mut()
            .retain(|inbox| inbox.upgrade().map(|inbox| inbox.borrow_mut().push(work())).is_some());
    }

    /// Setting the result's `is_over` clears it.
    pub fn set_timeout(&self, delay_ms: f64, callback: impl FnOnce() + 'static) -> Rc<Timer> {
        let timer = Rc::new(Timer { delay_ms, is_over: Cell::new(false) });
        self.announce(|| Work::Timer(timer.clone()));
        let own = timer.clone();
        self.later(delay_ms, move || {
            if !own.is_over.replace(true) {
                callback()
            }
        });
        timer
    }

    /// `answer` runs once the latency has passed, and stands for both the server and the app's handler.
    pub fn send(&self, request: Request, latency_ms: f64, answer: impl FnOnce() -> (u16, Json) + 'static) {
        let request = Rc::new(request);
        self.announce(|| Work::Request(request.clone()));
        self.later(latency_ms, move || {
            let (status, body) = answer();
            request.ending.get_or_init(|| Ending::Answered { status, body });
        });
    }

    pub fn spawn(&self, task: Task<'static, ()>) {
        self.tasks.borrow_mut().push(task);
    }

    fn next_due(&self) -> Option<Callback> {
        let mut queue = self.queue.borrow_mut();
        let due = queue.iter().enumerate().filter(|(_, (at, _))| *at <= self.now.get());
        let (index, _) = due.min_by(|(_, (one, _)), (_, (other, _))| one.total_cmp(other))?;
        Some(queue.remove(index).1)
    }

    pub fn frame(&self) {
        self.now.set(self.now.get() + FRAME_MS);
        while let Some(callback) = self.next_due() {
            callback();
        }
        let mut tasks = self.tasks.take();
        tasks.retain_mut(|task| poll(task.as_mut()).is_pending());
        self.tasks.borrow_mut().append(&mut tasks);
    }

    pub fn run_until(&self, is_done: impl Fn() -> bool) {
        let limit = self.now.get() + 600_000.0;
        while !(is_done() && self.tasks.borrow().is_empty()) {
            assert!(self.now.get() < limit, "the page never came to rest");
            self.frame();
        }
    }

    pub fn observe(self: &Rc<Self>) -> Box<dyn Observation> {
        let inbox = Rc::<Inbox>::default();
        self.inboxes.borrow_mut().push(Rc::downgrade(&inbox));
        Box::new(Observer { page: self.clone(), inbox, earlier_messages: self.messages.borrow().len() })
    }

    /// Callbacks hold their app, which holds this.
    pub fn stop(&self) {
        self.queue.take();
    }
}

struct Observer {
    page: Rc<EventLoop>,
    inbox: Rc<Inbox>,
    earlier_messages: usize,
}

impl Observation for Observer {
    fn now(&self) -> f64 {
        self.page.now.get()
    }

    fn next_frame(&self, is_waiting: bool) -> Task<'_, ()> {
        let start = self.now();
        if is_waiting {
            self.page.frame();
        }
        Box::pin(poll_fn(move |_| if self.now() > start { Poll::Ready(()) } else { Poll::Pending }))
    }

    fn take_work(&self) -> Vec<Work> {
        self.inbox.take()
    }

    fn messages(&self) -> Vec<String> {
        self.page.messages.borrow()[self.earlier_messages..].to_vec()
    }

    fn uses_network(&self) -> bool {
        self.page.has_server.get()
    }
}
