//! Runs one of the system's own programs, such as `systemctl` or `sbatch`.

use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

use crate::render::printable;

/// Gives what it printed. An error has what it complained of.
pub(crate) fn run(command: &mut Command) -> anyhow::Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {name}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let complaint = Vec::from_iter(complaint.lines().map(printable)).join("; ");
    ensure!(output.status.success(), "{name} failed ({}): {complaint}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
