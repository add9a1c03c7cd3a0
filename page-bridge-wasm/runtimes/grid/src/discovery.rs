//! Searches the page, its frames and its shadow roots for every library's grids.

use std::collections::BTreeMap;
use std::rc::Rc;

use bridge_grid::{Class, Library, Naming, PageGrid};
use bridge_page::dom::geometry::frames_around;
use bridge_page::dom::scopes::Scope;
use bridge_page::dom::tree::is_within;
use bridge_page::dom::{ancestors, frames, is_visible, matches, root_of};
use bridge_page::host;
use bridge_page::mask::regions;
use vtable_tools::clip;
use web_sys::Element;

const FRAME_LIST_CHARS: usize = 120;
const CELLS: &str = "td, [role=cell], [role=gridcell]";

fn holds(outer: &Element, inner: &Element) -> bool {
    outer.contains(Some(inner)) || (root_of(outer) != root_of(inner) && is_within(inner, outer))
}

/// Whether one of the two is the other, or lies in it.
pub fn overlaps(one: &Element, other: &Element) -> bool {
    holds(one, other) || holds(other, one)
}

#[derive(Clone)]
pub struct Instance {
    pub grid: Rc<dyn PageGrid>,
    /// Its library's.
    pub class: Class,
}

impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        // An element may be both an HTML table and, to a page's adapter, its grid's instance.
        (self.class == Class::Html) == (other.class == Class::Html)
            && self.grid.instance() == other.grid.instance()
    }
}

pub struct Found {
    pub instance: Instance,
    pub visible: bool,
    /// The frames that it is in.
    pub frame: Option<String>,
}

#[derive(Default)]
pub struct Discovery {
    pub found: Vec<Found>,
    /// The library of each surface whose instance could not be found.
    unbound: Vec<Naming>,
    /// Why a library that lists its own grids could not give one.
    failures: Vec<(Class, String)>,
    /// Frames of another origin.
    cross_origin_frames: Vec<String>,
    /// Frames of another origin that are tabs of their own.
    hosted_frames: Vec<Element>,
    /// Frames in sight that have no grid yet and are still loading, with their paths.
    loading_frames: Vec<(Element, String)>,
}

impl Discovery {
    /// `given` are the instances that the page handed over. They need no search, and count wherever they are.
    pub fn of_page(libraries: &[Box<dyn Library>], given: &[Instance]) -> Self {
        let mut discovery = Self::default();
        for scope in Scope::all() {
            if scope.is_cross_origin() {
                match scope.frame().filter(|frame| host::tab_of(frame).is_some()) {
                    Some(frame) => discovery.hosted_frames.push(frame.clone()),
                    None => discovery.cross_origin_frames.extend(scope.frame_path()),
                }
            }
            if let Some((frame, path)) = scope.frame().zip(scope.frame_path())
                && discovery.loading_frames.iter().all(|(known, _)| known != frame)
                && frames::is_loading(frame)
                && scope.shows(frame)
                && !regions::is_masked(frame)
            {
                discovery.loading_frames.push((frame.clone(), path));
            }
            libraries.iter().for_each(|library| discovery.search(&scope, &**library, given));
        }
        libraries.iter().for_each(|library| discovery.ask(&**library));
        for instance in given {
            discovery.add(Found {
                instance: instance.clone(),
                visible: is_visible(instance.grid.surface()),
                frame: None,
            });
        }
        discovery.drop_markup_of_grids();
        let Self { loading_frames, found, .. } = &mut discovery;
        loading_frames.retain(|(frame, _)| {
            !found.iter().any(|found| frames_around(found.instance.grid.surface()).any(|own| own == *frame))
        });
        // Those are listed with their masters.
        let details = discovery.found.iter().filter_map(|found| found.instance.grid.details());
        let open: Vec<_> = details.flat_map(|details| details.open).map(|(_, grid)| grid).collect();
        discovery
            .found
            .retain(|found| open.iter().all(|grid| grid.instance() != found.instance.grid.instance()));
        discovery
    }

