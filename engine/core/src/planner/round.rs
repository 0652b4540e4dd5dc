use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Intent;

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
    /// What the planner has learnt from earlier rounds and the nodes must know. For most jobs it is empty.
    pub steering: String,
}

/// A part of a round: `start..end` of each variant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chunk {
    pub variants: Vec<u32>,
    pub start: u64,
    pub end: u64,
    /// Its round's.
    #[serde(default)]
    pub steering: String,
}

impl Round {
    pub fn new(number: u32, variants: Vec<u32>, iterations: Range<u64>) -> Self {
        Self { number, variants, start: iterations.start, end: iterations.end, steering: String::new() }
    }

    /// All of it as one chunk.
    pub fn whole(&self) -> Chunk {
        Chunk { steering: self.steering.clone(), ..Chunk::new(self.variants.clone(), self.start..self.end) }
    }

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
            steering: self.steering.clone(),
        })
    }
}

impl Intent {
    /// The chunk of one iteration of the user's `variant`. One beyond the ordinary ones needs the round that ran it.
    pub fn chunk_of(&self, variant: u32, iteration: u64, round: Option<&Round>) -> Option<Chunk> {
        if iteration < self.ordinary_iterations() {
            return Some(Chunk::single(variant, iteration));
        }
        let round = round.filter(|round| (round.start..round.end).contains(&iteration))?;
        let is_its_own =
            |&number: &u32| self.variant(number).is_some_and(|it| it.role.steered_for() == Some(variant));
        let steered = round.variants.iter().copied().find(is_its_own)?;
        Some(Chunk { steering: round.steering.clone(), ..Chunk::single(steered, iteration) })
    }
}

impl Chunk {
    pub fn new(variants: Vec<u32>, iterations: Range<u64>) -> Self {
        Self { variants, start: iterations.start, end: iterations.end, steering: String::new() }
    }

    pub fn single(variant: u32, iteration: u64) -> Self {
        Self::new(vec![variant], iteration..iteration + 1)
    }

    /// Over all variants.
    pub fn iterations(&self) -> u64 {
        self.variants.len() as u64 * (self.end - self.start)
    }
}
