//! The slots: OS threads apart from the async runtime, so that no model can delay a heartbeat.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Instant;

use muster_engine::{Chunk, Halt, Watch, Workspace, simulate_intent};
use muster_node_core::Event;
use muster_protocol::node::Claim;
use muster_protocol::{Failure, JobId};
use tokio::sync::mpsc::UnboundedSender;

use crate::isolation;
use crate::jobs::Job;

/// A slot that alternates between jobs need not start their models anew each time.
const WORKSPACES_MAX: usize = 4;

pub(crate) enum Order {
    Run {
        claim: Claim,
        job: Arc<Job>,
        watch: Watch,
    },
    /// Ends the job's started model.
    Forget(JobId),
}

/// One thread, which reports each claim with [`Event::Finished`].
pub(crate) struct Slot {
    pub(crate) orders: mpsc::Sender<Order>,
    thread: JoinHandle<()>,
}

impl Slot {
    pub(crate) fn spawn(events: UnboundedSender<Event>, has_low_priority: bool) -> std::io::Result<Self> {
        let (orders, queue) = mpsc::channel();
        let thread = std::thread::Builder::new().name("slot".to_owned()).spawn(move || {
            if has_low_priority {
                muster_system::lower_priority();
            }
            work(&queue, &events);
        })?;
        Ok(Self { orders, thread })
    }

    /// Lets the thread end, and with it the model that it has started.
    pub(crate) fn close(self) -> JoinHandle<()> {
        self.thread
    }
}

fn work(queue: &mpsc::Receiver<Order>, events: &UnboundedSender<Event>) {
    let mut workspaces: Vec<(JobId, Workspace)> = Vec::new();
    for order in queue {
        let (claim, job, watch) = match order {
            Order::Run { claim, job, watch } => (claim, job, watch),
            Order::Forget(job) => {
                workspaces.retain(|(id, _)| *id != job);
                continue;
            }
        };
        let mut workspace = match workspaces.iter().position(|(id, _)| *id == job.id) {
            Some(position) => workspaces.remove(position).1,
            None => Workspace::new(job.host.clone()),
        };
        workspaces.truncate(WORKSPACES_MAX - 1);

        let started = Instant::now();
        let chunk =
            Chunk { variants: claim.variants, start: claim.start, end: claim.end, steering: claim.steering };
        let simulate = || match job.host.guard_program.as_deref().filter(|_| claim.isolate) {
            Some(program) => isolation::simulate(program, &job, &chunk, &watch),
            None => {
                simulate_intent(&job.intent, &chunk, &mut workspace, &watch).map(|report| report.encode())
            }
        };
        let result = match catch_unwind(AssertUnwindSafe(simulate)) {
            Ok(Ok(report)) => {
                workspaces.insert(0, (job.id, workspace));
                Some(Ok(report.into()))
            }
            Ok(Err(Halt::Cancelled)) => None,
            Ok(Err(Halt::Failed(muster_engine::Failure { message, variant, iteration, log }))) => {
                Some(Err(Failure { message, variant, iteration, log }))
            }
            Err(panic) => Some(Err(Failure::new(format!("the model panicked: {}", panic_message(&*panic))))),
        };
        if let Some(Err(failure)) = &result {
            tracing::warn!(job = %job.id, "a chunk failed: {}", failure.tidied().message);
        }
        let outcome =
            result.as_ref().map_or("cancelled", |result| if result.is_ok() { "done" } else { "failed" });
        let secs = started.elapsed().as_secs_f64();
        let iterations = chunk.iterations();
        tracing::trace!(target: "job_span", job = %job.id, secs, claim = %claim.id, iterations, outcome, "run chunk");
        if events.send(Event::Finished { claim: claim.id, result, busy: started.elapsed() }).is_err() {
            return;
        }
    }
}

pub(crate) fn panic_message(panic: &(dyn Any + Send)) -> &str {
    panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("no message")
}

#[cfg(test)]
mod tests {
    use muster_engine::{Block, Document, FORMULA, Host, JobFile, Model, ModelKind, NoFiles, Runner};
    use muster_protocol::{ClaimId, Hash};

    use super::*;

    #[derive(Debug)]
    struct PanicsAtZero([String; 1]);

    impl Model for PanicsAtZero {
        fn outputs(&self) -> &[String] {
            &self.0
        }

        fn start(&self, _host: &Host) -> Result<Box<dyn Runner>, muster_engine::Failure> {
            Ok(Box::new(Self(self.0.clone())))
        }
    }

    impl Runner for PanicsAtZero {
        fn run(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
            assert!(block.iterations.start > 0, "a bug");
            Ok(())
        }
    }

    #[test]
    fn a_panicking_model_fails_its_claim_and_the_slot_goes_on() {
        const KINDS: &[ModelKind] =
            &[ModelKind { load: |_| Ok(Arc::new(PanicsAtZero(["x".to_owned()]))), ..FORMULA }];
        let document = Document::decode(b"iterations = 9\nmodel.kind = 'formula'\nmetrics.y = '1'").unwrap();
        let intent = JobFile::read(&document, KINDS, &mut NoFiles).unwrap().intent;
        let job = Arc::new(Job { id: JobId::from_slice(&[0; 16]).unwrap(), intent, host: Host::default() });
        let (events, mut finished) = tokio::sync::mpsc::unbounded_channel();
        let slot = Slot::spawn(events, false).unwrap();

        let mut run = |start| {
            let claim = Claim {
                id: ClaimId(job.id.0),
                job_id: job.id,
                intent_hash: Hash::of(b""),
                engine_version: String::new(),
                variants: vec![0],
                start,
                end: 9,
                owner: None,
                isolate: false,
                steering: String::new(),
            };
            slot.orders.send(Order::Run { claim, job: job.clone(), watch: Watch::default() }).unwrap();
            let Some(Event::Finished { result: Some(result), .. }) = finished.blocking_recv() else {
                panic!()
            };
            result
        };
        assert_eq!(run(0).unwrap_err().message, "the model panicked: a bug");
        assert!(run(1).is_ok());
    }
}
