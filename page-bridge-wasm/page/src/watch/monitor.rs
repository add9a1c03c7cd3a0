//! Keeps observers and hooks on every tree and window of the page as they come and go. All of it is driven by the
//! page's own events, so an idle page does no work.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use wasm_bindgen::prelude::*;

use super::activity::{Activity, Work};
use super::event_log::EventLog;
use super::hook::Hook;
use super::overlay::candidates;
use super::privacy::Passwords;
use super::roots::{DOCUMENT, Roots, is_rendered};
use super::sightings::Sightings;
use super::{Watch, console, dialogs, network, settle};
use crate::dom::tree::is_element;
use crate::js::{Js, Listener};
use crate::mask::GridGuard;
use crate::profile::Profiles;
use crate::recovery::Cleanup;

/// The attributes by which pages show and hide things, or load a frame.
const ATTRIBUTES: [&str; 9] =
    ["class", "style", "open", "hidden", "role", "aria-hidden", "data-state", "src", "srcdoc"];
/// Past this many changes, one look at the whole page is cheaper than asking of each whether it matters.
const MANY_CHANGES: usize = 100;

/// A document or a shadow root.
struct Tree {
    root: Js,
    _listeners: Vec<Listener>,
    _hooks: Vec<Hook>,
    action_hooks: RefCell<Vec<Hook>>,
}

pub struct Monitor {
    pub(super) profiles: Rc<Profiles>,
    pub(super) grids: Rc<dyn GridGuard>,
    pub(super) is_hosted: fn() -> bool,
    pub event_log: EventLog,
    me: Weak<Self>,
    sightings: Sightings,
    trees: RefCell<Vec<Rc<Tree>>>,
    activities: RefCell<Vec<Rc<Activity>>>,
    loading_frames: RefCell<Vec<(Js, Rc<Work>)>>,
    observer: Js,
    disconnection: Cleanup,
    _on_mutations: Closure<dyn Fn(JsValue)>,
}

impl Monitor {
    pub(super) fn start(watch: &Watch) -> Rc<Self> {
        let monitor = Rc::new_cyclic(|me: &Weak<Self>| {
            let on_mutations = forward(me, |monitor, records| monitor.mutated(&records));
            let on_mutations =
                Closure::<dyn Fn(JsValue)>::new(move |records: JsValue| on_mutations(Js::of(records)));
            let observer =
                Js::global().get("MutationObserver").construct((on_mutations.as_ref(),)).unwrap_or_default();
            let (event_log, sightings, trees, activities, loading_frames) = Default::default();
            let me = me.clone();
            Self {
                disconnection: Cleanup::new(&observer, "disconnect", ()),
                profiles: watch.profiles.clone(),
                grids: watch.grids.clone(),
                is_hosted: watch.is_hosted,
                event_log,
                me,
                sightings,
                trees,
                activities,
                loading_frames,
                observer,
                _on_mutations: on_mutations,
            }
        });
        monitor.refresh();
        monitor
    }

    /// Searches the whole page. Nothing announces a shadow root that an element gains where it stands.
    pub fn refresh(&self) {
        self.adopt(Roots::of_page().all);
        self.look();
    }

    /// Records the overlays that have opened or closed.
    pub(super) fn look(&self) {
        let action_began = self.activities.borrow().last().map(|activity| activity.began);
        self.sightings.update(self, action_began);
    }

    pub(super) fn roots(&self) -> Vec<Js> {
        self.trees.borrow().iter().map(|tree| tree.root.clone()).collect()
    }

    pub(super) fn windows(&self) -> Vec<Js> {
        self.roots().iter().filter_map(window_of_root).collect()
    }

    pub(super) fn passwords(&self) -> Passwords {
        Passwords::in_roots(&self.roots())
    }

    pub(super) fn follow(&self, activity: Rc<Activity>) {
        self.activities.borrow_mut().push(activity);
        self.fit_action_hooks();
    }

    pub(super) fn unfollow(&self, activity: &Rc<Activity>) {
        self.activities.borrow_mut().retain(|other| !Rc::ptr_eq(other, activity));
        self.fit_action_hooks();
    }

    /// Calls made inside the page can overlap, and a dialog does not say whose it is.
    pub(super) fn accepts_dialogs(&self) -> bool {
        self.activities().iter().all(|activity| activity.accepts_dialogs)
    }

    pub(super) fn begin_work(&self, label: String) -> Rc<Work> {
        let work = Work::new(label);
        self.activities().iter().for_each(|activity| activity.work_began(&work));
        work
    }

    fn activities(&self) -> Vec<Rc<Activity>> {
        self.activities.borrow().clone()
    }

    fn fit_action_hooks(&self) {
        let (trees, is_acting) = (self.trees.borrow().clone(), !self.activities.borrow().is_empty());
        for tree in trees {
            let mut hooks = tree.action_hooks.take();
            match window_of_root(&tree.root).filter(|_| is_acting) {
                Some(window) if hooks.is_empty() => {
                    hooks.extend(dialogs::hook_for_actions(&window, &self.me));
                    hooks.extend(network::hook_bodies(&window, &self.me));
                    hooks.extend(settle::hook_timers(&window, &self.me));
                }
                Some(_) => {}
                None => hooks.clear(),
            }
            tree.action_hooks.replace(hooks);
        }
    }

