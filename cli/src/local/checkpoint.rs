//! Keeps a long run's work on disk, so that the same job goes on from there after any kind of end.
//!
//! A job's folder has a file for each whole round, named by its hash, and `state`, which is replaced as the run goes on.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use muster_engine::{Intent, METHOD, Planner, Report, content_hash};
use serde::{Deserialize, Serialize};

use super::work::{Part, WholeRound, Witness, Work};

/// A shorter run never touches the disk.
const INTERVAL: Duration = Duration::from_secs(2);
/// Saving takes this small a part of the time at most.
const PAUSE_PER_SAVE: u32 = 10;
const KEPT_FOR: Duration = Duration::from_secs(30 * 86_400);
const STATE: &str = "state";

pub(super) struct Checkpoint {
    folder: PathBuf,
    /// Held from the first read or write, so that two runs of one job never mix their work.
    lock: Option<File>,
    /// Of the rounds that are on disk.
    round_hashes: Vec<String>,
    due_at: Instant,
    /// The disk has work of this run's, or work that it goes on from.
    is_begun: bool,
}

/// The second line of `state`. The first is the hash of all that follows it, and the part's totals come last.
#[derive(Serialize, Deserialize)]
struct State {
    rounds: Vec<String>,
    places: Vec<Range<u64>>,
    witness: Option<Witness>,
}

/// A run as it stood.
pub(super) struct Resumed {
    pub(super) planner: Planner,
    pub(super) work: Work,
}

impl Checkpoint {
    /// None without a home folder, and while another run of the job has it.
    pub(super) fn of(intent: &Intent) -> Option<Self> {
        let versions = format!("{} {} {METHOD}", env!("CARGO_PKG_VERSION"), intent.kind().engine_version);
        let name = content_hash(format!("{versions} {}", intent.hash()).as_bytes());
        let folder = dirs::cache_dir()?.join("muster").join("runs").join(name);
        let lock = if folder.exists() { Some(lock(&folder).ok()?) } else { None };
        Some(Self {
            folder,
            lock,
            round_hashes: Vec::new(),
            due_at: Instant::now() + INTERVAL,
            is_begun: false,
        })
    }

    /// None if there is nothing to go on from.
    pub(super) fn read(&self, intent: &Arc<Intent>) -> anyhow::Result<Option<Resumed>> {
        if self.lock.is_none() || !self.folder.join(STATE).exists() {
            return Ok(None);
        }
        let bytes = fs::read(self.folder.join(STATE))?;
        let mut lines = bytes.splitn(3, |&byte| byte == b'\n');
        let [hash, state, totals] = std::array::from_fn(|_| lines.next().unwrap_or_default());
        ensure!(
            bytes.get(hash.len() + 1..).is_some_and(|rest| content_hash(rest).as_bytes() == hash),
            "it is damaged"
        );
        let State { rounds: hashes, places, witness } = serde_json::from_slice(state)?;

        let mut planner = Planner::new(intent.clone());
        let mut rounds = Vec::new();
        for hash in hashes {
            let totals = fs::read(self.folder.join(&hash))?;
            ensure!(content_hash(&totals) == hash, "it is damaged");
            let report = Report::decode(&totals)?;
            let round = planner.round().filter(|round| round.iterations() == report.iterations());
            rounds.push(WholeRound { round: round.context("it is of other rounds")?.clone(), totals });
            planner.advance(report);
        }
        let part = Part { totals: Report::decode(totals)?, places };
        Ok(Some(Resumed { planner, work: Work { rounds, part, witness } }))
    }

    /// For a run that goes on from what [`Self::read`] gave.
    pub(super) fn adopt(&mut self, work: &Work) {
        self.round_hashes = work.rounds.iter().map(|whole| content_hash(&whole.totals)).collect();
        self.is_begun = true;
    }

    /// Leaves what is on disk alone for so long.
    pub(super) fn put_off(&mut self, time: Duration) {
        self.due_at = Instant::now() + time;
    }

    pub(super) fn is_due(&self) -> bool {
        Instant::now() >= self.due_at
    }

    pub(super) fn is_begun(&self) -> bool {
        self.is_begun
    }

    /// False, with nothing done, if another run of the job has come first.
    pub(super) fn save(&mut self, work: &Work) -> anyhow::Result<bool> {
        let started = Instant::now();
        let is_saved =
            self.write(work).with_context(|| format!("cannot write to {}", self.folder.display()))?;
        self.put_off(INTERVAL.max(PAUSE_PER_SAVE * started.elapsed()));
        self.is_begun = is_saved;
        Ok(is_saved)
    }

    pub(super) fn discard(self) {
        if self.lock.is_some() {
            drop(fs::remove_dir_all(&self.folder));
        }
    }

    fn write(&mut self, work: &Work) -> io::Result<bool> {
        if self.lock.is_none() {
            muster_system::create_private_folder(&self.folder)?;
            self.lock = match lock(&self.folder) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(false),
                locked => Some(locked?),
            };
            self.discard_the_old();
        }
        for whole in &work.rounds[self.round_hashes.len()..] {
            let hash = content_hash(&whole.totals);
            self.replace(&hash, &whole.totals)?;
            self.round_hashes.push(hash);
        }
        let state = State {
            rounds: self.round_hashes.clone(),
            places: work.part.places.clone(),
            witness: work.witness.clone(),
        };
        let rest = [serde_json::to_vec(&state)?, work.part.totals.encode()].join(&b'\n');
        self.replace(STATE, &[content_hash(&rest).into_bytes(), rest].join(&b'\n')).map(|()| true)
    }

    fn replace(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let new = self.folder.join("new");
        let mut file = File::create(&new)?;
        file.write_all(contents)?;
        file.sync_data()?;
        fs::rename(new, self.folder.join(name))
    }

    /// Those of runs that nobody went on with.
    fn discard_the_old(&self) {
        let age = |folder: &Path| folder.metadata().ok()?.modified().ok()?.elapsed().ok();
        let others =
            self.folder.parent().and_then(|runs| runs.read_dir().ok()).into_iter().flatten().flatten();
        for folder in others.map(|entry| entry.path()).filter(|folder| age(folder) > Some(KEPT_FOR)) {
            drop(lock(&folder).and_then(|_held| fs::remove_dir_all(&folder)));
        }
    }
}

fn lock(folder: &Path) -> io::Result<File> {
    let file = File::create(folder.join("lock"))?;
    file.try_lock()?;
    Ok(file)
}
