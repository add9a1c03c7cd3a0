//! Keeps observers and hooks on every tree and window of the page as they come and go. All of it is driven by the
//! page's own events, so an idle page does no work.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{Element, MutationObserver, MutationObserverInit, MutationRecord, Node, Window};

use super::activity::{Activity, Work};
use super::event_log::{Cursor, EventLog};
use super::hook::Hook;
use super::overlay::{OpenOverlay, candidates};
use super::overlay_tracker::OverlayTracker;
use super::privacy::Passwords;
use super::traffic::{self, Traffic};
use super::{Watch, console, dialogs, network, settle};
use crate::dom::roots::{Roots, is_in_page, window_of_root};
use crate::dom::{as_element, is_frame, is_rendered, nodes_in, text_property};
use crate::js::{Js, Listener};
use crate::mask::GridGuard;
use crate::profile::Profiles;
use crate::recovery::Cleanup;
use crate::user_focus;

/// The attributes by which pages show and hide things, or load a frame.
const ATTRIBUTES: [&str; 9] =
    ["class", "style", "open", "hidden", "role", "aria-hidden", "data-state", "src", "srcdoc"];
/// Past this many changes, one scan of the whole page is cheaper than asking of each whether it matters.
const MANY_CHANGES: usize = 100;

/// A document or a shadow root.
struct Tree {
    root: Node,
    _listeners: Vec<Listener>,
    _hooks: Vec<Hook>,
    action_hooks: RefCell<Vec<Hook>>,
}

pub struct Monitor {
    pub(super) profiles: Rc<Profiles>,
    pub(crate) grids: Rc<dyn GridGuard>,
    pub(super) is_hosted: fn() -> bool,
    pub event_log: EventLog,
    pub traffic: Rc<Traffic>,
    me: Weak<Self>,
    overlay_tracker: OverlayTracker,
    trees: RefCell<Vec<Rc<Tree>>>,
    activities: RefCell<Vec<Rc<Activity>>>,
    loading_frames: RefCell<Vec<(Element, Rc<Work>)>>,
    observer: Option<MutationObserver>,
    disconnection: Cleanup,
    _on_mutations: Closure<dyn Fn(Array)>,
}

