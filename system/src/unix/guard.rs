//! The guard: a second `muster` process between a node and a user's program.
//!
//! It outlives the node, however that dies, just long enough to end the program and all that the
//! program started. It also sets the memory limit, which a child can only inherit.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode};
use std::time::Duration;

use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::{death, own_process, started_as};
use crate::{Death, Start};

const NAME: &str = "muster-guard";
const PARENT_CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// A batch system or a shutdown signals every process, one after another, and the program may come first.
const SIGNAL_SPREAD: Duration = Duration::from_millis(500);
/// As a shell does, the guard reports death by a signal as this plus the signal's number.
pub(super) const SIGNALLED: i32 = 128;
pub(super) const NOT_STARTED: i32 = 127;

/// The guard removes the scratch folder if this process dies.
pub(super) fn command(start: Start<'_>) -> Command {
    let mut command = own_process(start.guard_program, NAME);
    command.arg(std::process::id().to_string()).arg(start.memory_mb.to_string()).arg(start.scratch);
    command.arg(start.program).args(start.arguments);
    command.current_dir(start.scratch).env_clear().envs(start.variables);
    command
}

/// If this process was started as a guard, it does that work and gives the exit code.
pub fn guard_if_asked() -> Option<ExitCode> {
    let mut arguments = started_as(NAME)?;
    let parent = Pid::from_raw(arguments.next()?.to_str()?.parse().ok()?);
    let memory_mb = arguments.next()?.to_str()?.parse().ok()?;
    let scratch = arguments.next()?;
    let program = arguments.next()?;
    let code = guard(parent, memory_mb, Command::new(&program).args(arguments)).unwrap_or_else(|error| {
        eprintln!("cannot start {}: {error}", program.display());
        Some(NOT_STARTED)
    });
    if process::getppid() != parent {
        drop(std::fs::remove_dir_all(scratch));
    }
    if code.is_none() {
        // Any code could be the program's own.
        drop(signal_hook::low_level::emulate_default_handler(SIGTERM));
    }
    Some(ExitCode::from(code? as u8))
}

/// None if it was asked to stop.
fn guard(parent: Option<Pid>, memory_mb: u64, command: &mut Command) -> io::Result<Option<i32>> {
    let mut signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGTERM])?;
    let stop = signals.handle();
    std::thread::spawn(move || {
        while process::getppid() == parent {
            std::thread::sleep(PARENT_CHECK_INTERVAL);
        }
        stop.close();
    });
    // Orphans then become our children, so none escapes by leaving its process group. Emulators lack this.
    #[cfg(target_os = "linux")]
    process::set_child_subreaper(Some(process::getpid())).ok();
    for (resource, limit) in [(Resource::Data, memory_mb << 20), (Resource::Core, 0)] {
        // This fails only where a stricter limit holds already, or the system has none.
        process::setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) }).ok();
    }

    let mut child = command.process_group(0).spawn()?;
    let mut is_stopped = false;
    for signal in &mut signals {
        is_stopped = signal != SIGCHLD;
        if is_stopped || child.try_wait()?.is_some() {
            break;
        }
    }
    process::kill_process_group(Pid::from_child(&child), Signal::KILL).ok();
    child.kill()?;
    let status = child.wait()?;
    end_orphans();
    if !is_stopped && death(status) == Death::Stopped {
        std::thread::sleep(SIGNAL_SPREAD);
    }
    is_stopped |= signals.pending().any(|signal| signal != SIGCHLD);
    Ok((!is_stopped).then(|| status.code().unwrap_or_else(|| SIGNALLED + status.signal().unwrap_or(0))))
}

/// Each one that ends may leave us its own children, so this goes on until there are none.
fn end_orphans() {
    while process::wait(process::WaitOptions::NOHANG).is_ok() {
        for orphan in children() {
            process::kill_process(orphan, Signal::KILL).ok();
            process::waitpid(Some(orphan), process::WaitOptions::empty()).ok();
        }
    }
}

fn children() -> Vec<Pid> {
    let ours = std::process::id().to_string();
    let child = |entry: std::fs::DirEntry| {
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // After the name, which may hold anything, come the state and the parent.
        String::from_utf8_lossy(&stat)
            .rsplit_once(") ")?
            .1
            .split(' ')
            .nth(1)
            .filter(|parent| *parent == ours)?;
        Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
