//! Our nodes in Slurm's queue. Their names alone say that they are ours, so a restart finds them again.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::rule::Allocation;
use crate::tool;

pub(super) struct Queue {
    /// Each node's name is this and its number.
    pub(super) prefix: String,
    /// For sbatch. Of two that clash, the later counts.
    pub(super) arguments: Vec<OsString>,
}

impl Queue {
    /// Oldest first.
    pub(super) fn list(&self) -> anyhow::Result<Vec<Allocation>> {
        let listed = tool::run(slurm("squeue").args([
            "--me",
            "--all",
            "--noheader",
            "--sort=i",
            "--format=%i %T %j",
        ]))?;
        let read = |line: &str| {
            let [id, state, name] = Vec::from_iter(line.split(' '))[..] else { return None };
            let number = name.strip_prefix(&self.prefix)?.parse().ok()?;
            Some(Allocation { id: id.to_owned(), number, is_pending: state == "PENDING" })
        };
        Ok(listed.lines().filter_map(read).collect())
    }

    /// Asks whether Slurm would take such a node.
    pub(super) fn try_out(&self, folder: &Path) -> anyhow::Result<()> {
        tool::run(self.sbatch(folder).args(["--test-only", "--wrap=true"])).map(drop)
    }

    /// Gives Slurm's id for it. `words` are the node's command.
    pub(super) fn submit(&self, number: u32, folder: &Path, words: &[String]) -> anyhow::Result<String> {
        let mut sbatch = self.sbatch(folder);
        sbatch.args(["--parsable", &format!("--job-name={}{number}", self.prefix)]);
        sbatch.arg(format!("--wrap=exec {}", shlex::try_join(words.iter().map(String::as_str))?));
        Ok(tool::run(&mut sbatch)?.trim().to_owned())
    }

    fn sbatch(&self, folder: &Path) -> Command {
        let mut sbatch = slurm("sbatch");
        sbatch.current_dir(folder).args(["--nodes=1", "--ntasks=1", "--no-requeue", "--output=slurm.log"]);
        sbatch.args(&self.arguments);
        sbatch
    }

    /// Those that run get SIGTERM, and so hand in what they have.
    pub(super) fn cancel(&self, nodes: &[Allocation]) -> anyhow::Result<()> {
        if !nodes.is_empty() {
            tool::run(slurm("scancel").args(nodes.iter().map(|node| &node.id)))?;
        }
        Ok(())
    }
}

/// sbatch hands its environment to the job, and the user's token is not for nodes. The others' would filter ours out.
fn slurm(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if ["MUSTER_", "SQUEUE_", "SCANCEL_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix))
        {
            command.env_remove(name);
        }
    }
    command
}
