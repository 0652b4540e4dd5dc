//! Finds what lies at the edges in a variant's metrics: the sides of a comparison or a `max`, a pole.
//!
//! Such an event can need many inputs at once, or a thin slice from the middle of one, where no probe
//! lands. So for each edge a crowd of draws closes in on it by subset simulation: the nearest quarter
//! stays, is copied and wanders, and stands for a quarter of the chance that the crowd had before.

use std::collections::BTreeMap;

use crate::expression::Run;
use crate::inputs::{Draws, Origin, Prepared, Scratch};
use crate::intent::Variant;
use crate::random::StreamKey;
use crate::report::{FINDS_MAX, Find, Search};
use crate::{Column, Halt, Intent, Stream, Watch};

const CROWD: usize = 128;
const KEPT: usize = CROWD / 4;
const MOVES_OF_LEVEL: usize = 3;
const LEVELS_MAX: usize = 14;
const ACCEPTED_SHARE: f64 = 0.35;
/// An edge is reached at this share of the distance that the crowd started from.
const ARRIVED: f64 = 1e-3;
/// Operations that a job may spend on its searches, though each variant gets this many edges.
const WORK_OF_JOB: u64 = 1 << 30;
const EDGES_MIN: u64 = 2;
const WORK_OF_SUMMED: u64 = 30;
const WORK_OF_COLUMN: usize = 8;

/// The model's `outputs` stay as they are given.
pub(crate) fn search(
    intent: &Intent,
    variant: &Variant,
    prepared: &Prepared<'_>,
    outputs: &[f64],
    watch: &Watch,
) -> Result<Search, Halt> {
    let program = &variant.program;
    let randomness = &prepared.randomness;
    let draws =
        Vec::from_iter((0..randomness.seeds.sources()).map(|source| randomness.sources.draws_of(source)));
    let edges = program.edges_under(intent.probed_metrics(variant));
    if edges.is_empty() || draws.iter().all(|&draws| draws == 0) {
        return Ok(Search::default());
    }
    let work_at_score =
        |source: usize| variant.inputs.get(source).map_or(100, |input| input.work_at_score()) as u64;
    let work_of_inputs: u64 =
        draws.iter().enumerate().map(|(source, &draws)| draws as u64 * work_at_score(source)).sum();
    let work_of_steps = if program.steps > 0 { WORK_OF_COLUMN * program.columns } else { 0 };
    let work_of_draw = (program.operation_count() + work_of_steps) as u64 + work_of_inputs;
    let work_of_edge = |summed: u64| {
        (MOVES_OF_LEVEL * LEVELS_MAX) as u64 * (CROWD as u64 * work_of_draw + WORK_OF_SUMMED * summed)
    };
    let too_large = Search { finds: Vec::new(), has_unreached_edge: true };
    if work_of_edge(0) > WORK_OF_JOB {
        return Ok(too_large);
    }

    let mut columns = vec![Column::filled(0.0, CROWD); program.columns];
    columns[variant.inputs.len()..].iter_mut().zip(outputs).for_each(|(column, &value)| column.fill(value));
    let mut walker =
        Walker { variant, prepared, watch, draws, columns, scratch: Scratch::default(), evaluated: 0 };
    let work_of_edge = work_of_edge(walker.summed_by_crowd());
    if work_of_edge > WORK_OF_JOB {
        return Ok(too_large);
    }
    let mut edges_left = (WORK_OF_JOB / work_of_edge / intent.variants.len() as u64).max(EDGES_MIN);
    let mut found = vec![Found::new(); program.metrics.len()];
    let mut has_unreached_edge = false;
    for edge in edges {
        let walk = walker.close_in(edge, StreamKey::new(intent.seed, "search").at(0));
        watch.advance(0)?;
        let Some(walk) = walk else { continue };
        has_unreached_edge |= !walk.has_arrived;
        found.iter_mut().zip(walk.found).for_each(|(found, at_edge)| keep_likelier(found, at_edge));
        edges_left -= 1;
        if edges_left == 0 {
            break;
        }
    }
    if found.iter().all(Found::is_empty) {
        found.clear();
    }
    Ok(Search { finds: found.into_iter().map(weightiest).collect(), has_unreached_edge })
}

/// One metric's far values, pooled by sign and size.
type Found = BTreeMap<i32, Find>;

/// Several edges often border the same event, whose chance must not count twice.
fn keep_likelier(found: &mut Found, others: Found) {
    for (size, other) in others {
        let find = found.entry(size).or_insert(other);
        if other.chance > find.chance {
            *find = other;
        }
    }
}

fn weightiest(found: Found) -> Vec<Find> {
    let mut finds: Vec<_> = found.into_values().collect();
    finds.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
    finds.truncate(FINDS_MAX);
    finds
}

/// Each row is one draw.
#[derive(Clone)]
struct Crowd {
    /// For each source, a column for each of its draws.
    scores: Vec<Vec<Vec<f64>>>,
    metrics: Vec<Vec<f64>>,
    distances: Vec<f64>,
}

impl Crowd {
    fn copy_row(&mut self, row: usize, other: &Self, other_row: usize) {
        let ours = self.scores.iter_mut().flatten().chain(&mut self.metrics);
        let theirs = other.scores.iter().flatten().chain(&other.metrics);
        ours.zip(theirs).for_each(|(ours, theirs)| ours[row] = theirs[other_row]);
        self.distances[row] = other.distances[other_row];
    }

    /// The distance within which about a quarter lie. None if all are equally far.
    fn reach(&self) -> Option<f64> {
        let mut sorted = self.distances.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[..KEPT].iter().copied().rfind(|&distance| distance < sorted[CROWD - 1])
    }
}

