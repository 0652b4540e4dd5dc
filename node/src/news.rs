//! What a node tells its operator.

use muster_node_core::{CallError, Event, Lane, Reply};
use muster_protocol::{Outcome, Problem};

/// Each lasting trouble is logged when it starts, and not at every retry.
#[derive(Default)]
pub(crate) struct News {
    control: Option<String>,
    outbox: Option<String>,
    pause: Option<String>,
}

impl News {
    pub(crate) fn log(&mut self, event: &Event) {
        match event {
            // Every new node hears this once, before it enrols.
            Event::Replied(_, Err(CallError::Refused(problem))) if problem.code == Problem::UNKNOWN_NODE => {}
            Event::Replied(Lane::Control, Err(error)) => {
                warn_once(&mut self.control, Some(error.to_string()))
            }
            Event::Replied(_, Err(error)) => {
                warn_once(&mut self.outbox, Some(format!("keeping reports for later: {error}")))
            }
            Event::Replied(_, Ok(Reply::Heartbeat(reply))) => {
                warn_once(&mut self.control, reply.warning.clone())
            }
            Event::Replied(_, Ok(Reply::Completed(reply))) => {
                self.outbox = None;
                let is_wrong = |outcome| matches!(outcome, Outcome::Refused | Outcome::Conflict);
                for verdict in reply.verdicts.iter().filter(|verdict| is_wrong(verdict.outcome())) {
                    tracing::warn!(
                        outcome = verdict.outcome().name(),
                        verdict.reason,
                        "a completion was not taken"
                    );
                }
            }
            Event::Paused(reason) => {
                warn_once(&mut self.pause, reason.as_ref().map(|reason| format!("taking no work: {reason}")))
            }
            Event::BeaconChanged(Some(transport)) => tracing::info!("hearing pushes over {transport}"),
            Event::Pushed(push) => tracing::trace!(?push, "heard a push"),
            Event::Drain => {
                tracing::info!("draining: finishing the chunks that run; signal again to drop them")
            }
            _ => {}
        }
    }
}

fn warn_once(last: &mut Option<String>, trouble: Option<String>) {
    if let Some(trouble) = trouble.as_ref().filter(|_| trouble != *last) {
        tracing::warn!("{trouble}");
    }
    *last = trouble;
}
