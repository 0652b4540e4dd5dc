//! Catches a program that seeds itself once, and so repeats its draws at each start.
//!
//! Such a program answers one request in two ways, and two fresh copies of it agree. So a few requests are
//! asked again, which costs little and is the end of it for a program that uses the request's seed. Only if
//! an answer changes are twins started, to tell such a program from one that the system seeds.

mod answered;
mod ledger;
mod likeness;
mod twins;

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use muster_engine_core::{Failure, Halt, Watch};
use parking_lot::Mutex;

use self::answered::values_of;
pub(super) use self::answered::{Answered, Slot, differ};
use self::ledger::Ledger;
pub(super) use self::likeness::Likeness;
use super::lines::Answer;
use super::requests::Request;
use super::session::Session;

/// A yes or no comes again by chance, and a short job has few reviews. So early ones ask more, if that is quick.
const EARLY_ANSWERS: u64 = 16;
const EARLY_PASSES: usize = 8;
const QUICK: Duration = Duration::from_millis(20);

/// What one machine knows about one model.
#[derive(Debug, Default)]
pub(super) struct Audit {
    ledger: Mutex<Ledger>,
    /// Held by the slot that is running twins.
    trial: Mutex<()>,
    verdict: OnceLock<Failure>,
}

/// A second answer to a request.
struct Repeat<'a> {
    answered: &'a Answered<'a>,
    answer: Answer,
}

impl Audit {
    /// Once the program is caught, no slot may go on with it.
    pub(super) fn verdict(&self) -> Result<(), Failure> {
        self.verdict.get().cloned().map_or(Ok(()), Err)
    }

    /// Looks over a block's answers before they count.
    pub(super) fn review(&self, slot: Slot<'_>, block: &[Answered<'_>]) -> Result<(), Halt> {
        let chosen = self.ledger.lock().choose(block);
        if chosen.is_empty() {
            return Ok(());
        }
        let repeats = ask_again(slot.session, &chosen, slot.watch, slot.answers)?;
        let changes =
            repeats.iter().map(|repeat| self.ledger.lock().suspect(repeat.answered.changes(&repeat.answer)));
        let changes: Vec<_> = changes.collect();
        let Some(first) = changes.iter().position(|suspects| !suspects.is_empty()) else { return Ok(()) };
        // The job cannot end before the other slot's trial does.
        let Some(_trial) = self.trial.try_lock() else { return Ok(()) };
        self.verdict()?;

        let suspects = &changes[first];
        let changed = repeats.iter().zip(&changes).filter(|(_, changes)| changes.contains(&suspects[0]));
        let changed: BTreeSet<_> = changed.map(|(repeat, _)| repeat.answered.request.iteration).collect();
        let rarity = slot.answers / changed.len() as u64;
        let findings = twins::compare(&slot, &repeats[first].answered.request.as_probe(), suspects, rarity)?;
        if let Some(position) = findings.iter().position(|&finding| finding == Likeness::Shared) {
            let output = slot.session.launch.model.outputs.name_at(position);
            return Err(self.verdict.get_or_init(|| seeds_itself(output)).clone().into());
        }
        self.ledger.lock().record(suspects, &findings);
        Ok(())
    }
}

fn ask_again<'a>(
    session: &mut Session,
    chosen: &[&'a Answered<'a>],
    watch: &Watch,
    answers: u64,
) -> Result<Vec<Repeat<'a>>, Halt> {
    // A fresh program's first answer would be the same as another's.
    let passes = if session.is_running() { 1 } else { 2 };
    let mut ask = |passes| {
        let chosen = chosen.repeat(passes);
        let requests: Vec<_> = chosen.iter().map(|answered| answered.request.as_probe()).collect();
        let answers = session.ask_once(&requests, watch)?.answers;
        Ok::<Vec<_>, Halt>(
            chosen.into_iter().zip(answers).map(|(answered, answer)| Repeat { answered, answer }).collect(),
        )
    };
    let started = Instant::now();
    let mut repeats = ask(passes)?;
    if answers < EARLY_ANSWERS && started.elapsed() < QUICK {
        repeats.extend(ask(EARLY_PASSES)?);
    }
    Ok(repeats)
}

pub(super) fn seeds_itself(output: Option<&String>) -> Failure {
    let drawn = output.map_or("which iterations are invalid".to_owned(), |name| format!("`{name}`"));
    Failure::new(format!(
        "{}: every start of it repeats the same draws for {drawn}, so iterations would count many times over \
         and the intervals would be too narrow. Seed its generator in each iteration, with the request's \
         `seed` or `seed32`",
        Failure::SEEDS_ITSELF
    ))
}
