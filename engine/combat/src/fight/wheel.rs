//! A timing wheel. Events come out by time, and those of one time in the order that they went in.
//!
//! Time is cut into laps. The current lap has a sorted list for each slot, and a bit says which are in
//! use. Later laps wait in one sorted list. All lists live in an arena that never grows.

const SLOT_BITS: u32 = 5;
const SLOTS: usize = 4096;
const LAP_BITS: u32 = SLOT_BITS + SLOTS.ilog2();
const END: u32 = u32::MAX;

struct Entry<T> {
    time: u32,
    next: u32,
    event: T,
}

pub(super) struct Wheel<T> {
    entries: Vec<Entry<T>>,
    capacity: usize,
    free: u32,
    /// A slot's head means nothing unless its bit is set, so clearing is cheap.
    heads: Box<[u32; SLOTS]>,
    used: [u64; SLOTS / 64],
    /// No word of `used` before this one has a bit set.
    first_word: usize,
    lap: u32,
    overflow: u32,
}

impl<T: Copy> Wheel<T> {
    pub(super) fn new(capacity: usize) -> Self {
        let entries = Vec::with_capacity(capacity);
        let heads = bytemuck::zeroed_box();
        Self { entries, capacity, free: END, heads, used: [0; _], first_word: 0, lap: 0, overflow: END }
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.free = END;
        self.used = [0; _];
        self.first_word = 0;
        self.lap = 0;
        self.overflow = END;
    }

    /// False if it is full. `time` may not be before that of the last event that came out.
    #[inline(always)]
    pub(super) fn push(&mut self, time: u32, event: T) -> bool {
        let entry = Entry { time, next: END, event };
        let mut index = self.free;
        if let Some(free) = self.entries.get_mut(index as usize) {
            self.free = std::mem::replace(free, entry).next;
        } else if self.entries.len() < self.capacity {
            index = self.entries.len() as u32;
            self.entries.push(entry);
        } else {
            return false;
        }
        if time >> LAP_BITS == self.lap {
            self.place(index, time);
        } else {
            self.overflow = self.link(self.overflow, index, time);
        }
        true
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<(u32, T)> {
        let word = loop {
            match self.used.get(self.first_word) {
                Some(0) => self.first_word += 1,
                Some(&word) => break word,
                None => self.next_lap()?,
            }
        };
        let slot = (64 * self.first_word + word.trailing_zeros() as usize) % SLOTS;
        let index = self.heads[slot];
        let entry = &mut self.entries[index as usize];
        self.heads[slot] = std::mem::replace(&mut entry.next, self.free);
        self.free = index;
        if self.heads[slot] == END {
            self.used[slot / 64] = word & (word - 1);
        }
        Some((entry.time, entry.event))
    }

    #[inline]
    fn place(&mut self, index: u32, time: u32) {
        let slot = (time >> SLOT_BITS) as usize % SLOTS;
        let word = &mut self.used[slot / 64];
        let bit = 1 << (slot % 64);
        let is_used = *word & bit != 0;
        *word |= bit;
        self.heads[slot] = if is_used { self.link(self.heads[slot], index, time) } else { index };
    }

    /// Puts the entry after all that are no later, and gives the list's head.
    #[inline(never)]
    fn link(&mut self, head: u32, index: u32, time: u32) -> u32 {
        let mut before = END;
        let mut after = head;
        while let Some(entry) = self.entries.get(after as usize).filter(|entry| entry.time <= time) {
            before = after;
            after = entry.next;
        }
        self.entries[index as usize].next = after;
        let Some(before) = self.entries.get_mut(before as usize) else { return index };
        before.next = index;
        head
    }

    /// None if there is nothing left.
    #[cold]
    fn next_lap(&mut self) -> Option<()> {
        self.first_word = 0;
        let lap = self.entries.get(self.overflow as usize)?.time >> LAP_BITS;
        self.lap = lap;
        while let Some(entry) =
            self.entries.get_mut(self.overflow as usize).filter(|entry| entry.time >> LAP_BITS == lap)
        {
            let index = self.overflow;
            let time = entry.time;
            self.overflow = std::mem::replace(&mut entry.next, END);
            self.place(index, time);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A push this far ahead, or a pop. The delays make ties, shared slots, and later laps.
    fn operation() -> impl Strategy<Value = Option<u32>> {
        proptest::option::weighted(0.6, prop_oneof![0..3u32, 0..100u32, 0..5000u32, 0..1_000_000u32])
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_agrees_with_a_binary_heap(fights in prop::collection::vec(prop::collection::vec(operation(), 0..300), 1..4)) {
            let mut wheel = Wheel::new(48);
            for operations in fights {
                let mut heap = BinaryHeap::new();
                let mut now = 0;
                wheel.clear();
                for (serial, operation) in operations.into_iter().enumerate() {
                    if let Some(delay) = operation {
                        let has_room = heap.len() < 48;
                        prop_assert_eq!(wheel.push(now + delay, serial), has_room);
                        heap.extend(has_room.then_some(Reverse((now + delay, serial))));
                    } else {
                        let expected = heap.pop().map(|Reverse(event)| event);
                        prop_assert_eq!(wheel.pop(), expected);
                        now = expected.map_or(now, |(time, _)| time);
                    }
                }
            }
        }
    }
}
