//! What it takes to start a model's program on this machine.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf, is_separator};

use muster_engine_core::{Failure, Host, tidy_path};
use muster_system::{Guarded, Start};
use tempfile::TempDir;

use super::program::Program;
use super::{Settings, environment};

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
        let start = Start {
            guard_program: &self.guard_program,
            program: &self.program,
            arguments: &self.model.command[1..],
            variables: environment::variables(scratch, self.model.env.as_ref()),
            scratch,
            memory_mb: self.model.memory_mb,
            is_binary: self.model.blocks.is_some(),
        };
        Guarded::start(start).map(Program::new)
    }
}

/// A relative path that is none of the model's files, such as `.venv/bin/python`, is beside the job file.
/// Links are not followed, because an interpreter finds its environment by the path that it was given.
pub(super) fn find_program(model: &Settings, host: &Host) -> Result<PathBuf, String> {
    let word = &model.command[0];
    let path: PathBuf = Path::new(word).components().filter(|part| *part != Component::CurDir).collect();
    // Windows adds the ending by itself.
    let is_shipped = tidy_path(word).is_ok_and(|path| {
        ["", ".exe", ".cmd", ".bat"]
            .iter()
            .any(|ending| model.file_hashes().contains_key(&*format!("{path}{ending}")))
    });
    if !word.contains(is_separator) || path.has_root() || is_shipped {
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
        let mut file = muster_system::create_file(scratch.path(), path)?;
        // Any of them may be the program.
        muster_system::allow_running(&file)?;
        file.write_all(bytes)?;
    }
    Ok(scratch)
}
