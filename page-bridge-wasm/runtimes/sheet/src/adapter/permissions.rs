//! What the user may see and do. Univer answers a forbidden command with a dialog, so it is asked beforehand.

use bridge_page::js::Js;
use vtable_tools::{Code, Result};

use super::{Book, Sheet, area};
use crate::address::{Area, Axis, Pos};

#[derive(Default, Hash)]
pub struct Protection {
    /// What the user may not see.
    pub withheld: Vec<Area>,
    /// What the user may not change, which includes all of that.
    pub locked: Vec<Area>,
    has_rules: bool,
}

#[derive(Clone, Copy)]
pub enum Permission {
    SetValues,
    SetFormats,
    SetWidths,
    Insert(Axis),
    Delete(Axis),
    RenameSheet,
    DeleteSheet,
}

fn grants(permission: &Js, points: &[&str]) -> Result<bool> {
    points.iter().try_fold(true, |all, point| Ok(all && permission.call("getPoint", (*point,))?.is_truthy()))
}

impl Protection {
    pub(super) fn read(book: &Book, sheet: &Js, id: &str) -> Result<Self> {
        let permission = sheet.call("getWorksheetPermission", ())?;
        // The facade's own list of rules is async.
        let rules = permission.get("_rangeProtectionRuleModel").call("getSubunitRuleList", (&book.id, id))?;
        let ranges: Vec<_> = rules
            .items()
            .flat_map(|rule| rule.get("ranges").items())
            .filter_map(|range| area(&range))
            .collect();
        let denied = |workbook_point, sheet_point, method| {
            if !book.grants(&[workbook_point])? || !grants(&permission, &[sheet_point])? {
                return Ok(vec![Area::ALL]);
            }
            let allows =
                |pos: Pos| permission.call(method, (pos.row, pos.col)).is_ok_and(|may| may.is_truthy());
            Ok(ranges.iter().copied().filter(|range| !allows(range.first) || !allows(range.last)).collect())
        };
        let withheld: Vec<_> = denied("WorkbookView", "WorksheetView", "canViewCell")?;
        let mut locked = denied("WorkbookEdit", "WorksheetEdit", "canEditCell")?;
        locked.retain(|range| !withheld.contains(range));
        locked.extend(&withheld);
        let has_rules = !ranges.is_empty() || permission.call("isProtected", ())?.is_truthy();
        Ok(Self { withheld, locked, has_rules })
    }

    pub fn shows(&self, pos: Pos) -> bool {
        !self.withheld.iter().any(|range| range.holds(pos))
    }
}

impl Book {
    fn grants(&self, points: &[&str]) -> Result<bool> {
        grants(&self.facade.call("getWorkbookPermission", ())?, points)
    }

    pub fn may_export(&self) -> Result<bool> {
        self.grants(&["WorkbookExport"])
    }

    pub fn check_may_add_sheet(&self) -> Result<()> {
        match self.grants(&["WorkbookEdit", "WorkbookCreateSheet"])? {
            true => Ok(()),
            false => Err(Code::NotEditable.error("The workbook is protected: the user may not add a sheet.")),
        }
    }
}

impl Sheet {
    /// Refuses unless the user may do `wanted` to all of `area`.
    pub fn check_may(&self, wanted: Permission, area: Area) -> Result<()> {
        if let Some(range) = self.protection.locked.iter().find(|range| range.intersects(area)) {
            let range = if *range == Area::ALL { String::new() } else { format!("!{range}") };
            return Err(
                Code::NotEditable.error(format!("{}{range} is protected. Nothing was changed.", self.name))
            );
        }
        let (of_book, of_sheet, words) = match wanted {
            Permission::SetValues => ("Edit", "SetCellValue", "change cells of"),
            Permission::SetFormats => ("Edit", "SetCellStyle", "change number formats in"),
            Permission::SetWidths => ("Edit", "SetColumnStyle", "resize columns of"),
            Permission::Insert(Axis::Rows) => ("InsertRow", "InsertRow", "insert rows in"),
            Permission::Insert(Axis::Cols) => ("InsertColumn", "InsertColumn", "insert columns in"),
            Permission::Delete(Axis::Rows) => ("DeleteRow", "DeleteRow", "delete rows of"),
            Permission::Delete(Axis::Cols) => ("DeleteColumn", "DeleteColumn", "delete columns of"),
            Permission::RenameSheet => ("RenameSheet", "Edit", "rename"),
            Permission::DeleteSheet => ("DeleteSheet", "Edit", "delete"),
        };
        let needs_manager =
            self.protection.has_rules && matches!(wanted, Permission::RenameSheet | Permission::DeleteSheet);
        let is_granted = self.book.grants(&[&format!("Workbook{of_book}")])?
            && grants(&self.facade.call("getWorksheetPermission", ())?, &[&format!("Worksheet{of_sheet}")])?
            && (!needs_manager || self.book.grants(&["WorkbookManageCollaborator"])?);
        match is_granted {
            true => Ok(()),
            false => {
                Err(Code::NotEditable
                    .error(format!("The user may not {words} {}: it is protected.", self.name)))
            }
        }
    }
}
