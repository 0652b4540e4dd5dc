//! Loads a dump in one transaction, which commits only after the whole dump has been read.
//!
//! `pg_restore` writes SQL for `psql` and does not connect, so that more steps can share that transaction.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, anyhow, ensure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, Command};

use super::archive::Archive;
use super::database::{Database, Program, clients};

/// An empty schema may be there already, for a role that cannot create one.
const MAKE_SCHEMA: &str =
    "DO $$ BEGIN IF to_regnamespace('muster') IS NULL THEN CREATE SCHEMA muster; END IF; END $$;";
/// Newer programs write it, and servers before 17 refuse it.
const NEWER_SETTING: &[u8] = b"SET transaction_timeout = 0;\n";
const UNREADABLE: &str = "pg_restore cannot read it";

/// `aside` is the new name of the schema that is there.
pub(super) async fn load(archive: &Archive, database: &Database, aside: Option<&str>) -> anyhow::Result<()> {
    let load = async {
        let folder = clients(archive.pg_dump)?.folder;
        let privileges = privileges(archive, &folder).await?;
        let mut psql = Program::start(database.psql(&folder).stdin(Stdio::piped()).stdout(Stdio::null()))?;
        let input = psql.child.stdin.take().expect("it is piped");
        let written = write_script(input, archive, &folder, aside, &privileges).await;
        let loaded = psql.succeeded().await;
        // A pipe breaks because psql has stopped reading, and then it knows why.
        match written {
            Err(error) if is_broken_pipe(&error) => loaded.and(Err(anyhow!("psql ended early"))),
            written => written.and(loaded),
        }
    };
    load.await.with_context(|| format!("cannot restore {}, so nothing has changed", archive.path.display()))
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

async fn write_script(
    mut psql: ChildStdin,
    archive: &Archive,
    folder: &Path,
    aside: Option<&str>,
    privileges: &str,
) -> anyhow::Result<()> {
    let rename = aside.map(|aside| format!("ALTER SCHEMA muster RENAME TO {aside};")).unwrap_or_default();
    psql.write_all(format!("BEGIN;\n{rename}\n{MAKE_SCHEMA}\n").as_bytes()).await?;

    let mut pg_restore = start_pg_restore(archive, folder, &["--schema=muster", "--no-privileges"])?;
    let mut script = BufReader::new(pg_restore.output());
    let mut line = Vec::new();
    // Settings come before the first object.
    while !line.starts_with(b"CREATE ") {
        line.clear();
        if script.read_until(b'\n', &mut line).await? == 0 {
            break;
        }
        if line != NEWER_SETTING {
            psql.write_all(&line).await?;
        }
    }
    tokio::io::copy_buf(&mut script, &mut psql).await?;
    pg_restore.succeeded().await.context(UNREADABLE)?;
    Ok(psql.write_all(format!("{privileges}COMMIT;\n").as_bytes()).await?)
}

/// Roles are no part of a dump. A grant to one that the server lacks is left out, with a warning.
async fn privileges(archive: &Archive, folder: &Path) -> anyhow::Result<String> {
    let mut pg_restore = start_pg_restore(archive, folder, &["--schema-only"])?;
    let mut script = String::new();
    pg_restore.output().read_to_string(&mut script).await?;
    pg_restore.succeeded().await.context(UNREADABLE)?;
    ensure!(script.contains("CREATE TABLE muster.deployment "), "it holds no fleet");

    let statements = script.lines().filter(|line| line.starts_with("GRANT ") || line.starts_with("REVOKE "));
    let ours = statements.filter(|line| line.contains(" muster.") || line.contains(" SCHEMA muster "));
    let tolerant = ours.map(|statement| {
        format!(
            "DO $grant$ BEGIN {statement} EXCEPTION WHEN undefined_object THEN \
             RAISE WARNING '%, so this is left out: %', SQLERRM, $text${statement}$text$; END $grant$;\n"
        )
    });
    Ok(format!("SET client_min_messages = warning;\n{}", String::from_iter(tolerant)))
}

fn start_pg_restore(archive: &Archive, folder: &Path, options: &[&str]) -> anyhow::Result<Program> {
    let mut command = Command::new(folder.join("pg_restore"));
    command.args(["--no-owner", "--no-tablespaces", "--file=-"]).args(options);
    let mut program = Program::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
    let mut input = program.child.stdin.take().expect("it is piped");
    let mut dump = archive.dump()?;
    // It may need only the start, and it fails by itself if it gets too little.
    tokio::spawn(async move { drop(tokio::io::copy(&mut dump, &mut input).await) });
    Ok(program)
}
