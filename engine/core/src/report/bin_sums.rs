//! The sum of the keys in each bin of a histogram. Within a bin keys are linear in values, so this gives its mean.

use rustc_hash::FxHashMap;

use super::histogram::{Histogram, key_of};

/// Takes values while a histogram does, and follows it as it coarsens.
pub(super) struct BinSumTally {
    shift: u32,
    sums: FxHashMap<u64, u128>,
    /// The bins that were used last, each at the place that its low bits name.
    direct: Vec<(u64, u128)>,
}

impl BinSumTally {
    pub(super) fn new(bins_max: usize) -> Self {
        Self {
            shift: 0,
            sums: FxHashMap::default(),
            direct: vec![(0, 0); (2 * bins_max).next_power_of_two()],
        }
    }

    pub(super) fn add(&mut self, values: &[f64], shift: u32) {
        if shift > self.shift {
            let coarser = self.drain(shift);
            self.sums.extend(coarser);
        }
        let mask = self.direct.len() - 1;
        for key in values.iter().map(|&value| key_of(value)) {
            let bin = key >> shift;
            let held = &mut self.direct[bin as usize & mask];
            if held.0 != bin {
                let (displaced, sum) = std::mem::replace(held, (bin, 0));
                if sum > 0 {
                    *self.sums.entry(displaced).or_default() += sum;
                }
            }
            held.1 += u128::from(key);
        }
    }

    /// One for each of the bins that the same values gave.
    pub(super) fn finish(mut self, histogram: &Histogram) -> Box<[u128]> {
        self.drain(histogram.shift).into_iter().map(|(_, sum)| sum).collect()
    }

    fn drain(&mut self, shift: u32) -> Vec<(u64, u128)> {
        let dropped = shift - std::mem::replace(&mut self.shift, shift);
        let direct = self.direct.iter_mut().map(std::mem::take).filter(|&(_, sum)| sum > 0);
        joined(direct.chain(self.sums.drain()).map(|(bin, sum)| (bin >> dropped, sum)).collect())
    }
}

/// The sums of the `merged` histogram, from those of its parts.
pub(super) fn merge(parts: [(&Histogram, &[u128]); 2], merged: &Histogram) -> Box<[u128]> {
    let coarsened = parts.into_iter().flat_map(|(part, sums)| {
        part.bins.iter().zip(sums).map(|((bin, _), &sum)| (bin >> (merged.shift - part.shift), sum))
    });
    joined(coarsened.collect()).into_iter().map(|(_, sum)| sum).collect()
}

fn joined(mut sums: Vec<(u64, u128)>) -> Vec<(u64, u128)> {
    sums.sort_by_key(|&(bin, _)| bin);
    sums.dedup_by(|next, kept| {
        let is_same = next.0 == kept.0;
        kept.1 += if is_same { next.1 } else { 0 };
        is_same
    });
    sums
}
