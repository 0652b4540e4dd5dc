//! The variables that a program gets.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use muster_engine_core::{Field, InputError};

/// Numbers are allowed so that a sweep can vary an argument or a variable.
pub(super) fn word(field: Field<'_>) -> Result<String, InputError> {
    let word =
        field.number().map(|number| number.to_string()).or_else(|_| field.text().map(str::to_owned))?;
    if word.contains('\0') { Err(field.error("a program cannot be given a NUL")) } else { Ok(word) }
}

/// What a program needs to find its tools. Nothing else is passed on, so no token is.
const INHERITED: [&str; 12] = [
    "PATH",
    "HOME",
    "LANG",
    "LC_ALL",
    "TZ",
    "LD_LIBRARY_PATH",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "PYTHONPATH",
    "PYENV_VERSION",
    "JAVA_HOME",
    "R_HOME",
];
/// A slot is one core; hash order and colours would only make answers differ.
const FIXED: [(&str, &str); 6] = [
    ("OMP_NUM_THREADS", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
    ("MKL_NUM_THREADS", "1"),
    ("PYTHONHASHSEED", "0"),
    ("NO_COLOR", "1"),
    ("TERM", "dumb"),
];

const SCRATCH: &str = "TMPDIR";

/// Reads `[model] env`.
pub(super) fn read(table: Field<'_>) -> Result<BTreeMap<String, String>, InputError> {
    let read_entry = |(name, field): (&str, Field<'_>)| {
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(field.key_error("a variable's name cannot be empty, or hold `=` or a NUL"));
        }
        let value = field.flag().map(|flag| flag.to_string()).or_else(|_| word(field))?;
        Ok((name.to_owned(), value))
    };
    table.open_table()?.entries().map(read_entry).collect()
}

/// The job's own variables go last, so that they win.
pub(super) fn apply(command: &mut Command, scratch: &Path, own: Option<&BTreeMap<String, String>>) {
    let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(inherited).envs(FIXED).env(SCRATCH, scratch);
    command.envs(path_with_own_python().map(|path| ("PATH", path))).envs(own.into_iter().flatten());
}

/// If Muster was installed into a virtual environment, that goes last on the path, even if nobody activated it.
fn path_with_own_python() -> Option<OsString> {
    let binary = std::env::current_exe().ok()?;
    let folder = binary.parent().filter(|folder| folder.with_file_name("pyvenv.cfg").exists())?;
    let path = std::env::var_os("PATH")?;
    std::env::join_paths(std::env::split_paths(&path).chain([folder.to_owned()])).ok()
}

/// Whether Muster decides this variable's value where the job does not.
pub(super) fn is_provided(name: &str) -> bool {
    name == SCRATCH || INHERITED.contains(&name) || FIXED.iter().any(|(fixed, _)| *fixed == name)
}
