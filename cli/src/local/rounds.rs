//! Takes a job through its rounds, with one thread for each watch. Each keeps its started model from round to round.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use muster_engine::{Failure, Halt, Host, Intent, JobResult, Planner, Round, Stopped, Watch};
use parking_lot::Mutex;

use super::Audience;
use super::checkpoint::{Checkpoint, Resumed};
use super::work::{WholeRound, Witness, Work};
use super::worker::{Share, SharedRound, Worker};
use crate::args::Resume;
use crate::render::digits::count;

const REDRAW: Duration = Duration::from_millis(100);
/// Time to stop a run that has started again, before it replaces the work that it did not trust.
const SECOND_THOUGHTS: Duration = Duration::from_secs(60);

pub(super) struct Run<'a> {
    pub(super) intent: Arc<Intent>,
    pub(super) host: &'a Host,
    pub(super) fixed_size: Option<u64>,
    pub(super) watches: &'a [Watch],
    pub(super) audience: &'a dyn Audience,
    pub(super) checkpoint: Option<Checkpoint>,
}

pub(crate) struct Outcome {
    /// Provisional if the job failed or was interrupted.
    pub(crate) result: JobResult,
    pub(crate) failure: Option<Failure>,
    pub(crate) work: Work,
    pub(super) next_round: Option<Round>,
    pub(super) checkpoint: Option<Checkpoint>,
}

impl Run<'_> {
    /// No round goes beyond `end`.
    pub(super) fn until(mut self, end: u64, resume: Resume) -> Outcome {
        let Resumed { mut planner, mut work } = match self.resumed(resume) {
            Ok(resumed) => resumed.unwrap_or_else(|| self.start()),
            Err(halt) => return Self { checkpoint: None, ..self }.cut_short(None, vec![halt]),
        };
        let intent = &*self.intent.clone();
        let Self { host, fixed_size, watches, .. } = self;
        std::thread::scope(|scope| {
            let start_thread = |watch| {
                let (rounds, queue) = mpsc::channel::<Arc<SharedRound>>();
                scope.spawn(move || {
                    let mut worker = Worker::new(intent, host, watch, fixed_size, watches.len());
                    queue.into_iter().for_each(|shared| worker.work_on(&shared));
                });
                rounds
            };
            let threads: Vec<_> = watches.iter().map(start_thread).collect();
            while let Some(round) = planner.round().filter(|round| round.end <= end).cloned() {
                let halts = self.run_round(&round, &threads, &mut work);
                if !halts.is_empty() {
                    return self.cut_short(Some(Resumed { planner, work }), halts);
                }
                let totals = std::mem::take(&mut work.part).totals;
                work.rounds.push(WholeRound { round, totals: totals.encode() });
                planner.advance(totals);
            }
            let next_round = planner.round().cloned();
            Outcome {
                result: planner.result(),
                failure: planner.failure(),
                work,
                next_round,
                checkpoint: self.checkpoint,
            }
        })
    }

    fn start(&self) -> Resumed {
        Resumed { planner: Planner::new(self.intent.clone()), work: Work::default() }
    }

    fn resumed(&mut self, resume: Resume) -> Result<Option<Resumed>, Halt> {
        let Some(checkpoint) = self.checkpoint.as_mut().filter(|_| resume != Resume::Never) else {
            return Ok(None);
        };
        let unreadable = |error: &_| {
            self.audience.tell(&format!("starting again: cannot read the interrupted run: {error:#}"))
        };
        let Ok(Some(resumed)) = checkpoint.read(&self.intent).inspect_err(unreadable) else {
            return Ok(None);
        };
        if let Some(witness) = resumed.work.witness.as_ref().filter(|_| resume == Resume::Auto)
            && !witness.holds(&self.intent, self.host, &self.watches[0])?
        {
            checkpoint.put_off(SECOND_THOUGHTS);
            self.audience.tell(
                "starting again, since the model gives other numbers than in the interrupted run; \
                 if it is only not repeatable, stop within a minute and add `--resume always`",
            );
            return Ok(None);
        }
        checkpoint.adopt(&resumed.work);
        self.audience.tell(&format!(
            "going on after the {} iterations of an interrupted run",
            count(resumed.work.iterations())
        ));
        Ok(Some(resumed))
    }

    /// Adds the rest of the round to the work's part. Gives the reasons why threads stopped early.
    fn run_round(
        &mut self,
        round: &Round,
        threads: &[mpsc::Sender<Arc<SharedRound>>],
        work: &mut Work,
    ) -> Vec<Halt> {
        let watched = || self.watches.iter().map(Watch::done).sum::<u64>();
        let watched_before = watched();
        let done_before = work.iterations();
        let planned = if self.intent.may_stop_early() {
            done_before - work.part.totals.iterations() + round.iterations()
        } else {
            self.intent.total_iterations()
        };
        let (shares, handed_in) = mpsc::channel();
        let shared = Arc::new(SharedRound {
            round: round.clone(),
            uncarved: Mutex::new(work.part.gaps(round)),
            shares,
        });
        threads.iter().for_each(|thread| drop(thread.send(shared.clone())));
        drop(shared);

        let mut halts = Vec::new();
        let mut shown_at = Instant::now();
        loop {
            match handed_in.recv_timeout(REDRAW) {
                Ok(Share { part, witness, halt }) => {
                    work.part.merge(part, &self.intent);
                    witness.into_iter().for_each(|witness| Witness::keep_larger(&mut work.witness, witness));
                    halts.extend(halt.inspect(|_| self.watches.iter().for_each(Watch::cancel)));
                    if self.checkpoint.as_ref().is_some_and(Checkpoint::is_due) {
                        save(&mut self.checkpoint, work, self.audience);
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return halts,
            }
            if shown_at.elapsed() >= REDRAW {
                self.audience.show(done_before + watched() - watched_before, planned);
                shown_at = Instant::now();
            }
        }
    }

    fn cut_short(mut self, stood: Option<Resumed>, halts: Vec<Halt>) -> Outcome {
        let Resumed { planner, mut work } = stood.unwrap_or_else(|| self.start());
        if self.checkpoint.as_ref().is_some_and(Checkpoint::is_begun) {
            save(&mut self.checkpoint, &work, self.audience);
        }
        let failures = halts
            .into_iter()
            .filter_map(|halt| if let Halt::Failed(failure) = halt { Some(failure) } else { None });
        let failure = failures.min_by_key(|failure| failure.iteration);
        if failure.is_none() && self.checkpoint.is_some_and(|checkpoint| checkpoint.is_begun()) {
            self.audience.tell("the work so far is kept, and the same job will go on from there");
        }
        let mut result = planner.provisional(std::mem::take(&mut work.part.totals));
        result.stopped = failure.is_none().then_some(Stopped::Cancelled);
        Outcome { result, failure, work, next_round: None, checkpoint: None }
    }
}

/// A run that cannot keep its work goes on without.
fn save(kept: &mut Option<Checkpoint>, work: &Work, audience: &dyn Audience) {
    let Some(checkpoint) = kept.as_mut().filter(|_| work.iterations() > 0) else { return };
    let complain =
        |error: &_| audience.tell(&format!("warning: an interruption would lose this run's work: {error:#}"));
    if !checkpoint.save(work).inspect_err(complain).unwrap_or(false) {
        *kept = None;
    }
}
