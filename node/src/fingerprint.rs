//! The fingerprint of the sentinel's certificate, kept so that a restart needs no join token.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::Context;
use muster_protocol::{Hash, TokenText};

use crate::Config;

const FILE: &str = "sentinel-fingerprint";

/// The join token decides if there is one, so a node can move to another fleet or certificate.
pub(crate) fn expected(config: &Config) -> anyhow::Result<Option<Hash>> {
    if let Some(token) = config.join_token.as_ref().filter(|token| !token.is_empty()) {
        return Ok(TokenText::read(token).fingerprint);
    }
    let path = config.data_dir.join(FILE);
    let kept = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.map_err(anyhow::Error::from).and_then(|text| Ok(text.trim().parse()?)),
    };
    kept.map(Some)
        .with_context(|| format!("cannot use {}; start the node with a --join-token", path.display()))
}

/// For when the sentinel has taken the node, so that a wrong token leaves the folder as it was.
pub(crate) fn keep(data_dir: &Path, fingerprint: Option<Hash>) -> io::Result<()> {
    let path = data_dir.join(FILE);
    let Some(fingerprint) = fingerprint else {
        return if path.exists() { fs::remove_file(path) } else { Ok(()) };
    };
    let mut file = tempfile::NamedTempFile::new_in(data_dir)?;
    writeln!(file, "{fingerprint}")?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    File::open(data_dir)?.sync_all()
}
