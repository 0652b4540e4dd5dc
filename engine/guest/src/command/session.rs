//! Talks to one program: a batch of requests goes out at once, and answers come back in order.

use std::sync::Arc;
use std::time::{Duration, Instant};

use muster_engine_core::{Failure, Halt, Trace, Watch};
use tempfile::TempDir;

use super::buffering::Buffering;
use super::launch::Launch;
use super::lines::{self, Answer};
use super::mishap::{Cause, Mishap};
use super::pace::Pace;
use super::program::{Program, TICK, broken};
use super::requests::Request;
use crate::log::LogTail;

/// Waking for each of many quick answers would take the core from the program, so they gather this long.
const GATHER_MAX: Duration = Duration::from_millis(50);

pub(super) struct Session {
    pub(super) launch: Arc<Launch>,
    buffering: Buffering,
    pace: Pace,
    /// What programs printed in the batches that they answered.
    log: LogTail,
    // Before `scratch`, so that it ends before its folder goes.
    program: Option<Program>,
    scratch: Option<TempDir>,
}

/// The answers to the first of some requests, and why the next has none.
#[derive(Debug, Default)]
pub(super) struct Reply {
    pub(super) answers: Vec<Answer>,
    pub(super) mishap: Option<Mishap>,
}

/// A batch that failed in a program that may have been keeping answers to itself.
struct Search {
    /// The request to blame comes before this one.
    end: usize,
    /// How many to try next.
    size: usize,
    mishap: Mishap,
}

/// One batch under way.
struct Batch<'a> {
    requests: &'a [Request],
    answers: Vec<Answer>,
    is_fresh: bool,
    is_trial: bool,
    started: Instant,
    first_answer: Option<Duration>,
    /// When a fresh program was first seen to have read.
    read_at: Option<Instant>,
    closed_at: Option<Instant>,
}

/// What ends a batch early.
enum Break {
    Mishap(Cause, String),
    Halt(Halt),
}

impl Session {
    pub(super) fn new(launch: Arc<Launch>) -> Self {
        let buffering = Buffering::UNKNOWN;
        Self {
            launch,
            buffering,
            pace: Pace::default(),
            log: LogTail::default(),
            program: None,
            scratch: None,
        }
    }

    /// One that knows what this one has learnt, with a program and a folder of its own.
    pub(super) fn twin(&self) -> Self {
        Self { buffering: self.buffering, pace: self.pace, ..Self::new(self.launch.clone()) }
    }

    pub(super) fn is_running(&self) -> bool {
        self.program.is_some()
    }

    pub(super) fn trace(&mut self, trace: Option<&mut Trace>) {
        self.log.trace(trace);
    }

    /// Asks until all are answered, or one is known to be the cause of a mishap.
    pub(super) fn ask(&mut self, requests: &[Request], watch: &Watch) -> Result<Reply, Halt> {
        let mut answers = Vec::new();
        let mut search: Option<Search> = None;
        while answers.len() < requests.len() {
            let rest = &requests[answers.len()..];
            let size = search.as_ref().map_or(rest.len(), |search| search.size);
            let size = if self.buffering.is_due_for_trial() { 1 } else { size };
            let end = answers.len() + size;
            let reply = self.ask_once(&rest[..size], watch)?;
            answers.extend(reply.answers);
            let half_until = |end: usize| end.saturating_sub(answers.len()).div_ceil(2);
            search = match (reply.mishap, search) {
                (Some(mishap), _) if size == 1 || !self.may_hide_cause(&mishap) => {
                    return Ok(Reply { answers, mishap: Some(mishap) });
                }
                // Most such programs read everything and then answer as they go.
                (Some(mishap), None) => Some(Search { end, size: 1, mishap }),
                (Some(mishap), Some(_)) => Some(Search { end, size: half_until(end), mishap }),
                (None, Some(search)) if end < search.end => {
                    Some(Search { size: half_until(search.end), ..search })
                }
                (None, Some(search)) => self.excuse(search.mishap, &rest[0]).map(|()| None)?,
                (None, None) => None,
            };
        }
        Ok(Reply { answers, mishap: None })
    }

