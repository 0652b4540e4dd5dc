//! One job's figure minus another's. Unlike variants, two jobs may share all of their iterations, some or none.

use super::{Estimate, Evidence, Figure, Gap, Margins, TAIL};
use crate::{Estimated, Pairing};

pub(crate) struct Change {
    pub(crate) estimate: Estimated,
    pub(crate) pairing: Pairing,
}

impl Change {
    /// `shared` is the part of their iterations that they have in common, from 0 to 1.
    pub(crate) fn of_figures(before: &Figure, after: &Figure, shared: f64) -> Self {
        let correlation = after.correlation_with(before);
        let Gap { mean, shown, withheld, .. } = after.minus_at(before, shared * correlation);
        let pairing = match () {
            () if shared == 0.0 => Pairing::Independent,
            () if correlation == -1.0 => Pairing::WorstCase,
            () => Pairing::Paired,
        };
        Self { estimate: Estimate::new(mean, shown, withheld).into(), pairing }
    }

    /// From two results alone.
    pub(crate) fn of_stated(before: Estimated, after: Estimated, may_share_draws: bool) -> Self {
        match Figure::stated(before).zip(Figure::stated(after)) {
            Some((before, after)) => Self::of_figures(&before, &after, f64::from(may_share_draws)),
            None => Self { estimate: Estimated::default(), pairing: Pairing::WorstCase },
        }
    }

    /// Of two means over even points, whose errors go together scramble by scramble. None for any others.
    pub(crate) fn of_scrambles(before: Evidence<'_>, after: Evidence<'_>) -> Option<Self> {
        let scatter = after.scatter_against(before).filter(|_| before.invalid() + after.invalid() == 0)?;
        let was = Estimate::of(before);
        let is = Estimate::of(after);
        // Draws that only one of them has yet to see widen its own interval, and no scramble shows them.
        let one_sided = Margins::even((is.interval?.error - was.interval?.error).abs());
        let margins =
            scatter.margins(TAIL).max(one_sided).max(before.least_margins().plus(after.least_margins()));
        let estimate = Estimate::new(is.mean - was.mean, Some(margins), None).into();
        Some(Self { estimate, pairing: Pairing::Paired })
    }
}
