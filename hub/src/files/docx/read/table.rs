//! Tables. The editor wants a rectangle, without the cells that merges cover.

use vtable_tools::document::Node;
use vtable_tools::{Code, Result};

use super::styles::Role;
use super::xml::Element;
use super::{NODE_BYTES, Reader, TRACKED};

/// Other word processors allow more columns than Word.
const MAX_COLUMNS: usize = 1000;

#[derive(Default)]
struct Cell {
    content: Vec<Node>,
    is_header: bool,
    columns: usize,
    rows: usize,
}

#[derive(Default)]
struct Grid {
    cells: Vec<Cell>,
    /// For each row, the cell that covers each of its columns.
    rows: Vec<Vec<usize>>,
}

impl Grid {
    fn add(&mut self, cell: Cell, row: &mut Vec<usize>) {
        row.extend(std::iter::repeat_n(self.cells.len(), cell.columns));
        self.cells.push(cell);
    }

    fn pad(&mut self, row: &mut Vec<usize>, columns: usize) {
        while row.len() < columns {
            self.add(Cell { columns: 1, rows: 1, ..Cell::default() }, row);
        }
    }

    /// The cell of the last row that covers just these columns.
    fn above(&self, column: usize, columns: usize) -> Option<usize> {
        let row = self.rows.last()?;
        let cell = *row.get(column)?;
        (self.cells[cell].columns == columns && row.get(column + columns - 1) == Some(&cell)).then_some(cell)
    }

    fn into_node(mut self, columns: usize) -> Node {
        let mut rows = Vec::new();
        for mut row in std::mem::take(&mut self.rows) {
            self.pad(&mut row, columns);
            // A cell is taken where it first comes up, and leaves one without columns behind.
            let cells = row.iter().map(|&cell| std::mem::take(&mut self.cells[cell]));
            rows.push(Node::new(
                "tableRow",
                cells.filter(|cell| cell.columns > 0).map(Cell::into_node).collect(),
            ));
        }
        Node::new("table", rows)
    }
}

impl Cell {
    fn into_node(mut self) -> Node {
        if self.content.is_empty() {
            self.content.push(Node::new("paragraph", Vec::new()));
        }
        let node = Node::new(if self.is_header { "tableHeader" } else { "tableCell" }, self.content);
        let spans = [("colspan", self.columns), ("rowspan", self.rows)];
        spans.into_iter().filter(|(_, span)| *span > 1).fold(node, |node, (name, span)| node.with(name, span))
    }
}

impl<'a> Reader<'a> {
    pub(super) fn table(&mut self, table: &'a Element) -> Result<Option<Node>> {
        let (mut grid, has_header) = (Grid::default(), self.styles_first_row(table));
        for row in self.unwrapped(table).into_iter().filter(|row| row.name == "tr") {
            let property = |name| row.child("trPr")?.child(name);
            if property("del").is_some() {
                self.losses.note(TRACKED);
                continue;
            }
            let is_header =
                property("tblHeader").is_some_and(Element::is_on) || (has_header && grid.rows.is_empty());
            let mut covered = Vec::new();
            let skipped = row.child("trPr").and_then(|own| own.number("gridBefore")).unwrap_or(0);
            grid.pad(&mut covered, skipped.min(MAX_COLUMNS));
            for cell in self.unwrapped(row).into_iter().filter(|cell| cell.name == "tc") {
                self.cell(cell, is_header, &mut grid, &mut covered)?;
            }
            self.count_bytes(covered.len() * NODE_BYTES)?;
            grid.rows.push(covered);
        }
        let columns = grid.rows.iter().map(Vec::len).max().unwrap_or(0);
        self.count_bytes(grid.rows.iter().map(|row| (columns - row.len()) * 2 * NODE_BYTES).sum())?;
        Ok((columns > 0).then(|| grid.into_node(columns)))
    }

    fn cell(
        &mut self,
        cell: &'a Element,
        is_header: bool,
        grid: &mut Grid,
        row: &mut Vec<usize>,
    ) -> Result<()> {
        let own = cell.child("tcPr");
        let columns = own.and_then(|own| own.number("gridSpan")).unwrap_or(1).max(1);
        if row.len() + columns > MAX_COLUMNS {
            return Err(Code::TooLarge.error(format!("has a table of more than {MAX_COLUMNS} columns.")));
        }
        let goes_on = |name| {
            own.and_then(|own| own.child(name)).is_some_and(|merge| merge.attribute("val") != Some("restart"))
        };
        let mut content = self.story(cell)?;
        let left = row.last().copied().filter(|&left| goes_on("hMerge") && grid.cells[left].rows == 1);
        let above = grid.above(row.len(), columns).filter(|_| goes_on("vMerge"));
        if let Some(merged) = above.or(left) {
            row.extend(std::iter::repeat_n(merged, columns));
            let merged = &mut grid.cells[merged];
            if above.is_some() {
                merged.rows += 1;
            } else {
                merged.columns += columns;
            }
            content.retain(|node| !node.content.is_empty());
            merged.content.extend(content);
        } else {
            let role = cell.child("p").and_then(|first| self.styles.role(self.styles.of_paragraph(first)));
            grid.add(
                Cell { content, is_header: is_header || role == Some(Role::TableHeading), columns, rows: 1 },
                row,
            );
        }
        Ok(())
    }

    /// Whether the table's style sets its first row apart. Word asks for that in every table, whatever the style.
    fn styles_first_row(&self, table: &Element) -> bool {
        const FIRST_ROW: u16 = 0x20;
        let Some(own) = table.child("tblPr") else { return false };
        let flags = own.value("tblLook").and_then(|flags| u16::from_str_radix(flags, 16).ok());
        let switch = own.child("tblLook").and_then(|look| look.attribute("firstRow"));
        let mut parts = self.styles.chain(own.value("tblStyle")).flat_map(|style| style.all("tblStylePr"));
        (matches!(switch, Some("1" | "true" | "on")) || flags.is_some_and(|flags| flags & FIRST_ROW != 0))
            && parts.any(|part| part.attribute("type") == Some("firstRow"))
    }
}