    fn may_hide_cause(&self, mishap: &Mishap) -> bool {
        self.buffering != Buffering::Answers && matches!(mishap.cause, Cause::Crash | Cause::Hang)
    }

    /// For a batch that failed, and none of whose parts did. Going on would drop a chance crash from the result.
    fn excuse(&self, mishap: Mishap, request: &Request) -> Result<(), Failure> {
        if mishap.cause == Cause::Hang || request.is_probe || self.launch.model.is_repeatable {
            return Ok(());
        }
        let mut failure = mishap.into_failure(None);
        failure.message +=
            "; it holds its answers back and did not fail again, so the iteration is not known";
        Err(failure)
    }

    /// Sends all of `requests` to one program.
    pub(super) fn ask_once(&mut self, requests: &[Request], watch: &Watch) -> Result<Reply, Halt> {
        let mut batch = Batch {
            requests,
            answers: Vec::with_capacity(requests.len()),
            is_fresh: !self.is_running(),
            is_trial: self.buffering.is_due_for_trial() && requests.len() == 1,
            started: Instant::now(),
            first_answer: None,
            read_at: None,
            closed_at: None,
        };
        let mut program = self.program.take().map_or_else(|| self.start(), Ok)?;
        let mishap = match self.converse(&mut program, &mut batch, watch) {
            Ok(()) => {
                self.learn(&batch);
                self.log.add(program.log.take().as_bytes());
                self.program = batch.closed_at.is_none().then_some(program);
                None
            }
            Err(Break::Mishap(cause, message)) => {
                let was_first = batch.is_fresh && batch.answers.is_empty();
                let cause = if was_first && !program.process.has_read() { Cause::Start } else { cause };
                let log = self.log.take() + &program.last_words();
                drop(program);
                // What it left half written must not reach the next iteration.
                self.scratch = None;
                Some(Mishap { cause, message, log, was_first })
            }
            Err(Break::Halt(Halt::Failed(failure))) => {
                return Err(Failure { log: self.log.take() + &program.last_words(), ..failure }.into());
            }
            Err(Break::Halt(cancelled)) => return Err(cancelled),
        };
        Ok(Reply { answers: batch.answers, mishap })
    }

    fn start(&mut self) -> Result<Program, Failure> {
        let scratch = self.scratch.take().map_or_else(|| self.launch.scratch(), Ok)?;
        self.launch.start(self.scratch.insert(scratch).path()).map_err(broken)
    }

    fn learn(&mut self, batch: &Batch<'_>) {
        let wait = batch.first_answer.unwrap_or_default();
        self.pace.note(batch.requests.len(), batch.started.elapsed(), batch.is_fresh.then_some(wait));
        match batch.closed_at {
            None => self.buffering = Buffering::Answers,
            Some(closed_at) if batch.is_trial => self.buffering.silent_in_trial(wait, closed_at.elapsed()),
            Some(_) => self.buffering.closed_at_once(wait),
        }
    }

    fn converse(&self, program: &mut Program, batch: &mut Batch<'_>, watch: &Watch) -> Result<(), Break> {
        self.catch_up(program)?;
        let mut text = String::new();
        batch.requests.iter().for_each(|request| request.write(&self.launch.model.inputs, &mut text));
        program.process.send(text.as_bytes());

        let mut answered_at = batch.started;
        while batch.answers.len() < batch.requests.len() {
            if batch.is_fresh && batch.read_at.is_none() && program.process.has_read() {
                batch.read_at = Some(Instant::now());
            }
            if batch.closed_at.is_none() && self.is_time_to_close(batch) && program.process.close_input() {
                batch.closed_at = Some(Instant::now());
            }
            let can_wait = program.exchange(TICK).map_err(broken)?;
            let before = batch.answers.len();
            let heard = self.hear(program, batch.requests, &mut batch.answers);
            let answers = batch.answers.len() - before;
            watch.advance(if batch.requests[0].is_probe { 0 } else { answers as u64 })?;
            heard?;
            if answers == 0 {
                self.check_alive(program, batch, answered_at.elapsed())?;
                continue;
            }
            batch.first_answer.get_or_insert(batch.started.elapsed());
            let pace = batch.started.elapsed() / batch.answers.len() as u32;
            if can_wait && pace < GATHER_MAX {
                let left = batch.requests.len() - batch.answers.len();
                std::thread::sleep((pace * (left / 2) as u32).min(GATHER_MAX));
            }
            answered_at = Instant::now();
        }
        self.catch_up(program)
    }

