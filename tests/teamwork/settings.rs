use muster_engine::{Document, JobFile, MODELS, NoFiles, Setting};

use super::{SHOP, digest_of};
use crate::support::{Folder, assert_contains, intent};

fn changed(file: &str, settings: &[&str]) -> Result<String, String> {
    let settings: Vec<Setting> = settings.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
    let document = Document::decode(file.as_bytes()).unwrap().with_settings(&settings);
    let job = JobFile::read(&document, MODELS, &mut NoFiles).map_err(|error| error.to_string())?;
    Ok(job.intent.canonical().to_owned())
}

#[test]
fn a_setting_gives_the_job_that_the_edited_file_would() {
    let normal = "demand.normal = { mean = 100, std_dev = 20 }";
    let uniform = "demand.uniform = { min = 1, max = 2 }";
    for (settings, old, new) in [
        (&["inputs.price=4"][..], "price = 5", "price = 4"),
        (&["inputs.price=9", " inputs . \"price\" = .5 "], "price = 5", "price = 0.5"),
        (&["iterations=1e4"], "2000", "10_000"),
        (&["inputs.demand.normal.mean=110"], "mean = 100", "mean = 110"),
        (&["inputs.demand.uniform={min=1,max=2}"], normal, uniform),
        (&[r#"inputs.demand={"uniform": {"min": 1, "max": 2}}"#], normal, uniform),
        (&["inputs.demand=100"], normal, "demand = 100"),
        (&["metrics.lost=demand == 90"], "max(demand - 90, 0)", "demand == 90"),
        (&["metrics.lost="], "lost = 'max(demand - 90, 0)'", ""),
        (
            &["objective=profit", "target_error=1%"],
            "iterations",
            "objective = 'profit'\ntarget_error = '1%'\niterations",
        ),
        (&["inputs.tax=2", "metrics.a=tax"], "[metrics]", "tax = 2\n[metrics]\na = 'tax'"),
    ] {
        assert_eq!(
            changed(SHOP, settings).unwrap(),
            intent(&SHOP.replace(old, new)).canonical(),
            "{settings:?}"
        );
    }
    let listed = format!("quantiles = [0.1, 0.5]\n{SHOP}");
    assert_eq!(
        changed(&listed, &["quantiles[1]=0.9"]).unwrap(),
        intent(&listed.replace("0.5", "0.9")).canonical()
    );
    assert_contains(&changed(&listed, &["quantiles.2=0.9"]).unwrap_err(), "has 2 items");
}

#[tokio::test]
async fn a_mistaken_setting_is_named_and_never_ignored() {
    let folder = Folder::with_job(SHOP);
    for (setting, message) in [
        (
            "inputs.prcie=4",
            "--set inputs.prcie=4: inputs.prcie: the job has no `prcie` among its inputs; did you mean `price`?",
        ),
        ("input.price=4", "did you mean `inputs`?"),
        ("price=4", "--set price=4: "),
        ("inputs.price=4,5", "write a number like 1234.5"),
        ("inputs.price=$4", "write a number like 1234.5"),
        ("inputs.demand.mean=4", "--set inputs.demand.mean=4: "),
        ("inputs.demand={normal=", "not valid TOML"),
        ("seeds=", "no such key"),
        ("inputs.price", "expected KEY=VALUE"),
    ] {
        folder.muster(&["run", "job.toml", "--set", setting]).await.assert_fails(2, message);
    }
}

#[tokio::test]
async fn an_input_from_a_sheet_can_be_set() {
    let sheet = |most: u32| format!("task,min,likely,max\ndig,1,2,{most}\n");
    let folder =
        Folder::with_job("iterations = 100\nestimates.cost.file = 'tasks.csv'\nmetrics.total = 'cost'");
    let folder = folder.and("tasks.csv", sheet(4)).and("other.csv", sheet(9));
    let run =
        async |setting| digest_of(&folder.muster(&["run", "job.toml", "--json", "--set", setting]).await);
    assert_eq!(run("inputs.dig.pert.max=9").await, run("estimates.cost.file=other.csv").await);
    assert_ne!(run("inputs.dig.pert.max=9").await, run("seed=0").await);
}
