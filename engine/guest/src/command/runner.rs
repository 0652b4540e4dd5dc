//! Runs blocks through a program, and starts it again after an iteration whose failure is tolerated.

use std::sync::Arc;

use muster_engine_core::{Block, Failure, Halt, Host, Runner};

use super::launch::Launch;
use super::lines::{Answer, Output};
use super::mishap::{self, Cause, Mishap};
use super::requests::{self, Request};
use super::session::Session;
use super::{Settings, seeding};
use crate::failures;

/// A program that fails this often and never answers is broken, whatever share the job tolerates.
const FAILURES_BEFORE_ANSWER_MAX: u64 = 32;

pub(super) struct CommandRunner {
    session: Session,
    audit: Arc<seeding::Audit>,
    answers: u64,
    failures: u64,
}

impl CommandRunner {
    pub(super) fn new(model: Settings, audit: Arc<seeding::Audit>, host: &Host) -> Result<Self, Failure> {
        Ok(Self {
            session: Session::new(Arc::new(Launch::new(model, host)?)),
            audit,
            answers: 0,
            failures: 0,
        })
    }

    fn fill(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
        let audit = self.audit.clone();
        audit.verdict()?;
        let requests = requests::of_block(block);
        let mut answered = Vec::with_capacity(requests.len());
        let mut rest = requests.as_slice();
        while !rest.is_empty() {
            let reply = self.session.ask(rest, block.watch)?;
            self.answers += reply.answers.len() as u64;
            let (done, unanswered) = rest.split_at(reply.answers.len());
            for (request, answer) in done.iter().zip(reply.answers) {
                answered.push(seeding::Answered::new(request, &answer, block.outputs.len()));
                store(block, request.iteration, answer);
            }
            rest = unanswered;
            if let Some(mishap) = reply.mishap.filter(|mishap| !self.deserves_retry(mishap, block)) {
                self.tolerate(block, &rest[0], mishap)?;
                rest = &rest[1..];
            }
        }
        self.session.trace(block.trace.as_deref_mut());
        if block.is_probe || block.trace.is_some() {
            return Ok(());
        }
        let slot = seeding::Slot { session: &mut self.session, answers: self.answers, watch: block.watch };
        audit.review(slot, &answered)
    }

    /// A crash may come of an earlier iteration or a leak, and so of where chunks begin. A fresh program
    /// tells. If iterations do not repeat, though, a second try would hide the crashes that come by chance.
    fn deserves_retry(&self, mishap: &Mishap, block: &Block<'_>) -> bool {
        let is_in_doubt = mishap.cause == Cause::Crash && !mishap.was_first;
        let goes_on = block.tolerates_failures() || block.is_probe;
        is_in_doubt && goes_on && self.session.launch.model.is_repeatable
    }

    fn tolerate(&mut self, block: &mut Block<'_>, request: &Request, mishap: Mishap) -> Result<(), Halt> {
        self.failures += u64::from(!block.is_probe);
        let cause = mishap.cause;
        let mut failure = mishap.into_failure(Some(request.iteration));
        if cause == Cause::Start || cause == Cause::Malformed && !block.is_probe {
            return Err(failure.into());
        }
        if self.answers == 0 && self.failures >= FAILURES_BEFORE_ANSWER_MAX {
            failure.message += &format!("; it has failed {} times, and never answered", self.failures);
            return Err(failure.into());
        }
        failures::tolerate(block, failure)?;
        block.watch.advance(1)
    }
}

impl Runner for CommandRunner {
    fn run(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
        self.fill(block).map_err(|halt| match halt {
            Halt::Failed(failure) => mishap::with_advice(failure).into(),
            Halt::Cancelled => Halt::Cancelled,
        })
    }
}

fn store(block: &mut Block<'_>, iteration: u64, answer: Answer) {
    let outputs = match answer {
        Answer::Outputs(outputs) => outputs,
        Answer::Error(reason) => return block.invalidate(iteration, reason),
    };
    let row = (iteration - block.iterations.start) as usize;
    for (position, output) in outputs.into_iter().enumerate() {
        block.outputs[position][row] = output.value();
        if let Output::Flag(_) = output {
            block.note_flag(position);
        }
    }
}
