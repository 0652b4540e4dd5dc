//! A program in a job object. Pipes cannot be polled here, so each of its three streams has a thread.

use std::fs::File;
use std::io::{self, PipeWriter, Read, Write};
use std::os::windows::io::OwnedHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, CREATE_SUSPENDED};

use super::job_object::JobObject;
use crate::{Ending, Start};

const PIECE_BYTES: usize = 64 << 10;
/// A program that prints without end must wait for us.
const PIECES_MAX: usize = 256;
const EXCHANGE_BYTES_MAX: usize = 256 << 10;
/// Its folder cannot be removed until all its processes have gone.
const END_LIMIT: Duration = Duration::from_secs(2);
const END_CHECK_INTERVAL: Duration = Duration::from_millis(2);

/// It ends when this is dropped, with all that it has started.
pub struct Guarded {
    job: JobObject,
    child: Child,
    input: Option<mpsc::Sender<Vec<u8>>>,
    has_read: Arc<AtomicBool>,
    pieces: mpsc::Receiver<Piece>,
    /// Lets [`Self::exchange`] wait when both streams have ended.
    _sender: mpsc::SyncSender<Piece>,
    has_output_ended: bool,
    have_errors_ended: bool,
}

/// An empty one is its stream's end.
enum Piece {
    Output(Vec<u8>),
    Errors(Vec<u8>),
}

impl Guarded {
    pub fn start(start: Start<'_>) -> io::Result<Self> {
        let job = JobObject::new(start.memory_mb, None)?;
        let (their_stdin, stdin) = io::pipe()?;
        let mut child = Command::new(find(&start)?)
            .args(start.arguments)
            .env_clear()
            .envs(start.variables)
            .current_dir(start.scratch)
            .stdin(their_stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // A console of its own keeps Ctrl-C in ours from failing chunks that a drain would finish.
            .creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW)
            .spawn()?;
        job.adopt(&child).inspect_err(|_| drop(child.kill()))?;

        let (sender, pieces) = mpsc::sync_channel(PIECES_MAX);
        keep_reading(child.stdout.take().expect("it is piped"), Piece::Output, sender.clone())?;
        keep_reading(child.stderr.take().expect("it is piped"), Piece::Errors, sender.clone())?;
        let has_read = Arc::<AtomicBool>::default();
        let input = Some(keep_writing(stdin, has_read.clone())?);
        Ok(Self {
            job,
            child,
            input,
            has_read,
            pieces,
            _sender: sender,
            has_output_ended: false,
            have_errors_ended: false,
        })
    }

    pub fn send(&mut self, bytes: &[u8]) {
        if let Some(input) = self.input.as_ref().filter(|_| !bytes.is_empty()) {
            drop(input.send(bytes.to_vec()));
        }
    }

    /// Nothing waits for an [`Self::exchange`] here.
    pub fn has_unsent(&self) -> bool {
        false
    }

    pub fn has_read(&self) -> bool {
        self.has_read.load(Ordering::Relaxed)
    }

    /// After all that was sent.
    pub fn close_input(&mut self) -> bool {
        self.input = None;
        true
    }

    /// Reads what it can, waiting no longer than `patience` for the chance.
    pub fn exchange(
        &mut self,
        patience: Duration,
        output: &mut Vec<u8>,
        errors: &mut Vec<u8>,
    ) -> io::Result<()> {
        if self.child.try_wait()?.is_some() {
            // What it has left running would keep the streams open.
            self.job.end_all();
        }
        let enough = output.len() + errors.len() + EXCHANGE_BYTES_MAX;
        let mut next = self.pieces.recv_timeout(patience).ok();
        while let Some(piece) = next {
            match piece {
                Piece::Output(bytes) if bytes.is_empty() => self.has_output_ended = true,
                Piece::Errors(bytes) if bytes.is_empty() => self.have_errors_ended = true,
                Piece::Output(bytes) => output.extend(bytes),
                Piece::Errors(bytes) => errors.extend(bytes),
            }
            next = if output.len() + errors.len() < enough { self.pieces.try_recv().ok() } else { None };
        }
        Ok(())
    }

    pub fn has_output_ended(&self) -> bool {
        self.has_output_ended
    }

    /// How it ended, once it has and all its output is read.
    pub fn ending(&mut self) -> Option<Ending> {
        let status =
            self.child.try_wait().ok()?.filter(|_| self.has_output_ended && self.have_errors_ended)?;
        Some(match status.code()? {
            code @ 0.. => Ending::Own(format!("exited with code {code}")),
            status => Ending::Own(format!("crashed with the status {status:#X}")),
        })
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        self.job.end_all();
        drop(self.child.wait());
        let ended_at = Instant::now();
        while !self.job.is_empty() && ended_at.elapsed() < END_LIMIT {
            thread::sleep(END_CHECK_INTERVAL);
        }
    }
}

/// As the program's own shell would. Windows alone knows no `.cmd`, and looks for a relative path from our folder.
fn find(start: &Start<'_>) -> io::Result<PathBuf> {
    // A virtual environment has only `python.exe`, and `python3.exe` is mostly a link to the Store.
    let program = if start.program == Path::new("python3") { Path::new("python") } else { start.program };
    let path =
        start.variables.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, path)| path);
    which::which_in(program, path, start.scratch).map_err(|_| {
        io::Error::other(format!("cannot start {}: there is no such program", program.display()))
    })
}

fn keep_reading(
    mut stream: impl Read + Send + 'static,
    piece: fn(Vec<u8>) -> Piece,
    pieces: mpsc::SyncSender<Piece>,
) -> io::Result<()> {
    let read = move || {
        let mut buffer = vec![0; PIECE_BYTES];
        loop {
            let length = stream.read(&mut buffer).unwrap_or(0);
            if pieces.send(piece(buffer[..length].to_vec())).is_err() || length == 0 {
                return;
            }
        }
    };
    thread::Builder::new().spawn(read).map(drop)
}

fn keep_writing(stdin: PipeWriter, has_read: Arc<AtomicBool>) -> io::Result<mpsc::Sender<Vec<u8>>> {
    let (input, sent) = mpsc::channel::<Vec<u8>>();
    let mut stdin = File::from(OwnedHandle::from(stdin));
    let write = move || {
        let Ok(first) = sent.recv() else { return Ok(()) };
        // Flushing a pipe waits until all in it is read, so one byte tells when the program starts to read.
        stdin.write_all(&first[..1])?;
        stdin.sync_all()?;
        has_read.store(true, Ordering::Relaxed);
        stdin.write_all(&first[1..])?;
        sent.into_iter().try_for_each(|bytes| stdin.write_all(&bytes))
    };
    thread::Builder::new().spawn(write).map(|_| input)
}
