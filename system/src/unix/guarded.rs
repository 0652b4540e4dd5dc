//! A program under its guard, and its three streams, served from one thread so that none can block another.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::OwnedFd;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, FdFlags};
use rustix::process::{Pid, Signal};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

use super::{death, guard};
use crate::{Death, Ending, Start};

/// Two columns of a usual block pass without a switch of processes.
const PIPE_BYTES: u64 = 256 << 10;

/// It ends when this is dropped, with all that it has started.
pub struct Guarded {
    guard: Child,
    is_binary: bool,
    stdin: Option<PipeWriter>,
    /// Never read. It shows how much the program has yet to take.
    their_stdin: PipeReader,
    stdout: Option<File>,
    stderr: Option<File>,
    unsent: VecDeque<u8>,
    written_bytes: u64,
}

impl Guarded {
    pub fn start(start: Start<'_>) -> io::Result<Self> {
        let is_binary = start.is_binary;
        let pipe = || io::pipe().map(|(ours, theirs)| (ours.into(), theirs.into()));
        // A terminal is too slow for binary answers.
        let (stdout, their_stdout) = if is_binary { pipe()? } else { terminal().or_else(|_| pipe())? };
        let (their_stdin, stdin) = io::pipe()?;
        #[cfg(target_os = "linux")]
        if is_binary {
            // This fails where a user has many large pipes, and small ones work too.
            let size = || nix::fcntl::FcntlArg::F_SETPIPE_SZ(PIPE_BYTES as i32);
            nix::fcntl::fcntl(&stdin, size()).and(nix::fcntl::fcntl(&stdout, size())).ok();
        }
        let mut command = guard::command(start);
        command.stdin(their_stdin.try_clone()?).stdout(their_stdout).stderr(Stdio::piped());
        let mut guard = command.spawn()?;
        let program = Self {
            is_binary,
            stdin: Some(stdin),
            their_stdin,
            stdout: Some(stdout.into()),
            stderr: guard.stderr.take().map(|pipe| OwnedFd::from(pipe).into()),
            guard,
            unsent: VecDeque::new(),
            written_bytes: 0,
        };
        program.stdin.iter().try_for_each(|stdin| rustix::io::ioctl_fionbio(stdin, true))?;
        let mut outputs = program.stdout.iter().chain(&program.stderr);
        outputs.try_for_each(|stream| rustix::io::ioctl_fionbio(stream, true))?;
        Ok(program)
    }

    pub fn send(&mut self, bytes: &[u8]) {
        self.unsent.extend(bytes);
    }

    /// Some of what was sent waits for an [`Self::exchange`].
    pub fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }

    pub fn has_read(&self) -> bool {
        self.written_bytes > rustix::io::ioctl_fionread(&self.their_stdin).unwrap_or(0)
    }

    /// Does nothing until all that was sent has been written. Says whether the input is closed.
    pub fn close_input(&mut self) -> bool {
        self.stdin.take_if(|_| self.unsent.is_empty());
        self.stdin.is_none()
    }

    /// Writes and reads what it can, waiting no longer than `patience` for the chance.
    pub fn exchange(
        &mut self,
        patience: Duration,
        output: &mut Vec<u8>,
        errors: &mut Vec<u8>,
    ) -> io::Result<()> {
        self.wait(patience)?;
        self.write_some();
        if self.is_binary {
            read_much(&mut self.stdout, output);
        } else {
            read_some(&mut self.stdout, output);
        }
        read_some(&mut self.stderr, errors);
        Ok(())
    }

    pub fn has_output_ended(&self) -> bool {
        self.stdout.is_none()
    }

    /// How it ended, once it has and all its output is read.
    pub fn ending(&mut self) -> Option<Ending> {
        let status =
            (self.stdout.is_none() && self.stderr.is_none()).then(|| self.guard.wait().ok()).flatten()?;
        let signal =
            status.code().and_then(|code| signal_hook::low_level::signal_name(code - guard::SIGNALLED));
        Some(Ending::Own(match (status.code(), signal) {
            _ if death(status) == Death::Stopped => return Some(Ending::Stopped),
            (Some(guard::NOT_STARTED), _) => "could not be started".to_owned(),
            (_, Some(signal)) => format!("was ended by {signal}"),
            (Some(code), _) => format!("exited with code {code}"),
            (None, _) => "was killed".to_owned(),
        }))
    }

    fn wait(&self, patience: Duration) -> io::Result<()> {
        let writable =
            self.stdin.iter().filter(|_| self.has_unsent()).map(|stdin| PollFd::new(stdin, PollFlags::OUT));
        let readable =
            self.stdout.iter().chain(&self.stderr).map(|stream| PollFd::new(stream, PollFlags::IN));
        let patience = Timespec::try_from(patience).unwrap_or_default();
        match rustix::event::poll(&mut writable.chain(readable).collect::<Vec<_>>(), Some(&patience)) {
            Ok(_) | Err(Errno::INTR) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    fn write_some(&mut self) {
        let (unsent, _) = self.unsent.as_slices();
        match self.stdin.as_mut().filter(|_| !unsent.is_empty()).map(|stdin| stdin.write(unsent)) {
            Some(Ok(written)) => {
                self.unsent.drain(..written);
                self.written_bytes += written as u64;
            }
            Some(Err(error)) if !is_passing(&error) => self.stdin = None,
            _ => {}
        }
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        if matches!(self.guard.try_wait(), Ok(None)) {
            rustix::process::kill_process(Pid::from_child(&self.guard), Signal::TERM).ok();
            drop(self.guard.wait());
        }
    }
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
fn read_some(stream: &mut Option<File>, bytes: &mut Vec<u8>) {
    let mut buffer = [0; 16 << 10];
    match stream.as_mut().map(|stream| stream.read(&mut buffer)) {
        Some(Ok(length @ 1..)) => bytes.extend(&buffer[..length]),
        Some(Err(error)) if is_passing(&error) => {}
        _ => *stream = None,
    }
}

fn read_much(stream: &mut Option<File>, bytes: &mut Vec<u8>) {
    match stream.as_ref().map(|stream| stream.take(PIPE_BYTES).read_to_end(bytes)) {
        Some(Ok(1..)) => {}
        Some(Err(error)) if is_passing(&error) => {}
        _ => *stream = None,
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
