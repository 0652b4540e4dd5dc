//! Runs blocks through a program, and starts it again after an iteration whose failure is tolerated.

use std::sync::Arc;

use muster_engine_core::{Block, Halt, Runner};

use super::launch::Launch;
use super::lines::{Answer, Output};
use super::session::Session;
use super::tolerance::Tolerance;
use super::{mishap, requests, seeding};

pub(super) struct CommandRunner {
    session: Session,
    audit: Arc<seeding::Audit>,
    tolerance: Tolerance,
}

impl CommandRunner {
    pub(super) fn new(launch: Arc<Launch>, audit: Arc<seeding::Audit>) -> Self {
        Self { tolerance: Tolerance::new(&launch.model), session: Session::new(launch), audit }
    }

    fn fill(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
        let audit = self.audit.clone();
        audit.verdict()?;
        let requests = requests::of_block(block);
        let mut answered = Vec::with_capacity(requests.len());
        let mut rest = requests.as_slice();
        while !rest.is_empty() {
            let reply = self.session.ask(rest, block.watch)?;
            self.tolerance.answers += reply.answers.len() as u64;
            let (done, unanswered) = rest.split_at(reply.answers.len());
            for (request, answer) in done.iter().zip(reply.answers) {
                answered.push(seeding::Answered::new(request, &answer, block.outputs.len()));
                store(block, request.iteration, answer);
            }
            rest = unanswered;
            if let Some(mishap) = reply.mishap.filter(|mishap| !self.tolerance.deserves_retry(mishap, block))
            {
                self.tolerance.tolerate(block, rest[0].iteration, mishap)?;
                rest = &rest[1..];
            }
        }
        self.session.trace(block.trace.as_deref_mut());
        if block.is_probe || block.trace.is_some() {
            return Ok(());
        }
        let slot =
            seeding::Slot { session: &mut self.session, answers: self.tolerance.answers, watch: block.watch };
        audit.review(slot, &answered)
    }
}

impl Runner for CommandRunner {
    fn run(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
        self.fill(block).map_err(mishap::with_advice)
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
