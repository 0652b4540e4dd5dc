//! The certificate that `muster up` makes for itself, in the folder `tls`.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions, Permissions};
use std::io::Write;
use std::net::SocketAddr;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use anyhow::Context;
use muster_sentinel::{Certificate, CertificateFiles};
use rcgen::{CertificateParams, DnType, KeyPair};

use super::joining;

const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// Makes it on first use. A damaged one is never replaced unasked, since that shuts out every node.
pub(super) fn open(data_dir: &Path, listen: SocketAddr) -> anyhow::Result<Certificate> {
    let folder = data_dir.join("tls");
    if !folder.exists() {
        create(data_dir, &folder, listen)
            .with_context(|| format!("cannot make a certificate in {}", folder.display()))?;
    }
    let files = files_in(&folder);
    let certificate = Certificate::load(files.clone()).with_context(|| {
        format!("restore {}, or delete it and give every node and client a new token", folder.display())
    })?;
    // A copy or a restore may have opened it up.
    if fs::metadata(&files.key)?.permissions().mode() & 0o077 != 0 {
        fs::set_permissions(&files.key, Permissions::from_mode(0o600))?;
    }
    Ok(certificate)
}

fn files_in(folder: &Path) -> CertificateFiles {
    CertificateFiles { chain: folder.join("cert.pem"), key: folder.join("key.pem") }
}

/// The folder is written whole and then renamed, so that a crash never leaves a key without its certificate.
fn create(data_dir: &Path, folder: &Path, listen: SocketAddr) -> anyhow::Result<()> {
    let key = KeyPair::generate()?;
    // The names are for curl and the like. Nodes and client commands go by the fingerprint.
    let mut names = BTreeSet::from(LOOPBACK_NAMES.map(String::from));
    names.extend(joining::addresses(listen).iter().map(ToString::to_string));
    let mut params = CertificateParams::new(Vec::from_iter(names))?;
    params.distinguished_name.push(DnType::CommonName, "muster up");
    let draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in(data_dir)?;
    let files = files_in(draft.path());
    write(&files.chain, &params.self_signed(&key)?.pem())?;
    write(&files.key, &key.serialize_pem())?;
    File::open(&draft)?.sync_all()?;
    fs::rename(&draft, folder)?;
    Ok(File::open(data_dir)?.sync_all()?)
}

fn write(path: &Path, text: &str) -> std::io::Result<()> {
    let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()
}
