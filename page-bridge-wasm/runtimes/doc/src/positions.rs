//! Where things in a document go as it is edited.

use std::ops::Range;

/// One stretch of the document that was replaced.
#[derive(Clone, Copy, Debug)]
pub struct Splice {
    pub at: usize,
    pub removed: usize,
    pub added: usize,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// The `lead` nodes that start just before it were left empty, and live on after it with their text.
    Moves {
        lead: usize,
    },
    /// Marks, attributes or a node's type: all stays where it is.
    Restyles,
    ReplacesAll,
}

/// What a position stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    /// The node that starts there.
    Node,
    /// The ends of a range, which takes in nothing that is added at them.
    Start,
    End,
}

impl Anchor {
    /// None once it is gone.
    pub fn carry(self, pos: usize, splice: &Splice) -> Option<usize> {
        let Splice { at, removed, added, effect } = *splice;
        let at = match effect {
            Effect::Restyles => return Some(pos),
            Effect::ReplacesAll => return None,
            Effect::Moves { lead } if self == Self::Node => at.saturating_sub(lead),
            Effect::Moves { .. } => at,
        };
        let stays_at_start = self == Self::End || (self == Self::Start && removed > 0);
        if pos < at || (pos == at && stays_at_start) {
            Some(pos)
        } else {
            (pos >= at + removed).then(|| pos - removed + added)
        }
    }

    pub fn follow(self, pos: usize, splices: &[Splice]) -> Option<usize> {
        splices.iter().try_fold(pos, |pos, splice| self.carry(pos, splice))
    }
}

/// A stretch that differs between two versions.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub before: Range<usize>,
    pub after: Range<usize>,
}

/// What the splices come to together, in order and apart.
pub fn regions(splices: &[Splice]) -> Vec<Region> {
    // Each as it now lies, with the length that it had.
    let mut all = Vec::<(Range<usize>, usize)>::new();
    for &Splice { at, removed, added, .. } in splices {
        let first = all.partition_point(|(range, _)| range.end < at);
        let count = all.iter().skip(first).take_while(|(range, _)| range.start <= at + removed).count();
        let (mut whole, mut now, mut was) = (at..at + removed, 0, 0);
        for (range, length) in all.drain(first..first + count) {
            (now, was) = (now + range.len(), was + length);
            whole = whole.start.min(range.start)..whole.end.max(range.end);
        }
        let shift = |pos| pos - removed + added;
        all.iter_mut().skip(first).for_each(|(range, _)| *range = shift(range.start)..shift(range.end));
        all.insert(first, (whole.start..shift(whole.end), whole.len() - now + was));
    }
    let (mut end_before, mut end_after) = (0, 0);
    let region = |(after, length): (Range<usize>, usize)| {
        let start = end_before + after.start - end_after;
        (end_before, end_after) = (start + length, after.end);
        Region { before: start..end_before, after }
    };
    all.into_iter().map(region).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn splice(at: usize, removed: usize, added: usize) -> Splice {
        Splice { at, removed, added, effect: Effect::Moves { lead: 0 } }
    }

    #[test]
    fn putting_back_the_regions_of_any_splices_gives_the_first_version() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let before: Vec<_> = (0..40).collect();
            let (mut now, mut splices) = (before.clone(), Vec::new());
            for _ in 0..random.usize(1..8) {
                let at = random.usize(..=now.len());
                let one = splice(at, random.usize(..=(now.len() - at).min(6)), random.usize(..6));
                now.splice(at..at + one.removed, vec![99; one.added]);
                splices.push(one);
            }
            for pos in 0..40 {
                assert_eq!(
                    Anchor::Node.follow(pos, &splices),
                    now.iter().position(|own| *own == pos),
                    "seed {seed}"
                );
            }
            for region in regions(&splices).into_iter().rev() {
                now.splice(region.after, before[region.before].iter().copied());
            }
            assert_eq!(now, before, "seed {seed}");
        }
    }

    #[test]
    fn a_range_takes_in_nothing_typed_at_its_ends() {
        let ends = |splice| (Anchor::Start.carry(5, &splice), Anchor::End.carry(9, &splice));
        assert_eq!(ends(splice(5, 0, 2)), (Some(7), Some(11)));
        assert_eq!(ends(splice(9, 0, 2)), (Some(5), Some(9)));
        assert_eq!(ends(splice(4, 2, 0)), (None, Some(7)));
    }
}
