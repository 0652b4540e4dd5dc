//! What a release stored and offered, which every later one must open and offer.
//!
//! Each release has a folder here, which is never written again. `RECORD_RELEASE=0.2 scripts/test compatibility`
//! makes the next. Golden digests lie beside each model's tests, with names that end in `keeps_its_bits`.

mod interface;
mod stored;
mod upgrade;

use std::path::PathBuf;

use crate::support::in_checkout;

fn releases() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(in_checkout("tests/compatibility")).unwrap();
    let folders: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

fn read(release: &std::path::Path, name: &str) -> String {
    std::fs::read_to_string(release.join(name)).unwrap()
}

#[tokio::test]
async fn this_release_opens_what_it_records() {
    let folder = tempfile::TempDir::new().unwrap();
    stored::record(folder.path()).await;
    interface::record(folder.path()).await;
    stored::open(folder.path()).await;
    if let Ok(release) = std::env::var("RECORD_RELEASE") {
        let kept = in_checkout("tests/compatibility").join(release);
        std::fs::create_dir(&kept).expect("a release is recorded once");
        for file in std::fs::read_dir(&folder).unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), kept.join(file.file_name())).unwrap();
        }
    }
}
