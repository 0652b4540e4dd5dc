//! Log-linear histograms. A bin is a float's leading bits, and as few bits are dropped as will fit
//! the values into the allowed number of occupied bins. That depends only on the values, so merges
//! give the same bins in any order, and a narrow spread around a large mean keeps its detail.

use rustc_hash::FxHashMap;

use super::packed::Bins;
use super::window::Window;

const SIGN: u64 = 1 << 63;

/// Maps floats to integers of the same order.
pub(super) fn key_of(value: f64) -> u64 {
    let bits = value.to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | SIGN)
}

pub(super) fn value_of(key: u64) -> f64 {
    f64::from_bits(if key & SIGN == 0 { !key } else { key ^ SIGN })
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Histogram {
    /// How many low bits of each key were dropped.
    pub(super) shift: u32,
    pub(super) bins: Bins,
}

impl Histogram {
    /// Sorts and joins `bins`, then coarsens them as little as `bins_max` allows.
    fn new(shift: u32, mut bins: Vec<(u64, u64)>, bins_max: usize) -> Self {
        bins.sort_by_key(|&(bin, _)| bin);
        // Two neighbours join once the highest bit in which they differ is dropped.
        let mut joined_by_dropping = [0; 65];
        for pair in bins.windows(2) {
            joined_by_dropping[64 - (pair[0].0 ^ pair[1].0).leading_zeros() as usize] += 1;
        }
        let mut dropped = 0;
        let mut occupied = bins.len() - joined_by_dropping[0];
        while occupied > bins_max {
            dropped += 1;
            occupied -= joined_by_dropping[dropped];
        }
        bins.iter_mut().for_each(|(bin, _)| *bin >>= dropped);
        bins.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1 += if is_same { next.1 } else { 0 };
            is_same
        });
        Self { shift: shift + dropped as u32, bins: Bins::pack(&bins) }
    }

    pub(super) fn merged(&self, other: &Self, bins_max: usize) -> Self {
        let shift = self.shift.max(other.shift);
        let bins = [self, other]
            .into_iter()
            .flat_map(|part| part.bins.iter().map(move |(bin, count)| (bin >> (shift - part.shift), count)));
        Self::new(shift, bins.collect(), bins_max)
    }

    pub(super) fn spans(&self, min: f64, max: f64) -> impl Iterator<Item = Span> {
        self.bins.iter().map(move |(bin, count)| {
            let first = bin << self.shift;
            let last = first | ((1 << self.shift) - 1);
            Span { low: value_of(first.max(key_of(min))), high: value_of(last.min(key_of(max))), count }
        })
    }
}

/// A bin: the lowest and highest value that it can hold, and how many it does.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Span {
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) count: u64,
}

/// A histogram that is still taking values.
#[derive(Debug)]
pub(super) struct HistogramTally {
    pub(super) shift: u32,
    counts: FxHashMap<u64, u64>,
    /// Small chunks go without.
    window: Option<Window>,
    /// For values too far apart for a window, such as whole numbers: the commonest bins, each at its [`place_of`].
    direct: Vec<(u64, u64)>,
    /// Since the last coarsening: all values, and those that went to `counts`.
    added: usize,
    hashed: usize,
    bins_max: usize,
}

/// Multiplying by the golden ratio keeps evenly spaced bins apart, be they neighbours or whole numbers.
fn place_of(bin: u64, places: usize) -> usize {
    let share = bin.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
    ((share * places as u64) >> 32) as usize
}

impl HistogramTally {
    pub(super) fn new(bins_max: usize) -> Self {
        Self {
            shift: 0,
            counts: FxHashMap::default(),
            window: None,
            direct: Vec::new(),
            added: 0,
            hashed: 0,
            bins_max,
        }
    }

    pub(super) fn add(&mut self, values: &[f64]) {
        match self.window.as_mut().map(|window| window.add(values)) {
            Some(outside) => self.add_by_search(&outside),
            None => self.add_by_search(values),
        }
        self.added += values.len();
        // Slack makes coarsening rare. It can only happen later than due, never too much.
        if self.hashed > 4 * self.bins_max || self.added > Window::VALUES_MAX {
            self.coarsen();
        }
    }

    fn add_by_search(&mut self, values: &[f64]) {
        let shift = self.shift;
        let places = self.direct.len();
        for &value in values {
            let bin = key_of(value) >> shift;
            match self.direct.get_mut(place_of(bin, places)) {
                Some((held, count)) if *held == bin => *count += 1,
                _ => {
                    *self.counts.entry(bin).or_default() += 1;
                    self.hashed += 1;
                }
            }
        }
    }

    fn coarsen(&mut self) {
        let coarser = self.take();
        self.shift = coarser.shift;
        self.added = 0;
        self.hashed = 0;
        let spots = coarser.bins.iter().map(|(bin, count)| (value_of(bin << self.shift), count));
        self.window = Window::around(spots.collect(), self.shift, self.bins_max);
        if self.window.is_some() {
            return self.counts.extend(coarser.bins.iter());
        }
        self.direct.resize((2 * self.bins_max).next_power_of_two(), (0, 0));
        let places = self.direct.len();
        for (bin, count) in coarser.bins.iter() {
            let held = &mut self.direct[place_of(bin, places)];
            let displaced = if count > held.1 { std::mem::replace(held, (bin, count)) } else { (bin, count) };
            self.counts.extend(Some(displaced).filter(|&(_, count)| count > 0));
        }
    }

    pub(super) fn take(&mut self) -> Histogram {
        let direct = self.direct.drain(..).filter(|&(_, count)| count > 0);
        let in_window = self.window.take().into_iter().flat_map(Window::bins);
        Histogram::new(
            self.shift,
            direct.chain(in_window).chain(self.counts.drain()).collect(),
            self.bins_max,
        )
    }
}
