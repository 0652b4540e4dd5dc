//! A request that got no answer, and what to tell the user about it.

use muster_engine_core::{Failure, Halt};

/// How Python, R, Node, Ruby, Perl, Julia, Java and the loader say that code is missing.
const MISSING_MODULE: [&str; 9] = [
    "No module named",
    "there is no package called",
    "Cannot find module",
    "Cannot find package",
    "cannot load such file",
    "Can't locate",
    "not found in current path",
    "ClassNotFoundException",
    "error while loading shared libraries",
];
const MISSING_FILE: [&str; 2] = ["No such file or directory", "ENOENT"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// It ended or hung before it read anything, so no request is to blame.
    Start,
    Crash,
    Hang,
    Malformed,
}

#[derive(Debug)]
pub(super) struct Mishap {
    pub(super) cause: Cause,
    /// The same for a request however it is run, since a result may tally it.
    pub(super) message: String,
    pub(super) log: String,
    /// The program had answered nothing, so no earlier request can be the cause.
    pub(super) was_first: bool,
}

impl Mishap {
    pub(super) fn into_failure(self, iteration: Option<u64>) -> Failure {
        Failure { iteration, log: self.log, ..Failure::new(self.message) }
    }
}

/// Adds what to do if the log tells of something that is missing. It is likely beside the job file.
pub(super) fn with_advice(halt: Halt) -> Halt {
    let Halt::Failed(mut failure) = halt else { return halt };
    let last_line_with = |signs: &[&str]| {
        let mut lines = failure.log.lines().filter(|line| !line.starts_with("cannot start "));
        lines.rfind(|line| signs.iter().any(|sign| line.contains(sign))).map(str::trim)
    };
    const SCRATCH: &str = "The program runs in a copy of `files` alone, which takes folders and globs";
    if let Some(line) = last_line_with(&MISSING_MODULE) {
        failure.message += &format!(
            ". A module is missing ({line:.120}). {SCRATCH}: list the module there if it is yours, \
             or else install it on each machine"
        );
    } else if let Some(line) = last_line_with(&MISSING_FILE) {
        failure.message += &format!(". A file is missing ({line:.160}). {SCRATCH}: list the file there");
    }
    failure.into()
}
