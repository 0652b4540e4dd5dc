//! One thing done to whole columns, which are named by their position.

use std::sync::Arc;

use super::functions::Kernel;
use super::lookup::Lookup;
use crate::Column;

/// Where a program gets its inputs' values.
pub(crate) trait Drawer {
    /// Comes before the draws of a step, which is 0 for those made once. Says whether to go on.
    fn begin(&mut self, step: u32) -> bool;

    /// `parameters` are the input's expressions, computed.
    fn draw(&mut self, input: usize, parameters: &[&[f64]], out: &mut [f64]);

    /// Adds up what each of a sum's draws exceeds `from` by, up to `size`.
    fn layer(&mut self, input: usize, parameters: &[&[f64]], from: &[f64], size: &[f64], out: &mut [f64]);
}

#[derive(Debug)]
pub(super) struct Operation {
    pub(super) action: Action,
    /// For an operation that can jump or soar: how far its operands are from where it does.
    pub(super) edge: Option<Kernel>,
    pub(super) operands: Vec<usize>,
    pub(super) target: usize,
}

#[derive(Debug, Clone)]
pub(super) enum Action {
    Kernel(Kernel),
    Lookup(Arc<Lookup>),
    Draw(usize),
    /// Its last two operands are where the layer starts, and its size.
    Layer(usize),
    StepNumber,
    /// Its operand is the first of a model's columns, which has one for each step.
    ReadStep,
    /// Its operands are a value, how many steps to look back, and what holds before the first.
    Earlier {
        first_kept: usize,
        kept: usize,
    },
}

impl Operation {
    pub(super) fn run(&self, step: u32, columns: &mut [Column], drawer: &mut dyn Drawer) {
        let mut out = std::mem::take(&mut columns[self.target]);
        let operands = || Vec::from_iter(self.operands.iter().map(|&column| &*columns[column]));
        match self.action {
            Action::Kernel(kernel) => self.apply(kernel, &mut out, columns),
            Action::Lookup(ref table) => table.fill(&columns[self.operands[0]], &mut out),
            Action::Draw(input) => drawer.draw(input, &operands(), &mut out),
            Action::Layer(input) => {
                let [parameters @ .., from, size] = &operands()[..] else {
                    unreachable!("a layer has its bounds")
                };
                drawer.layer(input, parameters, from, size, &mut out);
            }
            Action::StepNumber => out.fill(step.into()),
            Action::ReadStep => out.copy_from_slice(&columns[self.operands[0] + step as usize - 1]),
            Action::Earlier { first_kept, kept } => {
                self.look_back(step as usize, first_kept, kept, &mut out, columns)
            }
        }
        columns[self.target] = out;
    }

    pub(super) fn apply(&self, kernel: Kernel, out: &mut [f64], columns: &[Column]) {
        let operand = |position: usize| &columns[self.operands[position]];
        match kernel {
            Kernel::Unary(run) => run(out, operand(0)),
            Kernel::Binary(run) => run(out, operand(0), operand(1)),
            Kernel::Ternary(run) => run(out, operand(0), operand(1), operand(2)),
        }
    }

    /// The kept columns are a ring, which takes this step's value first.
    fn look_back(
        &self,
        step: usize,
        first_kept: usize,
        kept: usize,
        out: &mut [f64],
        columns: &mut [Column],
    ) {
        let [value, back, otherwise] = std::array::from_fn(|position| self.operands[position]);
        let column_of = |step: usize| first_kept + step % kept;
        let [newest, value] =
            columns.get_disjoint_mut([column_of(step), value]).expect("a ring has its own columns");
        newest.copy_from_slice(value);
        for (row, out) in out.iter_mut().enumerate() {
            let back = columns[back][row];
            *out = match step.saturating_sub(back as usize) {
                _ if back != back as usize as f64 => f64::NAN,
                0 => columns[otherwise][row],
                then => columns[column_of(then)][row],
            };
        }
    }
}
