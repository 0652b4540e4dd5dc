//! Whether a job was started under this release's method and engine version, earlier ones or later ones.

use std::cmp::Ordering;
use std::fmt;

use muster_engine::{METHOD, MODELS};

use crate::JobTerms;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Age {
    Current,
    /// No code is kept for it. An unfinished job starts again, and one that has ended keeps what was stored.
    Retired(Version),
    /// It is left to a sentinel that has this.
    Later(Version),
}

/// The version in which a job differs from this release.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Version {
    Engine(String),
    Method(u32),
}

impl JobTerms {
    /// A job that is later in any respect is later, since starting it again would take it backwards.
    pub fn age(&self) -> Age {
        let engine = || Version::Engine(self.engine_version.clone());
        match (compare_engine_version(&self.engine_version), self.method.cmp(&METHOD)) {
            (Ordering::Equal, Ordering::Equal) => Age::Current,
            (Ordering::Greater, _) => Age::Later(engine()),
            (_, Ordering::Greater) => Age::Later(Version::Method(self.method)),
            (Ordering::Less, _) => Age::Retired(engine()),
            (_, Ordering::Less) => Age::Retired(Version::Method(self.method)),
        }
    }

    pub fn is_current(&self) -> bool {
        self.age() == Age::Current
    }

    pub fn is_retired(&self) -> bool {
        matches!(self.age(), Age::Retired(_))
    }
}

/// Every engine version before those that this release has.
pub fn retired_engine_versions() -> Vec<String> {
    let current = MODELS.iter().filter_map(|kind| {
        let (name, number) = kind.engine_version.split_once('/')?;
        Some((name, number.parse::<u32>().ok()?))
    });
    current.flat_map(|(name, current)| (0..current).map(move |number| format!("{name}/{number}"))).collect()
}

/// A model that this release lacks counts as a later one.
fn compare_engine_version(version: &str) -> Ordering {
    if MODELS.iter().any(|kind| kind.engine_version == version) {
        Ordering::Equal
    } else if retired_engine_versions().iter().any(|retired| retired == version) {
        Ordering::Less
    } else {
        Ordering::Greater
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Engine(version) => write!(formatter, "engine version {version}"),
            Self::Method(method) => write!(formatter, "statistical method {method}"),
        }
    }
}
