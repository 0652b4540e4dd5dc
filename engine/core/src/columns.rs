//! The columns of a block, and the two runs of a variant's program over them: before its model, and after.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::expression::{AfterStep, Run};
use crate::inputs::{Drawn, Draws, Origin, Prepared, Scratch};
use crate::intent::Variant;
use crate::{Column, Halt, Trace, Watch};

#[derive(Default)]
pub(crate) struct Columns {
    pub(crate) values: Vec<Column>,
    /// By input, for those that are drawn at each step: a column for each step.
    paths: BTreeMap<usize, Vec<Column>>,
    /// For the same inputs, in a watched block: their sums over the steps.
    pub(crate) step_sums: BTreeMap<usize, Vec<f64>>,
    scratch: Scratch,
}

/// Which iterations or probes a block has.
pub(crate) struct BlockRows<'a> {
    pub(crate) variant: &'a Variant,
    pub(crate) prepared: &'a Prepared<'a>,
    pub(crate) origin: Origin<'a>,
    pub(crate) numbers: Range<u64>,
    /// Its inputs go into the report.
    pub(crate) is_watched: bool,
    pub(crate) watch: &'a Watch,
}

/// Why some draws are invalid, by the number of their row.
type Reasons = BTreeMap<u64, String>;

impl Columns {
    /// How many values one iteration holds.
    pub(crate) fn of_iteration(variant: &Variant) -> usize {
        let paths = variant.inputs.iter().filter(|input| input.is_each_step && !variant.is_formula()).count();
        variant.program.columns + paths * variant.program.steps as usize
    }

    /// Gives a model all its inputs at once. Those of each step may read series, so the whole program runs.
    pub(crate) fn draw_inputs(&mut self, rows: &BlockRows<'_>) -> Result<(), Halt> {
        let variant = rows.variant;
        self.resize(rows);
        self.values[variant.model_columns()].iter_mut().for_each(|column| column.fill(f64::NAN));
        let of_each_step = (0..variant.inputs.len()).filter(|&input| variant.inputs[input].is_each_step);
        let mut paths = BTreeMap::from_iter(of_each_step.map(|input| (input, Vec::new())));
        self.run(rows, &mut |_, columns| {
            paths.iter_mut().for_each(|(&input, path)| path.push(columns[input].clone()))
        })?;
        self.paths = paths;
        Ok(())
    }

    /// Computes the metrics. A model must have filled its columns.
    pub(crate) fn compute(
        &mut self,
        rows: &BlockRows<'_>,
        mut trace: Option<&mut Trace>,
    ) -> Result<Reasons, Halt> {
        self.resize(rows);
        let series = &rows.variant.program.stepped;
        let inputs = &rows.variant.inputs;
        let summed = (0..inputs.len()).filter(|&input| rows.is_watched && inputs[input].is_each_step);
        let mut sums = BTreeMap::from_iter(summed.map(|input| (input, vec![0.0; self.values[input].len()])));
        let reasons = self.run(rows, &mut |step, columns| {
            for (&input, sums) in &mut sums {
                sums.iter_mut().zip(&*columns[input]).for_each(|(sum, value)| *sum += value);
            }
            if let Some(trace) = trace.as_deref_mut().filter(|_| !series.is_empty()) {
                let values = Vec::from_iter(
                    series.iter().map(|it| format!("{} = {}", it.name, columns[it.column][0])),
                );
                trace.lines.push(format!("step {step}: {}", values.join(", ")));
            }
        });
        self.step_sums = sums;
        reasons
    }

    pub(crate) fn inputs<'a>(&'a self, variant: &'a Variant) -> Drawn<'a> {
        Drawn { inputs: &variant.inputs, columns: &self.values[..variant.inputs.len()], paths: &self.paths }
    }

    /// What the model reads, and what it fills.
    pub(crate) fn for_model<'a>(&'a mut self, variant: &'a Variant) -> (Drawn<'a>, &'a mut [Column]) {
        let (columns, rest) = self.values.split_at_mut(variant.inputs.len());
        (
            Drawn { inputs: &variant.inputs, columns, paths: &self.paths },
            &mut rest[..variant.model_columns().len()],
        )
    }

    /// Moves the later rows into the place of the first ones.
    pub(crate) fn skip(&mut self, rows: u64) {
        for column in self.values.iter_mut().chain(self.paths.values_mut().flatten()) {
            column.copy_within(rows as usize.., 0);
        }
    }

    fn resize(&mut self, rows: &BlockRows<'_>) {
        self.values.resize_with(rows.variant.program.columns, Column::default);
        self.values
            .iter_mut()
            .for_each(|column| column.resize((rows.numbers.end - rows.numbers.start) as usize));
    }

    fn run(&mut self, rows: &BlockRows<'_>, after_step: &mut AfterStep<'_>) -> Result<Reasons, Halt> {
        let mut draws =
            Draws::new(rows.prepared, rows.origin, rows.numbers.clone(), &mut self.scratch, rows.watch);
        rows.variant.program.run(&mut self.values, Run { drawer: &mut draws, edge: None, after_step });
        rows.watch.advance(0).map(|()| draws.reasons)
    }
}
