//! `muster init`. The starters are the examples, so they are tested as well.

use std::fs;

use anyhow::{Context, bail};

use crate::args::{Init, StarterKind};
use crate::error::BadInput;
use crate::render;

const FORMULA: &[(&str, &str)] = &[("job.toml", include_str!("../../examples/shaft.toml"))];
const COMMAND: &[(&str, &str)] = &[
    ("job.toml", include_str!("../../examples/python/job.toml")),
    ("model.py", include_str!("../../examples/python/model.py")),
];
const COMBAT: &[(&str, &str)] = &[("job.toml", include_str!("../../examples/combat/stat-weights.toml"))];
const PHYSICS: &[(&str, &str)] = &[("job.toml", include_str!("../../examples/physics/die.toml"))];
const WASM: &[(&str, &str)] = &[
    ("job.toml", include_str!("../../examples/wasm/job.toml")),
    ("model.rs", include_str!("../../examples/wasm/model.rs")),
];

pub(crate) fn init(args: &Init) -> anyhow::Result<()> {
    let (files, first_step) = match args.kind {
        StarterKind::Formula => (FORMULA, ""),
        StarterKind::Command => (COMMAND, ""),
        StarterKind::Combat => (COMBAT, ""),
        StarterKind::Physics => (PHYSICS, ""),
        StarterKind::Wasm => (WASM, "build the module as job.toml says, and "),
    };
    let files: Vec<_> = files.iter().map(|(name, text)| (args.dir.join(name), text)).collect();
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        bail!(BadInput(format!("{} exists already; name another folder", path.display())));
    }
    for (path, text) in &files {
        let written = fs::create_dir_all(&args.dir).and_then(|()| fs::write(path, text));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        render::print(path.display())?;
    }
    eprintln!("Next, {first_step}try `muster run {}`.", files[0].0.display());
    Ok(())
}
