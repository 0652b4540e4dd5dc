use super::functions::Kernel;

/// One kernel applied to columns, named by their position.
#[derive(Debug)]
pub(super) struct Operation {
    pub(super) kernel: Kernel,
    /// For an operation that can jump or soar: how far its operands are from where it does.
    pub(super) edge: Option<Kernel>,
    pub(super) operands: [usize; 3],
    pub(super) target: usize,
}

#[derive(Debug)]
pub(crate) struct Metric {
    pub(crate) name: String,
    pub(crate) column: usize,
    /// Its values are true and false.
    pub(crate) is_flag: bool,
    /// What is said of an iteration in which it is the first to be invalid.
    pub(crate) why_invalid: String,
}

/// All of a variant's metrics, compiled. The first columns hold the inputs and the model's outputs.
#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(super) operations: Vec<Operation>,
    pub(super) constants: Vec<(usize, f64)>,
    pub(crate) columns: usize,
    /// Sorted by name.
    pub(crate) metrics: Vec<Metric>,
    /// Positions in `metrics`, each after those that it is computed from.
    pub(crate) order: Vec<usize>,
    pub(crate) calls_invalid: bool,
}

/// What some metrics are computed from.
struct Sources {
    /// By column: whether what it holds at the start is read.
    is_read: Vec<bool>,
    /// The last first.
    operations: Vec<usize>,
}

impl Program {
    /// Computes every metric. All columns must be equally long.
    pub(crate) fn run(&self, columns: &mut [Vec<f64>]) {
        self.fill_constants(columns);
        self.operations.iter().for_each(|operation| operation.run(columns));
    }

    /// As [`Self::run`], and gives each row's distance from the edge of one operation.
    pub(crate) fn run_to_edge(&self, columns: &mut [Vec<f64>], edge: usize) -> Vec<f64> {
        let mut distances = vec![0.0; columns[0].len()];
        self.fill_constants(columns);
        for (position, operation) in self.operations.iter().enumerate() {
            if let Some(kernel) = operation.edge.filter(|_| position == edge) {
                operation.apply(kernel, &mut distances, columns);
            }
            operation.run(columns);
        }
        distances
    }

    /// The operations with an edge that these metrics are computed from, the last first.
    pub(crate) fn edges_under(&self, metrics: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut operations = self.sources(metrics).operations;
        operations.retain(|&position| self.operations[position].edge.is_some());
        operations
    }

    /// By column: whether the metric depends on that input or output.
    pub(crate) fn columns_under(&self, metric: usize) -> Vec<bool> {
        self.sources(std::iter::once(metric)).is_read
    }

    pub(crate) fn operation_count(&self) -> usize {
        self.operations.len()
    }

    fn sources(&self, metrics: impl Iterator<Item = usize>) -> Sources {
        let mut sources = Sources { is_read: vec![false; self.columns], operations: Vec::new() };
        metrics.for_each(|metric| sources.is_read[self.metrics[metric].column] = true);
        for (position, operation) in self.operations.iter().enumerate().rev() {
            if std::mem::take(&mut sources.is_read[operation.target]) {
                let operands = &operation.operands[..operation.kernel.operands()];
                operands.iter().for_each(|&column| sources.is_read[column] = true);
                sources.operations.push(position);
            }
        }
        sources
    }

    fn fill_constants(&self, columns: &mut [Vec<f64>]) {
        for &(column, value) in &self.constants {
            columns[column].fill(value);
        }
    }
}

impl Operation {
    fn run(&self, columns: &mut [Vec<f64>]) {
        let mut out = std::mem::take(&mut columns[self.target]);
        self.apply(self.kernel, &mut out, columns);
        columns[self.target] = out;
    }

    fn apply(&self, kernel: Kernel, out: &mut [f64], columns: &[Vec<f64>]) {
        let [a, b, c] = self.operands;
        match kernel {
            Kernel::Unary(run) => run(out, &columns[a]),
            Kernel::Binary(run) => run(out, &columns[a], &columns[b]),
            Kernel::Ternary(run) => run(out, &columns[a], &columns[b], &columns[c]),
        }
    }
}
