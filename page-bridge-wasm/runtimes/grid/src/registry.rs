//! Gives the page's grids their names. The page is searched at each call and no instance is kept alive, so an idle
//! page pays nothing and a released grid is simply not found again.

use std::cell::RefCell;
use std::iter::repeat_with;
use std::rc::Rc;

use bridge_engine::files::Transfer;
use bridge_engine::sql::{Catalog, Provider};
use bridge_grid::{Class, Library, PageGrid};
use bridge_page::dom::{self, scopes::Scope};
use bridge_page::js::Js;
use bridge_page::mask::regions;
use bridge_page::recovery::persistent::{self, Counter};
use vtable_tools::{Code, Result, clip};
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::backend::Backends;
use crate::discovery::{Discovery, Found, Instance, overlaps};
use crate::listing::{Bound, Listing};

/// Makes the page's SQL catalog from the grids and a call's files.
pub type MakeCatalog = dyn Fn(Rc<dyn Provider>, Option<&Rc<Transfer>>) -> Catalog;

pub struct Registry {
    pub(crate) libraries: Vec<Box<dyn Library>>,
    pub(crate) make_catalog: Box<MakeCatalog>,
    pub(crate) backends: Rc<Backends>,
    /// From the `tables` option.
    named: RefCell<Vec<(String, Instance)>>,
}

impl Registry {
    pub fn new(libraries: Vec<Box<dyn Library>>, make_catalog: Box<MakeCatalog>) -> Self {
        Self { libraries, make_catalog, backends: Rc::default(), named: RefCell::default() }
    }

    /// Takes `{name: instance}`.
    pub fn name_all(&self, instances: &Js) -> Result<()> {
        let named = instances.keys().into_iter().map(|name| match self.instance(&instances.at(&name)) {
            _ if is_reserved(&name) => Err(Code::BadArguments
                .error(format!("The table name `{name}` is the bridge's own; pick another."))),
            Some(instance) => Ok((name, instance)),
            None => Err(Code::BadArguments
                .error(format!("`tables.{name}` is not a live {} instance.", self.library_names()))),
        });
        let named = named.collect::<Result<Vec<_>>>()?;
        let mut all = self.named.take();
        all.retain(|(old, _)| named.iter().all(|(new, _)| !new.eq_ignore_ascii_case(old)));
        all.extend(named);
        self.set_named(all);
        Ok(())
    }

    /// Takes over the names from an instance that has trapped.
    pub fn recall_names(&self) {
        let named = |entry: Js| Some((entry.at(0).string()?, self.instance(&entry.at(1))?));
        self.set_named(persistent::get("namedTables").items().filter_map(named).collect());
    }

    /// Whether there is a grid other than an HTML table, without looking for its instance: the heartbeat must not disturb the page.
    pub fn seem_present(&self, scopes: &[Scope]) -> bool {
        let shows_any = |scope| {
            let mut libraries = self.libraries.iter().filter(|library| library.naming().class != Class::Html);
            libraries.any(|library| library.seems_in(scope))
        };
        !self.live_named().is_empty() || scopes.iter().any(shows_any)
    }

