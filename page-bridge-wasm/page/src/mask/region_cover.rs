//! Paints the masked regions grey while the hub's own browser takes a picture. It is done by a style sheet, which
//! also holds for a region that moves or appears meanwhile.

use vtable_tools::Result;
use web_sys::Node;

use super::{COVER_COLOUR, cells, regions};
use crate::dom::roots::Roots;
use crate::dom::{as_document, children, style};
use crate::js::Js;
use crate::recovery::Cleanup;

/// Makes every pixel that an element draws the same grey, a frame's and a picture's too.
const FLATTENING: &str = "contrast(0)";

/// Set on the masked cells for as long as the picture takes, since no selector names them.
const CELL_MARK: &str = "data-vtable-bridge-masked";

pub struct RegionCover {
    sheets: Vec<(Node, Js, Cleanup)>,
    unmarking: Vec<Cleanup>,
}

impl RegionCover {
    pub fn new() -> Result<Self> {
        // In a layer, `!important` beats that of the page's own rules, however specific they are.
        let rule = |selector: &String| {
            format!(
                "@layer{{:is({selector}){{filter:{FLATTENING}!important;background:{COVER_COLOUR}!important;\
                 clip-path:inset(0)!important;transition:none!important;text-shadow:none!important;\
                 -webkit-text-fill-color:transparent!important}}\
                 :is({selector}) *{{opacity:0!important;transition:none!important}}}}"
            )
        };
        let css: String = regions::selectors().iter().chain([&format!("[{CELL_MARK}]")]).map(rule).collect();
        let mut cover = Self { sheets: Vec::new(), unmarking: Vec::new() };
        for cell in cells::of_page().map(Js::of).collect::<Vec<_>>() {
            cover.unmarking.push(Cleanup::new(&cell, "removeAttribute", (CELL_MARK,)));
            cell.call("setAttribute", (CELL_MARK, ""))?;
        }
        for root in Roots::of_page().all {
            let window = Js::of(as_document(&root).or_else(|| root.owner_document())).get("defaultView");
            let sheet = window.get("CSSStyleSheet").construct(())?;
            sheet.call("replaceSync", (&css,))?;
            let emptying = Cleanup::new(&sheet, "replaceSync", ("",));
            Js::of(&root).get("adoptedStyleSheets").call("push", (&sheet,))?;
            cover.sheets.push((root, sheet, emptying));
        }
        Ok(cover)
    }

    /// False if an inline style defeats it, or a region has come in a frame or a shadow root that is new.
    pub fn is_whole() -> bool {
        regions::all().iter().all(|region| {
            // An element that has no style, such as a child that no slot takes, is not drawn.
            let has = |element, name, value| [value, ""].contains(&style(element, name).as_str());
            let inner: Vec<_> = children(region).collect();
            has(region, "filter", FLATTENING) && inner.iter().all(|child| has(child, "opacity", "0"))
        })
    }
}

impl Drop for RegionCover {
    fn drop(&mut self) {
        self.unmarking.iter().for_each(|step| drop(step.run()));
        for (root, sheet, _) in &self.sheets {
            let sheets = Js::of(root).get("adoptedStyleSheets");
            if let Some(place) = sheets.items().position(|own| own == *sheet) {
                sheets.call("splice", (place, 1)).ok();
            }
        }
    }
}
