//! Where cells have gone since an edit, whoever moved them.

use std::cell::RefCell;

use super::address::{Lines, Pos};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shift {
    Inserted(Lines),
    Deleted(Lines),
    /// Moved or sorted.
    Rearranged,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The sheet's id.
    pub sheet: String,
    pub shift: Shift,
}

#[derive(Default)]
pub struct ShiftLog(RefCell<Vec<Event>>);

impl ShiftLog {
    pub fn add(&self, event: Event) {
        self.0.borrow_mut().push(event);
    }

    pub fn mark(&self) -> usize {
        self.0.borrow().len()
    }

    /// What has happened since a mark, less what was then taken back.
    pub fn since(&self, mark: usize) -> Vec<Event> {
        let mut net = Vec::<Event>::new();
        for event in self.0.borrow().iter().skip(mark) {
            if net.pop_if(|last| last.sheet == event.sheet && last.shift.is_undone_by(event.shift)).is_none()
            {
                net.push(event.clone());
            }
        }
        net
    }
}

impl Shift {
    fn is_undone_by(self, next: Self) -> bool {
        matches!((self, next), (Self::Inserted(one), Self::Deleted(other)) | (Self::Deleted(one), Self::Inserted(other)) if one == other)
    }

    fn apply(self, pos: Pos) -> Option<Pos> {
        let (Self::Inserted(lines) | Self::Deleted(lines)) = self else { return None };
        let index = match (self, lines.axis.of((pos.row, pos.col))) {
            (_, index) if index < lines.at => index,
            (Self::Inserted(_), index) => index + lines.count,
            (_, index) => index.checked_sub(lines.count).filter(|index| *index >= lines.at)?,
        };
        Some(lines.axis.of((Pos { row: index, ..pos }, Pos { col: index, ..pos })))
    }
}

/// Where a cell is after `events`, unless it is gone or can't be followed.
pub fn follow(events: &[Event], sheet: &str, pos: Pos) -> Option<Pos> {
    events.iter().filter(|event| event.sheet == sheet).try_fold(pos, |pos, event| event.shift.apply(pos))
}

#[cfg(test)]
mod tests {
    use super::super::address::Axis;
    use super::*;

    #[test]
    fn a_cell_is_followed_until_it_is_deleted_and_again_once_it_is_back() {
        let shift_log = ShiftLog::default();
        let rows = |at, count| Lines { axis: Axis::Rows, at, count };
        let row_after = |sheet: &str, shift| {
            shift_log.add(Event { sheet: sheet.into(), shift });
            follow(&shift_log.since(0), "a", Pos { row: 5, col: 0 }).map(|pos| pos.row)
        };
        assert_eq!(row_after("b", Shift::Rearranged), Some(5));
        assert_eq!(row_after("a", Shift::Inserted(rows(5, 2))), Some(7));
        assert_eq!(row_after("a", Shift::Deleted(rows(0, 1))), Some(6));
        assert_eq!(row_after("a", Shift::Deleted(rows(6, 1))), None);
        assert_eq!(row_after("a", Shift::Inserted(rows(6, 1))), Some(6));
        assert_eq!(row_after("a", Shift::Rearranged), None);
    }
}
