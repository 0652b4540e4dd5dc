//! The examples that `benches/peers/examples.py` has a NumPy version of.

use std::collections::BTreeMap;
use std::path::PathBuf;

use muster_engine::VariantResult;
use serde::Deserialize;
use tokio::process::Command;

use super::{Process, assert_near, example, in_checkout};

pub(crate) const EXAMPLES: [&str; 6] =
    ["project", "reinsurance", "retirement", "epidemic", "loot", "tolerance"];

#[derive(Deserialize)]
pub(crate) struct Answer {
    #[allow(dead_code, reason = "only a benchmark reads it")]
    pub(crate) seconds: f64,
    metrics: BTreeMap<String, Figures>,
    series: BTreeMap<String, Vec<Figures>>,
}

#[derive(Deserialize)]
struct Figures {
    count: f64,
    mean: f64,
    std_dev: f64,
    #[serde(default)]
    quantiles: BTreeMap<String, f64>,
    #[serde(default)]
    tail_means: BTreeMap<String, f64>,
}

/// The one that has NumPy and SciPy.
pub(crate) fn python() -> Command {
    let mut command = Command::new(in_checkout(".tools/python/bin/python"));
    command.env("OPENBLAS_NUM_THREADS", "1");
    command
}

pub(crate) fn job_file(name: &str) -> PathBuf {
    let folder = example(name);
    if folder.is_dir() { folder.join("job.toml") } else { folder.with_extension("toml") }
}

impl Answer {
    pub(crate) async fn of(name: &str, iterations: u64) -> Self {
        let script = in_checkout("benches/peers/examples.py");
        Process::run(python().arg(script).args([name, &iterations.to_string()])).await.json()
    }

    /// Both have errors of their own, so means may be four standard errors of their difference apart.
    pub(crate) fn assert_agrees_with(&self, ours: &VariantResult) {
        assert_eq!(self.metrics.len(), ours.metrics.len());
        for (name, theirs) in &self.metrics {
            let ours = &ours.metrics[name];
            assert_near(ours.mean, theirs.mean, theirs.tolerance());
            assert_near(ours.std_dev, theirs.std_dev, 0.03 * theirs.std_dev);
            for (level, &quantile) in &theirs.quantiles {
                assert_near(ours.quantiles[level], quantile, theirs.tolerance_of(quantile));
            }
            for (level, &mean) in &theirs.tail_means {
                assert_near(ours.tail_means[level].mean, mean, 3.0 * ours.tail_means[level].error.unwrap());
            }
        }
        assert_eq!(self.series.len(), ours.series.len());
        for (name, points) in &self.series {
            let ours = &ours.series[name];
            assert_eq!(ours.steps.len(), points.len());
            for (step, theirs) in points.iter().enumerate() {
                assert_near(ours.mean[step], theirs.mean, theirs.tolerance());
                for (level, &quantile) in &theirs.quantiles {
                    assert_near(ours.quantiles[level][step], quantile, theirs.tolerance_of(quantile));
                }
            }
        }
    }
}

impl Figures {
    fn tolerance(&self) -> f64 {
        4.0 * self.std_dev * (2.0 / self.count).sqrt()
    }

    /// A whole quantile may lie on the edge between two counts.
    fn tolerance_of(&self, quantile: f64) -> f64 {
        0.08 * self.std_dev + f64::from(quantile.fract() == 0.0)
    }
}