impl Monitor {
    pub(super) fn start(watch: &Watch) -> Rc<Self> {
        let monitor = Rc::new_cyclic(|me: &Weak<Self>| {
            let on_mutations = Closure::<dyn Fn(Array)>::new(forward(me, Self::mutated));
            let observer = MutationObserver::new(on_mutations.as_ref().unchecked_ref()).ok();
            let (event_log, overlay_tracker, trees, activities, loading_frames) = Default::default();
            let me = me.clone();
            Self {
                disconnection: Cleanup::new(&Js::of(observer.clone()), "disconnect", ()),
                profiles: watch.profiles.clone(),
                grids: watch.grids.clone(),
                is_hosted: watch.is_hosted,
                event_log,
                traffic: Rc::new(Traffic::new()),
                me,
                overlay_tracker,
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
        self.watch_roots(Roots::of_page().all);
        self.scan_overlays();
    }

    /// Records the overlays that have opened or closed.
    pub(crate) fn scan_overlays(&self) {
        let action_began = self.activities.borrow().last().map(|activity| activity.began);
        self.overlay_tracker.update(self, action_began);
    }

    /// The dialogs, popovers and lists that opened after `cursor`, and were open at the last scan.
    pub(crate) fn opened_since(&self, cursor: Cursor) -> Vec<OpenOverlay> {
        self.overlay_tracker.opened_since(cursor)
    }

    pub(super) fn roots(&self) -> Vec<Node> {
        self.trees.borrow().iter().map(|tree| tree.root.clone()).collect()
    }

    pub(super) fn windows(&self) -> Vec<Window> {
        self.roots().iter().filter_map(window_of_root).collect()
    }

    pub(super) fn passwords(&self) -> Passwords {
        Passwords::in_roots(&self.roots(), &self.profiles.current())
    }

    pub(super) fn follow(&self, activity: Rc<Activity>) {
        self.activities.borrow_mut().push(activity);
        self.update_action_hooks();
    }

    pub(super) fn unfollow(&self, activity: &Rc<Activity>) {
        self.activities.borrow_mut().retain(|other| !Rc::ptr_eq(other, activity));
        self.update_action_hooks();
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

    fn update_action_hooks(&self) {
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
    fn watch_roots(&self, roots: Vec<Node>) {
        let mut trees = self.trees.take();
        trees.retain(|tree| is_in_page(&tree.root));
        for root in roots {
            if trees.iter().all(|tree| tree.root != root) && is_in_page(&root) {
                trees.push(Rc::new(self.watch(root)));
            }
        }
        self.trees.replace(trees);
        self.update_action_hooks();
    }

    fn watch(&self, root: Node) -> Tree {
        let options = MutationObserverInit::new();
        options.set_subtree(true);
        options.set_child_list(true);
        options.set_character_data(true);
        options.set_attribute_filter(Js::from_iter(ATTRIBUTES).raw());
        self.observer.as_ref().map(|observer| observer.observe_with_options(&root, &options));
        let on = |event, handle: fn(&Self, Element)| {
            let handle = forward(&self.me, handle);
            Listener::capturing(&root, event, move |event| {
                as_element(event.target()).into_iter().for_each(&handle)
            })
            .ok()
        };
        let may_have_toggled: fn(&Self, Element) =
            |monitor, target| monitor.scan_if_near_overlay(&[target], &[]);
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
            listeners.extend(user_focus::listen(&window, &self.me));
            hooks.extend(network::hook(&window, &self.me));
            hooks.extend(traffic::hook_bodies(&window, &self.traffic));
        }
        Tree { root, _listeners: listeners, _hooks: hooks, action_hooks: RefCell::default() }
    }

    fn mutated(&self, records: Array) {
        let (mut targets, mut touched, mut found) = (Vec::new(), Vec::new(), Roots::default());
        let (mut refilled, mut has_removals) = (Vec::new(), false);
        for record in records.into_iter().map(MutationRecord::unchecked_from_js) {
            let Some(target) = record.target() else { continue };
            let element = as_element(&target);
            match record.attribute_name().as_deref() {
                Some("src" | "srcdoc") => element.iter().for_each(|element| found.search(element)),
                Some(_) => touched.extend(element),
                None => {
                    let added = nodes_in(record.added_nodes()).filter_map(as_element);
                    touched.extend(added.inspect(|element| found.search(element)));
                    refilled.extend(element.or_else(|| target.parent_element()));
                    has_removals |= record.removed_nodes().length() > 0;
                }
            }
            targets.push(target);
        }
        self.activities().iter().for_each(|activity| activity.nodes_changed(&targets));
        found.frames.iter().for_each(|frame| self.await_load(frame));
        if has_removals {
            self.stop_awaiting(|frame| !frame.is_connected());
        }
        let has_new_trees = !found.all.is_empty();
        if has_new_trees || has_removals && !self.roots().iter().all(is_in_page) {
            self.watch_roots(found.all);
        }
        if has_new_trees || has_removals && self.overlay_tracker.any_open() {
            self.scan_overlays();
        } else {
            self.scan_if_near_overlay(&touched, &refilled);
        }
    }

    /// What is `touched` is new or restyled, which may show an overlay anywhere inside it. What is `refilled` only
    /// has other children, so its subtree, which may be the whole page, need not be searched.
    fn scan_if_near_overlay(&self, touched: &[Element], refilled: &[Element]) {
        let overlays = candidates(&self.profiles.current());
        if touched.len() + refilled.len() > MANY_CHANGES
            || touched.iter().chain(refilled).any(|element| overlays.closest(element).is_some())
            || touched.iter().any(|element| !overlays.within(element).is_empty())
        {
            self.scan_overlays();
        }
    }

    fn await_load(&self, frame: &Element) {
        let text = |name| text_property(frame, name).unwrap_or_default();
        let has_page = !text("srcdoc").is_empty() || text("src").starts_with("http");
        if has_page && !self.activities().is_empty() && text("loading") != "lazy" && is_rendered(frame) {
            let work = self.begin_work("the load of a frame".into());
            self.loading_frames.borrow_mut().push((frame.clone(), work));
        }
    }

    fn stop_awaiting(&self, is_done: impl Fn(&Element) -> bool) {
        let mut frames = self.loading_frames.take();
        frames.extract_if(.., |(frame, _)| is_done(frame)).for_each(|(_, work)| work.end());
        self.loading_frames.replace(frames);
    }

    fn loaded(&self, element: &Element) {
        if is_frame(element) {
            let mut found = Roots::default();
            found.search(element);
            self.watch_roots(found.all);
            self.stop_awaiting(|frame| frame == element);
            self.scan_overlays();
        }
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.disconnection.run().ok();
    }
}

fn forward<T>(monitor: &Weak<Monitor>, handle: fn(&Monitor, T)) -> impl Fn(T) + use<T> {
    let monitor = monitor.clone();
    move |value| {
        if let Some(monitor) = monitor.upgrade() {
            handle(&monitor, value);
        }
    }
}
