//! The one data file that a job of the battery may name: 4,999 claims of 1, and one of 5,001.

use std::sync::LazyLock;

use muster_engine::{Document, FileSource, Host, Intent, JobFile, MODELS, content_hash};

static FILE: LazyLock<String> = LazyLock::new(|| format!("amount\n{}5001\n", "1\n".repeat(4999)));
static HASH: LazyLock<String> = LazyLock::new(|| content_hash(FILE.as_bytes()));

struct Claims;

impl FileSource for Claims {
    fn hash(&mut self, _path: &str) -> Result<String, String> {
        Ok(HASH.clone())
    }
}

pub(super) fn intent(file: &str) -> Intent {
    JobFile::read(&Document::decode(file.as_bytes()).unwrap(), MODELS, &mut Claims).unwrap().intent
}

pub(super) fn host() -> Host {
    Host { artifacts: [(HASH.clone(), FILE.as_bytes().into())].into(), ..Host::default() }
}
