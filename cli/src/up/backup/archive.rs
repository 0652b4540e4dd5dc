//! The backup file: a tar archive of a manifest, a data folder's own files, Postgres's dump, and their checksums.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tar::{Builder, Header};
use tempfile::NamedTempFile;
use tokio::io::{AsyncRead, AsyncReadExt};

use super::data_folder::CARRIED;
use super::database::Dump;
use crate::error::BadInput;

const FORMAT: u32 = 1;
const MANIFEST: &str = "muster-backup.json";
const DUMP: &str = "muster.dump";
/// Of everything before it, as `sha256sum --check` reads them.
const CHECKSUMS: &str = "SHA256SUMS";
/// How a file from `pg_dump --format=custom` begins.
const DUMP_MAGIC: &[u8; 5] = b"PGDMP";
/// All but the dump is keys and tokens, which are held in memory.
const SMALL_BYTES_MAX: u64 = 16 << 20;
const BUFFER_BYTES: usize = 1 << 16;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// The major version of the `pg_dump`. No older `pg_restore` is sure to read its work.
    pg_dump: u32,
}

pub(super) struct SavedFile {
    /// Relative to the data folder.
    pub(super) name: PathBuf,
    pub(super) contents: Vec<u8>,
}

/// A backup that is being written. It has another name until it is whole, and only its owner can read it.
pub(super) struct Draft {
    path: PathBuf,
    builder: Builder<NamedTempFile>,
    checksums: String,
}

impl Draft {
    pub(super) fn create(path: &Path) -> anyhow::Result<Self> {
        if path.symlink_metadata().is_ok() {
            bail!(BadInput(format!("{} exists already; give the backup a new name", path.display())));
        }
        let file = tempfile::Builder::new().prefix(".muster-backup-").tempfile_in(folder_of(path));
        let file =
            file.map_err(|error| BadInput(format!("cannot write {}: {}", path.display(), error.kind())))?;
        Ok(Self { path: path.to_owned(), builder: Builder::new(file), checksums: String::new() })
    }

    pub(super) fn add_manifest(&mut self, pg_dump: u32) -> anyhow::Result<()> {
        let contents = serde_json::to_vec(&Manifest { format: FORMAT, pg_dump })?;
        self.add_file(&SavedFile { name: MANIFEST.into(), contents })
    }

    pub(super) fn add_file(&mut self, file: &SavedFile) -> anyhow::Result<()> {
        ensure!(
            file.contents.len() as u64 <= SMALL_BYTES_MAX,
            "{} is too large for a key",
            file.name.display()
        );
        let mut header = private_header();
        header.set_size(file.contents.len() as u64);
        self.checksums += &checksum_line(&file.name, Sha256::new_with_prefix(&file.contents));
        let added = self.builder.append_data(&mut header, &file.name, &*file.contents);
        added.with_context(|| cannot_write(&self.path))
    }

    pub(super) async fn add_dump(&mut self, mut dump: Dump) -> anyhow::Result<()> {
        let cannot_write = || cannot_write(&self.path);
        let mut header = private_header();
        let mut entry = self.builder.append_writer(&mut header, DUMP).with_context(cannot_write)?;
        let mut buffer = vec![0; BUFFER_BYTES];
        let mut hash = Sha256::new();
        while let length @ 1.. = dump.output.read(&mut buffer).await? {
            hash.update(&buffer[..length]);
            entry.write_all(&buffer[..length]).with_context(cannot_write)?;
        }
        dump.program.succeeded().await?;
        self.checksums += &checksum_line(Path::new(DUMP), hash);
        entry.finish().with_context(cannot_write)
    }

    pub(super) fn finish(mut self) -> anyhow::Result<()> {
        self.add_file(&SavedFile { name: CHECKSUMS.into(), contents: self.checksums.clone().into() })?;
        let finish = || {
            let file = self.builder.into_inner()?;
            file.as_file().sync_all()?;
            file.persist_noclobber(&self.path)?;
            File::open(folder_of(&self.path))?.sync_all()
        };
        finish().with_context(|| cannot_write(&self.path))
    }
}

fn checksum_line(name: &Path, hash: Sha256) -> String {
    format!("{}  {}\n", hex::encode(hash.finalize()), name.display())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn private_header() -> Header {
    let mut header = Header::new_gnu();
    header.set_mode(0o600);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
    header
}

/// A backup to restore, or a bare dump.
pub(super) struct Archive {
    pub(super) path: PathBuf,
    /// None for a bare dump.
    pub(super) pg_dump: Option<u32>,
    pub(super) files: Vec<SavedFile>,
    dump_start: u64,
    dump_length: u64,
}

impl Archive {
    pub(super) fn open(path: &Path) -> Result<Self, BadInput> {
        Self::read(path).map_err(|error| BadInput(format!("cannot restore {}: {error:#}", path.display())))
    }

    pub(super) fn dump(&self) -> io::Result<impl AsyncRead + Unpin + use<>> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.dump_start))?;
        Ok(tokio::fs::File::from_std(file).take(self.dump_length))
    }

    fn read(path: &Path) -> anyhow::Result<Self> {
        let mut file = File::open(path)?;
        ensure!(file.metadata()?.is_file(), "it is not a file");
        let length = file.metadata()?.len();
        let mut archive = Self {
            path: path.to_owned(),
            pg_dump: None,
            files: Vec::new(),
            dump_start: 0,
            dump_length: length,
        };
        let mut magic = [0; DUMP_MAGIC.len()];
        if file.read_exact(&mut magic).is_ok() && magic == *DUMP_MAGIC {
            return Ok(archive);
        }

        file.rewind()?;
        let mut checksums = String::new();
        for entry in tar::Archive::new(file).entries()? {
            let Ok(mut entry) = entry else { break };
            let name = entry.path()?.into_owned();
            if archive.pg_dump.is_none() && name != Path::new(MANIFEST) {
                break;
            }
            if name == Path::new(DUMP) {
                archive.dump_start = entry.raw_file_position();
                archive.dump_length = entry.size();
                checksums += &checksum_line(&name, hash_of(&mut entry)?);
                continue;
            }
            let mut contents = Vec::new();
            entry.take(SMALL_BYTES_MAX).read_to_end(&mut contents)?;
            if name == Path::new(CHECKSUMS) {
                ensure!(contents == checksums.as_bytes(), "it is damaged: its checksums do not match");
                return Ok(archive);
            }
            checksums += &checksum_line(&name, Sha256::new_with_prefix(&contents));
            if name == Path::new(MANIFEST) {
                let manifest: Manifest = serde_json::from_slice(&contents).context("it is damaged")?;
                ensure!(manifest.format == FORMAT, "it has format {}, from a later release", manifest.format);
                archive.pg_dump = Some(manifest.pg_dump);
            } else {
                ensure!(is_carried(&name), "it holds {name:?}, which no backup does");
                archive.files.push(SavedFile { name, contents });
            }
        }
        ensure!(archive.pg_dump.is_none(), "it is cut short or damaged");
        bail!("it is not from `muster backup`, nor from `pg_dump --format=custom`")
    }
}

fn hash_of(reader: &mut impl Read) -> io::Result<Sha256> {
    let mut hash = Sha256::new();
    let mut buffer = vec![0; BUFFER_BYTES];
    while let length @ 1.. = reader.read(&mut buffer)? {
        hash.update(&buffer[..length]);
    }
    Ok(hash)
}

fn is_carried(name: &Path) -> bool {
    let stays_inside = name.components().all(|part| matches!(part, Component::Normal(_)));
    stays_inside && CARRIED.iter().any(|carried| name.starts_with(carried))
}
