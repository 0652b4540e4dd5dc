//! All of a variant's formulas, compiled.

use std::ops::Range;

use super::operation::{Action, Drawer, Operation};
use crate::Column;

#[derive(Debug)]
pub(crate) struct Metric {
    pub(crate) name: String,
    pub(crate) column: usize,
    /// Where it is computed. For a series' point, that is not where it is kept.
    pub(super) source: usize,
    /// Its values are true and false.
    pub(crate) is_flag: bool,
    /// It is infinite in the iterations that its condition leaves out.
    pub(crate) has_condition: bool,
    /// What is said of an iteration in which it is the first to be invalid.
    pub(crate) why_invalid: String,
}

/// A series that the result has figures of.
#[derive(Debug, PartialEq)]
pub(crate) struct Band {
    pub(crate) name: String,
    /// Whether its first point is its value before the first step.
    pub(crate) has_start: bool,
    /// Positions among the metrics.
    pub(crate) points: Range<usize>,
}

/// Something that has a value at each step.
#[derive(Debug)]
pub(crate) struct Stepped {
    pub(crate) name: String,
    pub(crate) column: usize,
}

/// The first columns hold the inputs and the model's outputs.
#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(super) operations: Vec<Operation>,
    /// Those of the operations that run once for each step.
    pub(super) of_step: Range<usize>,
    pub(super) constants: Vec<(usize, f64)>,
    pub(crate) columns: usize,
    pub(crate) steps: u32,
    /// The named ones, sorted by name, and then the points of the bands.
    pub(crate) metrics: Vec<Metric>,
    pub(crate) named: usize,
    /// Positions in `metrics`, each after those that it is computed from.
    pub(crate) order: Vec<usize>,
    pub(crate) bands: Vec<Band>,
    /// The steps that bands have a point at, ascending.
    pub(crate) kept_steps: Vec<u32>,
    /// The series.
    pub(crate) stepped: Vec<Stepped>,
    pub(crate) calls_invalid: bool,
    /// Some operation is not continuous.
    pub(crate) may_jump: bool,
}

/// What a program is run with.
pub(crate) struct Run<'a, 'b> {
    pub(crate) drawer: &'a mut dyn Drawer,
    /// An operation whose edge is to be measured.
    pub(crate) edge: Option<usize>,
    pub(crate) after_step: &'a mut AfterStep<'b>,
}

pub(crate) type AfterStep<'a> = dyn FnMut(u32, &[Column]) + 'a;

/// What some columns are computed from.
pub(crate) struct Sources {
    /// By column: whether what it holds at the start is read.
    pub(crate) is_read: Vec<bool>,
    /// By operation.
    is_run: Vec<bool>,
}

impl Metric {
    pub(crate) fn is_invalid(&self, value: f64) -> bool {
        if self.has_condition { value.is_nan() } else { !value.is_finite() }
    }
}

impl Program {
    /// Computes every metric. All columns must be equally long. Gives each row's least distance from the edge, if one is asked for.
    pub(crate) fn run(&self, columns: &mut [Column], run: Run<'_, '_>) -> Vec<f64> {
        let Run { drawer, edge, after_step } = run;
        let mut nearest = vec![f64::INFINITY; edge.map_or(0, |_| columns[0].len())];
        let mut run_all =
            |positions: Range<usize>, step: u32, columns: &mut [Column], drawer: &mut dyn Drawer| {
                for position in positions {
                    let operation = &self.operations[position];
                    if let Some(kernel) = operation.edge.filter(|_| edge == Some(position)) {
                        let mut distances = nearest.clone();
                        operation.apply(kernel, &mut distances, columns);
                        nearest
                            .iter_mut()
                            .zip(distances)
                            .for_each(|(nearest, distance)| *nearest = nearest.min(distance));
                    }
                    operation.run(step, columns, drawer);
                }
            };
        self.constants.iter().for_each(|&(column, value)| columns[column].fill(value));
        drawer.begin(0);
        run_all(0..self.of_step.start, 0, columns, drawer);
        for step in 1..=self.steps {
            if !drawer.begin(step) {
                break;
            }
            run_all(self.of_step.clone(), step, columns, drawer);
            self.keep_points(step, columns);
            after_step(step, columns);
        }
        run_all(self.of_step.end..self.operations.len(), 0, columns, drawer);
        nearest
    }

    /// The operations with an edge that these metrics are computed from, the last first.
    pub(crate) fn edges_under(&self, metrics: impl Iterator<Item = usize>) -> Vec<usize> {
        let sources = self.sources(metrics.map(|metric| self.metrics[metric].source));
        let has_edge =
            |&position: &usize| sources.is_run[position] && self.operations[position].edge.is_some();
        (0..self.operations.len()).rev().filter(has_edge).collect()
    }

    pub(crate) fn sources_of(&self, metric: usize) -> Sources {
        self.sources([self.metrics[metric].source])
    }

    /// The inputs whose draws go into these sources.
    pub(crate) fn inputs_in(&self, sources: &Sources) -> impl Iterator<Item = usize> {
        self.operations.iter().zip(&sources.is_run).filter_map(|(operation, &is_run)| {
            match operation.action {
                Action::Draw(input) | Action::Layer(input) if is_run => Some(input),
                _ => None,
            }
        })
    }

    /// In one iteration, without the draws.
    pub(crate) fn operation_count(&self) -> usize {
        let is_computed = |operation: &&Operation| !matches!(operation.action, Action::Draw(_));
        let count = |operations: &[Operation]| operations.iter().filter(is_computed).count();
        count(&self.operations)
            + count(&self.operations[self.of_step.clone()]) * self.steps.saturating_sub(1) as usize
    }

    pub(super) fn sources(&self, columns: impl IntoIterator<Item = usize>) -> Sources {
        let mut sources =
            Sources { is_read: vec![false; self.columns], is_run: vec![false; self.operations.len()] };
        columns.into_iter().for_each(|column| sources.is_read[column] = true);
        self.trace_back(self.of_step.end..self.operations.len(), &mut sources);
        // What a step reads, the step before may have written.
        let mut read_after_step = sources.is_read.clone();
        while self.trace_back(self.of_step.clone(), &mut sources) {
            read_after_step.iter_mut().zip(&sources.is_read).for_each(|(after, &before)| *after |= before);
            sources.is_read.clone_from(&read_after_step);
        }
        self.trace_back(0..self.of_step.start, &mut sources);
        sources
    }

    /// Says whether it found an operation that was not known to run.
    fn trace_back(&self, positions: Range<usize>, sources: &mut Sources) -> bool {
        let mut has_found = false;
        for position in positions.rev() {
            let operation = &self.operations[position];
            if std::mem::take(&mut sources.is_read[operation.target]) {
                operation.operands.iter().for_each(|&column| sources.is_read[column] = true);
                has_found |= !std::mem::replace(&mut sources.is_run[position], true);
            }
        }
        has_found
    }

    fn keep_points(&self, step: u32, columns: &mut [Column]) {
        let Ok(kept) = self.kept_steps.binary_search(&step) else { return };
        for band in &self.bands {
            let point = &self.metrics[band.points.start + usize::from(band.has_start) + kept];
            let [to, from] =
                columns.get_disjoint_mut([point.column, point.source]).expect("a point has its own column");
            to.copy_from_slice(from);
        }
    }
}
