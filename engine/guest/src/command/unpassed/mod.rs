//! Finds variables that the user has set and the program reads, but would not get.
//!
//! Passing them on would make a result depend on more than its intent, and send secrets to a fleet. So the
//! job is refused until its `env` says what the program is to get.

mod reads;

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use muster_engine_core::{ARTIFACT_BYTES_MAX, Host, InputError, Intent};

use self::reads::{Source, Sources};
use super::{CommandModel, environment};

/// Shells and desktops set these for everyone. They are no setting of a model's.
const SESSION: [&str; 18] = [
    "_",
    "USER",
    "LOGNAME",
    "USERNAME",
    "HOSTNAME",
    "SHELL",
    "SHLVL",
    "PWD",
    "OLDPWD",
    "DISPLAY",
    "EDITOR",
    "PAGER",
    "COLORTERM",
    "COLUMNS",
    "LINES",
    "LANGUAGE",
    "TMP",
    "TEMP",
];
const SESSION_PREFIXES: [&str; 5] = ["MUSTER_", "LC_", "XDG_", "SSH_", "TERM_"];

/// `variables` are those of the user's shell. No value of theirs goes anywhere, not even into the error.
pub fn check_environment(
    intent: &Intent,
    host: &Host,
    variables: &BTreeMap<String, String>,
) -> Result<(), InputError> {
    let models = intent.models().into_iter().filter_map(|model| (model as &dyn Any).downcast_ref());
    let models: Vec<&CommandModel> = models.collect();
    let Some(baseline) = models.first() else { return Ok(()) };
    let names: Vec<&str> = variables.keys().map(String::as_str).filter(|name| is_setting(name)).collect();

    // Variants are there to differ, so only the baseline can contradict the shell.
    let in_job = |name: &str| baseline.settings.env.as_ref()?.get(name);
    if let Some(name) =
        names.iter().find(|name| in_job(name).is_some_and(|own| !is_same(own, &variables[**name])))
    {
        let message = format!(
            "{name} has another value in this shell, and the program would get the job's; \
             change it here, or unset it there"
        );
        return Err(InputError::new(message).under(&["model", "env", name]));
    }

    // A sweep has thousands of models with the same sources.
    let mut known = BTreeMap::new();
    for model in &models {
        let code_words = model.settings.command.iter().filter(|word| word.parse::<f64>().is_err());
        let key = (model.settings.file_hashes(), Vec::from_iter(code_words));
        let read: &BTreeSet<_> = known.entry(key).or_insert_with(|| names_read(model, host, &names));
        let is_passed = |name: &str| model.settings.env.as_ref().is_some_and(|env| env.contains_key(name));
        let unpassed: Vec<&str> = read.iter().copied().filter(|name| !is_passed(name)).collect();
        if !unpassed.is_empty() {
            return Err(refusal(&unpassed));
        }
    }
    Ok(())
}

fn is_setting(name: &str) -> bool {
    let is_session =
        SESSION.contains(&name) || SESSION_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    !is_session && !environment::is_provided(name)
}

fn is_same(own: &str, shells: &str) -> bool {
    own == shells || own.parse::<f64>().is_ok_and(|number| shells.parse() == Ok(number))
}

fn refusal(names: &[&str]) -> InputError {
    let entries = Vec::from_iter(names.iter().map(|name| format!("{name} = \"…\""))).join(", ");
    let message = format!(
        "the program reads {}, which this shell sets, but a program gets only the variables that its job names. \
         Add `env = {{ {entries} }}` to [model], which makes it a part of the job and sends it to any node; \
         or, for the program's default, run `unset {}` first",
        names.join(" and "),
        names.join(" "),
    );
    InputError::new(message).under(&["model", "command"])
}

fn names_read<'a>(model: &CommandModel, host: &Host, names: &[&'a str]) -> BTreeSet<&'a str> {
    let mut sources = vec![Source::new("", model.settings.command.join("\n").as_bytes())];
    for (path, hash) in model.settings.file_hashes() {
        sources.extend(host.artifact(hash).ok().map(|bytes| Source::new(path, bytes)));
    }
    for (position, word) in model.settings.command.iter().enumerate() {
        sources.extend(unshipped(word, position == 0, host).map(|bytes| Source::new(word, &bytes)));
    }
    let own_words = model.settings.inputs.iter().chain(model.settings.outputs.names()).map(String::as_str);
    let sources = Sources::new(sources, own_words.collect());
    names.iter().copied().filter(|name| sources.read(name)).collect()
}

/// A script that the command names by its path on this machine. What an interpreter reads is its own affair.
fn unshipped(word: &str, is_program: bool, host: &Host) -> Option<Vec<u8>> {
    let path = Path::new(word);
    let is_installed = path.parent()?.ends_with("bin") || path.parent()?.ends_with("shims");
    let path = match &host.job_folder {
        _ if is_program && is_installed => return None,
        Some(folder) if is_program && word.contains('/') => folder.join(path),
        _ => path.is_absolute().then(|| path.to_owned())?,
    };
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= ARTIFACT_BYTES_MAX as u64)?;
    std::fs::read(path).ok()
}
