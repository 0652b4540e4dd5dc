//! What a job would gain from Sobol's points.

use serde::Serialize;

use super::SCRAMBLES;
use crate::stats::Scatter;
use crate::{Chunk, Halt, Intent, Watch, Workspace, sample_intent};

/// The baseline's first iterations, as they would be under `sampling = "sobol"` or its own points.
pub struct SamplingTrial {
    intent: Intent,
    is_in_use: bool,
    metric: usize,
    values: Vec<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct SamplingGain {
    pub sampling: &'static str,
    /// The job samples that way already.
    pub is_in_use: bool,
    pub metric: String,
    pub iterations: u64,
    /// How many times as many random iterations would give the mean as well. Null if the scrambles all agree.
    pub gain: Option<f64>,
}

impl SamplingTrial {
    /// None if the job has no draws that points could replace, or steers them towards a rare event.
    pub fn new(intent: &Intent) -> Option<Self> {
        if intent.rare.is_some() {
            return None;
        }
        let metric = intent.study.objective.map_or(0, |objective| objective.metrics()[0]);
        let is_in_use = intent.study.is_scrambled();
        let intent = intent.scrambled()?;
        let has_points = !intent.points.once.is_empty() || !intent.points.stepped.is_empty();
        has_points.then_some(Self { intent, is_in_use, metric, values: Vec::new() })
    }

    pub fn iterations(&self) -> u64 {
        self.values.len() as u64
    }

    pub fn double(&mut self, workspace: &mut Workspace) -> Result<(), Halt> {
        let done = self.iterations();
        let chunk = Chunk::new(vec![0], done..(2 * done).max(1));
        sample_intent(&self.intent, &chunk, workspace, &Watch::default(), None, |samples| {
            self.values.extend(samples.metrics[self.metric]);
        })
    }

    /// None while the iterations are too few to tell, or never varied.
    pub fn gain(&self) -> Option<SamplingGain> {
        let valid = || self.values.iter().enumerate().filter(|(_, value)| value.is_finite());
        let count = valid().count() as f64;
        let mean = valid().map(|(_, value)| value).sum::<f64>() / count;
        let mut pulls = [0.0; SCRAMBLES];
        let mut random_variance = 0.0;
        for (iteration, value) in valid() {
            let pull = (value - mean) / count;
            pulls[iteration % SCRAMBLES] += pull;
            random_variance += pull * pull;
        }
        let error = Scatter::of(&pulls).standard_error;
        (count >= 8.0 * SCRAMBLES as f64 && random_variance > 0.0).then(|| SamplingGain {
            sampling: self.intent.study.sampling.name(),
            is_in_use: self.is_in_use,
            metric: self.intent.metric_names[self.metric].clone(),
            iterations: self.iterations(),
            gain: Some(random_variance / (error * error)).filter(|&gain| gain < 1e15),
        })
    }
}
