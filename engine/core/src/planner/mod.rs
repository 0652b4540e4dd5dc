//! The round planner. Its decisions depend only on the intent and on whole rounds, so every way of
//! running a job stops at the same point.
//!
//! A job *measures* its variants until the count or the target error is reached. A tournament first
//! *races* them, and then measures only the finalists, on iterations that the race never saw.

mod caveats;
mod changes;
mod field;
mod methods;
mod metrics;
mod precision;
mod pursuit;
mod race;
mod ranking;
mod round;
mod schedule;
mod stage;
mod summary;

use std::sync::Arc;

pub use changes::{Compared, figure_changes};
use pursuit::Pursuit;
use race::Race;
pub use round::{Chunk, Round};
use stage::Stage;
pub(crate) use summary::digest;

use crate::intent::Variant;
use crate::{Failure, Intent, JobResult, Report, Stopped};
use round::BASELINE;

/// The version of the planner and its statistics. It changes whenever a round or a figure could.
pub const METHOD: u32 = 2;
/// A comparison that takes this many first chunks gives all its variants a short round first,
const LONG_COMPARISON: u64 = 256;
/// and then rounds that end at most this many times later than the one before.
const LOOK_GROWTH: u64 = 16;

#[derive(Debug, Clone)]
pub struct Planner {
    intent: Arc<Intent>,
    race: Option<Race>,
    pursuit: Option<Pursuit>,
    measured: Report,
    /// While measuring, nothing is decided before this iteration.
    look: u64,
    step: Step,
}

#[derive(Debug, Clone)]
enum Step {
    Racing(Round),
    Measuring(Round),
    Stopped(Stopped),
    CutShort,
}

