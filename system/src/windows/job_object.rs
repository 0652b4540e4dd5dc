//! Holds a process and all that it starts. They end once its handle closes, however this process dies.
#![expect(unsafe_code)]

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::Child;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOB_OBJECT_LIMIT_PROCESS_MEMORY, JOB_OBJECT_LIMIT_PROCESS_TIME,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;
use windows_sys::core::BOOL;

const TICKS_PER_SEC: u64 = 10_000_000;

// The standard library does not give a child's thread, which `ResumeThread` would take.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

pub(super) struct JobObject(OwnedHandle);

impl JobObject {
    /// The limits are for each process.
    pub(super) fn new(memory_mb: u64, cpu_secs: Option<u64>) -> io::Result<Self> {
        // SAFETY: both pointers may be null, and the handle is a new one that nobody else owns.
        let handle = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = Self(handle.try_into().map_err(|_| io::Error::last_os_error())?);

        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
            ProcessMemoryLimit: usize::try_from(memory_mb << 20).unwrap_or(usize::MAX),
            ..Default::default()
        };
        let basic = &mut limits.BasicLimitInformation;
        // A crash must not wait for somebody to close its dialog.
        basic.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | JOB_OBJECT_LIMIT_PROCESS_MEMORY
            | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        if let Some(secs) = cpu_secs {
            basic.LimitFlags |= JOB_OBJECT_LIMIT_PROCESS_TIME;
            basic.PerProcessUserTimeLimit = (secs * TICKS_PER_SEC) as i64;
        }
        let class = JobObjectExtendedLimitInformation;
        let size = size_of_val(&limits) as u32;
        // SAFETY: `limits` is that class's structure, and outlives the call.
        succeeded(unsafe { SetInformationJobObject(job.handle(), class, (&raw const limits).cast(), size) })?;
        Ok(job)
    }

    /// For a child that was started suspended, so that nothing of it has run outside.
    pub(super) fn adopt(&self, child: &Child) -> io::Result<()> {
        // SAFETY: both handles stay open while they are borrowed.
        succeeded(unsafe { AssignProcessToJobObject(self.handle(), child.as_raw_handle()) })?;
        // SAFETY: as above.
        match unsafe { NtResumeProcess(child.as_raw_handle()) } {
            0.. => Ok(()),
            status => Err(io::Error::other(format!("cannot resume it: status {status:#X}"))),
        }
    }

    /// For as long as it runs.
    pub(super) fn adopt_this_process(self) -> io::Result<()> {
        // SAFETY: the job's handle is open, and the process's is a constant.
        succeeded(unsafe { AssignProcessToJobObject(self.handle(), GetCurrentProcess()) })?;
        std::mem::forget(self);
        Ok(())
    }

    /// They may take a moment to go.
    pub(super) fn end_all(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.handle(), 1) };
    }

    pub(super) fn is_empty(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let class = JobObjectBasicAccountingInformation;
        let size = size_of_val(&counts) as u32;
        // SAFETY: `counts` is that class's structure, and the last pointer may be null.
        unsafe {
            QueryInformationJobObject(self.handle(), class, (&raw mut counts).cast(), size, null_mut())
        };
        counts.ActiveProcesses == 0
    }

    fn handle(&self) -> HANDLE {
        self.0.as_raw_handle()
    }
}

fn succeeded(answer: BOOL) -> io::Result<()> {
    if answer == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
