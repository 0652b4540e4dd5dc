use std::collections::BTreeMap;

/// A model's figures beyond its outputs: whole numbers in numbered cells, which merge exactly.
///
/// Sums stop at the largest 64-bit number. A cell that holds 0 takes no room.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Telemetry {
    pub(super) sums: BTreeMap<u32, u64>,
    pub(super) peaks: BTreeMap<u32, u64>,
}

impl Telemetry {
    #[inline]
    pub fn add(&mut self, cell: u32, amount: u64) {
        if amount > 0 {
            let sum = self.sums.entry(cell).or_default();
            *sum = sum.saturating_add(amount);
        }
    }

    #[inline]
    pub fn raise(&mut self, cell: u32, value: u64) {
        if value > 0 {
            let peak = self.peaks.entry(cell).or_default();
            *peak = value.max(*peak);
        }
    }

    pub fn sum(&self, cell: u32) -> u64 {
        self.sums.get(&cell).copied().unwrap_or(0)
    }

    pub fn peak(&self, cell: u32) -> u64 {
        self.peaks.get(&cell).copied().unwrap_or(0)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sums.is_empty() && self.peaks.is_empty()
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other.sums.iter().for_each(|(&cell, &amount)| self.add(cell, amount));
        other.peaks.iter().for_each(|(&cell, &value)| self.raise(cell, value));
    }
}
