//! Gives the page's tables their names. The page is searched at each call and no instance is kept alive, so an
//! idle page pays nothing and a released table is simply not found again.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_engine::files::Transfer;
use bridge_engine::sql::{Catalog, Provider};
use bridge_page::dom::scopes::Scope;
use bridge_page::js::Js;
use bridge_page::recovery::persistent::{self, Counter};
use vtable_tools::{Code, Error, Result, clip};
use wasm_bindgen::JsCast;

use super::adapter::{Discovery, Found, Grid};

const FRAME_LIST_CHARS: usize = 120;

/// Makes the page's SQL catalog from the grids and a call's files.
pub type Assemble = dyn Fn(Rc<dyn Provider>, Option<&Rc<Transfer>>) -> Catalog;

pub struct Tables {
    pub(crate) assemble: Box<Assemble>,
    numbered: Counter,
    /// From the `tables` option.
    named: RefCell<Vec<(String, Grid)>>,
}

pub struct Bound {
    /// `t1`, `t2`, …
    pub name: String,
    pub aliases: Vec<String>,
    pub found: Found,
}

pub struct Listing {
    pub tables: Vec<Bound>,
    /// What the search could not see.
    pub notes: Vec<String>,
}

impl Tables {
    pub fn new(assemble: Box<Assemble>) -> Self {
        Self { assemble, numbered: Counter::default(), named: RefCell::default() }
    }

    /// Takes `{name: instance}`.
    pub fn name_all(&self, instances: &Js) -> Result<()> {
        let named = instances.keys().into_iter().map(|name| {
            let is_numbered = name
                .strip_prefix(['t', 'T', 'f', 'F', 's', 'S'])
                .is_some_and(|rest| rest.parse::<usize>().is_ok());
            match Grid::new(&instances.at(&name)) {
                _ if is_numbered => Err(Code::BadArguments
                    .error(format!("The table name `{name}` is the bridge's own; pick another."))),
                Some(grid) => Ok((name, grid)),
                None => {
                    Err(Code::BadArguments.error(format!("`tables.{name}` is not a live VTable instance.")))
                }
            }
        });
        let named = named.collect::<Result<Vec<_>>>()?;
        let mut all = self.named.take();
        all.retain(|(old, _)| named.iter().all(|(new, _)| !new.eq_ignore_ascii_case(old)));
        all.extend(named);
        self.set_named(all);
        Ok(())
    }

    fn set_named(&self, named: Vec<(String, Grid)>) {
        let entry = |(name, grid): &(String, Grid)| Js::from_iter([&Js::of(name), grid.identity()]);
        persistent::set("namedTables", named.iter().map(entry).collect::<Js>());
        self.named.replace(named);
    }

    /// Takes over the names from an instance that has trapped.
    pub fn recall_names(&self) {
        let named = |entry: Js| Some((entry.at(0).string()?, Grid::new(&entry.at(1))?));
        self.set_named(persistent::get("namedTables").items().filter_map(named).collect());
    }

    pub fn seem_present(&self, scopes: &[Scope]) -> bool {
        !self.live_named().is_empty() || Discovery::glance(scopes)
    }

    fn live_named(&self) -> Vec<(String, Grid)> {
        let mut named = self.named.take();
        named.retain(|(_, grid)| grid.is_live());
        self.set_named(named.clone());
        named
    }

    pub(crate) fn list(&self) -> Listing {
        let named = self.live_named();
        let given: Vec<_> = named.iter().map(|(_, grid)| grid.clone()).collect();
        let discovery = Discovery::of_page(&given);
        let (notes, mut found) = (unseen(&discovery), discovery.found);
        // Of tables found together, those that the user can see get the lower numbers and are listed first.
        found.sort_by_key(|found| !found.visible);
        let mut numbered: Vec<_> = found.into_iter().map(|found| (self.number(&found.grid), found)).collect();
        numbered.sort_by_cached_key(|(number, found)| (!found.visible, *number));
        let bind = |(number, found): (usize, Found)| Bound {
            name: format!("t{number}"),
            aliases: named
                .iter()
                .filter(|(_, grid)| *grid == found.grid)
                .map(|(name, _)| name.clone())
                .collect(),
            found,
        };
        Listing { tables: numbered.into_iter().map(bind).collect(), notes }
    }

    fn number(&self, grid: &Grid) -> usize {
        let (numbers, key) = (persistent::weak_map("tableNumbers"), grid.identity().raw().unchecked_ref());
        Js::of(numbers.get(key)).index().unwrap_or_else(|| {
            let number = self.numbered.next("tables");
            numbers.set(key, &number.into());
            number
        })
    }
}

fn unseen(Discovery { frames_out_of_reach: frames, hosted_frames, unbound, .. }: &Discovery) -> Vec<String> {
    let mut notes = Vec::from_iter(bridge_page::host::note_on_frames(&hosted_frames.iter().cloned().map(Js::unchecked_into).collect::<Vec<_>>()));
    if !frames.is_empty() {
        let (count, labels) = (frames.len(), frames.join(", "));
        let labels = clip(&labels, FRAME_LIST_CHARS);
        notes.push(format!("{count} frame(s) of another origin are out of reach: {labels}. Attach the bridge inside one to see its tables."));
    }
    if *unbound > 0 {
        notes.push(format!("{unbound} VTable canvas(es) could not be bound; the page can pass them in attachBridge's `tables`."));
    }
    notes
}

impl Bound {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.aliases)
    }
}

impl Listing {
    /// The table called `name`, or the only one that the user can see.
    pub fn pick(&self, name: Option<&str>) -> Result<&Bound> {
        let names = |tables: &[&Bound]| {
            tables.iter().flat_map(|table| table.names()).cloned().collect::<Vec<_>>().join(", ")
        };
        let all: Vec<_> = self.tables.iter().collect();
        if all.is_empty() && name.is_none() {
            return Err(self.missing(Code::NoRuntime, "This page has no VTable right now.".into()));
        }
        if let Some(name) = name {
            let found = all.iter().find(|table| table.names().any(|own| own.eq_ignore_ascii_case(name)));
            return found.copied().ok_or_else(|| {
                let others = if all.is_empty() { "none".into() } else { names(&all) };
                self.missing(
                    Code::NotFound,
                    format!(
                        "The page has no table `{name}`; the app may have replaced it. Tables now: {others}."
                    ),
                )
            });
        }
        let visible: Vec<_> = all.iter().copied().filter(|table| table.found.visible).collect();
        match if visible.is_empty() { &all[..] } else { &visible[..] } {
            [only] => Ok(only),
            several => Err(Code::Ambiguous
                .error(format!("Pass `table`: one of {}. vtable_meta describes them.", names(several)))),
        }
    }

    /// The table that the caller wants may be among what could not be seen.
    fn missing(&self, code: Code, message: String) -> Error {
        code.error([&[message], &self.notes[..]].concat().join(" "))
    }
}
