//! Rare events, by importance sampling: steered iterations draw where the model fails, and count for less.
//!
//! *Scouting* rounds find the regions of failure among the inputs' normal scores. *Weighing* rounds then draw from
//! one fixed mixture of those, and only they give the figure. Explorers that reach out in all directions are in
//! every mixture, so that a region is found even where the metric does not lead to it.

mod denoise;
mod fit;
mod mixture;
mod scouting;
mod ways;

use std::collections::BTreeMap;
use std::ops::Range;

pub(crate) use mixture::Mixture;
pub(crate) use scouting::Scouting;
pub(crate) use ways::Way;

use crate::document::position_of;
use crate::intent::{Role, Study, Variant};
use crate::random::StreamKey;
use crate::{Field, InputError, Table};

const ITERATIONS_MIN: u64 = 2000;
const VARIANTS_MAX: usize = 16;
/// In one iteration, over all variants. With the regions that they may have, this bounds a steering.
const DRAWS_MAX: usize = 4096;
const SHIFTS_MAX: usize = 8192;
const REGIONS_MAX: usize = 16;
const SCOUTING_ROUNDS_MAX: u64 = 24;

/// The mixture of each variant in a round, by the number of the user's variant.
pub(crate) type Steering = BTreeMap<u32, Mixture>;

/// A job's `rare_event`.
#[derive(Debug)]
pub(crate) struct RareStudy {
    pub(crate) metric: usize,
    /// For each of the user's variants, one that scouts and one that weighs. They are numbered after the others.
    pub(crate) steered: Vec<Variant>,
    /// Of the first round, which is ordinary, and of each that scouts.
    pub(crate) round_iterations: u64,
    /// No round scouts beyond this iteration.
    pub(crate) scouting_end: u64,
    /// A variant's probes, which count as runs.
    pub(crate) probes_max: usize,
    /// By the user's variant.
    spaces: Vec<Space>,
}

/// The normal scores of one variant's iterations, as a row of numbers.
#[derive(Debug)]
pub(crate) struct Space {
    key: StreamKey,
    /// By source: where its scores are in the row.
    pub(crate) sources: Vec<Range<usize>>,
    regions_max: usize,
}

impl Space {
    pub(crate) fn dimensions(&self) -> usize {
        self.sources.last().map_or(0, |last| last.end)
    }
}

impl RareStudy {
    /// The job has this many `sources`.
    pub(crate) fn read(
        root: Table<'_>,
        study: &Study,
        variants: &[Variant],
        sources: usize,
        seed: u64,
    ) -> Result<Self, InputError> {
        // An extended job must scout as it did at first.
        let iterations = study.first_iterations.min(study.iterations);
        let field = root.require("rare_event")?;
        let metric = read_metric(field, variants)?;
        if iterations < ITERATIONS_MIN {
            return Err(root
                .require("iterations")?
                .error(format!("`rare_event` needs {ITERATIONS_MIN} at least")));
        }
        if variants.len() > VARIANTS_MAX {
            return Err(field.key_error(format!("a job with this may have {VARIANTS_MAX} variants at most")));
        }
        let ranges = Vec::from_iter(variants.iter().map(|variant| {
            let mut end = 0;
            Vec::from_iter((0..sources).map(|source| {
                end += variant.sources().draws_of(source);
                end - variant.sources().draws_of(source)..end
            }))
        }));
        let draws: usize = ranges.iter().flatten().map(Range::len).sum();
        if draws > DRAWS_MAX {
            return Err(field.key_error(format!(
                "it can steer {DRAWS_MAX} draws in an iteration, over all steps and variants, and this job has {draws}"
            )));
        }
        let regions_max = REGIONS_MAX.min(SHIFTS_MAX / draws.max(1));
        let space = |sources| Space { key: StreamKey::new(seed, "steering"), sources, regions_max };
        let steered = variants.iter().zip(0..).flat_map(|(variant, number)| {
            [Role::Scouting(number), Role::Weighing(number)].map(|role| Variant { role, ..variant.clone() })
        });
        let largest_round = (16 * draws as u64).clamp(4096, 16_384);
        let round_iterations = (iterations / SCOUTING_ROUNDS_MAX).min(largest_round).next_power_of_two();
        Ok(Self {
            metric,
            steered: steered.collect(),
            round_iterations,
            scouting_end: (iterations / 2).min(SCOUTING_ROUNDS_MAX * round_iterations),
            probes_max: (iterations / 10).min(u32::MAX.into()) as usize,
            spaces: ranges.into_iter().map(space).collect(),
        })
    }

    /// `variant` is one of the user's.
    pub(crate) fn space(&self, variant: u32) -> &Space {
        &self.spaces[variant as usize]
    }

    pub(crate) fn scouting_number(&self, variant: u32) -> u32 {
        self.spaces.len() as u32 + 2 * variant
    }

    pub(crate) fn weighing_number(&self, variant: u32) -> u32 {
        self.scouting_number(variant) + 1
    }
}

fn read_metric(field: Field<'_>, variants: &[Variant]) -> Result<usize, InputError> {
    let program = &variants[0].program;
    let names = Vec::from_iter(program.metrics[..program.named].iter().map(|metric| metric.name.clone()));
    let position = position_of("metric", field.text()?, &names).map_err(|reason| field.error(reason))?;
    let name = &names[position];
    for metric in variants.iter().map(|variant| &variant.program.metrics[position]) {
        if metric.is_flag {
            return Err(field.error(format!(
                "`{name}` is true or false, so it is never below zero; name a margin, such as `strength - load`"
            )));
        }
        if metric.has_condition {
            return Err(
                field.error(format!("`{name}` has a `given`, and a margin needs a value in each iteration"))
            );
        }
    }
    Ok(position)
}
