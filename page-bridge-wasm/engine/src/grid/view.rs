//! The third step of an adapter: changing what the user sees, and putting it back.

use vtable_tools::Result;

use super::{Accessor, Block, GridColumn, GridLayout, Handle, Record, Subset};

/// A part of the view that is noted and put back as a whole. They are put back in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    Filter,
    Sort,
    Page,
    Selection,
    Scroll,
}

impl Aspect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Filter => "filter",
            Self::Sort => "sort",
            Self::Page => "page",
            Self::Selection => "selection",
            Self::Scroll => "scroll",
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Setting {
    pub aspect: Aspect,
    pub state: Handle,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Ascending,
    Descending,
}

/// Who carries out a sort.
#[derive(Clone, Copy, PartialEq)]
pub enum Sorter {
    Grid,
    /// The app, told of it as of a user's, has said that it does so itself.
    App,
}

/// Records that a filter or a highlight must stay with, through any later sort, filter or page turn.
#[derive(Clone, Copy)]
pub struct RecordSet<'a> {
    pub records: Subset<'a>,
    /// A value that is unique among all the table's records, by which the set outlasts an app that copies them.
    pub key: Option<&'a Accessor>,
}

/// Which nodes to open or close.
#[derive(Clone, Copy)]
pub enum Nodes<'a> {
    All,
    /// Those that must be open for these records to be seen.
    Above(Subset<'a>),
    /// These records, or the innermost groups that hold them.
    At(Subset<'a>),
}

/// The adapter's note of how the nodes that it opened or closed were at first. None while it has changed none.
pub type Folds = Option<Handle>;

#[derive(Clone, Copy, PartialEq)]
pub struct Width {
    pub pixels: f64,
    /// It was set by hand, which keeps the grid from working it out again.
    pub is_manual: bool,
}

/// Enough for `vtable_view`. Whatever the library can't do is refused with `unsupported`, before anything changes.
/// The app is sent the events that the library has for the same change by a user.
pub trait GridView: GridLayout {
    /// Each aspect that the grid has, as it is now.
    fn settings(&self) -> Vec<Setting>;

    fn restore(&self, setting: &Setting) -> Result<()>;

    /// The same for a setting that the app's re-render has wiped, which to the user is no change at all.
    fn restore_wiped(&self, setting: &Setting) -> Result<()> {
        self.restore(setting)
    }

    /// Sorts by one column alone, or not at all.
    fn sort(&self, key: Option<(&GridColumn, Direction)>) -> Result<Sorter>;

    /// Shows only the records that an SQL condition matched, or all.
    fn filter(&self, only: Option<(RecordSet<'_>, &str)>) -> Result<()>;

    /// How many ticked records that filter hides.
    fn hidden_ticks(&self) -> Result<usize> {
        Ok(0)
    }

    /// Numbers that cost nothing to read, one of which changes when records come, go or are filtered out.
    fn sizes(&self) -> Vec<usize> {
        vec![self.dimensions().rows]
    }

    /// Has `on_reload` called soon after the app may have given the grid other records, while that filter stays.
    fn watch_filter(&self, _on_reload: Box<dyn Fn()>) -> Result<()> {
        Ok(())
    }

    /// Lets more records through that filter.
    fn extend_filter(&self, _records: Subset<'_>) -> Result<()> {
        Ok(())
    }

    /// `page` counts from 0. A grid with no pages stays as it is.
    fn turn_to(&self, page: usize) -> Result<()>;

    /// The page of a record that passes the filter and has no collapsed ancestor.
    fn page_of(&self, record: &Record) -> Result<usize>;

    fn can_select(&self) -> bool {
        true
    }

    /// Blocks may reach past the grid's end.
    fn select(&self, blocks: &[Block]) -> Result<()>;

    fn scroll_to(&self, col: Option<usize>, row: Option<usize>) -> Result<()>;

    /// Colours the records, in one column or all, in the place of any earlier highlight.
    fn highlight(&self, records: RecordSet<'_>, column: Option<&GridColumn>) -> Result<()>;

    /// Returns whether there was one.
    fn clear_highlight(&self) -> Result<bool>;

    /// What tells the column at `col` from the others, wherever it is moved.
    fn column_id(&self, col: usize) -> Handle;

    fn width(&self, col: usize) -> Result<Width>;

    fn set_width(&self, col: usize, width: Width) -> Result<()>;

    /// Moves a column as dragging its header would.
    fn move_line(&self, from: usize, to: usize) -> Result<()>;

    /// Whether it has nodes or groups that open and close.
    fn can_fold(&self) -> bool {
        false
    }

    /// Returns how many nodes it changed.
    fn set_open(&self, _nodes: Nodes<'_>, _open: bool, _folds: &mut Folds) -> Result<usize> {
        Ok(0)
    }

    fn restore_folds(&self, _folds: &Handle) -> Result<()> {
        Ok(())
    }
}
