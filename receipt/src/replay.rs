//! Works a receipt's result out again from its reports, by the method that made it.

use std::sync::Arc;

use muster_engine_core::first_method::{self, PlainResult};
use muster_engine_core::{Chunk, Intent, JobResult, METHOD, Planner, Report, ReportError};
use serde::Serialize;

use crate::{Figures, Flaw, Header, RoundEntry};

pub(crate) enum Replay {
    Planned(Box<Planner>),
    /// Release 0.1's planner is gone, so its rounds are taken as they are stated.
    Summed(first_method::Totals),
}

/// The figures that were held to the signed reports.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Checked {
    Whole(Box<JobResult>),
    /// Of a receipt of release 0.1.
    Plain(PlainResult),
}

impl Checked {
    pub fn digest(&self) -> &str {
        match self {
            Self::Whole(result) => result.digest.as_deref().unwrap_or_default(),
            Self::Plain(result) => &result.digest,
        }
    }
}

impl Replay {
    /// None for a method that this release does not know.
    pub(crate) fn new(intent: Arc<Intent>, method: u32) -> Option<Self> {
        match method {
            METHOD => Some(Self::Planned(Box::new(Planner::new(intent)))),
            first_method::METHOD => Some(Self::Summed(first_method::Totals::new(intent))),
            _ => None,
        }
    }

    /// Holds a round to what has to follow the `last` one.
    pub(crate) fn check_round(
        &self,
        line: u64,
        round: &RoundEntry,
        last: Option<RoundEntry>,
    ) -> Result<(), Flaw> {
        let number = last.as_ref().map_or(0, |last| last.number + 1);
        let start = last.map_or(0, |last| last.end);
        let planned = match self {
            Self::Planned(planner) => Some(
                planner.round().ok_or_else(|| Flaw::at(line, "round", "the planner has stopped by now"))?,
            ),
            Self::Summed(_) => None,
        };
        let is_list = !round.variants.is_empty() && round.variants.is_sorted_by(|a, b| a < b);
        let checks = [
            ("round.number", round.number == number),
            ("round.variants", planned.map_or(is_list, |planned| planned.variants == round.variants)),
            ("round.start", round.start == start),
            ("round.end", planned.map_or(round.end > start, |planned| planned.end == round.end)),
        ];
        let Some((field, _)) = checks.into_iter().find(|(_, holds)| !holds) else { return Ok(()) };
        let rest = planned.map(|planned| format!("{} of {} variants", planned.end, planned.variants.len()));
        let reason =
            format!("expected round {number}, with iterations {start}..{}", rest.unwrap_or_default());
        Err(Flaw::at(line, field, reason))
    }

    /// Of the round under way. A receipt does not state it, since it follows from the earlier reports.
    pub(crate) fn steering(&self) -> &str {
        match self {
            Self::Planned(planner) => planner.round().map_or("", |round| &round.steering),
            Self::Summed(_) => "",
        }
    }

    pub(crate) fn decode(&self, bytes: &[u8], intent: &Intent, chunk: &Chunk) -> Result<Report, ReportError> {
        match self {
            Self::Planned(_) => Report::decode_for(bytes, intent, chunk),
            Self::Summed(_) => first_method::decode_for(bytes, intent, chunk),
        }
    }

    pub(crate) fn advance(&mut self, round: &RoundEntry, totals: Report) {
        match self {
            Self::Planned(planner) => planner.advance(totals),
            Self::Summed(sums) => sums.add_round(round.end, totals),
        }
    }

    pub(crate) fn into_planner(self) -> Option<Box<Planner>> {
        match self {
            Self::Planned(planner) => Some(planner),
            Self::Summed(_) => None,
        }
    }

    pub(crate) fn awaits_round(&self) -> bool {
        match self {
            Self::Planned(planner) => planner.round().is_some(),
            Self::Summed(sums) => sums.awaits_round(),
        }
    }

    pub(crate) fn conclude(&self, line: u64, header: &Header, figures: &Figures) -> Result<Checked, Flaw> {
        match self {
            Self::Planned(planner) => {
                if let Some(failure) = planner.failure() {
                    return Err(Flaw::at(line, "result", format!("the job has none: {failure}")));
                }
                let mut result = planner.result();
                result.engine_version.clone_from(&header.engine_version);
                figures.check(line, &result).map(|()| Checked::Whole(Box::new(result)))
            }
            Self::Summed(sums) => {
                let result = sums.result(figures.fresh_iterations(line)?);
                figures.check_plain(line, header, &result).map(|()| Checked::Plain(result))
            }
        }
    }
}
