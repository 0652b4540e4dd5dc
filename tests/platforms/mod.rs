//! Machines that are somebody's desk, a cluster's, or of another kind. `scripts/test-platforms` runs the ignored tests.

mod foreign;
mod manners;
mod one_answer;
mod services;
mod slurm;
mod windows;

/// The processes, of any parent, that have this in their command line.
fn processes_with(mark: &str) -> usize {
    let command_lines =
        std::fs::read_dir("/proc").unwrap().flatten().map(|it| std::fs::read(it.path().join("cmdline")));
    command_lines.flatten().filter(|line| String::from_utf8_lossy(line).contains(mark)).count()
}