    fn search(&mut self, scope: &Scope, library: &dyn Library, given: &[Instance]) {
        for surface in library.surfaces(scope) {
            let mut grids = library.grids_sharing(&surface);
            if grids.is_empty() {
                let handed_over = given.iter().find(|instance| *instance.grid.surface() == surface);
                grids.extend(handed_over.map(|own| own.grid.clone()).or_else(|| library.grid_on(&surface)));
            }
            if grids.is_empty() {
                self.unbound.push(library.naming());
            }
            for instance in grids.into_iter().map(|grid| Instance { grid, class: library.naming().class }) {
                self.add(Found { instance, visible: scope.shows(&surface), frame: scope.frame_path() });
            }
        }
    }

    /// Many a library draws its grid as a table or an ARIA grid, which has only the rows in sight.
    fn drop_markup_of_grids(&mut self) {
        let of_libraries = self.found.iter().filter(|found| found.instance.class != Class::Html);
        let surfaces: Vec<_> = of_libraries.map(|found| found.instance.grid.surface().clone()).collect();
        self.found.retain(|Found { instance, .. }| {
            let own = instance.grid.surface();
            // A table keeps its place if the grid is only what one of its rows has opened.
            let is_in_cell =
                |grid| ancestors(grid).take_while(|outer| outer != own).any(|outer| matches(&outer, CELLS));
            let is_markup = |grid| holds(grid, own) || (holds(own, grid) && !is_in_cell(grid));
            instance.class != Class::Html || !surfaces.iter().any(is_markup)
        });
    }

    fn ask(&mut self, library: &dyn Library) {
        let class = library.naming().class;
        for listed in library.listed() {
            match listed {
                Ok(grid) => {
                    let surface = grid.surface();
                    let visible = is_visible(surface) && frames_around(surface).all(|own| is_visible(&own));
                    self.add(Found { instance: Instance { grid, class }, visible, frame: None });
                }
                Err(error) => self.failures.push((class, error.message)),
            }
        }
    }

    fn add(&mut self, found: Found) {
        if self.found.iter().all(|known| known.instance != found.instance) {
            self.found.push(found);
        }
    }

    /// The first class of which a grid's instance could not be found.
    pub fn unbound_class(&self) -> Option<Class> {
        let failed = self.failures.iter().map(|(class, _)| *class);
        self.unbound.iter().map(|library| library.class).chain(failed).min()
    }

    /// Whether a grid may be about to appear in a frame.
    pub fn is_loading(&self) -> bool {
        !self.loading_frames.is_empty()
    }

    /// What the search could not see.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::from_iter(host::note_on_frames(&self.hosted_frames));
        if self.is_loading() {
            let paths = Vec::from_iter(self.loading_frames.iter().map(|(_, path)| path.as_str())).join(", ");
            let paths = clip(&paths, FRAME_LIST_CHARS);
            notes.push(format!(
                "A frame is still loading, so its tables may be missing: {paths}. Call again in a moment."
            ));
        }
        if !self.cross_origin_frames.is_empty() {
            let (count, labels) = (self.cross_origin_frames.len(), self.cross_origin_frames.join(", "));
            let labels = clip(&labels, FRAME_LIST_CHARS);
            notes.push(format!("{count} frame(s) of another origin are out of reach: {labels}. One that has the bridge itself, or whose site the user allows in the extension, is a tab of its own in page_sessions."));
        }
        let mut unbound = BTreeMap::<_, usize>::new();
        self.unbound
            .iter()
            .for_each(|library| *unbound.entry((library.name, library.surfaces)).or_default() += 1);
        notes.extend(unbound.into_iter().map(|((library, surfaces), count)| {
            format!("{count} {library} {surfaces} could not be bound; the page can pass them in attachBridge's `tables`.")
        }));
        notes.extend(self.failures.iter().map(|(_, cause)| format!("A grid may be missing. {cause}")));
        notes.dedup();
        notes
    }
}
