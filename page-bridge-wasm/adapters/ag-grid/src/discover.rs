//! Finds the page's grids by what AG Grid leaves on its own elements. A minifier keeps those names.

use std::cell::OnceCell;
use std::rc::Rc;

use bridge_engine::grid::GridRead;
use bridge_grid::{Class, Library, Naming, PageGrid};
use bridge_page::dom::scopes::Scope;
use bridge_page::dom::tree::closest;
use bridge_page::dom::{as_element, select};
use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use web_sys::Element;

use crate::{AgGrid, NAME, ask, attribute_selector};

const SURFACE: &str = ".ag-root-wrapper";
/// How far above the grid's body React holds the beans in a context.
const FIBER_DEPTH: usize = 30;
/// The timers that see to the scrollbars, or to a tooltip under the pointer: the delay, and the callback's name or a
/// part of its source.
const DRAWING_TIMERS: [(f64, &str); 3] =
    [(2000.0, "bound showTooltip"), (500.0, "this.refreshImpl()"), (400.0, "ag-scrollbar-scrolling")];

pub struct AgGridLibrary;

impl Library for AgGridLibrary {
    fn naming(&self) -> Naming {
        Naming { name: NAME, class: Class::Grid, surfaces: "grid(s) with no columns yet" }
    }

    fn surfaces(&self, scope: &Scope) -> Vec<Element> {
        scope.select(SURFACE).collect()
    }

    fn grid_on(&self, surface: &Element) -> Option<Rc<dyn PageGrid>> {
        let beans = beans_on(surface)?;
        live(AgGrid { api: api_of(&beans), surface: surface.clone(), beans: beans.into() })
    }

    fn grid_of(&self, instance: &Js) -> Option<Rc<dyn PageGrid>> {
        // React's ref holds the API.
        let apis =
            [instance.clone(), instance.get("api")].map(|api| api.get("__v_raw").or_else(|| api.clone()));
        let api = apis.into_iter().find(|api| api.get("getGridId").is_function() && is_live(api))?;
        let known = Js::of(persistent::weak_map("agGridSurfaces"));
        let surface = as_element(known.call("get", (&api,)).ok()?).or_else(|| surface_of(&api))?;
        known.call("set", (&api, &surface)).ok()?;
        let beans = beans_by_column(&api).map_or_else(OnceCell::new, OnceCell::from);
        live(AgGrid { api, surface, beans })
    }

    fn is_own_timer(&self, callback: &Js, delay: f64) -> bool {
        let has = |text: &str| callback.text().contains(text) || callback.get("name").text() == text;
        DRAWING_TIMERS.iter().any(|(own, text)| delay == *own && has(text))
    }
}

fn live(grid: AgGrid) -> Option<Rc<dyn PageGrid>> {
    grid.is_live().then(|| Rc::new(grid) as _)
}

pub fn is_live(api: &Js) -> bool {
    ask(api, "isDestroyed") == Js::of(false)
}

fn api_of(beans: &Js) -> Js {
    beans.get("gridApi").or_else(|| beans.get("gos.api"))
}

/// It needs no element, so it also finds a grid that is not in the page yet.
fn beans_by_column(api: &Js) -> Option<Js> {
    let can_list = api.call("isModuleRegistered", ("ColumnApiModule",)).ok()?.is_truthy();
    can_list.then(|| ask(api, "getColumns").item(0).get("beans"))?.present()
}

fn surface_of(api: &Js) -> Option<Element> {
    let selector = format!("{SURFACE}{}", attribute_selector("grid-id", &ask(api, "getGridId")));
    // Each copy of the library in a page counts its grids from 1.
    let alike: Vec<_> = Scope::all().flat_map(|scope| scope.select(&selector).collect::<Vec<_>>()).collect();
    let own = alike.iter().find(|surface| beans_on(surface).is_some_and(|beans| api_of(&beans) == *api));
    let detached = || select(&*as_element(beans_by_column(api)?.get("eGridDiv"))?, SURFACE).next();
    let mut blank = alike.iter().filter(|surface| beans_on(surface).is_none());
    own.cloned().or_else(detached).or_else(|| blank.next().filter(|_| blank.next().is_none()).cloned())
}

pub fn beans_on(surface: &Element) -> Option<Js> {
    let property = |element: &Element, prefix: &str| {
        let element = Js::of(element);
        element.keys().into_iter().find(|key| key.starts_with(prefix)).map(|key| element.at(key))
    };
    let own =
        |selector| select(surface, selector).filter(|part| closest(part, SURFACE).as_ref() == Some(surface));
    let by_controller = |element: Element| {
        let data = property(&element, "__AG_")?;
        data.get("headerCtrl.beans").or_else(|| data.get("renderedRow.beans")).present()
    };
    let by_react = || {
        let fiber = property(&own(".ag-root").next()?, "__reactFiber$");
        let above = std::iter::successors(fiber, |fiber| fiber.get("return").present()).take(FIBER_DEPTH);
        above.map(|fiber| fiber.get("memoizedProps.value")).find(|value| value.get("gridApi").is_object())
    };
    own(".ag-header-cell")
        .find_map(by_controller)
        .or_else(|| own(".ag-row").find_map(by_controller))
        .or_else(by_react)
}
