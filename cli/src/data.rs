//! `muster data`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use muster_engine::combat::{decode_talents, import_pack};
use muster_engine::{ARTIFACT_BYTES_MAX, JOB_FILE_BYTES_MAX, content_hash, decode_text};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::args::{DataCommand, Import, Talents};
use crate::error::BadInput;
use crate::job_file::read_past;
use crate::render::{self, table};

const TABLE_BYTES_MAX: usize = 1 << 30;

pub(crate) fn execute(command: DataCommand) -> anyhow::Result<()> {
    match command {
        DataCommand::Import(args) => import(&args),
        DataCommand::Talents(args) => talents(&args),
    }
}

fn import(args: &Import) -> anyhow::Result<()> {
    let listed = fs::read_dir(&args.dir).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let files: Vec<PathBuf> =
        listed.map_err(|error| BadInput(format!("cannot read {}: {error}", args.dir.display())))?;
    let mut open = |table: &str| match files.iter().filter(|path| holds(path, table)).collect::<Vec<_>>()[..]
    {
        [] => Ok(None),
        [path] => read(path, TABLE_BYTES_MAX).map(Some).map_err(|error| error.0),
        [first, second, ..] => {
            Err(format!("it is both in {} and in {}; keep one", first.display(), second.display()))
        }
    };
    let imported = import_pack(&mut open)
        .map_err(|error| BadInput(render::printable(&format!("{}: {error}", args.dir.display()))))?;
    if imported.pack.len() > ARTIFACT_BYTES_MAX {
        let limit = ARTIFACT_BYTES_MAX >> 20;
        bail!(BadInput(format!(
            "the pack would pass the {limit} MiB that a job's file may hold; leave out old items' rows"
        )));
    }

    let write = || {
        let folder = args.output.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(&imported.pack)?;
        anyhow::Ok(file.persist(&args.output)?)
    };
    write().with_context(|| format!("cannot write {}", args.output.display()))?;
    let path = args.output.to_string_lossy();
    let hash = content_hash(&imported.pack);
    let spells = imported.spells;
    let items = imported.items;
    let trees = imported.talent_trees;
    if args.format.json {
        return render::print(json!({
            "path": path, "hash": hash, "spells": spells, "items": items, "talent_trees": trees, "missing": imported.missing,
        }));
    }
    if !imported.missing.is_empty() {
        eprintln!("no rows were found for {}", imported.missing.join(", "));
    }
    render::print(format!("{path}: {spells} spells, {items} items and {trees} talent trees\nhash {hash}"))
}

/// Exporters put the game's build between a table's name and its ending.
fn holds(path: &Path, table: &str) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    [".csv", ".tsv", ".txt"].iter().any(|ending| name.ends_with(ending))
        && name.split('.').next().is_some_and(|start| start.eq_ignore_ascii_case(table))
}

fn talents(args: &Talents) -> anyhow::Result<()> {
    let bad = |error: &dyn std::error::Error| BadInput(render::printable(&error.to_string()));
    // A talent string has no dot.
    let text = if args.source.contains('.') || Path::new(&args.source).is_file() {
        decode_text(&read(args.source.as_ref(), JOB_FILE_BYTES_MAX)?).map_err(|error| bad(&error))?
    } else {
        args.source.clone()
    };
    let loadout =
        decode_talents(&read(&args.pack, ARTIFACT_BYTES_MAX)?, &text).map_err(|error| bad(&error))?;
    if args.format.json {
        return render::print(json!(loadout));
    }
    let rows = loadout.talents.iter().map(|talent| {
        let rank =
            format!("{}/{}{}", talent.rank, talent.max_rank, if talent.granted { ", granted" } else { "" });
        vec![talent.node.to_string(), talent.spell.to_string(), rank, talent.name.clone().unwrap_or_default()]
    });
    let title = format!(
        "{} (spec {}), tree {}: {} talents",
        loadout.spec,
        loadout.spec_id,
        loadout.tree,
        loadout.talents.len()
    );
    render::print(format!(
        "{}\n\n{}",
        render::printable(&title),
        table(&[">node", ">spell", "rank", "name"], rows)
    ))
}

fn read(path: &Path, bytes_max: usize) -> Result<Vec<u8>, BadInput> {
    match File::open(path).and_then(|file| read_past(file, bytes_max)) {
        Ok(bytes) if bytes.len() <= bytes_max => Ok(bytes),
        Ok(_) => Err(BadInput(format!("{} is over {} MiB", path.display(), bytes_max >> 20))),
        Err(error) => Err(BadInput(format!("cannot read {}: {error}", path.display()))),
    }
}