    /// Lets go of the trees that have left the page, then takes on the new ones. The order matters because a
    /// frame's first document hands its window on to the next.
    fn adopt(&self, roots: Vec<Js>) {
        let mut trees = self.trees.take();
        trees.retain(|tree| is_in_page(&tree.root));
        for root in roots {
            if trees.iter().all(|tree| tree.root != root) && is_in_page(&root) {
                trees.push(Rc::new(self.watch(root)));
            }
        }
        self.trees.replace(trees);
        self.fit_action_hooks();
    }

    fn watch(&self, root: Js) -> Tree {
        let options = Js::object([
            ("subtree", true.into()),
            ("childList", true.into()),
            ("characterData", true.into()),
            ("attributeFilter", ATTRIBUTES.into_iter().collect::<Js>().into()),
        ]);
        self.observer.call("observe", (&root, options)).ok();
        let on = |event, handle: fn(&Self, Js)| {
            let handle = forward(&self.me, handle);
            Listener::capturing(&root, event, move |event| handle(event.get("target"))).ok()
        };
        let may_have_toggled: fn(&Self, Js) = |monitor, target| monitor.look_if_near_overlay(&[target], &[]);
        let listeners = [
            on("load", |monitor, target| monitor.loaded(&target)),
            on("error", |monitor, target| network::record_resource(&target, &monitor.me)),
            on("toggle", may_have_toggled),
            on("transitionend", may_have_toggled),
            on("animationend", may_have_toggled),
        ];
        let (mut listeners, mut hooks) = (listeners.into_iter().flatten().collect::<Vec<_>>(), Vec::new());
        if let Some(window) = window_of_root(&root) {
            // A hosting browser reports the console itself, from before the bridge has started.
            if !(self.is_hosted)() {
                listeners.extend(console::listen(&window, &self.me));
                hooks.extend(console::hook(&window, &self.me));
            }
            hooks.extend(network::hook(&window, &self.me));
        }
        Tree { root, _listeners: listeners, _hooks: hooks, action_hooks: RefCell::default() }
    }

    fn mutated(&self, records: &Js) {
        let (mut targets, mut touched, mut found) = (Vec::new(), Vec::new(), Roots::default());
        let (mut refilled, mut has_removals) = (Vec::new(), false);
        for record in records.items() {
            let target = record.get("target");
            match record.get("attributeName").string().as_deref() {
                Some("src" | "srcdoc") => found.search(&target),
                Some(_) => touched.push(target.clone()),
                None => {
                    let added = record.get("addedNodes").items().filter(is_element);
                    touched.extend(added.inspect(|element| found.search(element)));
                    refilled.push(if is_element(&target) {
                        target.clone()
                    } else {
                        target.get("parentElement")
                    });
                    has_removals |= record.get("removedNodes").len() > 0;
                }
            }
            targets.push(target);
        }
        self.activities().iter().for_each(|activity| activity.nodes_changed(&targets));
        found.frames.iter().for_each(|frame| self.await_load(frame));
        if has_removals {
            self.stop_awaiting(|frame| !frame.get("isConnected").is_truthy());
        }
        let has_new_trees = !found.all.is_empty();
        if has_new_trees || has_removals && !self.roots().iter().all(is_in_page) {
            self.adopt(found.all);
        }
        if has_new_trees || has_removals && self.sightings.any_open() {
            self.look();
        } else {
            self.look_if_near_overlay(&touched, &refilled);
        }
    }

    /// What is `touched` is new or restyled, which may show an overlay anywhere inside it. What is `refilled` only
    /// has other children, so its subtree, which may be the whole page, need not be searched.
    fn look_if_near_overlay(&self, touched: &[Js], refilled: &[Js]) {
        let overlays = candidates(&self.profiles.current());
        if touched.len() + refilled.len() > MANY_CHANGES
            || touched.iter().chain(refilled).any(|element| overlays.closest(element).is_some())
            || touched.iter().any(|element| !overlays.within(element).is_empty())
        {
            self.look();
        }
    }

    fn await_load(&self, frame: &Js) {
        let has_page = frame.get("srcdoc").is_truthy() || frame.get("src").text().starts_with("http");
        if has_page
            && !self.activities().is_empty()
            && frame.get("loading").text() != "lazy"
            && is_rendered(frame)
        {
            let work = self.begin_work("the load of a frame".into());
            self.loading_frames.borrow_mut().push((frame.clone(), work));
        }
    }

    fn stop_awaiting(&self, is_done: impl Fn(&Js) -> bool) {
        let mut frames = self.loading_frames.take();
        frames.extract_if(.., |(frame, _)| is_done(frame)).for_each(|(_, work)| work.end());
        self.loading_frames.replace(frames);
    }

    fn loaded(&self, element: &Js) {
        if !element.get("contentWindow").is_nullish() {
            let mut found = Roots::default();
            found.search(element);
            self.adopt(found.all);
            self.stop_awaiting(|frame| frame == element);
            self.look();
        }
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.disconnection.run().ok();
    }
}

fn forward(monitor: &Weak<Monitor>, handle: fn(&Monitor, Js)) -> impl Fn(Js) + use<> {
    let monitor = monitor.clone();
    move |value| monitor.upgrade().into_iter().for_each(|monitor| handle(&monitor, value.clone()))
}

/// None for a shadow root, and for a document that its frame has left behind.
fn window_of_root(root: &Js) -> Option<Js> {
    Some(root.get("defaultView")).filter(|window| window.get("document") == *root)
}

fn is_in_page(root: &Js) -> bool {
    match root.get("nodeType").index() {
        Some(DOCUMENT) => window_of_root(root).is_some(),
        _ => root.get("isConnected").is_truthy() && window_of_root(&root.get("ownerDocument")).is_some(),
    }
}
