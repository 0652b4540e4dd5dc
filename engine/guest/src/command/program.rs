//! A running program, and what it has printed.

use std::io;
use std::time::Duration;

use muster_engine_core::{Failure, Halt};
use muster_system::{Ending, Guarded};

use crate::log::LogTail;

/// How often a waiting slot looks whether it was cancelled.
pub(super) const TICK: Duration = Duration::from_millis(200);
/// Longer lines cannot be answers, and go to the log.
const LINE_BYTES_MAX: usize = 1 << 20;
/// Half of what a terminal gives at once.
const TRICKLE_BYTES: usize = 2 << 10;

pub(super) struct Program {
    pub(super) process: Guarded,
    /// What stdout gave that is not yet taken as lines, from `read_from` on.
    received: Vec<u8>,
    read_from: usize,
    pub(super) log: LogTail,
}

impl Program {
    pub(super) fn new(process: Guarded) -> Self {
        Self { process, received: Vec::new(), read_from: 0, log: LogTail::default() }
    }

    /// Writes and reads what it can, waiting no longer than `patience` for the chance. Says whether
    /// there was so little that the program cannot be waiting for us.
    pub(super) fn exchange(&mut self, patience: Duration) -> io::Result<bool> {
        if self.received.len() - self.read_from > LINE_BYTES_MAX {
            self.log.add(&self.received.split_off(self.read_from));
        }
        Ok(self.receive(patience)? < TRICKLE_BYTES && !self.process.has_unsent())
    }

    /// As [`Self::exchange`], for binary answers. Gives the number of bytes that have come and are not taken.
    pub(super) fn exchange_bytes(&mut self, patience: Duration) -> io::Result<usize> {
        self.receive(patience).map(|_| self.received.len())
    }

    /// Gives how much came on the busier stream.
    fn receive(&mut self, patience: Duration) -> io::Result<usize> {
        self.received.drain(..std::mem::take(&mut self.read_from));
        let before = self.received.len();
        let mut errors = Vec::new();
        self.process.exchange(patience, &mut self.received, &mut errors)?;
        self.log.add(&errors);
        Ok(errors.len().max(self.received.len() - before))
    }

    /// None until so many have come.
    pub(super) fn next_bytes(&mut self, count: usize) -> Option<&[u8]> {
        let bytes = self.received.get(self.read_from..self.read_from + count)?;
        self.read_from += count;
        Some(bytes)
    }

    /// The last one may lack its newline.
    pub(super) fn next_line(&mut self) -> Option<String> {
        let unread = &self.received[self.read_from..];
        let last = (self.process.has_output_ended() && !unread.is_empty()).then_some(unread.len());
        let length = unread.iter().position(|&byte| byte == b'\n').map(|newline| newline + 1).or(last)?;
        self.read_from += length;
        Some(String::from_utf8_lossy(&unread[..length]).into_owned())
    }

    /// How it ended, once it has. A program that was stopped from outside has not failed.
    pub(super) fn ending(&mut self) -> Result<Option<String>, Halt> {
        match self.process.ending() {
            Some(Ending::Stopped) => Err(Halt::Cancelled),
            Some(Ending::Own(how)) => Ok(Some(how)),
            None => Ok(None),
        }
    }

    /// The log, with any line that was never finished.
    pub(super) fn last_words(&mut self) -> String {
        self.log.add(&self.received[self.read_from..]);
        self.log.take()
    }
}

pub(super) fn broken(error: io::Error) -> Failure {
    Failure::new(format!("cannot run the program: {error}"))
}
