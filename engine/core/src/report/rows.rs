//! Single values of every metric, for numbered iterations or probes.

use std::ops::Range;

/// Stands for every value that is not finite, so that equal rows have equal bits.
pub(super) const INVALID_BITS: u64 = 0x7FF8 << 48;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Rows {
    /// Ascending, with a gap between any two.
    pub(super) runs: Vec<Run>,
}

/// Rows with consecutive numbers.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Run {
    pub(super) numbers: Range<u64>,
    /// Row after row.
    pub(super) bits: Vec<u64>,
}

impl Rows {
    /// Takes the first values of each column, for these numbers.
    pub(crate) fn add(&mut self, numbers: Range<u64>, columns: &[&[f64]]) {
        if numbers.is_empty() {
            return;
        }
        let bits_of = |value: f64| if value.is_finite() { (value + 0.0).to_bits() } else { INVALID_BITS };
        let rows = 0..(numbers.end - numbers.start) as usize;
        let bits = rows.flat_map(|row| columns.iter().map(move |column| bits_of(column[row]))).collect();
        self.merge(Self { runs: vec![Run { numbers, bits }] });
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.runs.sort_by_key(|run| run.numbers.start);
        self.runs.dedup_by(|next, kept| {
            let does_follow = next.numbers.start == kept.numbers.end;
            if does_follow {
                kept.numbers.end = next.numbers.end;
                kept.bits.append(&mut next.bits);
            }
            does_follow
        });
    }

    pub(crate) fn count(&self) -> u64 {
        self.runs.iter().map(|run| run.numbers.end - run.numbers.start).sum()
    }

    /// One metric's value in the row of that number, if it is there and valid.
    pub(crate) fn value(&self, number: u64, metric: usize) -> Option<f64> {
        let run = self.runs.iter().find(|run| run.numbers.contains(&number))?;
        let bits = run.bits[(number - run.numbers.start) as usize * run.width() + metric];
        (bits != INVALID_BITS).then(|| f64::from_bits(bits))
    }

    /// How many rows it has from number 0 on, without a gap.
    pub(crate) fn leading(&self) -> u64 {
        self.runs.first().filter(|run| run.numbers.start == 0).map_or(0, |run| run.numbers.end)
    }

    /// One metric's valid values.
    pub(crate) fn values(&self, metric: usize) -> impl Iterator<Item = f64> {
        self.column(metric).flatten()
    }

    /// One metric in each row.
    pub(crate) fn column(&self, metric: usize) -> impl Iterator<Item = Option<f64>> {
        let bits = self.runs.iter().flat_map(move |run| run.bits.iter().skip(metric).step_by(run.width()));
        bits.map(|&bits| (bits != INVALID_BITS).then(|| f64::from_bits(bits)))
    }

    /// Whether it holds exactly these rows.
    pub(super) fn fills(&self, numbers: Range<u64>, metrics: usize) -> bool {
        match self.runs.as_slice() {
            [] => numbers.is_empty(),
            [run] => run.numbers == numbers && run.width() == metrics,
            _ => false,
        }
    }
}

impl Run {
    pub(super) fn width(&self) -> usize {
        self.bits.len() / (self.numbers.end - self.numbers.start) as usize
    }
}
