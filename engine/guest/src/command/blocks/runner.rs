//! Runs blocks through a program, and finds the iteration that is to blame for a failure.

use std::sync::Arc;
use std::time::{Duration, Instant};

use muster_engine_core::{Block, Blocks, Failure, Halt, Runner};

use super::answer::Reported;
use super::audit::Audit;
use super::request::{Request, Source};
use super::session::Session;
use crate::command::launch::Launch;
use crate::command::mishap::{self, Cause, Mishap};
use crate::command::tolerance::Tolerance;

/// Long enough to hide the trip to the program, and short enough for progress to show.
const REQUEST_TIME: Duration = Duration::from_millis(50);
const GROWTH_MAX: usize = 8;

pub(in crate::command) struct BlockRunner {
    session: Session,
    audit: Arc<Audit>,
    tolerance: Tolerance,
    /// How many rows the next request has, unless the blocks are fixed.
    size: usize,
}

/// What came of a request.
enum Reply {
    Answered,
    /// The program says that the row at this position in the request failed, and answers those before it.
    Failed {
        position: usize,
        mishap: Mishap,
    },
    /// The program ended, hung or spoke nonsense.
    Lost(Mishap),
}

/// A request that was lost, and whose rows are now asked for one by one.
struct Search {
    end: usize,
    mishap: Mishap,
}

impl BlockRunner {
    pub(in crate::command) fn new(launch: Arc<Launch>, audit: Arc<Audit>) -> Self {
        Self { tolerance: Tolerance::new(&launch.model), session: Session::new(launch), audit, size: 1 }
    }

    fn fill(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
        self.audit.verdict()?;
        let launch = self.session.launch.clone();
        let source = Source::of_block(&launch.model, block);
        let rows = (block.iterations.end - block.iterations.start) as usize;
        if self.is_fixed() {
            self.fill_whole(&source, rows, block)?;
        } else {
            self.fill_rows(&source, rows, block)?;
        }
        self.session.log.trace(block.trace.as_deref_mut());
        Ok(())
    }

    fn is_fixed(&self) -> bool {
        matches!(self.session.launch.model.blocks, Some(Blocks::Fixed(_)))
    }

    /// Parts of the block would get other draws, and so hide a failure that came by chance. Only probes are parted.
    fn fill_whole(&mut self, source: &Source<'_>, rows: usize, block: &mut Block<'_>) -> Result<(), Halt> {
        let request = source.request(0..rows);
        let (position, mishap) = match self.ask(&request, block)? {
            Reply::Answered => return Ok(()),
            Reply::Failed { position, mishap } => (position, mishap),
            Reply::Lost(mishap) => (0, mishap),
        };
        if block.is_probe {
            return self.fill_rows(source, rows, block);
        }
        let first = block.iterations.start;
        let mut failure = mishap.into_failure(Some(first + request.row(position) as u64));
        failure.message += &format!(" (in the block of iterations {first} to {})", block.iterations.end - 1);
        if block.tolerates_failures() {
            failure.message +=
                "; a whole block's failure is never tolerated, so give NaN for an invalid iteration";
        }
        Err(failure.into())
    }

    fn fill_rows(&mut self, source: &Source<'_>, rows: usize, block: &mut Block<'_>) -> Result<(), Halt> {
        let mut search: Option<Search> = None;
        let mut next = 0;
        while next < rows {
            let size = if search.is_some() || self.is_fixed() { 1 } else { self.size };
            let end = rows.min(next + size);
            let request = source.request(next..end);
            let (position, mishap) = match self.ask(&request, block)? {
                Reply::Answered => {
                    next = end;
                    let ended = search.take_if(|search| search.end <= next);
                    ended.map_or(Ok(()), |search| self.excuse(search.mishap, block))?;
                    continue;
                }
                Reply::Lost(mishap) if request.count > 1 && mishap.cause != Cause::Start => {
                    search = Some(Search { end, mishap });
                    continue;
                }
                Reply::Lost(mishap) if self.tolerance.deserves_retry(&mishap, block) => continue,
                Reply::Lost(mishap) => {
                    search = None;
                    (0, mishap)
                }
                Reply::Failed { position, mishap } => (position, mishap),
            };
            let row = request.row(position);
            self.tolerance.tolerate(block, block.iterations.start + row as u64, mishap)?;
            next = row + 1;
        }
        search.map_or(Ok(()), |search| self.excuse(search.mishap, block))
    }

    /// For a request that was lost, and none of whose rows was. Going on would drop a chance crash from the result.
    fn excuse(&self, mishap: Mishap, block: &Block<'_>) -> Result<(), Halt> {
        let may_come_by_chance = !block.is_probe && !self.session.launch.model.is_repeatable;
        if mishap.cause == Cause::Hang || mishap.cause == Cause::Crash && !may_come_by_chance {
            return Ok(());
        }
        let mut failure = mishap.into_failure(None);
        failure.message += "; no iteration failed when it was tried alone";
        Err(failure.into())
    }

    /// Stores the rows that are answered.
    fn ask(&mut self, request: &Request, block: &mut Block<'_>) -> Result<Reply, Halt> {
        if request.count == 0 {
            return Ok(Reply::Answered);
        }
        let started = Instant::now();
        let answer = match self.session.ask(request, block.watch)? {
            Ok(answer) => answer,
            Err(mishap) => return Ok(Reply::Lost(mishap)),
        };
        let time = started.elapsed();
        let count = answer.header.count;
        answer.store(request, &self.session.launch.model.outputs, block);
        self.tolerance.answers += count as u64;
        // The rows of a fixed block may lie outside the chunk.
        block.watch.advance(if self.is_fixed() { 0 } else { count as u64 })?;
        self.resize(count, count == request.count, time);
        if count > 0 && !block.is_probe && block.trace.is_none() {
            self.audit.review(&mut self.session, request, &answer, time, block.watch)?;
        }
        let Some(Reported { message, log, fatal }) = answer.header.failure else {
            return Ok(Reply::Answered);
        };
        let mut tail = std::mem::take(&mut self.session.log);
        tail.add(log.as_bytes());
        if fatal {
            return Err(Failure { log: tail.take(), ..Failure::new(message) }.into());
        }
        let mishap = Mishap { cause: Cause::Crash, message, log: tail.take(), was_first: false };
        Ok(Reply::Failed { position: count, mishap })
    }

    /// After `count` rows took `time`. Where rows fail often, a long request would mostly be sent in vain.
    fn resize(&mut self, count: usize, is_whole: bool, time: Duration) {
        let wanted = REQUEST_TIME.min(self.session.launch.model.timeout / 2);
        let fitting = (count as f64 * wanted.div_duration_f64(time)) as usize;
        let most = if is_whole { self.size } else { count }.saturating_mul(GROWTH_MAX);
        self.size = fitting.min(most).clamp(1, u32::MAX as usize);
    }
}

impl Runner for BlockRunner {
    fn run(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
        self.fill(block).map_err(mishap::with_advice)
    }
}
