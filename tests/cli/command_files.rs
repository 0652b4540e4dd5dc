//! Where a command model's files and program come from.

use muster_engine::{Intent, MODELS, content_hash, features};
use tokio::process::Command;

use crate::support::models::{command_job, python, with_script};
use crate::support::{Folder, Process, assert_contains, intent};

fn job_with(files: &str) -> String {
    command_job(1, "").replace("files = ['model.py']", &format!("files = [{files}]"))
}

/// What the program finds in its folder.
async fn shipped(files: &str) -> String {
    let body = "print('found', *sorted(os.path.join(top, name)[2:] for top, _, names in os.walk('.') for name in names), '.')";
    let mut folder = Folder::with_job(&job_with(files)).and("model.py", python(body));
    for path in [
        "util.py",
        "odd[1].csv",
        ".env",
        "lib/a.py",
        "lib/deep/b.py",
        "lib/deep/c.csv",
        "lib/__pycache__/a.pyc",
        "lib/.git/HEAD",
        "lib/tools/pyvenv.cfg",
        "lib/tools/site.py",
        "library.txt",
    ] {
        folder = folder.and(path, path);
    }
    std::os::unix::fs::symlink("nowhere", folder.path().join("lib/broken")).unwrap();
    let replay = folder.muster(&["replay", "job.toml", "--iteration", "0"]).await;
    replay.output().split_once("found ").unwrap().1.split_once(" .\n").unwrap().0.to_owned()
}

#[tokio::test]
async fn files_takes_folders_and_globs() {
    for (files, expected) in [
        ("'model.py', 'lib/'", "lib/a.py lib/deep/b.py lib/deep/c.csv model.py"),
        ("'*.py'", "model.py util.py"),
        ("'**/*.py'", "lib/a.py lib/deep/b.py model.py util.py"),
        ("'model.py', 'lib/*/*.{csv,cfg}'", "lib/deep/c.csv model.py"),
        ("'model.py', 'odd[1].csv', '.env'", ".env model.py odd[1].csv"),
        ("'.'", "job.toml lib/a.py lib/deep/b.py lib/deep/c.csv library.txt model.py odd[1].csv util.py"),
    ] {
        assert_eq!(shipped(files).await, expected, "{files}");
    }
}

#[tokio::test]
async fn a_pattern_that_cannot_be_meant_is_refused_by_field() {
    for (files, message) in [
        ("'*.R'", "no file matches \"*.R\""),
        ("'[a.py'", "unclosed character class"),
        ("'../*.py'", "without `..`"),
        ("'venv'", "is a virtual environment"),
        ("'many'", "names 300 files"),
    ] {
        let folder = Folder::with_job(&job_with(files)).and("venv/pyvenv.cfg", "");
        let failed =
            (0..300).fold(folder, |folder, number| folder.and(&format!("many/{number}"), "")).run().await;
        failed.assert_fails(2, "model.files[0]");
        assert_contains(&failed.stderr, message);
    }
}

#[test]
fn without_a_disk_patterns_are_held_against_the_artifacts_table() {
    let paths = ["lib/a.py", "lib/deep/b.csv", "library.txt", "model.py"];
    let table = paths.map(|path| format!("'{path}' = '{}'\n", content_hash(path.as_bytes()))).concat();
    let submitted = intent(&format!("{}\n[artifacts]\n{table}", job_with("'*.py', 'lib'")));
    let on_node = Intent::from_canonical(submitted.canonical().as_bytes(), MODELS).unwrap();
    let found: Vec<_> = on_node.artifacts().keys().collect();
    assert_eq!(found, ["lib/a.py", "lib/deep/b.csv", "model.py"]);
    assert_eq!(on_node.hash(), submitted.hash());
    assert!(on_node.features().contains(&features::FILE_PATTERNS));
}

#[tokio::test]
async fn a_module_or_file_that_was_not_listed_is_named() {
    for (line, message) in
        [("import helper", "A module is missing"), ("open('helper.py')", "A file is missing")]
    {
        let failed = with_script(5, "", &format!("{line}\n{}", python(""))).and("helper.py", "").run().await;
        failed.assert_fails(1, message);
        assert_contains(&failed.stderr, "a copy of `files` alone");
        assert!(!failed.stderr.contains("tolerated_failures"));
    }
}

#[tokio::test]
async fn a_virtual_environment_works_here_and_is_explained_for_a_fleet() {
    let folder = Folder::empty()
        .and("study/job.toml", command_job(5, "").replace("python3", ".venv/bin/python"))
        .and("study/model.py", python("assert sys.prefix.endswith('study/.venv')"));
    let mut make = Command::new("python3");
    Process::run(make.args(["-m", "venv", "--without-pip", "study/.venv"]).current_dir(folder.path()))
        .await
        .output();
    for command in [&["run"][..], &["check"], &["replay", "--iteration", "1"]] {
        folder.muster(&[command, &["study/job.toml"]].concat()).await.output();
    }
    let refused = folder.muster(&["submit", "study/job.toml"]).await;
    refused.assert_fails(2, "model.command");
    assert_contains(&refused.stderr, "activate it before `muster node`");
}
