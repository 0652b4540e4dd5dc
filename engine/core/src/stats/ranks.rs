//! Which value has which rank. The histogram says in which bin, and the single values say where in it.

use super::evidence::Singles;
use super::{Evidence, critical};
use crate::QuantileBounds;
use crate::report::Span;

/// Fewer single values than this say less about a bin than an even spread does.
const TELLING_MIN: usize = 32;

pub(crate) struct Ranks {
    spans: Vec<Span>,
    /// Ascending.
    singles: Vec<f64>,
    /// Whether the single values are among those that the bins count.
    are_counted: bool,
    count: u64,
    pub(super) are_whole: bool,
}

/// A rank's place in its bin.
struct Place<'a> {
    span: Span,
    /// From 1.
    rank: u64,
    singles: &'a [f64],
    /// The index that a single value of this rank would have, and the standard deviation of that.
    index: f64,
    doubt: f64,
}

impl Ranks {
    pub(crate) fn of(evidence: Evidence<'_>) -> Self {
        let metric = evidence.metric;
        let spans: Vec<_> = metric.spans().collect();
        let Singles { values: mut singles, are_counted } = evidence.single_values();
        singles.sort_unstable_by(f64::total_cmp);
        let exact_bins = spans.iter().filter(|span| span.low == span.high).map(|span| span.low);
        let mut known = exact_bins.chain(singles.iter().copied()).chain([metric.min.value, metric.max.value]);
        let are_whole =
            metric.sum.is_whole() && known.all(|value| value == libm::round(value) && value.abs() < 9e15);
        Self { spans, singles, are_counted, count: metric.valid, are_whole }
    }

    /// The least value that this share of the values lie at or below.
    pub(crate) fn quantile(&self, share: f64) -> f64 {
        let place = self.place(libm::ceil(share * self.count as f64) as u64);
        let Span { low, high, count } = place.span;
        let within = (place.rank as f64 - 0.5) / count as f64;
        let spread_evenly = (low * (1.0 - within) + high * within).clamp(low, high);
        // Little but zero itself is ever in zero's bin.
        let is_zero = low == 0.0 && high < 1e-290;
        let spread_evenly =
            if self.are_whole || is_zero { libm::round(spread_evenly) } else { spread_evenly };
        let Some(&single) = place.singles.get(libm::round(place.index) as usize) else {
            return spread_evenly;
        };
        let is_point_mass = place.singles.iter().filter(|&&other| other == single).nth(1).is_some();
        let is_even = (place.lowest()..=place.highest()).contains(&spread_evenly);
        if is_point_mass || place.doubt == 0.0 || !is_even { single } else { spread_evenly }
    }

    /// Whether the value comes up again and again, so that a quantile near it moves in jumps.
    pub(super) fn is_repeated(&self, value: f64) -> bool {
        let is_its_bin = |span: &Span| span.low == value && span.high == value && span.count > 1;
        self.are_whole
            || self.spans.iter().any(is_its_bin)
            || self.singles.iter().filter(|&&single| single == value).count() > 1
    }

    /// How far from [`Self::quantile`] the bins may hide the value that has that rank.
    pub(super) fn blur(&self, share: f64) -> f64 {
        let place = self.place(libm::ceil(share * self.count as f64) as u64);
        let value = self.quantile(share);
        (value - place.lowest()).max(place.highest() - value)
    }

    /// The true quantile lies beyond each with a chance of `tail`.
    pub(crate) fn bounds(&self, share: f64, tail: f64) -> QuantileBounds {
        let low = critical::rank_below(self.count, share, tail);
        let high = critical::rank_below(self.count, 1.0 - share, tail).map(|rank| self.count + 1 - rank);
        QuantileBounds {
            low: low.map(|rank| self.place(rank).lowest()),
            high: high.map(|rank| self.place(rank).highest()),
        }
    }

    /// About how many values lie below `edge`.
    pub(super) fn below(&self, edge: f64) -> f64 {
        let passed = self.spans.partition_point(|span| span.high < edge);
        let whole: u64 = self.spans[..passed].iter().map(|span| span.count).sum();
        let Some(&span) = self.spans.get(passed).filter(|span| span.low < edge) else { return whole as f64 };
        let singles = self.singles_in(span);
        let share = if singles.len() >= TELLING_MIN {
            singles.partition_point(|&single| single < edge) as f64 / singles.len() as f64
        } else if self.are_whole {
            let first = libm::ceil(span.low);
            (libm::ceil(edge) - first) / (libm::floor(span.high) + 1.0 - first).max(1.0)
        } else {
            (edge - span.low) / (span.high - span.low)
        };
        whole as f64 + share * span.count as f64
    }

    fn place(&self, rank: u64) -> Place<'_> {
        let mut rank = rank.clamp(1, self.count);
        let mut span = self.spans[0];
        for &next in &self.spans {
            span = next;
            if rank <= span.count {
                break;
            }
            rank -= span.count;
        }
        let singles = self.singles_in(span);
        let known = singles.len() as f64;
        let share = (rank as f64 - 0.5) / span.count as f64;
        let unknown_share = if self.are_counted { (1.0 - known / span.count as f64).max(0.0) } else { 1.0 };
        // The added quarter keeps a few values, or a rank at the bin's end, from seeming sure.
        let doubt = ((known * share * (1.0 - share) + 0.25) * unknown_share).sqrt();
        Place { span, rank, singles, index: known * share - 0.5, doubt }
    }

    fn singles_in(&self, span: Span) -> &[f64] {
        let start = self.singles.partition_point(|&single| single < span.low);
        let end = self.singles.partition_point(|&single| single <= span.high);
        &self.singles[start..end]
    }
}

impl Place<'_> {
    /// How low the value of this rank may be.
    fn lowest(&self) -> f64 {
        self.single_at(libm::floor(self.index - 2.5 * self.doubt + 0.25)).unwrap_or(self.span.low)
    }

    fn highest(&self) -> f64 {
        self.single_at(libm::ceil(self.index + 2.5 * self.doubt - 0.25)).unwrap_or(self.span.high)
    }

    fn single_at(&self, index: f64) -> Option<f64> {
        self.singles.get(index as usize).copied().filter(|_| index >= 0.0)
    }
}
