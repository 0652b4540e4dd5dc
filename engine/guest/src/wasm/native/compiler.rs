//! The compiler: a second `muster` process that turns one module into machine code.
//!
//! A small module can take hours or gigabytes to compile, and only a process can be limited and stopped.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, ExitCode, Output, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use muster_system::Death;

use super::runtime;
use crate::wasm::interface;

const NAME: &str = "muster-compiler";
/// Processor time, so that a busy machine fails no module that an idle one would compile.
const SECS_MAX: u64 = 300;
const MEMORY_MB_MAX: u64 = 2048;

/// The whole output of a compiler that succeeded. Nothing else can make one.
pub(super) struct MachineCode(Vec<u8>);

impl MachineCode {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }
}

#[derive(Clone)]
pub(super) enum CompileError {
    TooSlow,
    TooHungry,
    Other(String),
}

impl std::fmt::Display for CompileError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const ADVICE: &str = "split its largest functions, or build it with optimisation";
        match self {
            Self::TooSlow => {
                write!(formatter, "compiling it takes more than {SECS_MAX} s of processor time; {ADVICE}")
            }
            Self::TooHungry => {
                write!(formatter, "compiling it takes more than {MEMORY_MB_MAX} MiB of memory; {ADVICE}")
            }
            Self::Other(reason) => formatter.write_str(reason),
        }
    }
}

/// A running compiler, which ends when this is dropped.
pub(super) struct Compiler {
    /// The compiler exits once its input closes, so it does not outlive a node that is killed either.
    _input: ChildStdin,
    ended: Receiver<io::Result<Output>>,
}

impl Compiler {
    pub(super) fn start(muster_program: &Path, module: &[u8]) -> io::Result<Self> {
        let mut command = muster_system::own_process(muster_program, NAME);
        command.arg(module.len().to_string());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut input = child.stdin.take().expect("it is piped");
        let (sender, ended) = mpsc::channel();
        let wait = move || drop(sender.send(child.wait_with_output()));
        std::thread::Builder::new().name("wasm compiler".to_owned()).spawn(wait)?;
        // If it has died already, its output says why.
        drop(input.write_all(module));
        Ok(Self { _input: input, ended })
    }

    /// None if it is still at work after `limit`.
    pub(super) fn wait(&self, limit: Duration) -> Option<Result<MachineCode, CompileError>> {
        match self.ended.recv_timeout(limit) {
            Ok(Ok(output)) => Some(outcome(output)),
            Ok(Err(error)) => Some(Err(CompileError::Other(format!("cannot read the compiler: {error}")))),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(CompileError::Other("lost the compiler".to_owned())))
            }
        }
    }
}

fn outcome(output: Output) -> Result<MachineCode, CompileError> {
    if output.status.success() {
        return Ok(MachineCode(output.stdout));
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(if muster_system::death(output.status) == Death::OutOfTime {
        CompileError::TooSlow
    } else if said.starts_with("memory allocation of") || said.starts_with("out of memory") {
        CompileError::TooHungry
    } else if said.is_empty() {
        CompileError::Other(format!("the compiler ended with {}", output.status))
    } else {
        CompileError::Other(said.trim().to_owned())
    })
}

/// If this process was started as a compiler, it does that work and gives the exit code.
pub(crate) fn compile_if_asked() -> Option<ExitCode> {
    let length = muster_system::started_as(NAME)?.next().as_deref().and_then(OsStr::to_str)?.parse().ok()?;
    Some(match compile(length) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    })
}

fn compile(length: usize) -> wasmtime::Result<()> {
    muster_system::limit_this_process(SECS_MAX, MEMORY_MB_MAX);

    let mut module = vec![0; length];
    io::stdin().read_exact(&mut module)?;
    std::thread::Builder::new().spawn(|| {
        drop(io::copy(&mut io::stdin(), &mut io::sink()));
        std::process::exit(1)
    })?;
    interface::check_whole(&module).map_err(wasmtime::Error::msg)?;
    let code = runtime::new_engine()?.precompile_module(&module)?;
    io::stdout().write_all(&code)?;
    Ok(io::stdout().flush()?)
}
