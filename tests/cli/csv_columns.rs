//! The columns of `--csv`.

use std::collections::HashMap;

use crate::support::{Folder, job, reference};

struct Sheet {
    headings: Vec<String>,
    rows: Vec<HashMap<String, String>>,
}

async fn sheet(file: &str) -> Sheet {
    let run = Folder::with_job(file).muster(&["run", "job.toml", "--csv"]).await;
    let mut reader = csv::Reader::from_reader(run.output().as_bytes());
    Sheet {
        headings: reader.headers().unwrap().iter().map(str::to_owned).collect(),
        rows: reader.deserialize().map(Result::unwrap).collect(),
    }
}

#[tokio::test]
async fn the_released_columns_come_first_and_keep_their_names() {
    let file = "iterations = 1000\ninputs.x.uniform = { min = 0, max = 1 }\nmetrics.y = 'x'\nmetrics.y_median = '9 + x'";
    let Sheet { headings, rows } = sheet(file).await;
    assert_eq!(
        headings[..17].join(" "),
        "variant rank tied_with_best delta delta_error iterations invalid provisional \
         y_mean y_error y_low y_high y_std_dev y_min y_median y_max y_median_mean"
    );
    let metrics = &reference(file).variants[0].metrics;
    assert_eq!(rows[0].len(), headings.len());
    assert_eq!(rows[0]["y_median_low"].parse().ok(), metrics["y_median"].low);
    assert_eq!(rows[0]["y_median_low_"].parse().ok(), metrics["y"].quantile_bounds["0.5"].low);
}

#[tokio::test]
async fn swept_values_gaps_and_stat_weights_have_columns() {
    let file = job(
        20_000,
        "objective = 'margin'\nstrategy = 'tournament'\nsensitivity.load = 0.1\n\
         sweep.inputs.strength.normal.mean = [-2.5, 7]\nsweep.metrics.breaks = ['-margin > 0']",
    );
    let Sheet { rows, .. } = sheet(&file).await;
    let result = reference(&file);
    let column = |name: &str| Vec::from_iter(rows.iter().map(|row| row[name].as_str()));
    assert_eq!(column("inputs.strength.normal.mean")[1..], ["-2.5", "7"]);
    assert_eq!(column("metrics.breaks")[1], "'-margin > 0");
    assert_eq!(column("winner"), ["false", "false", "true"]);
    assert_eq!(
        column("gap_to_best")[1].parse().ok(),
        result.variants[1].gap_to_best.map(|gap| gap.mean.unwrap())
    );
    assert_eq!(column("dropped_after")[1], result.variants[1].dropped_after.unwrap().to_string());
    assert_eq!(column("load_weight")[0].parse().ok(), result.sensitivity["load"].slope);
    assert_eq!(column("load_weight")[1..], ["", ""]);
}

#[tokio::test]
async fn a_withheld_interval_is_empty_and_says_why() {
    let file = "iterations = 300\ninputs.hit.bernoulli.p = 0.0001\ninputs.x.uniform = { min = -1, max = 9 }\n\
                metrics.loss = 'x + 1e8 * hit'\nmetrics.root = 'sqrt(x)'";
    let Sheet { rows, .. } = sheet(file).await;
    let result = reference(file);
    let row = &rows[0];
    let metrics = &result.variants[0].metrics;
    assert_eq!([&row["loss_error"], &row["loss_low"], &row["loss_withheld"]], ["", "", "rare_draws"]);
    assert_eq!(
        row["loss_iterations_needed"].parse().ok(),
        metrics["loss"].withheld.unwrap().iterations_needed
    );
    assert_eq!(row["loss_invalid"], "0");
    assert!(row["root_invalid"] == row["invalid"] && row["invalid"] != "0", "{row:?}");
}