    /// Start-up is not silence: a program that has yet to read is not waiting for more.
    fn is_time_to_close(&self, batch: &Batch<'_>) -> bool {
        if !batch.is_trial {
            return self.buffering != Buffering::Answers;
        }
        batch.read_at.is_some_and(|read_at| {
            let time_left = self.time_limit(batch).saturating_sub(read_at - batch.started);
            read_at.elapsed() >= self.buffering.patience().min(time_left / 2)
        })
    }

    /// For the next answer.
    fn time_limit(&self, batch: &Batch<'_>) -> Duration {
        let timeout = self.launch.model.timeout;
        let is_starting = batch.is_fresh && batch.answers.is_empty();
        let before_reading =
            if is_starting { batch.read_at.map(|at| at - batch.started) } else { Some(Duration::ZERO) };
        let own = match self.pace.probe_limit(is_starting).zip(before_reading) {
            Some((limit, before_reading)) if batch.requests[0].is_probe => {
                timeout.min(before_reading + limit)
            }
            _ => timeout,
        };
        if self.buffering == Buffering::Answers {
            return own;
        }
        // If this is too little, the batch is only split.
        own + self.pace.batch_time(batch.requests.len() - batch.answers.len() - 1)
    }

    fn check_alive(&self, program: &mut Program, batch: &Batch<'_>, silence: Duration) -> Result<(), Break> {
        let model = &self.launch.model;
        if let Some(ending) = program.ending()? {
            let single = model.outputs.single.iter().map(|name| format!("\"{name}\": 1.5"));
            let example = Vec::from_iter(
                single.chain(model.outputs.series.iter().map(|name| format!("\"{name}\": [1.5, …]"))),
            );
            let message = format!("the program {ending}, without an answer like {{{}}}", example.join(", "));
            return Err(Break::Mishap(Cause::Crash, message));
        }
        if silence > self.time_limit(batch) {
            let secs = model.timeout.as_secs_f64();
            let message = format!("the program gave no answer within `timeout_secs` ({secs})");
            return Err(Break::Mishap(Cause::Hang, message));
        }
        Ok(())
    }

    /// Takes the lines that have arrived.
    fn hear(
        &self,
        program: &mut Program,
        requests: &[Request],
        answers: &mut Vec<Answer>,
    ) -> Result<(), Break> {
        while let Some(line) = program.next_line() {
            let iteration = requests.get(answers.len()).map(|request| request.iteration);
            let Some(reading) = lines::answer(&line, &self.launch.model.outputs, iteration.unwrap_or(0))
            else {
                program.log.add(line.as_bytes());
                continue;
            };
            if iteration.is_none() {
                return Err(Failure::new("the program gave more answers than it was asked for").into());
            }
            let answer = reading.map_err(|reason| Break::Mishap(Cause::Malformed, reason))?;
            if let Answer::Error(reason) = &answer {
                program.log.add(format!("error: {reason}\n").as_bytes());
            }
            answers.push(answer);
        }
        Ok(())
    }

    /// Reads what the program has said unasked. An answer among it would shift all later ones.
    fn catch_up(&self, program: &mut Program) -> Result<(), Break> {
        program.exchange(Duration::ZERO).map_err(broken)?;
        self.hear(program, &[], &mut Vec::new())
    }
}

impl<T: Into<Halt>> From<T> for Break {
    fn from(halt: T) -> Self {
        Self::Halt(halt.into())
    }
}