impl Planner {
    pub fn new(intent: Arc<Intent>) -> Self {
        let race = Race::new(&intent);
        let pursuit = intent.rare.as_ref().map(|study| Pursuit::new(&intent, study));
        let mut planner = Self {
            intent,
            race,
            pursuit,
            measured: Report::default(),
            look: 0,
            step: Step::Stopped(Stopped::Iterations),
        };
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
            Step::Stopped(_) | Step::CutShort => None,
        }
    }

    /// Takes the merged reports of the whole current round, and plans the next.
    pub fn advance(&mut self, totals: Report) {
        let Some(round) = self.round().cloned() else { return };
        assert_eq!(totals.iterations(), round.iterations(), "only whole rounds may be planned from");
        if let Some((pursuit, study)) = self.pursuit.as_mut().zip(self.intent.rare.as_ref()) {
            pursuit.learn(study, &round, &totals);
        }
        self.absorb(totals);
        if let (Step::Racing(_), Some(race)) = (&self.step, &mut self.race) {
            race.judge(&self.intent, round.end);
        }
        self.step = self.plan(round.number + 1, round.end);
    }

    /// Set if there is no round left and yet no result, because too many iterations crashed or hung.
    pub fn failure(&self) -> Option<Failure> {
        let failure_of = |(variant, number): (&Variant, u32)| {
            let tolerated = self.intent.tolerated_failures(variant);
            let reports = || self.totals().filter_map(|totals| totals.variants.get(&number));
            let failures: u64 = reports().map(|report| report.failures).sum();
            let iterations: u64 = reports().map(|report| report.iterations).sum();
            // One that left a race early was not run long enough for its share to tell.
            let is_too_many = failures as f64 > tolerated * iterations as f64;
            (is_too_many && self.measured.variants.contains_key(&number)).then(|| Failure {
                variant: Some(variant.name.clone()),
                ..Failure::new(format!(
                    "{failures} of {iterations} iterations crashed or hung, which is more than \
                     `tolerated_failures` ({tolerated}) allows"
                ))
            })
        };
        self.intent
            .variants
            .iter()
            .chain(self.intent.auxiliaries())
            .zip(0..)
            .filter(|_| matches!(self.step, Step::Stopped(_)))
            .find_map(failure_of)
    }

    /// Final once there is no round left and no [`Self::failure`], and provisional otherwise.
    pub fn result(&self) -> JobResult {
        let mut variants = Vec::new();
        let rest = self.result_by_variant(|variant| variants.push(variant));
        JobResult { variants, ..rest }
    }

    /// The figures so far, with the finished part of the current round.
    pub fn provisional(&self, partial: Report) -> JobResult {
        self.cut_short(partial).result()
    }

    /// A copy that has taken the finished part of the current round, and plans no more. Its result is provisional.
    pub fn cut_short(&self, partial: Report) -> Self {
        let mut planner = self.clone();
        planner.absorb(partial);
        Self { step: Step::CutShort, ..planner }
    }

    fn stopped(&self) -> Option<Stopped> {
        match self.step {
            Step::Stopped(stopped) if self.failure().is_none() => Some(stopped),
            _ => None,
        }
    }

    /// The race's, if there is one, and the measured ones.
    fn totals(&self) -> impl Iterator<Item = &Report> {
        self.race.iter().map(|race| &race.totals).chain([&self.measured])
    }

    fn measuring(&self) -> Stage<'_> {
        Stage::new(&self.intent, &self.measured, self.race.as_ref().map(|race| &race.totals))
    }

    /// The stage whose iterations give a variant its figures.
    fn stage_of(&self, variant: u32) -> Stage<'_> {
        match &self.race {
            Some(race) if !self.measured.variants.contains_key(&variant) => race.stage(&self.intent),
            _ => self.measuring(),
        }
    }

    fn absorb(&mut self, report: Report) {
        match (&self.step, &mut self.race) {
            (Step::Racing(_), Some(race)) => race.totals.merge(report, &self.intent),
            _ => self.measured.merge(report, &self.intent),
        }
    }

    /// What follows once each running variant has done the iterations before `start`.
    fn plan(&mut self, number: u32, start: u64) -> Step {
        if let Some((pursuit, study)) = self.pursuit.as_ref().zip(self.intent.rare.as_ref()) {
            let round = pursuit.plan(&self.intent, study, &self.measured, number, start);
            return round.map_or_else(Step::Stopped, Step::Measuring);
        }
        let mut variants = match &self.race {
            Some(race) if race.verdict.is_none() => {
                let end = self.round_end(start, race.looks.after(start));
                return Step::Racing(Round::new(number, race.runners(), start..end));
            }
            Some(race) => race.runners(),
            None => self.intent.user_variants().collect(),
        };
        let pause = self.intent.study.pause_after(start);
        if start >= self.look {
            match self.next_look(&variants, start) {
                Ok(look) => self.look = look,
                Err(stopped) if pause.is_none() => return Step::Stopped(stopped),
                Err(_) => {}
            }
        }
        let mut end = pause.unwrap_or_else(|| self.round_end(start, self.look));
        let mut count = self.intent.variants.len();
        if let Some(design) = self.intent.design.as_ref().filter(|design| start < design.iterations) {
            end = end.min(design.iterations);
            count += design.crossings.len();
        }
        variants.extend(self.intent.study.variant_count as u32..count as u32);
        Step::Measuring(Round::new(number, variants, start..end))
    }

    /// Where to measure to, or why there is no need.
    fn next_look(&self, variants: &[u32], start: u64) -> Result<u64, Stopped> {
        let study = &self.intent.study;
        let raced = self.race.as_ref().map_or(0, |race| race.iterations);
        let contenders = self.race.as_ref().map_or(variants, |race| &race.contenders);
        let decided = self.race.as_ref().and_then(|race| race.verdict).filter(|&why| why == Stopped::Decided);
        let done = start - raced;
        let wanted = match study.target_error {
            Some(target) if study.wants_design => {
                precision::iterations_for_indices(self.measuring(), target, done)?
            }
            Some(target) => {
                let wanted = precision::iterations_needed(self.measuring(), target, contenders, done);
                wanted.ok_or(decided.unwrap_or(Stopped::TargetError))?
            }
            None if self.race.is_some() => {
                precision::iterations_to_trust(self.measuring(), contenders, raced, done).unwrap_or(done)
            }
            None => study.iterations,
        };
        Some(study.iterations.min(schedule::balanced(&self.intent, raced + wanted)))
            .filter(|&look| look > start)
            .ok_or(decided.unwrap_or(Stopped::Iterations))
    }

    /// A round runs variant after variant. Short ones first leave figures for all, whenever the job is cut off.
    fn round_end(&self, start: u64, end: u64) -> u64 {
        let quick = self.intent.first_chunk_iterations();
        if self.intent.variants.len() + self.intent.auxiliaries().len() == 1
            || self.intent.total_iterations() < LONG_COMPARISON * quick
        {
            return end;
        }
        let look = (LOOK_GROWTH * start).max(quick / LOOK_GROWTH).max(LOOK_GROWTH);
        if 2 * look <= end { look } else { end }
    }
}
