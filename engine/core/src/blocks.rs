//! Where a model's blocks begin and end.

use std::borrow::Cow;
use std::ops::Range;

use crate::columns::BlockRows;
use crate::expression::text_code;
use crate::inputs::Origin;
use crate::random::StreamKey;
use crate::sampling::Sample;
use crate::{Column, Drawn, Failure, InputValue, Intent, Model, Round, Stream};

/// A few dozen columns of this length stay in the processor's nearest caches. At 512 they would lie 4 KiB apart, which
/// makes a load from one wait for a store to another.
const SHORT_ITERATIONS: usize = 448;
/// Enough to hide the cost of a trip to another process.
const LONG_ITERATIONS: usize = 8192;
/// Blocks are shorter where each iteration holds very many values.
const VALUES_MAX: usize = 1 << 21;
/// Fixed blocks cannot be shortened, so they may hold more.
const FIXED_VALUES_MAX: u64 = 1 << 26;
/// Fixed blocks double from this length, so that a small job or a short round needs no large one.
const FIRST_FIXED_ITERATIONS: u64 = 64;

/// The blocks that a model wants.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Blocks {
    Short,
    Long,
    /// For a model whose draws depend on a block's bounds. It gets whole blocks wherever a chunk begins and ends.
    /// They grow to this length, which is a power of two.
    Fixed(u64),
}

impl Blocks {
    /// The parts of `numbers` that are run together.
    pub(crate) fn split(
        self,
        numbers: Range<u64>,
        row_values: usize,
    ) -> Result<impl Iterator<Item = Range<u64>>, Failure> {
        if matches!(self, Self::Fixed(most) if most * row_values as u64 > FIXED_VALUES_MAX) {
            return Err(Failure::new(format!(
                "an iteration holds {row_values} values, and a block may hold {FIXED_VALUES_MAX}; lower `block_iterations`"
            )));
        }
        let most = if self == Self::Short { SHORT_ITERATIONS } else { LONG_ITERATIONS };
        let length = (VALUES_MAX / row_values).clamp(1, most) as u64;
        let part_from = move |first: u64| {
            let end = self.around(first..first.saturating_add(length)).end;
            (first < numbers.end).then(|| first..end.min(numbers.end))
        };
        Ok(std::iter::successors(part_from(numbers.start), move |part| part_from(part.end)))
    }

    /// What the model is given in place of `part`.
    pub fn around(self, part: Range<u64>) -> Range<u64> {
        let Self::Fixed(most) = self else { return part };
        let length = most.min(1 << part.start.max(FIRST_FIXED_ITERATIONS).ilog2());
        let start = part.start - part.start % length;
        start..start + length
    }
}

impl BlockRows<'_> {
    /// The rows that the model is given for the sake of these.
    pub(crate) fn whole(&self, intent: &Intent) -> Range<u64> {
        let mut numbers = self.variant.model.blocks().around(self.numbers.clone());
        if matches!(self.origin, Origin::Probes(_)) {
            numbers.end = numbers.end.min(intent.probes.count() as u64);
        }
        numbers
    }
}

impl Intent {
    /// Those of the baseline's model.
    pub fn blocks(&self) -> Blocks {
        self.variants[0].model.blocks()
    }

    /// That of the variant which chunks name by this number.
    pub fn model_of(&self, variant: u32) -> Option<&dyn Model> {
        Some(&*self.variant(variant)?.model)
    }

    /// What [`crate::Block::streams`] gives that model.
    pub fn streams_of(&self, variant: u32, name: &str) -> impl Fn(u64) -> Stream + use<> {
        let sample = self.variant(variant).map_or(Sample::First, |variant| variant.role.sample_of_model());
        let key = StreamKey::of_model(self.seeds.of(sample), name);
        move |iteration| key.at(iteration)
    }
}

impl Round {
    /// `size`, or the little more that makes the next chunk end where a fixed block of `length` does.
    pub fn in_whole_blocks(&self, carved: u64, size: u64, length: u64) -> u64 {
        let start = self.start + carved % (self.end - self.start);
        (start + size.clamp(1, self.iterations())).next_multiple_of(length) - start
    }
}

/// One input in all the rows of a block.
#[derive(Debug)]
pub enum InputColumns<'a> {
    Constant(InputValue<'a>),
    Drawn {
        /// If there are any, the values are positions among them.
        texts: &'a [String],
        is_each_step: bool,
        /// One, or one for each step.
        columns: Vec<Cow<'a, [f64]>>,
    },
}

impl<'a> Drawn<'a> {
    pub fn columns_of(&self, position: usize) -> InputColumns<'a> {
        let input = &self.inputs[position];
        if !input.is_random() && !input.is_each_step {
            return InputColumns::Constant(self.get(position, 0));
        }
        let codes = Vec::from_iter(input.labels.iter().map(|label| text_code(label)));
        let place =
            |value: &f64| codes.iter().position(|code| code == value).map_or(f64::NAN, |at| at as f64);
        let column = |values: &'a Column| {
            if codes.is_empty() { Cow::Borrowed(&values[..]) } else { values.iter().map(place).collect() }
        };
        let columns = match self.paths.get(&position) {
            Some(steps) => steps.iter().map(column).collect(),
            None => vec![column(&self.columns[position])],
        };
        InputColumns::Drawn { texts: &input.labels, is_each_step: input.is_each_step, columns }
    }
}
