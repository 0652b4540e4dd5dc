use muster_engine_core::{Intent, Report};

/// Merges like with like, since merging a small report into a large one costs as much as the large one.
#[derive(Default)]
pub(crate) struct Totals {
    /// One for each set bit of `count`, the largest first.
    parts: Vec<Report>,
    count: u64,
}

impl Totals {
    pub(crate) fn add(&mut self, mut report: Report, intent: &Intent) {
        let carried = self.parts.len() - self.count.trailing_ones() as usize;
        self.parts.drain(carried..).rev().for_each(|part| report.merge(part, intent));
        self.parts.push(report);
        self.count += 1;
    }

    pub(crate) fn finish(self, intent: &Intent) -> Report {
        let mut whole = Report::default();
        self.parts.into_iter().rev().for_each(|part| whole.merge(part, intent));
        whole
    }
}
