//! Which requests are worth asking again.

use super::Answered;
use super::likeness::Likeness;

/// Routine reviews are this many answers apart, or an eighth of all so far if that is more.
const REVIEW_GAP_MIN: u64 = 8;
const ANSWERS_PER_REPEAT: u64 = 16;
const REPEATS_MAX: u64 = 8;
/// A value that twins have left in doubt this often comes from state that is kept, not from draws.
const TRIALS_MAX: u32 = 3;

#[derive(Debug, Default)]
pub(super) struct Ledger {
    answers: u64,
    /// How many answers there were at the last routine review.
    reviewed: u64,
    columns: Vec<Column>,
}

/// What is known about one of an answer's values.
#[derive(Debug, Clone, Copy)]
struct Column {
    /// The range of the values that were asked for again.
    low: f64,
    high: f64,
    trials_left: u32,
}

impl Column {
    const UNSEEN: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY, trials_left: TRIALS_MAX };

    /// A rare event shows as a value far from those that have been checked.
    fn is_surprised_by(&self, value: f64) -> bool {
        self.trials_left > 0 && (self.low - value).max(value - self.high) > (self.high - self.low) / 2.0
    }
}

impl Ledger {
    /// The block's most unusual answers, if a review is due or one of them is a surprise.
    pub(super) fn choose<'a, 'b>(&mut self, block: &'a [Answered<'b>]) -> Vec<&'a Answered<'b>> {
        let Some(first) = block.first() else { return Vec::new() };
        self.columns.resize(first.values.len(), Column::UNSEEN);
        self.answers += block.len() as u64;
        let unreviewed = self.answers - self.reviewed;
        let is_due = unreviewed >= REVIEW_GAP_MIN.max(self.reviewed / 8);
        if !is_due && !block.iter().any(|answered| self.is_surprise(answered)) {
            return Vec::new();
        }
        let mut count = 1;
        if is_due {
            count = (unreviewed / ANSWERS_PER_REPEAT).clamp(1, REPEATS_MAX) as usize;
            self.reviewed = self.answers;
        }
        let oddness = self.oddness(block);
        let surprises: Vec<_> = block.iter().map(|answered| self.is_surprise(answered)).collect();
        let mut rows: Vec<_> = (0..block.len()).collect();
        rows.sort_by(|&a, &b| surprises[b].cmp(&surprises[a]).then(oddness[b].total_cmp(&oddness[a])));
        let chosen: Vec<_> = rows.into_iter().take(count).map(|row| &block[row]).collect();

        // Now and not after the answer, or every slot would check the same surprise.
        for answered in &chosen {
            for (column, &value) in self.columns.iter_mut().zip(&answered.values) {
                column.low = column.low.min(value);
                column.high = column.high.max(value);
            }
        }
        chosen
    }

    /// Keeps those of the values that changed that twins have yet to explain.
    pub(super) fn suspect(&mut self, mut changed: Vec<usize>) -> Vec<usize> {
        changed.retain(|&position| self.columns[position].trials_left > 0);
        for &position in &changed {
            let column = &mut self.columns[position];
            *column = Column { trials_left: column.trials_left, ..Column::UNSEEN };
        }
        changed
    }

    pub(super) fn record(&mut self, suspects: &[usize], findings: &[Likeness]) {
        for (position, (column, finding)) in self.columns.iter_mut().zip(findings).enumerate() {
            if *finding == Likeness::Independent {
                column.trials_left = 0;
            } else if suspects.contains(&position) {
                column.trials_left = column.trials_left.saturating_sub(1);
            }
        }
    }

    fn is_surprise(&self, answered: &Answered<'_>) -> bool {
        self.columns.iter().zip(&answered.values).any(|(column, &value)| column.is_surprised_by(value))
    }

    /// For each answer, the largest share that it has of any value's variance in the block.
    fn oddness(&self, block: &[Answered<'_>]) -> Vec<f64> {
        let mut oddness = vec![0.0f64; block.len()];
        for position in (0..self.columns.len()).filter(|&position| self.columns[position].trials_left > 0) {
            let values = || block.iter().map(|answered| answered.values[position]);
            let valid = || values().filter(|value| value.is_finite());
            let mean = valid().sum::<f64>() / valid().count() as f64;
            let square = |value: f64| (value - mean) * (value - mean);
            let total: f64 = valid().map(square).sum();
            // `max` passes over the NaN of an invalid or constant value.
            oddness
                .iter_mut()
                .zip(values())
                .for_each(|(most, value)| *most = most.max(square(value) / total));
        }
        oddness
    }
}
