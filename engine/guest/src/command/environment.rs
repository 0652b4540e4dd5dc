//! The variables that a program gets.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use muster_engine_core::{Field, InputError};
use muster_system::{FIXED_VARIABLES, INHERITED_VARIABLES, SCRATCH_VARIABLES};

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
pub(super) fn variables(scratch: &Path, own: Option<&BTreeMap<String, String>>) -> Vec<(OsString, OsString)> {
    let inherited =
        INHERITED.iter().chain(INHERITED_VARIABLES).filter_map(|&name| Some((name, std::env::var_os(name)?)));
    let mut all = Vec::from_iter(inherited);
    all.extend(FIXED.iter().chain(FIXED_VARIABLES).map(|&(name, value)| (name, value.into())));
    all.extend(SCRATCH_VARIABLES.iter().map(|&name| (name, scratch.into())));
    all.extend(path_with_own_python().map(|path| ("PATH", path)));
    all.extend(own.into_iter().flatten().map(|(name, value)| (&**name, value.into())));
    all.into_iter().map(|(name, value)| (name.into(), value)).collect()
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
    [&INHERITED, INHERITED_VARIABLES, SCRATCH_VARIABLES].iter().any(|names| names.contains(&name))
        || FIXED.iter().chain(FIXED_VARIABLES).any(|(fixed, _)| *fixed == name)
}
