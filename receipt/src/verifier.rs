//! Checks a receipt as it is read, in memory that does not grow with its chunks.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::sync::Arc;

use muster_engine_core::{Chunk, Intent, JOB_ARTIFACT_BYTES_MAX, JobResult, ModelKind, Planner};
use muster_protocol::{ClaimId, Hash, NodeId, verify_batch};
use serde::Serialize;

use crate::lines::Lines;
use crate::replay::Replay;
use crate::tiling::{Misfit, Tiling};
use crate::totals::Totals;
use crate::{Batch, Checked, ChunkEntry, Error, Figures, Flaw, Header, Line, RoundEntry, TotalsEntry};

const UNKNOWN: &str = "this release does not know it; try a later one";

/// Hands out each chunk once it has passed. Only [`Verifier::finish`] says that the receipt holds.
pub struct Verifier<R> {
    lines: Lines<R>,
    header: Header,
    artifacts: BTreeMap<String, Arc<[u8]>>,
    intent: Arc<Intent>,
    /// Its own, and those of the intents that it extends.
    intent_hashes: Vec<Hash>,
    replay: Replay,
    totals: Totals,
    round: Option<Tiling>,
    batch: Option<OpenBatch>,
    signers: BTreeMap<NodeId, Signer>,
    /// Those that nobody signed.
    own_iterations: u64,
    verified: Option<Verified>,
}

struct OpenBatch {
    batch: Batch,
    line: u64,
    has_chunk: bool,
}

