//! `init`, `check`, `replay`, `samples` and `--csv`.

use serde_json::Value;

use crate::support::models::{command_job, python};
use crate::support::{Folder, assert_contains, assert_near, job, reference};

fn rows(text: &str) -> Vec<std::collections::HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[tokio::test]
async fn starters_pass_their_check_and_overwrite_nothing() {
    for kind in ["formula", "command"] {
        let folder = Folder::empty();
        assert_eq!(folder.muster(&["init", kind]).await.code, Some(0));
        let check: Value = folder.muster(&["check", "job.toml", "--json"]).await.json();
        assert!(check["repeats"] == true && check["estimated_secs"].as_f64().unwrap() > 0.0, "{check}");
        folder.muster(&["init", "wasm"]).await.assert_fails(2, "exists already");
        assert!(!folder.path().join("model.rs").exists());
    }
}

#[tokio::test]
async fn check_catches_a_model_that_is_not_as_repeatable_as_it_says() {
    for script in
        [python("y = random.random()"), format!("seen = []\n{}", python("seen.append(i); y = len(seen)"))]
    {
        let check = async |more| {
            Folder::with_job(&command_job(99, more))
                .and("model.py", &script)
                .muster(&["check", "job.toml"])
                .await
        };
        check("repeatable = true").await.assert_fails(1, "marked repeatable, but iteration");
        assert_contains(&check("").await.stdout, "repeats   no");
    }
}

#[tokio::test]
async fn replay_and_samples_show_the_very_iterations_of_the_result() {
    let file = job(1000, "variants.weak.inputs.strength.normal.mean = 2");
    let folder = Folder::with_job(&file);
    let margin = &reference(&file).variants[1].metrics["margin"];
    let worst = margin.min_iteration.unwrap().to_string();
    let replay: Value = folder
        .muster(&["replay", "job.toml", "--iteration", &worst, "--variant", "weak", "--json"])
        .await
        .json();
    assert_eq!(replay["metrics"]["margin"].as_f64(), margin.min);
    assert_eq!(
        Some(replay["inputs"]["strength"].as_f64().unwrap() - replay["inputs"]["load"].as_f64().unwrap()),
        margin.min
    );

    let samples = rows(&folder.muster(&["samples", "job.toml"]).await.stdout);
    assert_eq!(
        (samples.len(), samples[1999]["variant"].as_str(), samples[1999]["iteration"].as_str()),
        (2000, "weak", "999")
    );
    assert_near(
        margin.mean,
        samples[1000..].iter().map(|row| row["margin"].parse::<f64>().unwrap()).sum::<f64>() / 1000.0,
        1e-12,
    );

    folder.muster(&["replay", "job.toml", "--iteration", "1000"]).await.assert_fails(2, "from 0 to 999");
    folder.muster(&["samples", "job.toml", "--variant", "week"]).await.assert_fails(2, "did you mean `weak`");
}

#[tokio::test]
async fn the_variant_table_is_safe_in_a_spreadsheet() {
    let file = job(1000, "objective = 'margin'\nvariants.'=SUM(A1,\"x\")'.inputs.strength = 2");
    let table = rows(&Folder::with_job(&file).muster(&["run", "job.toml", "--csv"]).await.stdout);
    assert_eq!((table[1]["variant"].as_str(), table[1]["rank"].as_str()), ("'=SUM(A1,\"x\")", "2"));
    assert_eq!(table[1]["delta"].parse().ok(), reference(&file).variants[1].delta.unwrap().mean);
}
