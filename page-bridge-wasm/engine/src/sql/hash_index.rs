//! Rows by a hash of their value.

use std::hash::Hasher;
use std::iter::successors;

use rustc_hash::FxHasher;

pub type Key = u32;

pub fn key_of(bytes: &[u8]) -> Key {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish() as Key
}

/// Open addressing with small slots, since a search mostly waits for its slot to come from memory.
pub struct HashIndex {
    /// At most half are taken, and their number is a power of two. Each holds the place of its chain's first link, and
    /// in the bits that this leaves free, those of the key.
    slots: Vec<u32>,
    links: Vec<Link>,
}

/// Its low bits are the place of no link.
const FREE: u32 = u32::MAX;

struct Link {
    key: Key,
    row: usize,
    next: u32,
    /// Of the chain from here on.
    length: usize,
}

impl HashIndex {
    /// `entries` are in the order of their rows.
    pub fn new(entries: &[(Key, usize)]) -> Self {
        let slots = vec![FREE; (2 * entries.len()).next_power_of_two()];
        let mut index = Self { slots, links: Vec::with_capacity(entries.len()) };
        let mask = index.mask();
        for &(key, row) in entries.iter().rev() {
            let (place, next) = index.search(key);
            let length = match index.links.get(next as usize) {
                Some(first) if first.row == row => continue,
                first => first.map_or(1, |first| first.length + 1),
            };
            if let Some(slot) = index.slots.get_mut(place) {
                *slot = (key & !mask) | index.links.len() as u32;
            }
            index.links.push(Link { key, row, next, length });
        }
        index
    }

    fn mask(&self) -> u32 {
        self.slots.len() as u32 - 1
    }

    /// The slot that has the key or else would take it, and the place of the key's first link.
    fn search(&self, key: Key) -> (usize, u32) {
        let mask = self.mask();
        let has_key = |slot: u32| {
            (slot ^ key) & !mask == 0
                && self.links.get((slot & mask) as usize).is_some_and(|link| link.key == key)
        };
        let mut place = key & mask;
        loop {
            match self.slots.get(place as usize) {
                Some(&slot) if slot != FREE && !has_key(slot) => place = (place + 1) & mask,
                slot => return (place as usize, slot.map_or(FREE, |slot| slot & mask)),
            }
        }
    }

    pub fn chain_of(&self, key: Key) -> Chain<'_> {
        Chain { links: &self.links, first: self.links.get(self.search(key).1 as usize) }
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
        successors(self.first, |link| self.links.get(link.next as usize)).map(|link| link.row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_gives_its_own_rows_in_order_whatever_shares_its_slot() {
        // The second is pushed on to the slot of the absent one, whose high bits it has too.
        let [first, second, absent] = [0xFFFF_FFFF, 0xAAAA_FFFF, 0xAAAA_FFF0];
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