struct Walk {
    /// By metric.
    found: Vec<Found>,
    has_arrived: bool,
}

struct Walker<'a> {
    variant: &'a Variant,
    prepared: &'a Prepared<'a>,
    watch: &'a Watch,
    /// By source: how many scores it has.
    draws: Vec<usize>,
    columns: Vec<Column>,
    scratch: Scratch,
    /// Rows so far in this walk. Each gets new draws for what its scores leave open in a sum.
    evaluated: u64,
}

impl Walker<'_> {
    /// None for an edge that the draws do not move.
    fn close_in(&mut self, edge: usize, mut stream: Stream) -> Option<Walk> {
        self.evaluated = 0;
        let mut ordinary = |_| (0..CROWD).map(|_| stream.normal()).collect();
        let scores = self.draws.iter().map(|&draws| (0..draws).map(&mut ordinary).collect()).collect();
        let mut crowd = self.evaluate(edge, scores);
        let start = crowd.reach()?;
        let mut lookouts: Vec<_> = crowd.metrics.iter().map(|values| Lookout::new(values)).collect();
        let mut chance_of_row = 1.0 / CROWD as f64;
        let mut step = 0.8;
        for level in 0..=LEVELS_MAX {
            let reach = crowd.reach().filter(|_| level < LEVELS_MAX);
            let is_kept = |&row: &usize| reach.is_some_and(|reach| crowd.distances[row] <= reach);
            let (kept, retired): (Vec<usize>, Vec<usize>) = (0..CROWD).partition(is_kept);
            for (lookout, values) in lookouts.iter_mut().zip(&crowd.metrics) {
                retired.iter().for_each(|&row| lookout.note(values[row], chance_of_row));
            }
            let Some(reach) = reach else { break };
            chance_of_row *= kept.len() as f64 / CROWD as f64;
            let before = crowd.clone();
            (0..CROWD).for_each(|row| crowd.copy_row(row, &before, kept[row % kept.len()]));
            for _ in 0..MOVES_OF_LEVEL {
                let accepted = self.wander(edge, &mut crowd, reach, step, &mut stream);
                step = (step * (accepted / ACCEPTED_SHARE).clamp(0.25, 2.0)).min(1.0);
            }
        }
        Some(Walk {
            found: lookouts.into_iter().map(|lookout| lookout.found).collect(),
            has_arrived: crowd.distances.iter().any(|&distance| distance <= ARRIVED * start),
        })
    }

    /// Moves each row in a way that leaves normal scores normal, and gives the share that stayed in reach.
    fn wander(&mut self, edge: usize, crowd: &mut Crowd, reach: f64, step: f64, stream: &mut Stream) -> f64 {
        let memory = (1.0 - step * step).sqrt();
        let mut moved =
            |column: &Vec<f64>| column.iter().map(|score| memory * score + step * stream.normal()).collect();
        let proposed = self.evaluate(
            edge,
            crowd.scores.iter().map(|columns| columns.iter().map(&mut moved).collect()).collect(),
        );
        let mut accepted = 0.0;
        for row in (0..CROWD).filter(|&row| proposed.distances[row] <= reach) {
            crowd.copy_row(row, &proposed, row);
            accepted += 1.0;
        }
        accepted / CROWD as f64
    }

    /// How many draws go into the sums of an ordinary crowd.
    fn summed_by_crowd(&mut self) -> u64 {
        let mut draws =
            Draws::new(self.prepared, Origin::Iterations, 0..CROWD as u64, &mut self.scratch, self.watch);
        if self.variant.inputs.iter().any(|input| input.sum_of.is_some()) {
            self.variant
                .program
                .run(&mut self.columns, Run { drawer: &mut draws, edge: None, after_step: &mut |_, _| () });
        }
        draws.summed
    }

    fn evaluate(&mut self, edge: usize, scores: Vec<Vec<Vec<f64>>>) -> Crowd {
        let rows = self.evaluated..self.evaluated + CROWD as u64;
        self.evaluated = rows.end;
        let drawer =
            &mut Draws::new(self.prepared, Origin::Scores(&scores), rows, &mut self.scratch, self.watch);
        let program = &self.variant.program;
        let distances =
            program.run(&mut self.columns, Run { drawer, edge: Some(edge), after_step: &mut |_, _| () });
        let metrics = program.metrics.iter().map(|metric| self.columns[metric.column].to_vec()).collect();
        Crowd { scores, metrics, distances }
    }
}

/// Notes the values of one metric that lie far from its ordinary ones.
struct Lookout {
    center: f64,
    near: std::ops::RangeInclusive<f64>,
    found: Found,
}

impl Lookout {
    fn new(ordinary: &[f64]) -> Self {
        let mut sorted: Vec<_> = ordinary.iter().copied().filter(|value| value.is_finite()).collect();
        sorted.sort_by(f64::total_cmp);
        // Without any ordinary value, no deviation is finite.
        let at = |share: f64| sorted.get((share * sorted.len() as f64) as usize).copied().unwrap_or(f64::NAN);
        let low = at(0.03);
        let high = at(0.97);
        let margin = 2.0 * (high - low);
        Self { center: at(0.5), near: low - margin..=high + margin, found: Found::new() }
    }

    fn note(&mut self, value: f64, chance: f64) {
        let deviation = value - self.center;
        if self.near.contains(&value) || !deviation.is_finite() {
            return;
        }
        let size = libm::ilogb(deviation) & !1 | i32::from(deviation < 0.0);
        let find = self.found.entry(size).or_insert(Find { chance: 0.0, deviation });
        find.chance += chance;
        find.deviation += (deviation - find.deviation) * (chance / find.chance);
    }
}
