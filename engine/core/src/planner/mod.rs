//! The round planner. Its decisions depend only on the intent and on whole rounds, so every way of
//! running a job stops at the same point.
//!
//! A job *measures* its variants until the count or the target error is reached. A tournament first
//! *races* them, and then measures only the finalists, on iterations that the race never saw.

mod caveats;
mod precision;
mod race;
mod ranking;
mod round;
mod summary;

use std::sync::Arc;

use race::Race;
pub use round::{Chunk, Round};

use crate::{Intent, JobResult, Report, Stopped};

/// The version of the planner and its statistics. It changes whenever a round or a figure could.
pub const METHOD: u32 = 2;
const BASELINE: u32 = 0;

#[derive(Debug, Clone)]
pub struct Planner {
    intent: Arc<Intent>,
    race: Option<Race>,
    measured: Report,
    step: Step,
}

#[derive(Debug, Clone)]
enum Step {
    Racing(Round),
    Measuring(Round),
    Stopped(Stopped),
}

impl Planner {
    pub fn new(intent: Arc<Intent>) -> Self {
        let race = Race::new(&intent);
        let mut planner =
            Self { intent, race, measured: Report::default(), step: Step::Stopped(Stopped::Iterations) };
        planner.step = planner.plan(0, 0);
        planner
    }

    pub fn intent(&self) -> &Arc<Intent> {
        &self.intent
    }

    /// The round to run, or none once the job has its result.
    pub fn round(&self) -> Option<&Round> {
        match &self.step {
            Step::Racing(round) | Step::Measuring(round) => Some(round),
            Step::Stopped(_) => None,
        }
    }

    /// Takes the merged reports of the whole current round, and plans the next.
    pub fn advance(&mut self, totals: Report) {
        let Some(round) = self.round().cloned() else { return };
        assert_eq!(totals.iterations(), round.iterations(), "only whole rounds may be planned from");
        self.absorb(totals);
        if let (Step::Racing(_), Some(race)) = (&self.step, &mut self.race) {
            race.judge(&self.intent, round.end);
        }
        self.step = self.plan(round.number + 1, round.end);
    }

    /// Set if there is no round left and yet no result, because too many iterations crashed or hung.
    pub fn failure(&self) -> Option<crate::Failure> {
        None
    }

    /// Final once there is no round left, and provisional before.
    pub fn result(&self) -> JobResult {
        let stopped = if let Step::Stopped(stopped) = self.step { Some(stopped) } else { None };
        summary::summarize(self, stopped)
    }

    /// The figures so far, with the finished part of the current round.
    pub fn provisional(&self, partial: Report) -> JobResult {
        let mut planner = self.clone();
        planner.absorb(partial);
        summary::summarize(&planner, None)
    }

    fn absorb(&mut self, report: Report) {
        match (&self.step, &mut self.race) {
            (Step::Racing(_), Some(race)) => race.totals.merge(report, &self.intent),
            _ => self.measured.merge(report, &self.intent),
        }
    }

    /// What follows once each running variant has done the iterations before `start`.
    fn plan(&self, number: u32, start: u64) -> Step {
        let study = &self.intent.study;
        let round = |variants, end| Round { number, variants, start, end };
        let mut variants = match &self.race {
            Some(race) if race.verdict.is_none() => {
                return Step::Racing(round(race.runners(), race.next_end(start)));
            }
            Some(race) => race.runners(),
            None => (0..study.variant_count as u32).collect(),
        };
        let raced = self.race.as_ref().map_or(0, |race| race.iterations);
        let verdict = self.race.as_ref().and_then(|race| race.verdict);
        let (done, ceiling) = (start - raced, study.iterations - raced);

        let wanted = match study.target_error {
            Some(target) => {
                let contenders = self.race.as_ref().map_or(&variants, |race| &race.contenders);
                match precision::iterations_needed(study, target, &self.measured, contenders, done) {
                    Some(wanted) => wanted,
                    None => {
                        return Step::Stopped(
                            verdict.filter(|v| *v == Stopped::Decided).unwrap_or(Stopped::TargetError),
                        );
                    }
                }
            }
            None if self.race.is_some() => raced.max(precision::ITERATIONS_MIN),
            // A first look at every variant makes provisional figures useful early.
            None if done == 0 && self.intent.variants.len() > 1 && ceiling >= 1 << 16 => ceiling / 16,
            None => ceiling,
        };
        if wanted.min(ceiling) <= done {
            return Step::Stopped(verdict.filter(|v| *v == Stopped::Decided).unwrap_or(Stopped::Iterations));
        }
        variants.extend(study.variant_count as u32..self.intent.variants.len() as u32);
        Step::Measuring(round(variants, raced + wanted.min(ceiling)))
    }
}
