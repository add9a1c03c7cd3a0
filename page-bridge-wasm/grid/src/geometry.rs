//! The last step of an adapter: where cells are, so that they can be pressed, typed in and pictured.

use bridge_engine::grid::{Block, Cell, GridLayout, Subset};
use bridge_page::dom::geometry::{Point, Rect};
use vtable_tools::{Code, Result};
use web_sys::{Element, HtmlCanvasElement};

use crate::{EditorInfo, Evidence, PageGrid, Part, Style};

/// All points and rectangles are in the pixels of the grid's own surface. The provided methods suit a grid with
/// nothing in its cells but text.
pub trait GridGeometry: PageGrid + GridLayout {
    /// The positioned element around the surface, which editors and menus are put in.
    fn container(&self) -> Element;

    fn surface_rect(&self) -> Rect;

    fn cell_rect(&self, at: Cell) -> Result<Rect>;

    /// The part of the surface in which this cell can be seen: frozen rows and columns lie over the rest.
    fn window_for(&self, at: Cell) -> Result<Rect>;

    /// Scrolls to a cell that has no rectangle until it is drawn.
    fn scroll_near(&self, _at: Cell) -> Result<()> {
        Ok(())
    }

    /// Scrolls the grid by this much. Returns whether anything moved.
    fn scroll_by(&self, offset: Point) -> Result<bool>;

    /// Scrolls all that holds the cell, or its part, to it. False leaves that to the tools, which need a positioned
    /// [`Self::container`]. `alignment` is as for `scrollIntoView`.
    fn reveal(&self, _at: Cell, _part: Option<&Part>, _alignment: &str) -> Result<bool> {
        Ok(false)
    }

    /// Notes the events that are about `cells`, or about `part`, until the log is dropped.
    fn listen(&self, cells: Block, part: Option<&Part>) -> Result<Box<dyn EventLog>>;

    /// False until the grid has made the cell, which it may do in the background after a long scroll.
    fn is_drawn(&self, _at: Cell) -> bool {
        true
    }

    /// Whether it is still making cells beyond the first screen, which would close a menu.
    fn is_drawing(&self) -> bool {
        false
    }

    /// What can be pressed in a cell that is drawn.
    fn parts(&self, _at: Cell) -> Vec<Part> {
        Vec::new()
    }

    /// Whether a press here would land on the part, and not on something drawn over it.
    fn lands_on(&self, _part: &Part, _point: Point) -> bool {
        true
    }

    /// Names what the grid itself draws over the cell at this point, if anything.
    fn drawn_over(&self, _at: Cell, _point: Point) -> Option<String> {
        None
    }

    /// Whether the cell's text is cut off, if that is known.
    fn is_clipped(&self, _at: Cell) -> Option<bool> {
        None
    }

    /// Tells the same of the cells on `line` that are not drawn, if the grid can work that out.
    fn clip_predictor(&self, _line: usize) -> Option<ClipPredictor<'_>> {
        None
    }

    /// Whether the app draws the cells on `line` by itself, so that [`Self::style`] does not give their colours.
    fn is_drawn_by_app(&self, _line: usize) -> bool {
        false
    }

    /// The text that is really drawn, where a layout of the app's own makes that differ from the cell's value.
    fn custom_text(&self, _at: Cell) -> Option<String> {
        None
    }

    /// The formula whose result the cell shows.
    fn formula(&self, _at: Cell) -> Option<String> {
        None
    }

    /// Changes when the cell's content does, and not when it is hovered or selected.
    fn fingerprint(&self, _at: Cell) -> String {
        String::new()
    }

    fn style(&self, _at: Cell) -> Option<Style> {
        None
    }

    fn editor_info(&self, _at: Cell) -> Option<EditorInfo> {
        None
    }

    /// Lets `look` read the cell on `line` of records that are not on the page, if the grid can give them one unseen.
    /// It also gets each one's index in `records`.
    fn look_off_page(
        &self,
        _records: Subset<'_>,
        _line: usize,
        _look: &mut dyn FnMut(usize, Cell) -> Result<()>,
    ) -> Result<()> {
        Ok(())
    }

    /// Keeps the next click from counting as the second of a double click.
    fn forget_last_click(&self) -> Result<()> {
        Ok(())
    }

    fn close_menu(&self) {}

    fn selectors(&self) -> Selectors {
        Selectors::default()
    }

    /// Refuses, before anything is pressed, if the adapter can't follow an editor.
    fn check_typing(&self) -> Result<()> {
        Ok(())
    }

    /// How many clicks open an editor, if clicks do.
    fn clicks_to_edit(&self) -> Option<u32> {
        None
    }

    /// Opens a cell's editor where clicks did not.
    fn start_editing(&self, _at: Cell) -> Result<()> {
        Ok(())
    }

    /// The editor that is open now.
    fn open_editor(&self) -> Result<Option<Box<dyn OpenEditor>>> {
        Ok(None)
    }

    /// The elements in which it shows a cell's full text.
    fn tooltips(&self) -> Vec<Tooltip> {
        Vec::new()
    }

    /// The grid as it is now, on a new canvas. The tools paint over what is masked.
    fn unmasked_drawing(&self) -> Result<HtmlCanvasElement> {
        Err(Code::Unsupported.error(
            "This table is no canvas, and a page's scripts can't see how HTML is drawn. Read it with vtable_read_cells, \
             or open the page with browser_open.",
        ))
    }
}

/// Whether a cell's text would be cut off, if that is sure.
pub type ClipPredictor<'a> = Box<dyn Fn(Cell) -> Option<bool> + 'a>;

pub trait EventLog {
    fn heard(&self) -> Vec<Evidence>;

    /// False if it is known that the app does not listen to the part itself.
    fn has_listener(&self) -> bool {
        true
    }

    /// Whether the adapter kept the click from the app, because the cell had come to show another record.
    fn was_stopped(&self) -> bool {
        false
    }
}

/// CSS selectors for the library's own HTML.
#[derive(Clone, Copy, Default)]
pub struct Selectors {
    /// An item of an open menu, if it lacks the ARIA role.
    pub menu_item: Option<&'static str>,
    /// An input that is no editor's, such as one that only holds the focus.
    pub internal_input: Option<&'static str>,
}

pub trait OpenEditor {
    fn is_open(&self) -> bool;

    /// Whether it waits for an async validator.
    fn is_validating(&self) -> bool;

    fn owns(&self, element: &Element) -> bool;

    /// Does what leaving the cell would, unless a key or the editor itself has already.
    fn finish(&self) -> Result<()>;

    fn cancel(&self);
}

pub struct Tooltip {
    pub root: Element,
    /// Holds the text, also after the tooltip has closed.
    pub message: Element,
    /// The cell that it is about, if that is known.
    pub cell: Option<Cell>,
}
