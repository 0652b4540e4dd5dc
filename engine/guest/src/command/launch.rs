//! What it takes to start a model's program on this machine.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use muster_engine_core::{Failure, Host};
use tempfile::TempDir;

use super::program::Program;
use super::{Settings, environment, guard};

pub(super) struct Launch {
    pub(super) model: Settings,
    host: Host,
    guard_program: PathBuf,
    program: PathBuf,
}

impl Launch {
    pub(super) fn new(model: Settings, host: &Host) -> Result<Self, Failure> {
        let refusal = || Failure::new("this node does not run commands; start it with --allow-commands");
        let guard_program = host.guard_program.clone().ok_or_else(refusal)?;
        let program = find_program(&model, host).map_err(Failure::new)?;
        Ok(Self { model, host: host.clone(), guard_program, program })
    }

    /// A folder with a copy of the model's files.
    pub(super) fn scratch(&self) -> Result<TempDir, Failure> {
        let mut files = BTreeMap::new();
        for (path, hash) in self.model.file_hashes() {
            files.insert(path, self.host.artifact(hash)?);
        }
        write_files(&files).map_err(|error| {
            Failure::new(format!("cannot make a scratch copy of the model's files: {error}"))
        })
    }

    pub(super) fn start(&self, scratch: &Path) -> io::Result<Program> {
        let mut command = guard::command(&self.guard_program, scratch, self.model.memory_mb);
        command.arg(&self.program).args(&self.model.command[1..]);
        environment::apply(&mut command, scratch, self.model.env.as_ref());
        Program::start(command, self.model.blocks.is_some())
    }
}

/// A relative path that is none of the model's files, such as `.venv/bin/python`, is beside the job file.
/// Links are not followed, because an interpreter finds its environment by the path that it was given.
pub(super) fn find_program(model: &Settings, host: &Host) -> Result<PathBuf, String> {
    let word = &model.command[0];
    let path: PathBuf = Path::new(word).components().filter(|part| *part != Component::CurDir).collect();
    let is_shipped = model.files.iter().any(|set| set.hashes.contains_key(&*path.to_string_lossy()));
    if !word.contains('/') || path.is_absolute() || is_shipped {
        return Ok(word.into());
    }
    host.job_folder.as_ref().map(|folder| folder.join(path)).ok_or_else(|| {
        format!(
            "`{word}` is beside the job file and not among its `files`, so `muster run` finds it and a fleet's \
             nodes do not. List it in `files` if it can stand alone. A virtual environment cannot: make one on \
             each node, activate it before `muster node`, and name the program without a path"
        )
    })
}

fn write_files(files: &BTreeMap<&str, &[u8]>) -> io::Result<TempDir> {
    let scratch = tempfile::Builder::new().prefix("muster-model-").tempdir()?;
    for (path, bytes) in files {
        let path = scratch.path().join(path);
        path.parent().map(std::fs::create_dir_all).transpose()?;
        // Any of them may be the program.
        File::options().write(true).create(true).truncate(true).mode(0o700).open(path)?.write_all(bytes)?;
    }
    Ok(scratch)
}
