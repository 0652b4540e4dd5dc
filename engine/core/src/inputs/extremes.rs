//! Lets one score steer many draws, so that a probe can push a whole sum or a whole path into its tail.
//!
//! The score decides how far out the farthest of them lies, and to which side. The others are then drawn
//! from nearer in. If the score is an ordinary one, so are they all.

use crate::random::{Stream, rank_of, score_of};

#[derive(Debug, Clone, Copy)]
pub(super) struct Extreme {
    /// Which of the draws is the farthest, from 0.
    position: u64,
    score: f64,
    /// The chance of lying beyond it, on one side.
    tail: f64,
}

impl Extreme {
    pub(super) fn new(score: f64, draws: u64, stream: &mut Stream) -> Self {
        let beyond_any = 2.0 * rank_of(-score.abs());
        let tail = -libm::expm1(libm::log1p(-beyond_any) / draws as f64) / 2.0;
        Self {
            position: (stream.uniform() * draws as f64) as u64,
            score: score_of(tail).copysign(score),
            tail,
        }
    }

    pub(super) fn score_at(&self, position: u64, stream: &mut Stream) -> f64 {
        match stream.normal() {
            _ if position == self.position => self.score,
            ordinary if ordinary.abs() <= self.score.abs() => ordinary,
            _ => score_of(self.tail + (1.0 - 2.0 * self.tail) * stream.uniform()),
        }
    }
}
