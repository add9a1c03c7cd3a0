//! Tables. The editor leaves out the cells that a merge covers from above, and Word wants them listed.

use vtable_tools::document::Node;
use vtable_tools::{Code, Result};

use super::{Container, INDENT, TEXT_WIDTH, Writer};
use crate::files::docx::TABLE_COLUMNS;

/// On both sides of a cell together, as the table's style has them.
const CELL_MARGINS: usize = 216;
const DEFAULT_COLUMN_PIXELS: u64 = 100;

#[derive(Clone, Copy)]
struct Slot<'a> {
    cell: &'a Node,
    column: usize,
    columns: usize,
    /// How many more rows it covers.
    below: usize,
    is_continued: bool,
}

fn lay_out(table: &Node) -> Result<Vec<Vec<Slot<'_>>>> {
    let mut rows: Vec<Vec<Slot<'_>>> = Vec::new();
    for row in &table.content {
        let above = rows.last().into_iter().flatten().filter(|slot| slot.below > 0);
        let mut above =
            above.map(|slot| Slot { below: slot.below - 1, is_continued: true, ..*slot }).peekable();
        let (mut cells, mut slots, mut column) = (row.content.iter(), Vec::new(), 0);
        while let Some(slot) = above.next_if(|slot| slot.column <= column).or_else(|| {
            let cell = cells.next()?;
            let span = |name| cell.count(name).unwrap_or(1).max(1);
            Some(Slot {
                cell,
                column,
                columns: span("colspan"),
                below: span("rowspan") - 1,
                is_continued: false,
            })
        }) {
            slots.push(Slot { column, ..slot });
            column = column.saturating_add(slot.columns);
            if column > TABLE_COLUMNS {
                return Err(Code::TooLarge.error(format!(
                    "A table has more than Word's {TABLE_COLUMNS} columns, so nothing was saved."
                )));
            }
        }
        rows.push(slots);
    }
    Ok(rows)
}

/// The columns share `room` as they share the table in the editor.
fn widths(rows: &[Vec<Slot<'_>>], room: usize) -> Vec<usize> {
    let count = rows.iter().flatten().map(|slot| slot.column + slot.columns).max().unwrap_or(0);
    let mut pixels = vec![DEFAULT_COLUMN_PIXELS; count];
    for slot in rows.iter().flatten() {
        let given =
            slot.cell.attrs.get("colwidth").and_then(|widths| widths.as_array()).into_iter().flatten();
        for (width, given) in pixels[slot.column..][..slot.columns].iter_mut().zip(given) {
            *width = given.as_u64().filter(|given| (1..10_000).contains(given)).unwrap_or(*width);
        }
    }
    let all: u64 = pixels.iter().sum();
    pixels.iter().map(|width| (width * room as u64 / all) as usize).collect()
}

impl Writer {
    pub(super) fn table(&mut self, table: &Node, container: Container<'_>) -> Result<()> {
        let mut rows = lay_out(table)?;
        rows.retain(|row| !row.is_empty());
        if rows.is_empty() {
            return Ok(());
        }
        // Word joins tables that touch.
        if container.item.is_some() || self.body.ends_with("</w:tbl>") {
            self.paragraph(None, &[], container);
        }
        let indent = container.lists * INDENT;
        let widths = widths(&rows, container.room());
        // As a share of what it lies in, which may be a cell; 5000 is all of it.
        let share = 5000 * (TEXT_WIDTH - indent) / TEXT_WIDTH;
        self.body += &format!(
            r#"<w:tbl><w:tblPr><w:tblStyle w:val="TableGrid"/><w:tblW w:w="{share}" w:type="pct"/><w:tblInd w:w="{indent}" w:type="dxa"/></w:tblPr><w:tblGrid>"#
        );
        self.body.extend(widths.iter().map(|width| format!(r#"<w:gridCol w:w="{width}"/>"#)));
        self.body += "</w:tblGrid>";
        let mut is_header = true;
        for row in rows {
            is_header &= row.iter().all(|slot| slot.cell.kind == "tableHeader");
            self.body += if is_header { "<w:tr><w:trPr><w:tblHeader/></w:trPr>" } else { "<w:tr>" };
            for slot in row {
                self.cell(slot, widths[slot.column..][..slot.columns].iter().sum())?;
            }
            self.body += "</w:tr>";
        }
        self.body += "</w:tbl>";
        Ok(())
    }

    fn cell(
        &mut self,
        Slot { cell, columns, below, is_continued, .. }: Slot<'_>,
        width: usize,
    ) -> Result<()> {
        let is_header = cell.kind == "tableHeader";
        self.body += &format!(r#"<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>"#);
        if columns > 1 {
            self.body += &format!(r#"<w:gridSpan w:val="{columns}"/>"#);
        }
        if is_continued {
            self.body += "<w:vMerge/>";
        } else if below > 0 {
            self.body += r#"<w:vMerge w:val="restart"/>"#;
        }
        if is_header {
            self.body += r#"<w:shd w:val="clear" w:color="auto" w:fill="F2F2F2"/>"#;
        }
        self.body += "</w:tcPr>";
        if !is_continued {
            self.note_attributes(cell, &[]);
        }
        let cell_width = Some(width.saturating_sub(CELL_MARGINS));
        let container =
            Container { is_header, align: cell.string("align"), cell_width, ..Container::default() };
        self.story(if is_continued { &[] } else { &cell.content }, container)?;
        self.body += "</w:tc>";
        Ok(())
    }
}
