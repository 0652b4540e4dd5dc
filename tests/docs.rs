//! The manual, held against the product.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tokio::process::Command;
use walkdir::WalkDir;

use crate::support::{JOIN_TOKEN, Process, Stack, assert_contains, binary, in_checkout};

fn files(folder: &str, endings: &[&str]) -> Vec<PathBuf> {
    let entries = WalkDir::new(in_checkout(folder)).sort_by_file_name().into_iter();
    let paths = entries
        .filter_entry(|entry| entry.file_name() != "node_modules")
        .map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|ending| endings.iter().any(|wanted| ending == *wanted)))
        .collect()
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// A page's first block of code.
struct Example {
    script: String,
    /// The lines of output that a `console` block shows in full.
    output: Vec<String>,
}

impl Example {
    fn of(page: &Path) -> Self {
        let text = read(page);
        let block = text.split("\n```").nth(1).unwrap_or_else(|| panic!("{page:?} has no example"));
        match block.split_once('\n').unwrap() {
            ("sh", script) => Self { script: script.to_owned(), output: Vec::new() },
            ("console", transcript) => {
                let commands = transcript.lines().filter_map(|line| line.strip_prefix("$ "));
                let output = transcript.lines().filter(|line| !line.starts_with("$ ") && !line.contains('…'));
                Self {
                    script: Vec::from_iter(commands).join("\n"),
                    output: output.map(str::to_owned).collect(),
                }
            }
            _ => panic!("{page:?} must open with an example that runs"),
        }
    }
}

/// In a folder that has the checkout's examples, with the variables that `muster up` writes.
#[tokio::test]
async fn each_page_opens_with_an_example_that_runs() {
    let stack = Stack::start("").await;
    let _node =
        stack.start_node("a", stack.node_command("a").args(["--allow-commands", "--slots", "4"])).await;
    let path = format!("{}:{}", binary().parent().unwrap().display(), std::env::var("PATH").unwrap());
    // python/tests/test_manual.py runs the others.
    for page in files("docs", &["md"]).into_iter().filter(|page| !page.ends_with("python.md")) {
        let example = Example::of(&page);
        let folder = TempDir::new().unwrap();
        // Where the tests are root, the Postgres of a `muster up` runs as another user.
        std::fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
        symlink(in_checkout("examples"), folder.path().join("examples")).unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-euo", "pipefail", "-c", &example.script]).current_dir(&folder);
        bash.env("PATH", &path).env("XDG_DATA_HOME", folder.path()).env("no_proxy", "*");
        bash.env("MUSTER_URL", &stack.api.url).env("MUSTER_TOKEN", &stack.api.token);
        bash.env("MUSTER_JOIN_TOKEN", JOIN_TOKEN).env("MUSTER_DATABASE_URL", stack.postgres.url());
        let finished = Process::run(&mut bash).await;
        assert_eq!(finished.code, Some(0), "{page:?}: {}", finished.stderr);
        example.output.iter().for_each(|line| assert_contains(&finished.stdout, line));
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|character: char| !character.is_alphanumeric() && !"-_".contains(character), "")
    };
    let front = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(in_checkout);
    let mut broken = Vec::new();
    for page in files("docs", &["md"]).into_iter().chain(front) {
        let text = read(&page);
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            let has_heading =
                || read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            if !(target.exists() && (heading.is_empty() || has_heading())) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
