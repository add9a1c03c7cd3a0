//! The page's grids at one moment, by name.

use std::rc::Rc;

use bridge_engine::grid::Grid;
use bridge_grid::{Class, Details, GridGeometry, PageGrid};
use vtable_tools::{Code, Error, Result};

/// A grid with its names.
#[derive(Clone)]
pub struct Bound {
    /// `t1`, `t2`, …
    pub name: String,
    pub class: Class,
    pub aliases: Vec<String>,
    pub grid: Rc<dyn PageGrid>,
    pub visible: bool,
    /// The frames that it is in.
    pub frame: Option<String>,
    /// The name of the table whose details it has.
    pub master: Option<String>,
    /// Whether it has those of one open row, which are in the table of all details too.
    pub is_open_row: bool,
}

impl Bound {
    /// It, and then the tables of its details, which are named after it: `t1_details` for all, and `t1_details_0` for
    /// the open row of `_row` 0.
    pub fn with_details(self) -> Vec<Self> {
        let Some(Details { all, open }) = self.grid.details() else { return vec![self] };
        let open = open.into_iter().map(|(end, grid)| (format!("_details_{end}"), grid, true));
        let details = [("_details".into(), all, false)].into_iter().chain(open).flat_map(
            |(suffix, grid, is_open_row)| {
                let aliases = self.aliases.iter().map(|alias| format!("{alias}{suffix}")).collect();
                let (name, master) = (format!("{}{suffix}", self.name), Some(self.name.clone()));
                Self { name, aliases, grid, master, is_open_row, ..self.clone() }.with_details()
            },
        );
        [self.clone()].into_iter().chain(details).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> + Clone {
        [&self.name].into_iter().chain(&self.aliases)
    }

    /// The grid as the engine takes it.
    pub fn data(&self) -> Rc<dyn Grid> {
        self.grid.clone()
    }

    pub fn geometry(&self) -> Result<Rc<dyn GridGeometry>> {
        self.grid.clone().geometry()
    }

    pub fn check_visible(&self) -> Result<()> {
        if self.visible { Ok(()) } else { Err(self.not_displayed()) }
    }

    pub fn not_displayed(&self) -> Error {
        Code::Covered.error(format!("Table {} is not displayed. Open its tab or panel first.", self.name))
    }
}

pub struct Listing {
    pub grids: Vec<Bound>,
    /// What the search could not see.
    pub notes: Vec<String>,
    /// Whether that includes a frame that is still loading.
    pub is_loading: bool,
    /// If that includes grids whose instances could not be found, the first of their classes.
    pub unbound_class: Option<Class>,
    /// Those that were looked for, as a message names them.
    pub libraries: String,
}

impl Listing {
    fn first_class(&self) -> Option<Class> {
        self.grids.iter().map(|bound| bound.class).chain(self.unbound_class).min()
    }

    /// All but the HTML tables, which are a part of the page's text and pictures like any other HTML.
    pub fn of_libraries(&self) -> impl Iterator<Item = &Bound> {
        self.grids.iter().filter(|bound| bound.class != Class::Html)
    }

    /// The tables that a call about all of them means, and the others. Where there is a VTable those are the VTables,
    /// as programs expect that know no other kind.
    pub fn meant_and_others(&self) -> (Vec<&Bound>, Vec<&Bound>) {
        let has_vtable = self.first_class() == Some(Class::VTable);
        self.grids.iter().partition(|bound| !has_vtable || bound.class == Class::VTable)
    }

    /// The grid called `name`, or the only one of the first class that the user can see, apart from its details.
    pub fn pick(&self, name: Option<&str>) -> Result<&Bound> {
        let names = |grids: &[&Bound]| {
            grids.iter().flat_map(|grid| grid.names()).cloned().collect::<Vec<_>>().join(", ")
        };
        let all: Vec<_> = self.grids.iter().collect();
        if let Some(name) = name {
            let found = all.iter().find(|grid| grid.names().any(|own| own.eq_ignore_ascii_case(name)));
            return found.copied().ok_or_else(|| {
                let others = if all.is_empty() { "none".into() } else { names(&all) };
                let message = format!(
                    "The page has no table `{name}`; the app may have replaced it. Tables now: {others}."
                );
                self.missing(Code::NotFound, message)
            });
        }
        let class = self.first_class();
        let all: Vec<_> =
            all.into_iter().filter(|grid| grid.master.is_none() && Some(grid.class) == class).collect();
        let visible: Vec<_> = all.iter().copied().filter(|grid| grid.visible).collect();
        match if visible.is_empty() { &all[..] } else { &visible[..] } {
            [] => Err(self.missing(Code::NoRuntime, self.none_found())),
            [only] => Ok(only),
            several => Err(Code::Ambiguous
                .error(format!("Pass `table`: one of {}. vtable_meta describes them.", names(several)))),
        }
    }

    pub fn none_found(&self) -> String {
        let when = if self.is_loading { "yet" } else { "right now" };
        format!("This page has no {} {when}.", self.libraries)
    }

    /// The table that the caller wants may be among what could not be seen.
    fn missing(&self, code: Code, message: String) -> Error {
        code.error([&[message], &self.notes[..]].concat().join(" "))
    }
}
