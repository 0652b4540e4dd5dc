//! Taking turns, and what comes of it.

use std::fmt::{Display, Formatter};
use std::ops::{Bound, RangeBounds};

use crate::support::setting;

/// One figure from each turn.
#[derive(Clone, Default)]
pub(crate) struct Figures(Vec<f64>);

impl Figures {
    pub(crate) fn median(&self) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[sorted.len() / 2]
    }
}

impl FromIterator<f64> for Figures {
    fn from_iter<Each: IntoIterator<Item = f64>>(figures: Each) -> Self {
        Self(Vec::from_iter(figures))
    }
}

impl Display for Figures {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> std::fmt::Result {
        let [least, most] = [f64::min, f64::max].map(|pick| self.0.iter().copied().reduce(pick).unwrap());
        write!(formatter, "{:10.2}  ({least:.2} to {most:.2})", self.median())
    }
}

/// Gives every entrant a turn, and then again, so that a noisy minute hurts all alike. Gives the medians.
pub(crate) async fn take_turns<Entrant: Display, const COUNT: usize>(
    unit: &str,
    entrants: [Entrant; COUNT],
    mut turn: impl AsyncFnMut(&Entrant) -> f64,
) -> [f64; COUNT] {
    let mut all = [(); COUNT].map(|()| Figures::default());
    for _ in 0..setting("TURNS", 3) {
        for (entrant, figures) in entrants.iter().zip(&mut all) {
            figures.0.push(turn(entrant).await);
        }
    }
    println!("{unit}");
    entrants
        .iter()
        .zip(&all)
        .for_each(|(entrant, figures)| println!("  {:30}{figures}", entrant.to_string()));
    all.map(|figures| figures.median())
}

/// A figure, and where it should lie.
pub(crate) struct Target {
    what: &'static str,
    figure: f64,
    range: (Bound<f64>, Bound<f64>),
    pub(crate) is_required: bool,
}

impl Target {
    pub(crate) fn must(what: &'static str, figure: f64, range: impl RangeBounds<f64>) -> Self {
        let range = (range.start_bound().cloned(), range.end_bound().cloned());
        Self { what, figure, range, is_required: true }
    }

    pub(crate) fn aim(what: &'static str, figure: f64, range: impl RangeBounds<f64>) -> Self {
        Self { is_required: false, ..Self::must(what, figure, range) }
    }

    pub(crate) fn is_met(&self) -> bool {
        self.range.contains(&self.figure)
    }
}

impl Display for Target {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> std::fmt::Result {
        let wanted = match self.range {
            (Bound::Included(least), _) => format!("at least {least}"),
            (_, Bound::Included(most) | Bound::Excluded(most)) => format!("at most {most}"),
            _ => "anything".to_owned(),
        };
        let kind = if self.is_required { "must be" } else { "aim:" };
        let verdict = if self.is_met() { "met" } else { "MISSED" };
        write!(formatter, "{}: {:.3} ({kind} {wanted}) {verdict}", self.what, self.figure)
    }
}
