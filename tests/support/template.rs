//! An empty database to copy, since `initdb` would take longer than most tests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use muster_protocol::Hash;

use super::{Postgres, programs};

static TEMPLATE: LazyLock<PathBuf> = LazyLock::new(|| {
    let programs = programs::for_new_database().unwrap();
    let name = format!("postgres-{:.12}", Hash::of(programs.as_os_str().as_encoded_bytes()));
    let template = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if !template.exists() {
        let draft = tempfile::tempdir().unwrap();
        drop(Postgres::start(draft.path(), &["fsync=off"]).unwrap());
        let copy = template.with_extension(std::process::id().to_string());
        copy_folder(&draft.path().join("data"), &copy);
        // Another run may have got there first.
        drop(std::fs::rename(copy, &template));
    }
    template
});

/// Puts a new database where [`Postgres::start`] looks for one.
pub(super) fn copy_into(folder: &Path) {
    copy_folder(&TEMPLATE, &folder.join("data"));
}

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to.parent().unwrap()).unwrap();
    assert!(Command::new("cp").arg("-Rp").args([from, to]).status().unwrap().success());
}