/// A chunk whose report its node has signed.
#[derive(Debug, Clone)]
pub struct Signed {
    pub chunk: Chunk,
    line: u64,
    claim: ClaimId,
    node: NodeId,
    report_hash: Hash,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Signer {
    pub node: NodeId,
    pub chunks: u64,
    pub iterations: u64,
}

#[derive(Debug, Clone, Serialize)]
pub struct Verified {
    pub rounds: u32,
    pub chunks: u64,
    pub iterations: u64,
    /// Those who did most come first.
    pub nodes: Vec<Signer>,
    /// As the reports give it.
    pub result: Checked,
    #[serde(skip)]
    pub stated: Stated,
    /// The one that gave the result. None for release 0.1.
    #[serde(skip)]
    pub planner: Option<Box<Planner>>,
}

/// A receipt's last line.
#[derive(Debug, Clone)]
pub struct Stated {
    pub figures: Figures,
    line: u64,
}

impl<R: BufRead> Verifier<R> {
    /// Reads the header and the artifacts. No model runs, here or later.
    pub fn open(source: R, kinds: &'static [ModelKind]) -> Result<Self, Error> {
        let (mut lines, header) = Lines::open(source)?;
        let intent = Arc::new(read_intent(&header, lines.number, kinds)?);
        let unknown = || Error::Unreadable(Flaw::at(lines.number, "receipt.method", UNKNOWN));
        let replay = Replay::new(intent.clone(), header.method).ok_or_else(unknown)?;
        let artifacts = read_artifacts(&header, &mut lines)?;
        let earlier = intent.earlier_hashes().into_iter().filter_map(|hash| hash.parse().ok());
        Ok(Self {
            lines,
            intent_hashes: [header.intent_hash].into_iter().chain(earlier).collect(),
            header,
            artifacts,
            intent,
            replay,
            totals: Default::default(),
            round: None,
            batch: None,
            signers: Default::default(),
            own_iterations: 0,
            verified: None,
        })
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn intent(&self) -> &Arc<Intent> {
        &self.intent
    }

    /// The contents of the intent's files, by hash.
    pub fn artifacts(&self) -> &BTreeMap<String, Arc<[u8]>> {
        &self.artifacts
    }

    /// None after the last. An error is final: nothing that is said after it counts.
    pub fn next_chunk(&mut self) -> Result<Option<Signed>, Error> {
        while self.verified.is_none() {
            match self.lines.next()? {
                Line::Round(round) => self.open_round(round)?,
                Line::Batch(batch) => self.open_batch(batch)?,
                Line::Chunk(entry) => {
                    let signed = self.add_chunk(&entry).map_err(|(field, reason)| Flaw {
                        claim: Some(entry.claim),
                        ..Flaw::at(self.lines.number, field, reason)
                    });
                    return Ok(Some(signed?));
                }
                Line::Totals(entry) => self
                    .add_totals(entry)
                    .map_err(|(_, reason)| Flaw::at(self.lines.number, "totals", reason))?,
                Line::Result(figures) => self.verified = Some(self.conclude(figures)?),
                Line::Header(_) | Line::Artifact(_) => {
                    return Err(Flaw::on(
                        self.lines.number,
                        "expected a round, a batch, a chunk or the result",
                    )
                    .into());
                }
            }
        }
        Ok(None)
    }

    /// Checks whatever has not been read yet.
    pub fn finish(mut self) -> Result<Verified, Error> {
        loop {
            if let Some(verified) = self.verified {
                return Ok(Verified { planner: self.replay.into_planner(), ..verified });
            }
            self.next_chunk()?;
        }
    }

    /// In the place of [`Self::finish`] for a pruned job, which has nothing to check its result against.
    pub fn finish_unchecked(mut self) -> Result<Stated, Error> {
        let Line::Result(figures) = self.lines.next()? else {
            return Err(Flaw::on(self.lines.number, "expected the result of a pruned job").into());
        };
        self.end_with(figures)
    }

    fn end_with(&mut self, figures: Figures) -> Result<Stated, Error> {
        let line = self.lines.number;
        if self.lines.advance()? {
            return Err(Flaw::on(self.lines.number, "nothing may follow the result").into());
        }
        Ok(Stated { figures, line })
    }

    fn open_round(&mut self, round: RoundEntry) -> Result<(), Flaw> {
        let line = self.lines.number;
        let last = self.close_round()?;
        self.replay.check_round(line, &round, last)?;
        self.round = Some(Tiling::new(round, line));
        Ok(())
    }

    fn close_round(&mut self) -> Result<Option<RoundEntry>, Flaw> {
        self.close_batch()?;
        let Some(tiling) = self.round.take() else { return Ok(None) };
        if let Some(gap) = tiling.gap() {
            return Err(Flaw::at(tiling.line, "round", gap));
        }
        self.replay.advance(&tiling.round, std::mem::take(&mut self.totals).finish(&self.intent));
        Ok(Some(tiling.round))
    }

    fn open_batch(&mut self, batch: Batch) -> Result<(), Flaw> {
        self.close_batch()?;
        let line = self.lines.number;
        if self.round.is_none() {
            return Err(Flaw::at(line, "batch", "no round comes before it"));
        }
        let unsigned =
            || Flaw::at(line, "batch", "the header names no `deployment` and no `job` to sign for");
        if !verify_batch(
            batch.node,
            self.header.deployment.ok_or_else(unsigned)?,
            &batch.completions,
            &batch.signature,
        ) {
            let reason =
                format!("node {} did not sign these `completions` for this `deployment`", batch.node);
            return Err(Flaw::at(line, "batch.signature", reason));
        }
        self.batch = Some(OpenBatch { batch, line, has_chunk: false });
        Ok(())
    }

    fn close_batch(&mut self) -> Result<(), Flaw> {
        let idle = self.batch.take().filter(|open| !open.has_chunk);
        idle.map_or(Ok(()), |open| Err(Flaw::at(open.line, "batch", "no chunk follows it")))
    }

    fn add_chunk(&mut self, entry: &ChunkEntry) -> Result<Signed, Misfit> {
        let (Some(tiling), Some(open)) = (&mut self.round, &mut self.batch) else {
            return Err(("chunk", "no batch comes before it".to_owned()));
        };
        if Hash::of(&entry.report) != entry.report_hash {
            return Err(("chunk.report", "it does not have the stated `report_hash`".to_owned()));
        }
        let steering = self.replay.steering();
        let chunk = entry.chunk(steering);
        tiling.add(&chunk)?;
        let is_signed = |&hash: &Hash| {
            open.batch.completions.contains(&entry.completion_hash(&self.header, hash, steering))
        };
        if !self.intent_hashes.iter().any(is_signed) {
            let reason = format!(
                "the batch on line {} signs no chunk with this `claim`, `variants`, `start`, `end` and `report_hash`, \
                 for the header's `job`, `intent_hash` and `engine_version`",
                open.line
            );
            return Err(("chunk", reason));
        }
        open.has_chunk = true;
        let node = open.batch.node;
        let report = self.replay.decode(&entry.report, &self.intent, &chunk);
        self.totals.add(report.map_err(|error| ("chunk.report", error.to_string()))?, &self.intent);
        let signer = self.signers.entry(node).or_insert(Signer { node, chunks: 0, iterations: 0 });
        signer.iterations += chunk.iterations();
        signer.chunks += 1;
        Ok(Signed {
            chunk,
            line: self.lines.number,
            claim: entry.claim,
            node,
            report_hash: entry.report_hash,
        })
    }

    fn add_totals(&mut self, TotalsEntry { variants, report }: TotalsEntry) -> Result<(), Misfit> {
        let misfit = |reason: String| ("totals", reason);
        if self.header.job.is_some() {
            return Err(misfit("a fleet's job must have each of its chunks signed".to_owned()));
        }
        let tiling = self.round.as_mut().ok_or_else(|| misfit("no round comes before it".to_owned()))?;
        let steering = self.replay.steering().to_owned();
        let chunk = Chunk { variants, start: tiling.round.start, end: tiling.round.end, steering };
        tiling.add(&chunk)?;
        let report = self.replay.decode(&report, &self.intent, &chunk);
        self.totals.add(report.map_err(|error| misfit(error.to_string()))?, &self.intent);
        self.own_iterations += chunk.iterations();
        Ok(())
    }

    fn conclude(&mut self, figures: Figures) -> Result<Verified, Error> {
        let line = self.lines.number;
        let last = self.close_round()?;
        let rounds = last.map_or(0, |last| last.number + 1);
        if rounds == 0 || self.replay.awaits_round() {
            return Err(Flaw::at(line, "result", format!("round {rounds} is missing")).into());
        }
        let mut nodes: Vec<_> = self.signers.values().cloned().collect();
        nodes.sort_by_key(|signer| std::cmp::Reverse(signer.iterations));
        let iterations = self.own_iterations + nodes.iter().map(|signer| signer.iterations).sum::<u64>();
        let result = self.replay.conclude(line, &self.header, &figures)?;
        let stated = self.end_with(figures)?;
        let chunks = nodes.iter().map(|signer| signer.chunks).sum();
        Ok(Verified { rounds, chunks, iterations, nodes, result, stated, planner: None })
    }
}

impl Stated {
    /// Holds it to the result of running the whole job again.
    pub fn compare(&self, recomputed: &JobResult) -> Result<(), Flaw> {
        let blame =
            |flaw: Flaw| Flaw { reason: format!("run again here, the job differs: {}", flaw.reason), ..flaw };
        self.figures.check(self.line, recomputed).map_err(blame)
    }
}

impl Signed {
    /// Holds the signed report to one that was computed again.
    pub fn compare(&self, recomputed: &[u8]) -> Result<(), Flaw> {
        if Hash::of(recomputed) == self.report_hash {
            return Ok(());
        }
        let Chunk { start, end, .. } = self.chunk;
        let reason = format!(
            "recomputing iterations {start}..{end} gives another report than node {} signed",
            self.node
        );
        Err(Flaw { claim: Some(self.claim), ..Flaw::at(self.line, "chunk.report", reason) })
    }
}

/// A retired model's reports still merge, so its receipts are checked for as long as their intents can be read.
fn read_intent(header: &Header, line: u64, kinds: &'static [ModelKind]) -> Result<Intent, Error> {
    if Hash::of(header.intent.as_bytes()) != header.intent_hash {
        return Err(Flaw::at(line, "receipt.intent", "it does not have the stated `intent_hash`").into());
    }
    let version = header.engine_version.as_str();
    let wrong_version = |reason| Flaw::at(line, "receipt.engine_version", reason);
    let is_of =
        |kind: &&ModelKind| version == kind.engine_version || is_earlier(version, kind.engine_version);
    let kind = kinds.iter().find(is_of).ok_or_else(|| Error::Unreadable(wrong_version(UNKNOWN)))?;
    let intent = Intent::from_canonical(header.intent.as_bytes(), kinds)
        .map_err(|error| Flaw::at(line, "receipt.intent", error.to_string()))?;
    if intent.canonical() != header.intent {
        return Err(Flaw::at(line, "receipt.intent", "it is not in its canonical form").into());
    }
    if intent.kind().name != kind.name {
        return Err(wrong_version("it is for another kind of model than the intent's").into());
    }
    Ok(intent)
}

fn is_earlier(version: &str, current: &str) -> bool {
    let Some((model, number)) = version.split_once('/') else { return false };
    let Some((current_model, current_number)) = current.split_once('/') else { return false };
    let numbers = number.parse::<u32>().ok().zip(current_number.parse().ok());
    model == current_model && numbers.is_some_and(|(number, current): (u32, u32)| number < current)
}

fn read_artifacts(
    header: &Header,
    lines: &mut Lines<impl BufRead>,
) -> Result<BTreeMap<String, Arc<[u8]>>, Error> {
    let named =
        header.artifacts().map_err(|error| Flaw::at(lines.number, "receipt.intent", error.to_string()))?;
    let mut artifacts = BTreeMap::new();
    // A source's sheets have as much room again.
    let bytes_max = JOB_ARTIFACT_BYTES_MAX * (1 + usize::from(header.source().is_some()));
    let mut bytes = 0;
    for hash in named {
        let expected = format!("expected the job's artifact {hash}");
        let Line::Artifact(artifact) = lines.next()? else {
            return Err(Flaw::on(lines.number, expected).into());
        };
        bytes += artifact.contents.len();
        if artifact.hash != hash {
            return Err(Flaw::at(lines.number, "artifact.hash", expected).into());
        }
        if Hash::of(&artifact.contents) != hash {
            return Err(
                Flaw::at(lines.number, "artifact.contents", "they do not have the stated `hash`").into()
            );
        }
        if bytes > bytes_max {
            let reason = format!("a job's files may hold {} MiB together", bytes_max >> 20);
            return Err(Flaw::at(lines.number, "artifact.contents", reason).into());
        }
        artifacts.insert(hash.to_string(), artifact.contents.into());
    }
    Ok(artifacts)
}
