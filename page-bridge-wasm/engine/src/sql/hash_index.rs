//! Rows by a hash of their value.

use std::hash::Hasher;
use std::iter::successors;

use rustc_hash::FxHasher;

/// It is short, since a search mostly waits for memory.
pub type Key = u32;

pub fn key_of(bytes: &[u8]) -> Key {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish() as Key
}

/// Open addressing, so that a search reads one place that is not in the processor's cache.
pub struct HashIndex {
    /// At most half are taken, and their number is a power of two.
    slots: Vec<Slot>,
    links: Vec<Link>,
}

/// The place of no link.
const END: usize = usize::MAX;

#[derive(Clone, Copy)]
struct Slot {
    key: Key,
    first: usize,
}

struct Link {
    row: usize,
    next: usize,
    /// Of the chain from here on.
    length: usize,
}

impl HashIndex {
    /// `entries` are in the order of their rows.
    pub fn new(entries: &[(Key, usize)]) -> Self {
        let slots = vec![Slot { key: 0, first: END }; (2 * entries.len()).next_power_of_two()];
        let mut index = Self { slots, links: Vec::with_capacity(entries.len()) };
        for &(key, row) in entries.iter().rev() {
            let place = index.place_of(key);
            let Some(slot) = index.slots.get_mut(place) else { continue };
            let (next, length) = match index.links.get(slot.first) {
                Some(first) if first.row == row => continue,
                first => (slot.first, first.map_or(1, |first| first.length + 1)),
            };
            *slot = Slot { key, first: index.links.len() };
            index.links.push(Link { row, next, length });
        }
        index
    }

    /// The slot that has the key, or else would take it.
    fn place_of(&self, key: Key) -> usize {
        let mask = self.slots.len() - 1;
        let mut place = key as usize & mask;
        while self.slots.get(place).is_some_and(|slot| slot.first != END && slot.key != key) {
            place = (place + 1) & mask;
        }
        place
    }

    pub fn chain_of(&self, key: Key) -> Chain<'_> {
        let first = self.slots.get(self.place_of(key)).and_then(|slot| self.links.get(slot.first));
        Chain { links: &self.links, first }
    }
}

/// The rows of one key.
#[derive(Default)]
pub struct Chain<'a> {
    links: &'a [Link],
    first: Option<&'a Link>,
}

impl Chain<'_> {
    pub fn count(&self) -> usize {
        self.first.map_or(0, |first| first.length)
    }

    /// In order, each once.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        successors(self.first, |link| self.links.get(link.next)).map(|link| link.row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_gives_its_own_rows_in_order_whatever_shares_its_slot() {
        let [first, second, absent] = [u32::MAX, u32::MAX - 1024, u32::MAX - 2048];
        let index = HashIndex::new(&[(first, 0), (second, 0), (first, 0), (0, 1), (second, 2), (first, 3)]);
        let found = [first, second, 0, absent].map(|key| index.chain_of(key));
        assert_eq!(found.each_ref().map(Chain::count), [2, 2, 1, 0]);
        assert_eq!(
            found.map(|chain| Vec::from_iter(chain.rows())),
            [vec![0, 3], vec![0, 2], vec![1], vec![]]
        );
        assert_eq!(HashIndex::new(&[]).chain_of(first).count(), 0);
    }
}
