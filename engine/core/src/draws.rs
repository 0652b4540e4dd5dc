//! A variant's inputs, as columns: drawn for iterations, or set by their normal scores.

use crate::intent::Variant;
use crate::random::{Distribution, StreamKey};
use crate::{Intent, Stream};

impl Intent {
    /// What [`crate::Block::streams`] gives the model in that iteration.
    pub fn model_stream(&self, name: &str, iteration: u64) -> Stream {
        StreamKey::of_model(self.seed, name).at(iteration)
    }

    /// One iteration's inputs, without running the model. Empty for a variant that there is not.
    pub fn inputs_at(&self, variant: u32, iteration: u64) -> Vec<f64> {
        let Some(variant) = self.variants.get(variant as usize) else { return Vec::new() };
        let mut columns = vec![vec![0.0]; variant.inputs.len()];
        variant.draw_inputs(&self.input_keys, iteration, &mut columns);
        columns.concat()
    }
}

impl Variant {
    /// For the iterations from `first` on.
    pub(crate) fn draw_inputs(&self, keys: &[StreamKey], first: u64, columns: &mut [Vec<f64>]) {
        const STANDARD: Distribution = Distribution::Normal { mean: 0.0, std_dev: 1.0 };
        for (input, column) in columns.iter_mut().enumerate() {
            let distribution =
                if self.correlations.includes(input) { &STANDARD } else { &self.inputs[input] };
            distribution.fill(keys[input], first, column);
        }
        self.finish_inputs(columns, |input| self.correlations.includes(input));
    }

    /// Turns columns of independent normal scores into the inputs that have them.
    pub(crate) fn inputs_from_scores(&self, columns: &mut [Vec<f64>]) {
        self.finish_inputs(columns, |_| true);
    }

    fn finish_inputs(&self, columns: &mut [Vec<f64>], holds_scores: impl Fn(usize) -> bool) {
        self.correlations.mix(columns);
        for (input, column) in columns.iter_mut().enumerate().filter(|&(input, _)| holds_scores(input)) {
            let distribution = &self.inputs[input];
            column.iter_mut().for_each(|value| *value = distribution.at_score(*value));
        }
        if let Some((input, step)) = self.shift {
            columns[input].iter_mut().for_each(|value| *value += step);
        }
    }
}
