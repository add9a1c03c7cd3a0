//! The page's mask as it applies to one grid. Tools get a cell's value only through it.

use std::collections::BTreeSet;
use std::rc::Rc;

use vtable_tools::{Result, clip};

use crate::grid::{Cell, FilterRule, Grid, GridColumn, Hold, MaskedParts, Subset};
use crate::mask::{Mask, PLACEHOLDER};
use crate::value::Value;

pub struct GridMask {
    grid: Rc<dyn Grid>,
    mask: Mask,
    pub parts: MaskedParts,
}

impl GridMask {
    /// Holds for `records`, on which the adapter may try the app's functions to learn what they read.
    pub(super) fn over(grid: &Rc<dyn Grid>, mask: &Mask, records: Subset<'_>) -> Result<Self> {
        let parts = if mask.is_set() { grid.masked_parts(mask, records)? } else { MaskedParts::default() };
        Ok(Self { grid: grid.clone(), mask: mask.clone(), parts })
    }

    /// Holds for what is drawn now, and costs little however many records there are.
    pub fn in_sight(grid: &Rc<dyn Grid>, mask: &Mask) -> Result<Self> {
        if !mask.is_set() {
            return Self::over(grid, mask, Subset::These(&[]));
        }
        let Some(layout) = grid.layout().filter(|_| !grid.kind().is_pivot()) else {
            return Self::over(grid, mask, Subset::All(&grid.records(Hold::InPlace)?));
        };
        let dimensions = layout.dimensions();
        let (_, alongs) = dimensions.orient(layout.visible_lines()?);
        // A record at either end may show by less than a pixel.
        let alongs = alongs.into_iter().flat_map(|along| [along.saturating_sub(1), along, along + 1]);
        let cells: Vec<_> =
            alongs.map(|along| dimensions.cell_at(0, along)).chain(layout.typing_in()).collect();
        let records: Vec<_> = layout.records_at(&cells).into_iter().flatten().collect();
        Self::over(grid, mask, Subset::These(&records))
    }

    /// The masked `col`s, or `row`s in a transposed table.
    pub fn lines(&self) -> impl Iterator<Item = usize> {
        self.parts.columns.iter().filter_map(|column| column.line)
    }

    /// Whether no cell is masked.
    pub fn is_empty(&self) -> bool {
        self.lines().next().is_none() && !self.parts.has_masked_groups && !self.parts.is_whole
    }

    pub(super) fn hides_field(&self, name: &str) -> bool {
        self.mask.covers(name) || self.parts.derived_fields.iter().any(|derived| derived == name)
    }

    pub(super) fn hides_column(&self, column: &GridColumn) -> bool {
        self.parts.columns.iter().any(|masked| masked.definition == column.definition)
            || column.accessor.name().is_some_and(|name| self.hides_field(&name))
    }

    pub(super) fn filter_rule(&self, rule: FilterRule) -> FilterRule {
        // A condition may be older than the mask.
        let names_masked =
            |sql: &Value| self.mask.last_keys().iter().any(|key| sql.to_text().to_lowercase().contains(key));
        match rule {
            FilterRule::Values { field, .. } if self.mask.covers(&field) => {
                FilterRule::Masked { field, masked: true }
            }
            FilterRule::Condition { r#where } if names_masked(&r#where) => {
                FilterRule::Function { function: true }
            }
            FilterRule::Condition { r#where } => FilterRule::Condition { r#where: r#where.brief() },
            rule => rule,
        }
    }

    /// Tells the caller what it can't see of a table whose records have these masked keys. Objects may have more.
    pub(super) fn note(&self, table: &str, keys: &[String]) -> Option<String> {
        // Each column by its field if that is the cause, or else by its title.
        let columns = self.parts.columns.iter().map(|column| {
            let field = column.field.clone().filter(|name| self.mask.covers(name));
            field.unwrap_or_else(|| format!("the column \"{}\"", column.title))
        });
        let mut names: BTreeSet<_> = columns.chain(keys.iter().cloned()).collect();
        names.extend(self.parts.is_whole.then(|| "every cell of the pivot grid".into()));
        self.mask.is_set().then(|| match Vec::from_iter(names).join(", ").as_str() {
            "" => format!(
                "The page masks keys named {} in any JSON of {table}.",
                self.mask.last_keys().join(", ")
            ),
            names => {
                format!("Masked by the page in {table}, and closed to every tool: {}.", clip(names, 300))
            }
        })
    }

    /// Whether a cell may not be pressed. A masked column's header may not either, since a press on it sorts.
    pub fn blocks_input(&self, at: Cell) -> bool {
        let Some(layout) = (!self.is_empty()).then(|| self.grid.layout()).flatten() else { return false };
        let line = layout.dimensions().line_of(at);
        self.parts.is_whole
            || self.lines().any(|masked| masked == line)
            || (self.parts.has_masked_groups && layout.is_group_title(at))
    }

    /// Whether what a cell shows is masked.
    pub fn covers(&self, at: Cell) -> bool {
        let is_header = || {
            let dimensions = self.grid.layout().map(|layout| layout.dimensions()).unwrap_or_default();
            dimensions.orient((at.col, at.row)).1 < dimensions.header_depth()
        };
        self.blocks_input(at) && (self.parts.is_whole || !is_header())
    }

    /// What the cells display, or what is `stored` behind that.
    #[expect(clippy::disallowed_methods, reason = "this is where the mask is applied")]
    pub fn cell_values(&self, cells: &[Cell], stored: bool) -> Result<Vec<Value>> {
        let layout = self.grid.layout().ok_or_else(|| self.grid.unsupported("address the cells of"))?;
        let placeholder = |at| Ok(self.covers(at).then(|| Value::Text(PLACEHOLDER.into())));
        values_of_cells(cells, placeholder, |clear| layout.unmasked_values(clear, stored))
    }

    pub fn cell_value(&self, at: Cell, stored: bool) -> Result<Value> {
        Ok(self.cell_values(&[at], stored)?.pop().unwrap_or_default())
    }

    /// Whether a masked cell has its editor open.
    pub fn is_being_edited(&self) -> bool {
        self.grid.layout().and_then(|layout| layout.typing_in()).is_some_and(|at| self.blocks_input(at))
    }

    /// Whether the selection may hold a masked cell.
    pub fn is_selected(&self) -> bool {
        let Some(layout) = self.grid.layout() else { return false };
        layout.selection().iter().any(|block| {
            let ((start, count), _) =
                layout.dimensions().orient(((block.col, block.width), (block.row, block.height)));
            self.parts.is_whole
                || self.parts.has_masked_groups
                || self.lines().any(|line| (start..start.saturating_add(count)).contains(&line))
        })
    }
}

/// The value of each cell: `special`'s where it has one, and those of the rest from one call of `usual`.
pub fn values_of_cells(
    cells: &[Cell],
    mut special: impl FnMut(Cell) -> Result<Option<Value>>,
    usual: impl FnOnce(&[Cell]) -> Result<Vec<Value>>,
) -> Result<Vec<Value>> {
    let known = cells.iter().map(|at| special(*at)).collect::<Result<Vec<_>>>()?;
    if known.iter().all(Option::is_none) {
        return usual(cells);
    }
    let rest: Vec<_> =
        cells.iter().zip(&known).filter(|(_, value)| value.is_none()).map(|(at, _)| *at).collect();
    let mut rest = usual(&rest)?.into_iter();
    Ok(known.into_iter().map(|value| value.or_else(|| rest.next()).unwrap_or_default()).collect())
}
