//! What this node and all that it started use of the machine, and what everything else does.

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

#[derive(Default)]
pub(super) struct Usage {
    pub(super) own_memory_bytes: u64,
    /// Since the last measure, where 100 is all cores.
    pub(super) others_cpu_percent: f32,
}

pub(super) fn measure(system: &mut System) -> Usage {
    let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let processes = system.processes();
    let is_own = |process: &Process| {
        let line = std::iter::successors(Some(process), |process| processes.get(&process.parent()?));
        // Where ids are used again, parents can form a ring.
        line.take(processes.len()).any(|process| process.pid() == Pid::from_u32(std::process::id()))
    };
    let mut usage = Usage::default();
    // Windows books idle time on process 0.
    for process in processes.values().filter(|process| process.pid().as_u32() != 0) {
        if is_own(process) {
            usage.own_memory_bytes += process.memory();
        } else {
            usage.others_cpu_percent += process.cpu_usage() / system.cpus().len().max(1) as f32;
        }
    }
    usage
}
