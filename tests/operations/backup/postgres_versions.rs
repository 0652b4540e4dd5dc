//! Two real versions of Postgres, which `scripts/test` installs.

use std::ffi::OsString;
use std::fs;

use super::home::{Home, stop};
use crate::support::{assert_contains, in_checkout, installations};

const OLD: u32 = 14;
const NEW: u32 = 18;

fn search_path(majors: &[u32]) -> OsString {
    let folders =
        Vec::from_iter(majors.iter().map(|major| in_checkout(&format!(".tools/postgres-{major}/bin"))));
    assert!(folders.iter().all(|folder| folder.exists()), "`scripts/test` installs {folders:?}");
    std::env::join_paths(folders.into_iter().chain(["/usr/bin".into(), "/bin".into()])).unwrap()
}

#[tokio::test]
async fn a_data_folder_opens_under_its_own_postgres_and_a_backup_moves_it_to_another() {
    let mut home = Home::new();
    home.search_path = search_path(&[OLD]);
    let up = home.up("data").await;
    home.run("submit job.toml").await.output();
    let jobs = home.ids("jobs").await;
    stop(up).await;

    home.search_path = search_path(&[NEW]);
    // One in the system's own folders cannot be hidden.
    if installations("initdb").all(|found| found.major != OLD) {
        let refused = home.start_up("data").finish().await;
        refused.assert_fails(1, &format!("data/postgres/data was made by Postgres {OLD}"));
        for advice in
            [format!("{NEW} here"), format!("install postgresql-{OLD}"), format!("postgresql={OLD}")]
        {
            assert_contains(&refused.stderr, &advice);
        }
    }

    home.search_path = search_path(&[NEW, OLD]);
    let up = home.up("data").await;
    assert_eq!(home.ids("jobs").await, jobs);
    stop(up).await;

    for (majors, file) in [([NEW, OLD], "forwards"), ([OLD, NEW], "backwards")] {
        home.search_path = search_path(&majors);
        home.run(&format!("backup {file} --data-dir data")).await.output();
        home.run(&format!("restore {file} --data-dir data --replace")).await.output();
        assert_eq!(home.read("data/postgres/data/PG_VERSION").trim(), majors[0].to_string());
        let up = home.up("data").await;
        assert_eq!(home.ids("jobs").await, jobs);
        stop(up).await;
    }
}

#[tokio::test]
async fn a_database_whose_version_is_unreadable_is_not_taken_for_none() {
    let home = Home::new();
    fs::create_dir_all(home.path("data/postgres/data/base")).unwrap();
    home.start_up("data").finish().await.assert_fails(1, "data/postgres/data/PG_VERSION");
    fs::write(home.path("data/postgres/data/PG_VERSION"), "").unwrap();
    home.start_up("data").finish().await.assert_fails(1, "data/postgres/data/PG_VERSION");
}
