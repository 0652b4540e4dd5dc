use serde::{Deserialize, Serialize};

pub(super) const BASELINE: u32 = 0;

/// Iterations planned together: `start..end` of each variant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Round {
    /// Counted from 0.
    pub number: u32,
    /// Ascending.
    pub variants: Vec<u32>,
    pub start: u64,
    pub end: u64,
}

/// A part of a round: `start..end` of each variant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chunk {
    pub variants: Vec<u32>,
    pub start: u64,
    pub end: u64,
}

impl Round {
    /// Over all variants.
    pub fn iterations(&self) -> u64 {
        self.variants.len() as u64 * (self.end - self.start)
    }

    /// The next chunk after `carved` iterations have been handed out: `size` of them, or fewer.
    ///
    /// Variants go one after another, so a chunk is a part of one or the whole of several, and each
    /// variant's statistics travel in as few reports as can be.
    pub fn carve(&self, carved: u64, size: u64, variants_max: u32) -> Option<Chunk> {
        let length = self.end - self.start;
        let rest =
            self.variants.get(usize::try_from(carved / length).ok()?..).filter(|rest| !rest.is_empty())?;
        let start = self.start + carved % length;
        let whole_variants = if start == self.start { (size / length).min(variants_max.into()) } else { 0 };
        Some(Chunk {
            variants: rest.iter().copied().take(whole_variants.max(1) as usize).collect(),
            start,
            end: start.saturating_add(size.max(1)).min(self.end),
        })
    }
}

impl Chunk {
    /// Over all variants.
    pub fn iterations(&self) -> u64 {
        self.variants.len() as u64 * (self.end - self.start)
    }
}
