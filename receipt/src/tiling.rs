//! Whether a round's chunks cover each of its iterations exactly once, in whatever order they come.

use std::collections::BTreeMap;

use muster_engine_core::Chunk;

use crate::RoundEntry;

/// A field of the chunk, and what is wrong with it.
pub(crate) type Misfit = (&'static str, String);

pub(crate) struct Tiling {
    pub(crate) round: RoundEntry,
    pub(crate) line: u64,
    /// From a variant and a start to the end. Neighbours are joined, so few are kept.
    covered: BTreeMap<(u32, u64), u64>,
}

impl Tiling {
    pub(crate) fn new(round: RoundEntry, line: u64) -> Self {
        Self { round, line, covered: BTreeMap::new() }
    }

    pub(crate) fn add(&mut self, chunk: &Chunk) -> Result<(), Misfit> {
        let RoundEntry { number, ref variants, start, end } = self.round;
        let outside = || {
            format!("{}..{} is no part of round {number}, which is {start}..{end}", chunk.start, chunk.end)
        };
        if !(start..end).contains(&chunk.start) {
            return Err(("chunk.start", outside()));
        }
        if chunk.end <= chunk.start || chunk.end > end {
            return Err(("chunk.end", outside()));
        }
        if chunk.variants.is_empty()
            || chunk.variants.iter().any(|variant| variants.binary_search(variant).is_err())
        {
            return Err(("chunk.variants", format!("these are not among the variants of round {number}")));
        }
        chunk.variants.iter().try_for_each(|&variant| self.cover(variant, chunk.start, chunk.end))
    }

    fn cover(&mut self, variant: u32, mut start: u64, end: u64) -> Result<(), Misfit> {
        if let Some((&(_, from), &to)) = self.covered.range((variant, 0)..(variant, end)).next_back() {
            if to > start {
                let from = from.max(start);
                let to = to.min(end);
                return Err((
                    "chunk",
                    format!("iterations {from}..{to} of variant {variant} are counted twice"),
                ));
            }
            if to == start {
                start = from;
            }
        }
        let end = self.covered.remove(&(variant, end)).unwrap_or(end);
        self.covered.insert((variant, start), end);
        Ok(())
    }

    /// The first iterations that no chunk has, in words.
    pub(crate) fn gap(&self) -> Option<String> {
        let RoundEntry { ref variants, start, end, .. } = self.round;
        variants.iter().find_map(|&variant| {
            let from = self.covered.get(&(variant, start)).copied().unwrap_or(start);
            let next = self.covered.range((variant, from)..(variant, end)).next();
            let to = next.map_or(end, |(&(_, next), _)| next);
            (from < end).then(|| format!("no chunk has iterations {from}..{to} of variant {variant}"))
        })
    }
}