    pub(crate) fn list(&self) -> Listing {
        let named = self.live_named();
        let given: Vec<_> = named.iter().map(|(_, instance)| instance.clone()).collect();
        let discovery = Discovery::of_page(&self.libraries, &given);
        let is_loading = discovery.is_loading();
        let (mut notes, unbound_class, mut found) =
            (discovery.notes(), discovery.unbound_class(), discovery.found);
        if found.extract_if(.., |found| regions::is_masked(found.instance.grid.surface())).count() > 0 {
            notes.push("A table in a region that the page masks is left out.".into());
        }
        // Of grids found together, those that the user can see get the lower numbers and are listed first.
        found.sort_by_key(|found| !found.visible);
        let mut numbered: Vec<_> =
            found.into_iter().map(|found| (number(&found.instance, &named), found)).collect();
        numbered.sort_by_key(|(number, found)| (found.instance.class, !found.visible, *number));
        let given_names = |grid: &dyn PageGrid| -> Vec<_> {
            let own = named.iter().filter(|(_, own)| own.grid.instance() == grid.instance());
            own.map(|(name, _)| name.clone()).collect()
        };
        let bind = |(number, Found { instance, visible, frame }): (usize, Found)| Bound {
            name: format!("{}{number}", instance.class.prefix()),
            class: instance.class,
            aliases: given_names(&*instance.grid),
            grid: instance.grid,
            visible,
            frame,
            master: None,
            is_open_row: false,
        };
        let mut grids: Vec<_> = numbered.into_iter().map(bind).flat_map(Bound::with_details).collect();
        for details in grids.iter_mut().filter(|bound| bound.master.is_some()) {
            details.aliases.extend(given_names(&*details.grid));
        }
        Listing { grids, notes, is_loading, unbound_class, libraries: self.library_names() }
    }

    /// A note on what looks like a grid, and is none of those that are listed.
    pub(crate) fn unreadable_note(&self, listing: &Listing) -> Option<String> {
        let is_listed = |own: &Element| listing.grids.iter().any(|bound| overlaps(bound.grid.surface(), own));
        let mut places = Vec::new();
        for scope in Scope::all() {
            let all = self.libraries.iter().flat_map(|library| library.unreadable(&scope));
            let unread = all.filter(|own| scope.shows(own) && !regions::is_masked(own) && !is_listed(own));
            places.extend(unread.map(|own| dom::describe(&own)));
        }
        (!places.is_empty()).then(|| {
            format!(
                "The page seems to have a grid that the bridge can't read, and no table here has its rows: {}. \
                 The page can add an adapter for it with attachBridge({{ grids }}). Until then, use the app's own export.",
                clip(&places.join(", "), 300)
            )
        })
    }

    pub(crate) fn grid_of(&self, instance: &Js) -> Option<Rc<dyn PageGrid>> {
        self.instance(instance).map(|own| own.grid)
    }

    fn instance(&self, value: &Js) -> Option<Instance> {
        self.libraries.iter().find_map(|library| {
            Some(Instance { grid: library.grid_of(value)?, class: library.naming().class })
        })
    }

    fn library_names(&self) -> String {
        let namings = self.libraries.iter().map(|library| library.naming());
        namings.filter(|own| own.class != Class::Html).map(|own| own.name).collect::<Vec<_>>().join(" or ")
    }

    fn set_named(&self, named: Vec<(String, Instance)>) {
        let entry = |(name, own): &(String, Instance)| Js::from_iter([&Js::of(name), own.grid.instance()]);
        persistent::set("namedTables", named.iter().map(entry).collect::<Js>());
        self.named.replace(named);
    }

    fn live_named(&self) -> Vec<(String, Instance)> {
        let mut named = self.named.take();
        named.retain(|(_, instance)| instance.grid.is_live());
        self.set_named(named.clone());
        named
    }
}

/// Whether a VTable, a file or a sheet could be numbered so. Pages were free to use the other classes' names before
/// there were any, and still are.
fn is_reserved(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_numbered = |prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.parse::<usize>().is_ok());
    [Class::VTable.prefix(), "f", "s"].into_iter().any(is_numbered)
}

/// Each class counts its own. A number is never used again, even after a trap, nor one that is in a name of the page's.
fn number(instance: &Instance, named: &[(String, Instance)]) -> usize {
    let (numbers, key) =
        (persistent::weak_map("tableNumbers"), instance.grid.instance().raw().unchecked_ref());
    let prefix = instance.class.prefix();
    let is_free = |number: &usize| {
        named.iter().all(|(name, _)| !name.eq_ignore_ascii_case(&format!("{prefix}{number}")))
    };
    Js::of(numbers.get(key)).index().filter(is_free).unwrap_or_else(|| {
        let number = repeat_with(|| Counter::default().next(prefix)).find(is_free).unwrap_or_default();
        numbers.set(key, &number.into());
        number
    })
}
