//! How likely some data are under a distribution.
//!
//! Each value stands for the cell around it that it was rounded from, and counts by that cell's chance. So
//! families of whole numbers compare with continuous ones, and no density can run off to infinity.

use crate::random::{Family, Numbers, Rank, Sketch};

/// Many values are pooled into about so many groups, which are finest in the tails.
const GROUPS: f64 = 300.0;
/// The width of a cell, as a share of the value or of the data's spread, whichever is less.
const RESOLUTION: f64 = 1e-5;

pub(super) struct Sample {
    pub(super) count: f64,
    pub(super) are_whole: bool,
    pub(super) sketch: Sketch,
    /// Ascending.
    groups: Vec<Group>,
}

struct Group {
    /// What stands for its values.
    middle: f64,
    least: f64,
    most: f64,
    count: f64,
}

impl Sample {
    /// None if the values are all the same.
    pub(super) fn new(mut values: Vec<f64>) -> Option<Self> {
        values.sort_by(f64::total_cmp);
        let sketch = Some(sketch(&values))
            .filter(|sketch| values[0] < values[values.len() - 1] && sketch.std_dev.is_finite())?;
        let count = values.len() as f64;
        let are_whole = values.iter().all(|&value| value == libm::round(value));
        let mut groups = Vec::new();
        let mut rest = values.as_slice();
        while !rest.is_empty() {
            let from_end = rest.len().min(values.len() - rest.len()) as f64;
            let size = (from_end / 16.0).min(count / GROUPS) as usize + 1;
            let last = rest[size.min(rest.len()) - 1];
            let (members, later) = rest.split_at(rest.partition_point(|&value| value <= last));
            let mean = members[0]
                + members.iter().map(|value| value - members[0]).sum::<f64>() / members.len() as f64;
            let middle = if are_whole { libm::round(mean) } else { mean };
            groups.push(Group { middle, least: members[0], most: last, count: members.len() as f64 });
            rest = later;
        }
        Some(Self { count, are_whole, sketch, groups })
    }

    /// But for a constant that all families share.
    pub(super) fn ln_likelihood(&self, family: &Family, numbers: Numbers) -> f64 {
        let of_group = |group: &Group| {
            let [from, to] = self.cell(group.middle).map(|end| family.rank_of(numbers, end));
            group.count * from.ln_chance_up_to(to)
        };
        let total: f64 = self.groups.iter().map(of_group).sum();
        if total.is_nan() { f64::NEG_INFINITY } else { total }
    }

    pub(super) fn distance(&self, family: &Family, numbers: Numbers) -> f64 {
        let below = |value: f64| Rank::below(family.rank_of(numbers, value));
        let mut passed = 0.0;
        self.groups.iter().fold(0.0, |widest: f64, group| {
            let before = (below(self.cell(group.least)[0]) - passed / self.count).abs();
            passed += group.count;
            widest.max(before).max((below(self.cell(group.most)[1]) - passed / self.count).abs())
        })
    }

    fn cell(&self, value: f64) -> [f64; 2] {
        let scale = if value == 0.0 { self.sketch.std_dev } else { self.sketch.std_dev.min(value.abs()) };
        let half = if self.are_whole { 0.5 } else { (RESOLUTION * scale).max(1e-13 * value.abs()) };
        [value - half, value + half]
    }
}

/// `values` are ascending.
fn sketch(values: &[f64]) -> Sketch {
    let moments = |values: &[f64]| {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        [mean, (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count).sqrt()]
    };
    let positive = &values[values.partition_point(|&value| value <= 0.0)..];
    let [mean, std_dev] = moments(values);
    let [ln_mean, ln_std_dev] = moments(&Vec::from_iter(positive.iter().map(|&value| libm::log(value))));
    let room = (std_dev / 100.0).min(0.25);
    Sketch {
        mean,
        std_dev,
        ln_mean,
        ln_std_dev,
        low: values[0] - room,
        high: values[values.len() - 1] + room,
        positive_low: positive.first().map_or(f64::NAN, |least| least * libm::exp(-ln_std_dev / 100.0)),
    }
}
