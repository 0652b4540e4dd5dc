//! Reads a job file from disk, with the files that it names, and points at its mistakes.

mod folder;
mod writing;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic};
use muster_engine::{
    Document, FileSource, Host, InputError, JOB_FILE_BYTES_MAX, JobFile, MODELS, Position, check_environment,
    combat, content_hash, tidy_path,
};
use muster_protocol::Hash;
use muster_protocol::source::Source;
use muster_source::Contents;
use serde_json::{Value, json};

use self::folder::Folder;
use self::folder::PACK_NAME;
pub(crate) use self::folder::read_past;
pub(crate) use self::writing::write_files;
use crate::args::Overrides;
use crate::error::BadInput;

/// Quoting a longer line would flood the terminal.
const QUOTED_LINE_BYTES_MAX: usize = 400;

pub(crate) struct Loaded {
    pub(crate) job: JobFile,
    pub(crate) host: Host,
    /// None if it has more files than a source may.
    pub(crate) source: Option<Source>,
    /// The contents of the source's files.
    pub(crate) included: Contents,
}

/// For a job that goes to a fleet.
pub(crate) fn load(path: &Path, overrides: &Overrides) -> Result<Loaded, BadInput> {
    load_for(local_host(), path, overrides)
}

fn load_for(host: Host, path: &Path, overrides: &Overrides) -> Result<Loaded, BadInput> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "standard input".to_owned() } else { path.display().to_string() };
    let bytes = if is_stdin {
        read_past(std::io::stdin(), JOB_FILE_BYTES_MAX)
    } else {
        File::open(path).and_then(|file| read_past(file, JOB_FILE_BYTES_MAX))
    };
    let bytes = bytes.map_err(|error| BadInput(format!("cannot read {name}: {error}")))?;
    if muster_receipt::is_archive(&bytes) {
        let advice = "`muster rerun` runs it, and `muster get` unpacks it";
        return Err(BadInput(format!("{name} is an archive and no job file; {advice}")));
    }
    let document = Document::decode(&bytes).map_err(|error| BadInput(format!("{name}: {error}")))?;
    let document = document.with_overrides(as_tree(overrides)).with_settings(&overrides.settings.set);

    let host = Host { allows_jit: true, ..host };
    let mut folder = Folder {
        path: folder_of(path).to_owned(),
        pack: overrides.pack.clone(),
        host,
        included: BTreeMap::new(),
    };
    let job =
        JobFile::read(&document, MODELS, &mut folder).map_err(|error| point_at(&name, &document, &error))?;
    // A file that `[artifacts]` lists was not asked for above, and may be on the sentinel alone.
    for (path, hash) in job.intent.artifacts() {
        if !folder.host.artifacts.contains_key(hash) {
            drop(folder.hash(path));
        }
    }
    let files =
        BTreeMap::from_iter(folder.included.iter().map(|(path, bytes)| (path.clone(), Hash::of(bytes))));
    let source = Source { file_name: file_name(path), text: document.text().to_owned(), files };
    let source = Some(source).filter(|source| source.files.len() <= Source::FILES_MAX);
    let included = folder.included.into_values().filter(|_| source.is_some());
    let included = included.map(|bytes| (content_hash(&bytes), bytes.into())).collect();
    let loaded = Loaded { job, host: folder.host, source, included };
    if loaded.missing_file().is_none() {
        loaded
            .job
            .intent
            .check_artifacts(&loaded.host)
            .map_err(|error| point_at(&name, &document, &error))?;
    }
    let variables = std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect();
    check_environment(&loaded.job.intent, &loaded.host, &variables)
        .map_err(|error| point_at(&name, &document, &error))?;
    Ok(loaded)
}

/// Empty for a pipe, and for a name that another machine might not take.
fn file_name(path: &Path) -> String {
    let name = path.extension().and(path.file_name()).map(|name| name.to_string_lossy().into_owned());
    name.filter(|name| tidy_path(name).is_ok_and(|tidy| tidy == *name)).unwrap_or_default()
}

fn folder_of(job_file: &Path) -> &Path {
    job_file.parent().unwrap_or(Path::new(""))
}

fn lossy(text: OsString) -> String {
    text.to_string_lossy().into_owned()
}

fn as_tree(overrides: &Overrides) -> Value {
    let mut tree = json!({ "model": { "kind": combat::COMBAT.name } });
    if let Some(strategy) = &overrides.strategy {
        tree["strategy"] = strategy.as_str().into();
    }
    if overrides.allow_unmodelled {
        tree["model"]["allow_unmodelled"] = true.into();
    }
    if overrides.pack.is_some() {
        tree["model"]["data"] = PACK_NAME.into();
    }
    for (key, value) in &overrides.keys {
        tree[key] = value.clone();
    }
    tree
}

/// As [`load`], for a job that is to run here.
pub(crate) fn load_whole(path: &Path, overrides: &Overrides) -> Result<Loaded, BadInput> {
    let job_folder = std::path::absolute(Path::new(".").join(folder_of(path))).ok();
    let loaded = load_for(Host { job_folder, ..local_host() }, path, overrides)?;
    match loaded.missing_file() {
        Some(file) => {
            Err(BadInput(format!("artifacts: {file:?} is missing, or does not have the listed hash")))
        }
        None => Ok(loaded),
    }
}

/// This machine, before it has any of a job's files.
pub(crate) fn local_host() -> Host {
    Host { guard_program: guard_program(), ..Host::default() }
}

/// This very binary, also after an upgrade has replaced its file.
pub(crate) fn guard_program() -> Option<PathBuf> {
    if cfg!(target_os = "linux") { Some("/proc/self/exe".into()) } else { std::env::current_exe().ok() }
}

impl Loaded {
    fn missing_file(&self) -> Option<&str> {
        let missing =
            self.job.intent.artifacts().iter().find(|(_, hash)| !self.host.artifacts.contains_key(*hash));
        missing.map(|(path, _)| path.as_str())
    }
}

pub(crate) fn point_at(name: &str, document: &Document, error: &InputError) -> BadInput {
    let message = crate::render::printable(&error.to_string());
    if let Some(setting) = document.setting_behind(error) {
        return BadInput(format!("--set {}: {message}", crate::render::printable(&setting.to_string())));
    }
    let Some((span, Position { line, column })) = document.locate(error).zip(document.position(error)) else {
        return BadInput(format!("{name}: {message}"));
    };
    let mut text = format!("{name}:{line}:{column}: {message}");
    let quoted = document.text().split('\n').nth(line - 1).unwrap_or_default();
    if quoted.len() <= QUOTED_LINE_BYTES_MAX
        && !quoted.contains(|c: char| muster_engine::disturbs_text(c) && c != '\t')
    {
        let on_line = document.text()[span.clone()].split('\n').next().unwrap_or_default().len();
        let diagnostic = MietteDiagnostic::new("").with_label(LabeledSpan::underline((span.start, on_line)));
        let report = miette::Report::new(diagnostic).with_source_code(document.text().to_owned());
        let theme = if console::colors_enabled_stderr() {
            GraphicalTheme::unicode()
        } else {
            GraphicalTheme::unicode_nocolor()
        };
        let mut drawing = String::new();
        if GraphicalReportHandler::new_themed(theme)
            .with_context_lines(1)
            .render_report(&mut drawing, &*report)
            .is_ok()
        {
            // Its first line is the empty message's.
            text += &format!("\n{}", drawing.split_once('\n').unwrap_or_default().1.trim_end());
        }
    }
    BadInput(text)
}
