//! The mean beyond a quantile.
//!
//! It is that quantile plus the mean excess over it, divided by the tail's share. An error in the quantile
//! moves that sum only in second order, so the interval is that of a mean: of the excess.

use super::measure::Measure;
use super::spread::{Spread, Values};
use super::unseen::WELL_SEEN;
use super::{Evidence, Margins, Ranks, critical, too_few};

/// A lower tail is turned into an upper one.
struct Tail {
    /// The farthest first.
    bins: Vec<Bin>,
    /// Of all values, and of those in the tail.
    count: f64,
    share: f64,
}

struct Bin {
    low: f64,
    high: f64,
    mean: f64,
    /// How far off that mean may be.
    doubt: f64,
    count: f64,
}

/// The mean of the values that a tail has, and how far off the bins may have it.
struct Observed {
    mean: f64,
    slack: f64,
}

impl<'a> Measure<'a> {
    /// Above the quantile, or below it for a level under a half.
    pub(crate) fn tail_mean(evidence: Evidence<'a>, ranks: &'a Ranks, level: f64) -> Self {
        let sign = if level < 0.5 { -1.0 } else { 1.0 };
        let tail = Tail::new(evidence, sign, level.min(1.0 - level));
        let edge = sign * ranks.quantile(level);
        let Observed { mean, slack } = tail.observed(edge);
        if tail.count * tail.share < WELL_SEEN - 1e-6 {
            return Self::bare(sign * mean, Some(too_few(tail.share)));
        }
        let excess = move |value: f64| (sign * value - edge).max(0.0);
        let values = Values { size: tail.share * mean.abs(), ..tail.excess_over(edge) };
        let spread = match Spread::of_function(evidence, values, excess) {
            Ok(spread) => spread,
            Err(withheld) => return Self::bare(sign * mean, Some(withheld)),
        };
        let margins = move |chance| {
            let Margins { below, above } = spread.margins(chance).times(1.0 / tail.share);
            // The true quantile may lie nearer in, where the excess varies more.
            let bounds = ranks.bounds(level, chance);
            let inner_edge = sign * if sign > 0.0 { bounds.low } else { bounds.high }?;
            let inner = tail.excess_over(inner_edge);
            let least = inner_edge
                + (inner.mean - critical::normal(chance) * inner.std_dev / tail.count.sqrt()) / tail.share;
            let margins = Margins { below: (below + slack).max(mean - least), above: above + slack };
            Some(margins.times(sign))
        };
        let influence = Some(Box::new(move |value| sign * excess(value)) as _);
        Self { value: sign * mean, withheld: None, margins: Box::new(margins), slack, influence }
    }
}

impl Tail {
    fn new(evidence: Evidence<'_>, sign: f64, share: f64) -> Self {
        let metric = evidence.metric;
        let bins = metric.spans().zip(metric.bin_means()).map(|(span, mean)| Bin {
            low: (sign * span.low).min(sign * span.high),
            high: (sign * span.low).max(sign * span.high),
            mean: sign * mean.map_or(span.low.midpoint(span.high), |mean| mean.max(span.low).min(span.high)),
            doubt: mean.map_or((span.high - span.low) / 2.0, |_| 0.0),
            count: span.count as f64,
        });
        let mut bins = Vec::from_iter(bins);
        if sign > 0.0 {
            bins.reverse();
        }
        Self { bins, count: metric.valid as f64, share }
    }

    fn observed(&self, edge: f64) -> Observed {
        let wanted = self.count * self.share;
        let mut left = wanted;
        let mut excess = 0.0;
        let mut slack = 0.0;
        for bin in &self.bins {
            // Of a bin that the edge parts, the values beyond the edge lie between these two.
            let taken = left.min(bin.count);
            let least = bin.mean;
            let most = bin.high.min(bin.low + (bin.mean - bin.low) * (bin.count / taken)).max(least);
            let mean = edge.midpoint(bin.high).max(least).min(most);
            excess += taken / wanted * (mean - edge);
            slack += taken / wanted * ((mean - least).max(most - mean) + bin.doubt);
            left -= taken;
            if left <= 0.0 {
                break;
            }
        }
        Observed { mean: edge + excess, slack }
    }

    fn excess_over(&self, edge: f64) -> Values {
        let beyond = || self.bins.iter().take_while(|bin| bin.mean > edge);
        let mean: f64 = beyond().map(|bin| bin.count / self.count * (bin.mean - edge)).sum();
        let share_within = (1.0 - beyond().map(|bin| bin.count).sum::<f64>() / self.count).max(0.0);
        let deviations = beyond().map(|bin| (bin.count / self.count).sqrt() * (bin.mean - edge - mean));
        let std_dev = deviations.fold(share_within.sqrt() * mean, libm::hypot);
        Values { mean, std_dev, least: 0.0, most: (self.bins[0].high - edge).max(0.0), size: 0.0 }
    }
}
