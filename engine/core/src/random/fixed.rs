//! A distribution that is the same in every iteration, and so is worth a table.

use std::sync::OnceLock;

use super::columns::{fill_each, fill_normal, fill_uniform};
use super::curve::Curve;
use super::family::{Family, Sampler, Values};
use super::law::Law;
use super::listed::{Listed, Outcome};
use super::scores::rank_of;
use super::stream::Stream;

/// No uniform draw has a score beyond this.
const SCORE_MAX: f64 = 8.3;
const LISTED_COUNTS_MAX: f64 = 2048.0;

#[derive(Debug)]
pub(crate) struct Fixed {
    law: Law,
    /// Made when it is first drawn from, which on a sentinel is never.
    table: OnceLock<Table>,
}

#[derive(Debug)]
enum Table {
    Curve(Curve),
    /// Ascending.
    Listed(Listed),
    None,
}

impl Fixed {
    pub(crate) fn new(law: Law) -> Self {
        Self { law, table: OnceLock::new() }
    }

    pub(crate) fn law(&self) -> &Law {
        &self.law
    }

    pub(crate) fn is_normal(&self) -> bool {
        matches!(self.law, Law::Family(Family { name: "normal", .. }, _))
    }

    /// Roughly the bytes it holds, counted alike on every platform.
    pub(crate) fn size(&self) -> usize {
        if let Law::Listed(listed) = &self.law { 16 * listed.len() } else { 0 }
    }

    /// None unless the job file lists them.
    pub(crate) fn given_outcomes(&self) -> Option<Vec<Outcome>> {
        match &self.law {
            Law::Family(Family { values: Values::Flags, .. }, [p, ..]) => Some(vec![
                Outcome { value: 1.0, from: 0.0, to: *p },
                Outcome { value: 0.0, from: *p, to: 1.0 },
            ]),
            Law::Listed(listed) => Some(listed.sorted().outcomes().collect()),
            _ => None,
        }
    }

    /// None if it is continuous, or has very many.
    pub(crate) fn outcomes(&self) -> Option<Vec<Outcome>> {
        self.given_outcomes().or_else(|| match self.table() {
            Table::Listed(listed) => Some(listed.outcomes().collect()),
            _ => None,
        })
    }

    /// One draw from each stream.
    pub(crate) fn fill(&self, streams: &[Stream], column: &mut [f64]) {
        match &self.law {
            Law::Family(Family { sampler: Some(Sampler { column: Some(fill), .. }), .. }, numbers) => {
                fill(*numbers, streams, column);
            }
            Law::Listed(listed) => fill_uniform(streams, column, |point| listed.at(point)),
            _ => self.fill_by_table(streams, column),
        }
    }

    /// The same distribution, though for some families not the same draws. It is quick for all.
    pub(crate) fn fill_by_table(&self, streams: &[Stream], column: &mut [f64]) {
        match self.table() {
            Table::Curve(curve) => {
                fill_normal(streams, column, |score| score);
                curve.apply(column, |score| self.law.at_score(score));
            }
            Table::Listed(listed) => fill_uniform(streams, column, |point| listed.at(point)),
            Table::None => fill_each(streams, column, |stream| self.law.draw(stream)),
        }
    }

    /// The draw that has this normal score.
    #[inline]
    pub(crate) fn at_score(&self, score: f64) -> f64 {
        match self.table() {
            Table::Curve(curve) => curve.at(score, |score| self.law.at_score(score)),
            Table::Listed(listed) => listed.at(rank_of(score)),
            Table::None => self.law.at_score(score),
        }
    }

    pub(crate) fn at_scores(&self, scores: &mut [f64]) {
        match (&self.law, self.table()) {
            (&Law::Family(_, [mean, std_dev, ..]), _) if self.is_normal() => {
                scores.iter_mut().for_each(|score| *score = mean + std_dev * *score);
            }
            (law, Table::Curve(curve)) => curve.apply(scores, |score| law.at_score(score)),
            _ => scores.iter_mut().for_each(|score| *score = self.at_score(*score)),
        }
    }

    /// The same for a few draws, which are worth no table that ordinary ones do without.
    pub(crate) fn at_probed_score(&self, score: f64) -> f64 {
        match self.law {
            Law::Family(Family { sampler: Some(Sampler { column: Some(_), .. }), .. }, _) => {
                self.law.at_score(score)
            }
            _ => self.at_score(score),
        }
    }

    #[inline]
    fn table(&self) -> &Table {
        self.table.get_or_init(|| match &self.law {
            Law::Listed(listed) => Table::Listed(listed.sorted()),
            Law::Family(Family { name: "normal" | "uniform" | "bernoulli", .. }, _) => Table::None,
            law if law.is_continuous() => Table::Curve(Curve::new(|score| law.at_score(score))),
            law => list_counts(law).map_or(Table::None, Table::Listed),
        })
    }
}

fn list_counts(law: &Law) -> Option<Listed> {
    let least = law.at_score(-SCORE_MAX);
    let width = Some(law.at_score(SCORE_MAX) - least).filter(|&width| width < LISTED_COUNTS_MAX)?;
    let counts = Vec::from_iter((0..=width as u32).map(|above| least + f64::from(above)));
    let mut reached = 0.0;
    let chance = |&count: &f64| {
        let below = law.rank_of(count).below().max(reached);
        below - std::mem::replace(&mut reached, below)
    };
    let weights = counts.iter().map(chance).collect();
    Listed::new(counts, weights).ok()
}
