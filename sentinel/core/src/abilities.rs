//! Which jobs a node's release can run.

use muster_engine::{MODELS, features};
use muster_protocol::node::Heartbeat;

use crate::JobTerms;

/// As a node states them.
#[derive(Debug, Clone, PartialEq)]
pub struct Abilities {
    pub engine_versions: Vec<String>,
    pub features: Vec<String>,
}

impl Abilities {
    pub fn of(heartbeat: &Heartbeat) -> Self {
        Self { engine_versions: heartbeat.engine_versions.clone(), features: heartbeat.features.clone() }
    }

    pub fn can_run(&self, terms: &JobTerms) -> bool {
        self.has_engine_of(terms) && terms.features.iter().all(|feature| self.has(feature))
    }

    pub fn has_engine_of(&self, terms: &JobTerms) -> bool {
        self.engine_versions.contains(&terms.engine_version)
    }

    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|stated| stated == feature)
    }

    /// Which of the jobs that this release starts the node will not get, and why.
    pub fn shortfall(&self) -> Option<String> {
        if !self.has(features::SECTIONS) {
            return Some("this node is too old for any job: upgrade it to the sentinel's release".to_owned());
        }
        self.other_engine_version().or_else(|| self.missing_features())
    }

    /// A model that it lacks altogether is its owner's choice.
    fn other_engine_version(&self) -> Option<String> {
        let found = &self.engine_versions;
        let mut lacked = MODELS.iter().filter(|kind| !found.iter().any(|it| it == kind.engine_version));
        lacked.find_map(|kind| {
            let other = found.iter().find(|version| version.split('/').next() == Some(kind.name))?;
            Some(format!(
                "expected engine version {}, found {other}, so this node gets none of those jobs",
                kind.engine_version
            ))
        })
    }

    fn missing_features(&self) -> Option<String> {
        let missing = Vec::from_iter(features::ALL.iter().copied().filter(|feature| !self.has(feature)));
        (!missing.is_empty()).then(|| {
            format!(
                "this node gets no job that needs `{}`: upgrade it to the sentinel's release",
                missing.join("` or `")
            )
        })
    }
}
