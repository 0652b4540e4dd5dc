//! Reads an archive, from a file or from a fleet.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::Path;

use anyhow::anyhow;
use muster_engine::{MODELS, Planner};
use muster_protocol::JobId;
use muster_protocol::source::RestoredJob;
use muster_receipt::{Checked, Error, Header, Verifier};
use muster_source::{Contents, StoredJob, check_paths};

use super::fetch::download;
use crate::client::Client;
use crate::error::BadInput;
use crate::job_file::read_past;
use crate::render::printable;

pub(super) const PRUNED: &str = "the fleet had pruned this job's reports, so only `muster verify --recompute all` can check these figures";
const FIRST_RELEASE: &str =
    "release 0.1 made these intervals, quantiles and ranks by a method that can be wrong; rerun the job";
const FLAGGED: &str = "some reports come from a node that has since failed an audit; do not rely on them";

pub(super) type Reader = Verifier<Box<dyn BufRead + Send>>;

/// One that has been read to its end, and holds.
pub(crate) struct Archive {
    pub(crate) header: Header,
    /// As `muster run --json` prints it.
    pub(crate) result: String,
    /// The one that gave the result, if the archive has what that takes.
    pub(super) planner: Option<Box<Planner>>,
}

/// The job in an archive.
pub(super) struct Unpacked {
    pub(super) job: RestoredJob,
    pub(super) contents: Contents,
}

/// A pipe is never taken for one, since looking would use its bytes up.
pub(crate) fn is_archive(path: &Path) -> bool {
    let start = || File::open(path).and_then(|file| read_past(file, 256));
    path.is_file() && start().is_ok_and(|start| muster_receipt::is_archive(&start))
}

/// `-` is standard input.
pub(super) fn open(path: &Path) -> Result<Reader, Error> {
    let source: Box<dyn BufRead + Send> = match path == Path::new("-") {
        true => Box::new(BufReader::new(std::io::stdin())),
        false => Box::new(BufReader::new(File::open(path)?)),
    };
    Verifier::open(source, MODELS)
}

pub(super) fn explain(path: &Path, error: &Error) -> anyhow::Error {
    let name = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
    let message = printable(&error.to_string());
    match error {
        Error::Io(_) => BadInput(format!("cannot read {name}: {message}")).into(),
        Error::Unreadable(_) => BadInput(format!("{name}: {message}")).into(),
        Error::Flawed(_) => anyhow!("{name} does not verify: {message}"),
    }
}

impl Unpacked {
    pub(super) fn read(path: &Path) -> anyhow::Result<Self> {
        let reader = open(path).map_err(|error| explain(path, &error))?;
        let header = reader.header();
        let source = header.source();
        let unsafe_path = |reason: String| BadInput(format!("{}: {}", path.display(), printable(&reason)));
        source.map(check_paths).transpose().map_err(unsafe_path)?;
        let contents = reader.artifacts().clone();
        let metric_order = header.metric_order();
        let stored = StoredJob {
            intent: &header.intent,
            name: header.name(),
            schedule: None,
            metric_order,
            source,
            contents: &contents,
        };
        Ok(Self { job: stored.restore(MODELS)?, contents })
    }
}

impl Archive {
    pub(crate) fn read(path: &Path) -> anyhow::Result<Self> {
        Self::finish(path, open(path))
    }

    pub(super) async fn download(client: &Client, id: JobId) -> anyhow::Result<Self> {
        let mut file = tempfile::tempfile()?;
        download(client, id, &mut file).await?;
        file.rewind()?;
        Self::finish(Path::new(&format!("job {id}")), Verifier::open(Box::new(BufReader::new(file)), MODELS))
    }

    fn finish(path: &Path, reader: Result<Reader, Error>) -> anyhow::Result<Self> {
        let refuse = |error: Error| explain(path, &error);
        let reader = reader.map_err(refuse)?;
        let header = reader.header().clone();
        let audit = header.about.as_ref().map(|about| about.audit.clone()).unwrap_or_default();
        let mut warnings = Vec::from_iter(audit.flagged.then(|| FLAGGED.to_owned()));
        warnings
            .extend((header.method == muster_engine::first_method::METHOD).then(|| FIRST_RELEASE.to_owned()));
        if header.is_pruned() {
            warnings.push(PRUNED.to_owned());
            let result = reader.finish_unchecked().map_err(refuse)?.figures.to_result(&warnings, &audit)?;
            return Ok(Self { header, result, planner: None });
        }
        let verified = reader.finish().map_err(refuse)?;
        let result = match verified.result {
            Checked::Whole(mut result) => {
                result.order_metrics(header.metric_order());
                result.warnings.extend(warnings);
                result.audit = audit;
                serde_json::to_string(&result)?
            }
            Checked::Plain(_) => verified.stated.figures.to_result(&warnings, &audit)?,
        };
        Ok(Self { header, result, planner: verified.planner })
    }
}
