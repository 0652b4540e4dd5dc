//! A running program and its three streams, served from one thread so that none can block another.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::OwnedFd;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use muster_engine_core::Failure;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, FdFlags};
use rustix::process::{Pid, Signal};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

use super::guard;
use crate::log::LogTail;

/// How often a waiting slot looks whether it was cancelled.
pub(super) const TICK: Duration = Duration::from_millis(200);
/// Longer lines cannot be answers, and go to the log.
const LINE_BYTES_MAX: usize = 1 << 20;
/// Half of what a terminal gives at once.
const TRICKLE_BYTES: usize = 2 << 10;
/// Two columns of a usual block pass without a switch of processes.
const PIPE_BYTES: u64 = 256 << 10;

pub(super) struct Program {
    guard: Child,
    stdin: Option<PipeWriter>,
    /// Never read. It shows how much the program has yet to take.
    their_stdin: PipeReader,
    stdout: Option<File>,
    stderr: Option<File>,
    unsent: VecDeque<u8>,
    written_bytes: u64,
    /// What stdout gave that is not yet taken as lines, from `read_from` on.
    received: Vec<u8>,
    read_from: usize,
    pub(super) log: LogTail,
}

impl Program {
    /// `command` is a guard's. A terminal is too slow for binary answers.
    pub(super) fn start(mut command: Command, is_binary: bool) -> io::Result<Self> {
        let pipe = || io::pipe().map(|(ours, theirs)| (ours.into(), theirs.into()));
        let (stdout, their_stdout) = if is_binary { pipe()? } else { terminal().or_else(|_| pipe())? };
        let (their_stdin, stdin) = io::pipe()?;
        #[cfg(target_os = "linux")]
        if is_binary {
            // This fails where a user has many large pipes, and small ones work too.
            let size = || nix::fcntl::FcntlArg::F_SETPIPE_SZ(PIPE_BYTES as i32);
            nix::fcntl::fcntl(&stdin, size()).and(nix::fcntl::fcntl(&stdout, size())).ok();
        }
        command.stdin(their_stdin.try_clone()?).stdout(their_stdout).stderr(Stdio::piped());
        let mut guard = command.spawn()?;
        let program = Self {
            stdin: Some(stdin),
            their_stdin,
            stdout: Some(stdout.into()),
            stderr: guard.stderr.take().map(|pipe| OwnedFd::from(pipe).into()),
            guard,
            unsent: VecDeque::new(),
            written_bytes: 0,
            received: Vec::new(),
            read_from: 0,
            log: LogTail::default(),
        };
        program.stdin.iter().try_for_each(|stdin| rustix::io::ioctl_fionbio(stdin, true))?;
        program
            .stdout
            .iter()
            .chain(&program.stderr)
            .try_for_each(|stream| rustix::io::ioctl_fionbio(stream, true))?;
        Ok(program)
    }

    pub(super) fn send(&mut self, bytes: &[u8]) {
        self.unsent.extend(bytes);
    }

    pub(super) fn has_read(&self) -> bool {
        self.written_bytes > rustix::io::ioctl_fionread(&self.their_stdin).unwrap_or(0)
    }

    /// Does nothing until all that was sent has been written. Says whether the input is closed.
    pub(super) fn close_input(&mut self) -> bool {
        self.stdin.take_if(|_| self.unsent.is_empty());
        self.stdin.is_none()
    }

