//! How far a model's figures move when its step is halved.

use serde::Serialize;

use crate::stats::{TAIL, student_t};
use crate::{Chunk, Halt, Host, Intent, Watch, Workspace, sample_intent};

/// The baseline's first iterations, each at the model's own step and at half of it.
pub struct StepTrial<'a> {
    intent: &'a Intent,
    whole: Run,
    halved: Run,
    iterations: u64,
}

struct Run {
    workspace: Workspace,
    /// By metric.
    columns: Vec<Vec<f64>>,
}

/// Of the iterations that are valid at both steps. With none, the figures are not finite.
#[derive(Debug, Clone, Serialize)]
pub struct StepShift {
    pub metric: String,
    /// At the model's own step.
    pub mean: f64,
    /// What halving the step adds to the mean.
    pub shift: f64,
    /// Half the width of the shift's 95% interval.
    pub error: Option<f64>,
}

impl<'a> StepTrial<'a> {
    /// None if the model has no step.
    pub fn new(intent: &'a Intent, host: &Host) -> Option<Self> {
        let run = |halves_step| Run {
            workspace: Workspace::new(Host { halves_step, ..host.clone() }),
            columns: vec![Vec::new(); intent.metric_names().len()],
        };
        let has_step = intent.variants[0].model.has_step();
        has_step.then(|| Self { intent, whole: run(false), halved: run(true), iterations: 0 })
    }

    pub fn iterations(&self) -> u64 {
        self.iterations
    }

    pub fn add_iteration(&mut self) -> Result<(), Halt> {
        for Run { workspace, columns } in [&mut self.whole, &mut self.halved] {
            let next = Chunk::single(0, self.iterations);
            sample_intent(self.intent, &next, workspace, &Watch::default(), None, |samples| {
                columns.iter_mut().zip(samples.metrics).for_each(|(column, values)| column.extend(*values));
            })?;
        }
        self.iterations += 1;
        Ok(())
    }

    pub fn shifts(&self) -> Vec<StepShift> {
        let columns = self.whole.columns.iter().zip(&self.halved.columns);
        let metrics = self.intent.metric_names().iter().zip(columns);
        metrics.map(|(metric, (whole, halved))| StepShift::new(metric, whole, halved)).collect()
    }
}

impl StepShift {
    fn new(metric: &str, whole: &[f64], halved: &[f64]) -> Self {
        let pairs = whole.iter().zip(halved).map(|(&whole, halved)| (whole, halved - whole));
        let (values, shifts): (Vec<_>, Vec<_>) = pairs.filter(|(_, shift)| shift.is_finite()).unzip();
        let count = shifts.len() as f64;
        let shift = shifts.iter().sum::<f64>() / count;
        let squares: f64 = shifts.iter().map(|each| (each - shift) * (each - shift)).sum();
        let error = |df: u64| student_t(df, TAIL) * (squares / df as f64 / count).sqrt();
        Self {
            metric: metric.to_owned(),
            mean: values.iter().sum::<f64>() / count,
            shift,
            error: (shifts.len() > 1).then(|| error(shifts.len() as u64 - 1)),
        }
    }
}
