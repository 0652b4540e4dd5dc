//! `--save`: the archive of a job that ran on this machine.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, bail};
use muster_engine::{Audit, Intent, JobFile, JobResult, METHOD, Report};
use muster_protocol::source::Source;
use muster_receipt::{About, Artifact, Figures, Header, Line, TotalsEntry};
use muster_source::Contents;

use super::is_archive;
use super::whole_file::WholeFile;
use crate::error::BadInput;
use crate::local::WholeRound;

pub(crate) struct Saving {
    path: PathBuf,
    name: Option<String>,
    metric_order: Vec<String>,
    source: Option<Source>,
    /// Of the intent's files and the source's.
    contents: Contents,
}

impl Saving {
    /// Says before the job runs what would keep its archive from being written.
    pub(crate) fn prepare(
        path: &Path,
        job: &JobFile,
        source: Option<Source>,
        artifacts: &Contents,
        mut contents: Contents,
    ) -> anyhow::Result<Self> {
        WholeFile::begin(path)?;
        if path.metadata().is_ok_and(|found| found.len() > 0) && !is_archive(path) {
            bail!(BadInput(format!(
                "--save cannot write {}: it holds something that is not an archive",
                path.display()
            )));
        }
        contents.extend(artifacts.clone());
        Ok(Self {
            path: path.to_owned(),
            name: job.name.clone(),
            metric_order: job.metric_order.clone(),
            source,
            contents,
        })
    }

    pub(crate) fn write(
        self,
        intent: &Intent,
        rounds: &[WholeRound],
        result: &JobResult,
    ) -> anyhow::Result<()> {
        let whole = WholeFile::begin(&self.path)?;
        let written = self.write_lines(whole.file.as_file(), intent, rounds, result);
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        whole.finish()
    }

    fn write_lines(
        &self,
        file: &File,
        intent: &Intent,
        rounds: &[WholeRound],
        result: &JobResult,
    ) -> anyhow::Result<()> {
        let mut out = BufWriter::new(file);
        let mut write = |line: Line| {
            let mut bytes = Vec::new();
            line.write(&mut bytes);
            out.write_all(&bytes)
        };
        let header = self.header(intent)?;
        let artifacts = header.artifacts()?;
        write(Line::Header(header))?;
        for hash in artifacts {
            let contents =
                self.contents.get(&hash.to_string()).context("one of the job's files is missing")?;
            write(Line::Artifact(Artifact { hash, contents: contents.to_vec() }))?;
        }
        for WholeRound { round, totals } in rounds {
            write(Line::Round(round.clone().into()))?;
            let mut totals = Report::decode(totals)?;
            // No line may hold more than a chunk's report can.
            for variants in round.variants.chunks(intent.chunk_variants_max() as usize) {
                write(Line::Totals(TotalsEntry {
                    variants: variants.to_vec(),
                    report: totals.split_off(variants).encode(),
                }))?;
            }
        }
        write(Line::Result(Figures::of(&serde_json::to_string(result)?)?))?;
        Ok(out.flush()?)
    }

    fn header(&self, intent: &Intent) -> anyhow::Result<Header> {
        let about = About {
            name: self.name.clone(),
            date: SystemTime::now().into(),
            owner: None,
            metric_order: self.metric_order.clone(),
            audit: Audit::default(),
            is_pruned: false,
            source: self.source.clone(),
        };
        Ok(Header {
            version: Header::VERSION,
            deployment: None,
            job: None,
            engine_version: intent.kind().engine_version.to_owned(),
            method: METHOD,
            intent_hash: intent.hash().parse()?,
            intent: intent.canonical().to_owned(),
            about: Some(about),
        })
    }
}
