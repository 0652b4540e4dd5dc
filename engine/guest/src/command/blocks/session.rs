//! Talks to one program: a block goes out, and its answer comes back.

use std::sync::Arc;
use std::time::{Duration, Instant};

use muster_engine_core::{Halt, Watch};
use tempfile::TempDir;

use super::answer::{Answer, Header};
use super::request::Request;
use crate::command::launch::Launch;
use crate::command::mishap::{Cause, Mishap};
use crate::command::pace::Pace;
use crate::command::program::{Program, TICK, broken};
use crate::log::LogTail;

/// A program may have to install its libraries before it reads its first request.
const START_TIME_MIN: Duration = Duration::from_secs(600);
const HEADER_BYTES_MAX: usize = 16 << 20;

pub(super) struct Session {
    pub(super) launch: Arc<Launch>,
    /// What programs printed while they answered.
    pub(super) log: LogTail,
    pace: Pace,
    running: Option<Running>,
}

struct Running {
    // Before `_scratch`, so that it ends before its folder goes.
    program: Program,
    _scratch: TempDir,
}

/// Why there is no answer.
struct Trouble {
    cause: Cause,
    message: String,
}

impl Session {
    pub(super) fn new(launch: Arc<Launch>) -> Self {
        Self { launch, log: LogTail::default(), pace: Pace::default(), running: None }
    }

    /// After a mishap, the next request starts the program again in a fresh copy of its files.
    pub(super) fn ask(&mut self, request: &Request, watch: &Watch) -> Result<Result<Answer, Mishap>, Halt> {
        let started = Instant::now();
        let was_first = self.running.is_none();
        let mut running = match self.running.take() {
            Some(running) => running,
            None => {
                let scratch = self.launch.scratch()?;
                Running { program: self.launch.start(scratch.path()).map_err(broken)?, _scratch: scratch }
            }
        };
        let program = &mut running.program;
        Ok(match self.converse(program, request, watch)? {
            Ok(answer) => {
                self.pace.note(1, started.elapsed(), was_first.then(|| started.elapsed()));
                self.log.add(program.log.take().as_bytes());
                self.running = Some(running);
                Ok(answer)
            }
            Err(Trouble { cause, message }) => {
                let cause = if program.process.has_read() { cause } else { Cause::Start };
                Err(Mishap { cause, message, log: self.log.take() + &program.last_words(), was_first })
            }
        })
    }

    fn converse(
        &self,
        program: &mut Program,
        request: &Request,
        watch: &Watch,
    ) -> Result<Result<Answer, Trouble>, Halt> {
        let model = &self.launch.model;
        let trouble = |cause, message| Ok(Err(Trouble { cause, message }));
        let probe_limit = self.pace.probe_limit(false).filter(|_| request.is_probe);
        let limit = probe_limit.unwrap_or(model.timeout).min(model.timeout);
        let started = Instant::now();
        let mut read_at = None;
        let mut header: Option<Header> = None;
        program.process.send(request.header.as_bytes());
        program.process.send(&request.body);
        loop {
            let unread = program.exchange_bytes(TICK).map_err(broken)?;
            watch.advance(0)?;
            while header.is_none()
                && let Some(line) = program.next_line()
            {
                match Header::read(&line, request.count, &model.outputs) {
                    Some(Ok(read)) => header = Some(read),
                    Some(Err(reason)) => return trouble(Cause::Malformed, reason),
                    None => program.log.add(line.as_bytes()),
                }
            }
            if let Some(body) = header.as_ref().and_then(|header| program.next_bytes(header.bytes))
                && let Some(header) = header.take()
            {
                return Ok(Ok(Answer::new(header, body)));
            }
            if header.is_none() && unread > HEADER_BYTES_MAX {
                let message = format!("the answer's header is over {} MiB", HEADER_BYTES_MAX >> 20);
                return trouble(Cause::Malformed, message);
            }
            let missing = if header.is_some() { "all of its answer's bytes" } else { "an answer" };
            if let Some(ending) = program.ending()? {
                return trouble(Cause::Crash, format!("the program {ending}, without {missing}"));
            }
            if read_at.is_none() && program.process.has_read() {
                read_at = Some(Instant::now());
            }
            let start_limit = model.timeout.max(START_TIME_MIN);
            if read_at.is_none() && started.elapsed() > start_limit {
                let message = format!("the program read no request in its first {} s", start_limit.as_secs());
                return trouble(Cause::Start, message);
            }
            if read_at.is_some_and(|read_at| read_at.elapsed() > limit) {
                let secs = model.timeout.as_secs_f64();
                let message = format!("the program did not give {missing} within `timeout_secs` ({secs})");
                return trouble(Cause::Hang, message);
            }
        }
    }
}
