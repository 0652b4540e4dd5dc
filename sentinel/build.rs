//! Migrations are compiled into the binary, and so is the portal, if `scripts/portal` has built it.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{env, fs};

fn main() -> std::io::Result<()> {
    let usual = Path::new(&env::var("CARGO_MANIFEST_DIR").unwrap_or_default()).join("../portal/dist");
    let portal = env::var_os("PORTAL_DIST").map_or(usual, PathBuf::from);
    // Cargo would run this at every build while the folder is missing, and once more if it looked new.
    if fs::create_dir(&portal).is_ok() {
        drop(fs::File::open(&portal).and_then(|folder| folder.set_modified(UNIX_EPOCH)));
    }
    println!("cargo::rerun-if-changed=../migrations\ncargo::rerun-if-changed={}", portal.display());
    println!("cargo::rerun-if-env-changed=PORTAL_DIST");

    let mut files: Vec<_> =
        fs::read_dir(&portal).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort();
    let rows = files
        .iter()
        .map(|path| format!("({:?}, include_bytes!({path:?})),", path.file_name().unwrap_or_default()));
    let table = PathBuf::from(env::var("OUT_DIR").unwrap_or_default()).join("portal.rs");
    fs::write(table, format!("&[{}]", String::from_iter(rows)))
}
