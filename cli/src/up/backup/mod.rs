//! `muster backup` and `muster restore`, for a data folder or for any sentinel's database.

mod archive;
mod data_folder;
mod database;
mod load;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, bail};
use futures_util::StreamExt;

use self::archive::{Archive, Draft, SavedFile};
use self::database::Database;
use super::{default_folder, find_running};
use crate::args::{Backup, Fleet, Restore};
use crate::signals;

enum Place {
    Folder(PathBuf),
    Database(String),
}

pub(crate) async fn back_up(args: Backup) -> anyhow::Result<()> {
    until_stopped(async {
        let draft = Draft::create(&args.file)?;
        let fleet = match args.fleet {
            // As for client commands, it is the `muster up` that started last.
            Fleet::Unnamed => {
                find_running(None).map_or(Fleet::Unnamed, |up| Fleet::Database(up.database_url))
            }
            named => named,
        };
        let source = match locate(fleet)? {
            Place::Folder(folder) => {
                let opened = data_folder::open(&folder)?;
                save(draft, &Database::new(&opened.database_url)?, &opened.files).await?;
                folder.display().to_string()
            }
            Place::Database(url) => {
                let database = Database::new(&url)?;
                save(draft, &database, &[]).await?;
                database.name
            }
        };
        eprintln!("Saved the fleet in {source} as {}. Keep that file private.", args.file.display());
        Ok(())
    })
    .await
}

pub(crate) async fn restore(args: Restore) -> anyhow::Result<()> {
    let archive = Archive::open(&args.file)?;
    until_stopped(async {
        let aside = args.replace.then(name_for_replaced);
        match locate(args.fleet)? {
            Place::Folder(folder) => data_folder::restore(&archive, &folder, aside.as_deref()).await,
            Place::Database(url) => restore_database(&archive, &url, aside.as_deref()).await,
        }
    })
    .await
}

async fn save(mut draft: Draft, database: &Database, files: &[SavedFile]) -> anyhow::Result<()> {
    let dump = database.dump().await?;
    draft.add_manifest(dump.major)?;
    files.iter().try_for_each(|file| draft.add_file(file))?;
    draft.add_dump(dump).await?;
    draft.finish()
}

async fn restore_database(archive: &Archive, url: &str, aside: Option<&str>) -> anyhow::Result<()> {
    let database = Database::new(url)?;
    let name = &database.name;
    let found = database.survey().await?;
    if found.has_sentinels {
        bail!("sentinels are connected to {name}; stop them first");
    }
    if found.is_taken && aside.is_none() {
        bail!("{name} holds a fleet already; give another database, or --replace to set that fleet aside");
    }
    let aside = aside.filter(|_| found.is_taken).map(|aside| format!("muster_{aside}"));
    load::load(archive, &database, aside.as_deref()).await?;

    eprintln!("Restored the fleet into {name}. Start its sentinels.");
    if let Some(schema) = aside {
        eprintln!("The fleet that was there is now the schema {schema}.");
    }
    if !archive.files.is_empty() {
        let names = Vec::from_iter(archive.files.iter().map(|file| file.name.to_string_lossy())).join(", ");
        eprintln!("The backup also holds files of a `muster up`, which `tar -xf` unpacks: {names}");
    }
    Ok(())
}

fn locate(fleet: Fleet) -> anyhow::Result<Place> {
    Ok(match fleet {
        Fleet::Unnamed => Place::Folder(default_folder("up")?),
        Fleet::Folder(folder) => Place::Folder(folder),
        // Whoever has loaded the `env` of a `muster up` names it so, and needs its certificate saved too.
        Fleet::Database(url) => running_folder(&url).map_or(Place::Database(url), Place::Folder),
    })
}

fn running_folder(database_url: &str) -> Option<PathBuf> {
    let has_it = |folder: &Path| find_running(Some(folder)).is_some_and(|up| up.database_url == database_url);
    let links = fs::read_dir(default_folder("running").ok()?).ok()?.flatten();
    links.filter_map(|link| link.path().canonicalize().ok()).find(|folder| has_it(folder))
}

/// Like `replaced_20260131_235959_999`, which suits both a folder and a schema.
fn name_for_replaced() -> String {
    let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    format!("replaced_{}", now.replace(['-', ':', 'Z'], "").replace(['T', '.'], "_"))
}

/// Dropping the work removes its unfinished files and stops its programs, which dying of a signal would not.
async fn until_stopped(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let mut stop_requests = signals::stop_requests().context("cannot catch signals")?;
    tokio::select! {
        ended = work => ended,
        _ = stop_requests.next() => bail!("stopped before it was done"),
    }
}
