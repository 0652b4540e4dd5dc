use super::functions::Kernel;

/// One kernel applied to columns, named by their position.
#[derive(Debug)]
pub(super) struct Operation {
    pub(super) kernel: Kernel,
    pub(super) operands: [usize; 3],
    pub(super) target: usize,
}

/// All of a variant's metrics, compiled. The first columns hold the inputs and the model's outputs.
#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(super) operations: Vec<Operation>,
    pub(super) constants: Vec<(usize, f64)>,
    pub(crate) columns: usize,
    /// Each metric's name and column, sorted by name.
    pub(crate) metrics: Vec<(String, usize)>,
}

impl Program {
    /// Computes every metric. All columns must be equally long.
    pub(crate) fn run(&self, columns: &mut [Vec<f64>]) {
        for &(column, value) in &self.constants {
            columns[column].fill(value);
        }
        for &Operation { kernel, operands: [a, b, c], target } in &self.operations {
            let mut out = std::mem::take(&mut columns[target]);
            match kernel {
                Kernel::Unary(run) => run(&mut out, &columns[a]),
                Kernel::Binary(run) => run(&mut out, &columns[a], &columns[b]),
                Kernel::Ternary(run) => run(&mut out, &columns[a], &columns[b], &columns[c]),
            }
            columns[target] = out;
        }
    }

    pub(crate) fn operation_count(&self) -> usize {
        self.operations.len()
    }
}
