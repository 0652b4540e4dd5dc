//! The part of this machine that a batch system has given us. Not all of them enforce it.

/// Slurm's, PBS's, Torque's, Grid Engine's and LSF's.
const CORE_VARIABLES: [&str; 6] =
    ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NCPUS", "PBS_NUM_PPN", "NSLOTS", "LSB_DJOB_NUMPROC"];

/// It is also no more than this process's affinity and its control group allow.
pub(crate) fn cores() -> u32 {
    let usable = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
    CORE_VARIABLES.into_iter().find_map(count).map_or(usable, |given| given.min(usable))
}

pub(crate) fn memory_mb() -> Option<u32> {
    count("SLURM_MEM_PER_NODE").or_else(|| count("SLURM_MEM_PER_CPU")?.checked_mul(cores()))
}

fn count(variable: &str) -> Option<u32> {
    std::env::var(variable).ok()?.parse().ok().filter(|&count| count > 0)
}