    /// Waits no longer than `patience` for the chance to write or read, and writes what it can.
    fn write_some(&mut self, patience: Duration) -> io::Result<()> {
        let writable = self
            .stdin
            .iter()
            .filter(|_| !self.unsent.is_empty())
            .map(|stdin| PollFd::new(stdin, PollFlags::OUT));
        let readable =
            self.stdout.iter().chain(&self.stderr).map(|stream| PollFd::new(stream, PollFlags::IN));
        let patience = Timespec::try_from(patience).unwrap_or_default();
        match rustix::event::poll(&mut writable.chain(readable).collect::<Vec<_>>(), Some(&patience)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let (unsent, _) = self.unsent.as_slices();
        match self.stdin.as_mut().filter(|_| !unsent.is_empty()).map(|stdin| stdin.write(unsent)) {
            Some(Ok(written)) => {
                self.unsent.drain(..written);
                self.written_bytes += written as u64;
            }
            Some(Err(error)) if !is_passing(&error) => self.stdin = None,
            _ => {}
        }
        self.received.drain(..std::mem::take(&mut self.read_from));
        Ok(())
    }

    /// Writes and reads what it can, waiting no longer than `patience` for the chance. Says whether
    /// there was so little that the program cannot be waiting for us.
    pub(super) fn exchange(&mut self, patience: Duration) -> io::Result<bool> {
        self.write_some(patience)?;
        if self.received.len() > LINE_BYTES_MAX {
            self.log.add(&std::mem::take(&mut self.received));
        }
        let mut buffer = [0; 16 << 10];
        let output = read_some(&mut self.stdout, &mut buffer);
        let is_trickle = output.len() < TRICKLE_BYTES;
        self.received.extend(output);
        let errors = read_some(&mut self.stderr, &mut buffer);
        self.log.add(errors);
        Ok(is_trickle && errors.len() < TRICKLE_BYTES && self.unsent.is_empty())
    }

    /// As [`Self::exchange`], for binary answers. Gives the number of bytes that have come and are not taken.
    pub(super) fn exchange_bytes(&mut self, patience: Duration) -> io::Result<usize> {
        self.write_some(patience)?;
        match self.stdout.as_ref().map(|stdout| stdout.take(PIPE_BYTES).read_to_end(&mut self.received)) {
            Some(Ok(1..)) => {}
            Some(Err(error)) if is_passing(&error) => {}
            _ => self.stdout = None,
        }
        self.log.add(read_some(&mut self.stderr, &mut [0; 16 << 10]));
        Ok(self.received.len())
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
        let last = (self.stdout.is_none() && !unread.is_empty()).then_some(unread.len());
        let length = unread.iter().position(|&byte| byte == b'\n').map(|newline| newline + 1).or(last)?;
        self.read_from += length;
        Some(String::from_utf8_lossy(&unread[..length]).into_owned())
    }

    /// How it ended, once it has and all its output is read.
    pub(super) fn ending(&mut self) -> Option<String> {
        let status =
            (self.stdout.is_none() && self.stderr.is_none()).then(|| self.guard.wait().ok()).flatten()?;
        let signal =
            status.code().and_then(|code| signal_hook::low_level::signal_name(code - guard::SIGNALLED));
        Some(match (status.code(), signal) {
            (Some(guard::NOT_STARTED), _) => "could not be started".to_owned(),
            (_, Some(signal)) => format!("was ended by {signal}"),
            (Some(code), _) => format!("exited with code {code}"),
            (None, _) => "was killed".to_owned(),
        })
    }

    /// The log, with any line that was never finished.
    pub(super) fn last_words(&mut self) -> String {
        self.log.add(&self.received[self.read_from..]);
        self.log.take()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if matches!(self.guard.try_wait(), Ok(None)) {
            rustix::process::kill_process(Pid::from_child(&self.guard), Signal::TERM).ok();
            drop(self.guard.wait());
        }
    }
}

pub(super) fn broken(error: io::Error) -> Failure {
    Failure::new(format!("cannot run the program: {error}"))
}

/// Our end and the program's. Most languages flush each line to a terminal, and not to a pipe.
fn terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&ours, FdFlags::CLOEXEC)?;
    pty::grantpt(&ours)?;
    pty::unlockpt(&ours)?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let theirs = rustix::fs::open(pty::ptsname(&ours, Vec::new())?, flags, Mode::empty())?;
    let mut settings = termios::tcgetattr(&theirs)?;
    settings.make_raw();
    termios::tcsetattr(&theirs, OptionalActions::Now, &settings)?;
    Ok((ours, theirs))
}

/// Closes the stream at its end, which a terminal tells with an error.
fn read_some<'a>(stream: &mut Option<File>, buffer: &'a mut [u8]) -> &'a [u8] {
    match stream.as_mut().map(|stream| stream.read(buffer)) {
        Some(Ok(length @ 1..)) => return &buffer[..length],
        Some(Err(error)) if is_passing(&error) => {}
        _ => *stream = None,
    }
    &[]
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
