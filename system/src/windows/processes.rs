//! Further `muster` processes, and limits on this one.

use std::env::ArgsOs;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

use windows_sys::Win32::Foundation::{ERROR_NOT_ENOUGH_QUOTA, STATUS_CONTROL_C_EXIT, STATUS_QUOTA_EXCEEDED};
use windows_sys::Win32::System::Threading::{
    BELOW_NORMAL_PRIORITY_CLASS, CREATE_NO_WINDOW, GetCurrentProcess, GetPriorityClass, IDLE_PRIORITY_CLASS,
    SetPriorityClass,
};

use super::job_object::JobObject;
use crate::Death;

/// A second `muster`, which learns from [`started_as`] what it is for.
pub fn own_process(program: &Path, name: &str) -> Command {
    let mut command = Command::new(program);
    // A console of its own keeps Ctrl-C in ours from failing chunks that a drain would finish.
    command.arg(name).creation_flags(CREATE_NO_WINDOW);
    command
}

/// Its further arguments, if it was.
pub fn started_as(name: &str) -> Option<ArgsOs> {
    let mut arguments = std::env::args_os();
    (arguments.nth(1)? == name).then_some(arguments)
}

pub fn limit_this_process(cpu_secs: u64, memory_mb: u64) {
    // This fails only inside a job object that allows no other.
    drop(JobObject::new(memory_mb, Some(cpu_secs)).and_then(JobObject::adopt_this_process));
}

pub fn death(status: ExitStatus) -> Death {
    match status.code() {
        Some(STATUS_CONTROL_C_EXIT) => Death::Stopped,
        Some(code) if code == STATUS_QUOTA_EXCEEDED || code == ERROR_NOT_ENOUGH_QUOTA as i32 => {
            Death::OutOfTime
        }
        _ => Death::Crashed,
    }
}

/// Windows allows them anyway.
pub fn allow_many_open_files() {}

/// Of the whole process. What it starts from then on has the same.
#[expect(unsafe_code)]
pub fn lower_priority() {
    // SAFETY: these take no pointers, and the process's handle is a constant.
    unsafe {
        if GetPriorityClass(GetCurrentProcess()) != IDLE_PRIORITY_CLASS {
            SetPriorityClass(GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS);
        }
    }
}

/// Its job objects end what it has started.
pub fn stop_this_process() {
    std::process::exit(STATUS_CONTROL_C_EXIT)
}
