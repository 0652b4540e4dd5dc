//! Catches a program that takes blocks and seeds itself once, as [`crate::command::seeding`] does for lines.
//!
//! Now and then a request is sent again. If the answer changes, two fresh programs get it over and over.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use muster_engine_core::{Failure, Halt, Watch};
use parking_lot::Mutex;

use super::answer::Answer;
use super::request::Request;
use super::session::Session;
use crate::command::seeding::{Likeness, differ, seeds_itself};

/// Each review comes after this many times the answers of the last, and repeats no more than that share of them.
const SPACING: u64 = 8;
/// A request that took less than this can always be afforded.
const QUICK: Duration = Duration::from_millis(10);
/// A change that twins have left unexplained this often does not come from shared draws.
const TRIALS_MAX: u32 = 3;
/// How often twins are asked while they show nothing, and while they look alike.
const STILL_REQUESTS: usize = 32;
const ALIKE_REQUESTS: usize = 1024;
/// Quick twins are asked on, which shows draws that are shared only in part, or that seldom matter.
const CLOSER_LOOK_TIME: Duration = Duration::from_millis(200);
/// Bounds the memory for one twin's answers.
const VALUES_MAX: usize = 1 << 22;

/// What one machine knows about one model.
#[derive(Debug, Default)]
pub(in crate::command) struct Audit {
    ledger: Mutex<Ledger>,
    verdict: OnceLock<Failure>,
}

#[derive(Debug, Default)]
struct Ledger {
    answers: u64,
    /// How many there were at the last review.
    reviewed: u64,
    trials: u32,
}

impl Ledger {
    fn is_due_after(&mut self, count: u64, time: Duration) -> bool {
        self.answers += count;
        let is_first = self.reviewed == 0;
        let is_affordable = time < QUICK || self.answers >= SPACING * if is_first { 1 } else { count };
        let is_due = is_affordable && self.answers >= SPACING * self.reviewed && self.trials < TRIALS_MAX;
        if is_due {
            self.reviewed = self.answers;
        }
        is_due
    }
}

impl Audit {
    /// Once the program is caught, no slot may go on with it.
    pub(super) fn verdict(&self) -> Result<(), Failure> {
        self.verdict.get().cloned().map_or(Ok(()), Err)
    }

    /// Looks over an answer that took `time`, before it counts.
    pub(super) fn review(
        &self,
        session: &mut Session,
        request: &Request,
        answer: &Answer,
        time: Duration,
        watch: &Watch,
    ) -> Result<(), Halt> {
        if !self.ledger.lock().is_due_after(answer.header.count as u64, time) {
            return Ok(());
        }
        let columns = session.launch.model.outputs.columns();
        let Ok(again) = session.ask(request, watch)? else { return Ok(()) };
        let changes = totals(answer, columns).into_iter().zip(totals(&again, columns));
        let suspects = Vec::from_iter(changes.map(|(first, again)| differ(first, again)));
        if !suspects.contains(&true) {
            return Ok(());
        }
        self.ledger.lock().trials += 1;
        let Some(column) = shared_column(session, request, &suspects, watch)? else { return Ok(()) };
        let output = session.launch.model.outputs.name_at(column);
        Err(self.verdict.get_or_init(|| seeds_itself(output)).clone().into())
    }
}

/// The sum of each column's valid values, and then how many values are valid, since chance may decide only that.
fn totals(answer: &Answer, columns: usize) -> Vec<f64> {
    let mut totals = vec![0.0; columns + 1];
    for (position, column) in answer.columns().enumerate() {
        let valid = column.iter().filter(|value| value.is_finite());
        totals[position] = valid.clone().sum();
        totals[columns] += valid.count() as f64;
    }
    totals
}

/// A fresh program, and the history of each of its totals.
struct Twin {
    session: Session,
    totals: Vec<Vec<f64>>,
}

/// The first total in which two fresh programs make the same draws.
fn shared_column(
    session: &Session,
    request: &Request,
    suspects: &[bool],
    watch: &Watch,
) -> Result<Option<usize>, Halt> {
    let twin =
        || Twin { session: Session::new(session.launch.clone()), totals: vec![Vec::new(); suspects.len()] };
    let mut twins = [twin(), twin()];
    let mut looking_since = None;
    for count in 1..=ALIKE_REQUESTS.min(VALUES_MAX / suspects.len()) {
        for twin in &mut twins {
            let Ok(answer) = twin.session.ask(request, watch)? else { return Ok(None) };
            let latest = totals(&answer, suspects.len() - 1);
            twin.totals.iter_mut().zip(latest).for_each(|(history, total)| history.push(total));
        }
        let is_cheap = looking_since.get_or_insert_with(Instant::now).elapsed() < CLOSER_LOOK_TIME;
        if !count.is_power_of_two() {
            continue;
        }
        let pairs = twins[0].totals.iter().zip(&twins[1].totals);
        let findings = Vec::from_iter(pairs.map(|(first, second)| Likeness::of(first, second)));
        let shared = findings.iter().position(|&finding| finding == Likeness::Shared);
        let needs_more = |(finding, &is_suspect): (&Likeness, &bool)| match finding {
            Likeness::Still => is_suspect && (count < STILL_REQUESTS || is_cheap),
            Likeness::Independent => is_cheap,
            Likeness::Alike | Likeness::Shared => true,
        };
        if shared.is_some() || !findings.iter().zip(suspects).any(needs_more) {
            return Ok(shared);
        }
    }
    Ok(None)
}
