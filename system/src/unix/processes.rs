//! Further `muster` processes, and limits on this one.

use std::env::ArgsOs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};

use rustix::process::{self, Resource, Rlimit, Signal};

use crate::Death;

/// What `nice` takes by default.
const LOW_PRIORITY: i32 = 10;

/// A second `muster`, which learns from [`started_as`] what it is for.
pub fn own_process(program: &Path, name: &str) -> Command {
    let mut command = Command::new(program);
    // A group of its own keeps Ctrl-C in a terminal from failing chunks that a drain would finish.
    command.arg0(name).process_group(0);
    command
}

/// Its further arguments, if it was.
pub fn started_as(name: &str) -> Option<ArgsOs> {
    let mut arguments = std::env::args_os();
    (arguments.next()? == name).then_some(arguments)
}

/// Only the soft limits, since the hard one on time would end the process by a signal that says nothing.
pub fn limit_this_process(cpu_secs: u64, memory_mb: u64) {
    for (resource, limit) in
        [(Resource::Cpu, cpu_secs), (Resource::Data, memory_mb << 20), (Resource::Core, 0)]
    {
        // This fails only where a stricter limit holds already, or the system has none.
        process::setrlimit(resource, Rlimit { current: Some(limit), ..process::getrlimit(resource) }).ok();
    }
}

/// Each connection takes one, and most systems start a process with room for 1,024.
pub fn allow_many_open_files() {
    let limit = process::getrlimit(Resource::Nofile);
    process::setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }).ok();
}

pub fn death(status: ExitStatus) -> Death {
    match status.signal().and_then(Signal::from_named_raw) {
        Some(Signal::TERM | Signal::INT | Signal::HUP) => Death::Stopped,
        Some(Signal::KILL) => Death::Killed,
        Some(Signal::XCPU) => Death::OutOfTime,
        _ => Death::Crashed,
    }
}

/// Of this thread on Linux, and of the whole process elsewhere. What it starts from then on has the same.
pub fn lower_priority() {
    if process::getpriority_process(None).is_ok_and(|priority| priority < LOW_PRIORITY) {
        process::setpriority_process(None, LOW_PRIORITY).ok();
    }
}

/// As SIGTERM from outside would.
pub fn stop_this_process() {
    process::kill_process(process::getpid(), Signal::TERM).ok();
}
