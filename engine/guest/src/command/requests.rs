//! The lines that go to a program.

use std::fmt::Write;

use muster_engine_core::{Block, InputValue, Stream};

const SEED32_MASK: u64 = (1 << 31) - 1;

#[derive(Debug, Clone)]
pub(super) struct Request {
    pub(super) iteration: u64,
    seed: u64,
    seed32: u64,
    /// As JSON.
    inputs: Vec<String>,
    /// Its answer counts towards no figure.
    pub(super) is_probe: bool,
}

/// What a program seeds its generators with.
pub(super) struct Seeds<'a> {
    streams: Box<dyn Fn(u64) -> Stream + 'a>,
    keys: [u64; 4],
}

impl<'a> Seeds<'a> {
    /// `streams` gives the model's stream of a name, by iteration.
    pub(super) fn new<F: Fn(u64) -> Stream + 'a>(streams: impl Fn(&'static str) -> F) -> Self {
        let mut key_stream = streams("seed32")(0);
        Self { streams: Box::new(streams("seed")), keys: std::array::from_fn(|_| key_stream.bits()) }
    }

    pub(super) fn long(&self, iteration: u64) -> u64 {
        (self.streams)(iteration).bits() >> 11
    }

    pub(super) fn short(&self, iteration: u64) -> u64 {
        shuffled(iteration, &self.keys)
    }
}

/// One for each iteration whose inputs are finite. The others are invalid unasked.
pub(super) fn of_block(block: &Block<'_>) -> Vec<Request> {
    let seeds = Seeds::new(|name| block.streams(name));
    let request = |(row, iteration)| {
        Some(Request {
            iteration,
            seed: seeds.long(iteration),
            seed32: seeds.short(iteration),
            inputs: block
                .inputs
                .row(row)
                .map(|input| input.is_finite().then(|| json(&input)))
                .collect::<Option<_>>()?,
            is_probe: block.is_probe,
        })
    };
    block.iterations.clone().enumerate().filter_map(request).collect()
}

/// Whole numbers go without a point, so that Python takes them for integers.
fn json(input: &InputValue<'_>) -> String {
    match input {
        InputValue::Number(value) if matches!(value.abs(), 0.0 | 1e-5..9e15) => value.to_string(),
        InputValue::Number(value) => format!("{value:e}"),
        InputValue::Steps(steps) => format!("[{}]", Vec::from_iter(steps.iter().map(json)).join(", ")),
        InputValue::Text { .. } | InputValue::List(_) => input.to_json().to_string(),
    }
}

/// Random 31-bit seeds would collide within 50,000 iterations. Each step here can be undone, so these never do.
fn shuffled(iteration: u64, keys: &[u64]) -> u64 {
    const ODD: u64 = 0x2C1B_3C6D;
    keys.iter().fold(iteration, |bits, key| {
        let bits = bits.wrapping_add(*key).wrapping_mul(ODD) & SEED32_MASK;
        bits ^ bits >> 15
    })
}

impl Request {
    pub(super) fn as_probe(&self) -> Self {
        Self { is_probe: true, ..self.clone() }
    }

    pub(super) fn with_other_seeds(&self) -> Self {
        Self { seed: self.seed ^ SEED32_MASK, seed32: self.seed32 ^ SEED32_MASK, ..self.clone() }
    }

    pub(super) fn write(&self, input_names: &[String], line: &mut String) {
        // Names hold only letters, digits, `_` and `.`, so they need no escaping.
        let _ = write!(line, "{{\"iteration\": {}, \"seed\": {}, \"inputs\": {{", self.iteration, self.seed);
        for (position, (name, value)) in input_names.iter().zip(&self.inputs).enumerate() {
            let comma = if position > 0 { ", " } else { "" };
            let _ = write!(line, "{comma}\"{name}\": {value}");
        }
        // New keys go last, for programs that read a line with `scanf`.
        let probe = if self.is_probe { ", \"probe\": true" } else { "" };
        let _ = writeln!(line, "}}, \"seed32\": {}{probe}}}", self.seed32);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_arrive_with_their_exact_values() {
        let names = ["a", "b", "c"].map(str::to_owned);
        let inputs = [10.0, 0.1, -1.25e300].map(|value| json(&InputValue::Number(value))).into();
        let request = Request { iteration: 7, seed: 9, seed32: 4, inputs, is_probe: false };
        let mut lines = String::new();
        request.write(&names, &mut lines);
        request.as_probe().write(&names, &mut lines);
        let start =
            r#"{"iteration": 7, "seed": 9, "inputs": {"a": 10, "b": 0.1, "c": -1.25e300}, "seed32": 4"#;
        assert_eq!(lines, format!("{start}}}\n{start}, \"probe\": true}}\n"));
    }

    #[test]
    fn short_seeds_are_short_and_never_collide() {
        let mut stream = Stream::new(1, "keys", 0);
        let keys: [u64; 4] = std::array::from_fn(|_| stream.bits());
        // Random seeds would have about 65 collisions among these.
        let iterations = (0..1 << 31).step_by(1 << 12).chain(1..1 << 12).chain((1 << 31) - 4095..1 << 31);
        let mut seeds: Vec<_> = iterations.map(|iteration| shuffled(iteration, &keys)).collect();
        seeds.sort_unstable();
        assert!(seeds.is_sorted_by(|a, b| a < b) && seeds[seeds.len() - 1] < 1 << 31);
    }
}
