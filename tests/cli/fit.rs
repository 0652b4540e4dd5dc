use serde_json::Value;

use crate::support::{Folder, assert_near, reference, samples};

#[tokio::test]
async fn the_family_that_made_the_data_comes_first_and_its_line_runs() {
    for distribution in [
        "lognormal = { mu = 8, sigma = 1.2 }",
        "normal = { mean = -4, std_dev = 2 }",
        "weibull = { shape = 2.8, scale = 10 }",
        "gamma = { shape = 2.5, scale = 3 }",
        "poisson = { mean = 4 }",
        "negative_binomial = { n = 3, p = 0.2 }",
    ] {
        let job = |input: &str| format!("iterations = 5000\nmetrics.y = 'claim_size'\n[inputs]\n{input}");
        let made = job(&format!("claim_size.{distribution}"));
        let rows: String = samples(&made)[0].iter().map(|value| format!("x,{value}\n")).collect();
        let folder = Folder::empty().and("data.csv", format!("Note,Claim size\n{rows}"));

        let fitted: Value = folder.muster(&["fit", "data.csv", "--json"]).await.json();
        assert_eq!(fitted["columns"][0]["fits"][0]["family"], distribution.split(' ').next().unwrap());
        let printed = folder.muster(&["fit", "data.csv"]).await;
        let pasted = reference(&job(printed.output().lines().last().unwrap()));
        let original = &reference(&made).variants[0].metrics["y"];
        assert_near(
            pasted.variants[0].metrics["y"].mean,
            original.mean.unwrap(),
            0.06 * original.std_dev.unwrap(),
        );
    }
}

#[tokio::test]
async fn a_file_without_numbers_is_refused() {
    let folder = Folder::empty().and("data.csv", "name\nAnn\nBo\n");
    folder.muster(&["fit", "data.csv"]).await.assert_fails(2, "data.csv");
}
