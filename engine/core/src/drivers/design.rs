//! The runs that give Sobol's indices.
//!
//! Each iteration has two samples of every draw. The baseline takes the first, and a crossing takes some from each.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::document::position_of;
use crate::intent::{Role, Statistic, Study, Variant};
use crate::sampling::Sample;
use crate::{InputError, Table};

/// Over all crossings. A job's totals hold each one's value.
const RUNS_MAX: usize = 1 << 21;
/// Stands for the draws that a model makes itself.
const OF_MODEL: &str = "(model)";

#[derive(Debug)]
pub(crate) struct Design {
    pub(super) groups: Vec<Group>,
    /// The first takes nothing from the first sample. They are numbered after the job's variants.
    pub(crate) crossings: Vec<Variant>,
    /// The crossings run no more iterations than this.
    pub(crate) iterations: u64,
}

/// What has indices of its own: an input, several, or the model's own draws.
#[derive(Debug)]
pub(super) struct Group {
    pub(super) name: String,
    /// The model's own draws come after the sources.
    pub(super) sources: BTreeSet<usize>,
    /// The crossing that takes it from the second sample, and the rest from the first.
    pub(super) redrawn: usize,
    /// If it is correlated with the rest: the crossing that does the opposite.
    pub(super) kept: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Crossing {
    /// By source, and then for the model's own draws.
    samples: Vec<Sample>,
}

impl Crossing {
    pub(crate) fn sample_of(&self, source: usize) -> Sample {
        self.samples[source]
    }

    pub(crate) fn sample_of_model(&self) -> Sample {
        self.samples[self.samples.len() - 1]
    }
}

impl Group {
    pub(super) fn is_of_model(&self) -> bool {
        self.name == OF_MODEL
    }
}

impl Design {
    /// The job has this many `sources`.
    pub(crate) fn read(
        root: Table<'_>,
        study: &Study,
        baseline: &Variant,
        names: &[String],
        sources: usize,
    ) -> Result<Self, InputError> {
        let field = root.require("drivers")?;
        let [metric, divisor] = study.objective.map(Statistic::metrics).unwrap_or_default();
        if metric != divisor || baseline.program.metrics[metric].has_condition {
            return Err(field.key_error("needs an `objective` that is of one metric, without a `given`"));
        }
        let table = field.value().is_object().then(|| field.table(&["groups"])).transpose()?;
        let mut groups = table.map_or(Ok(Vec::new()), |table| read_groups(table, baseline, names))?;
        let written = groups.len();
        for input in (0..names.len()).filter(|&input| baseline.inputs[input].is_random()) {
            if !groups[..written].iter().any(|group| group.sources.contains(&input)) {
                groups.push(group(&names[input], [input]));
            }
        }
        for tie in baseline.sources().ties(names) {
            join(&mut groups, written, &tie, names).map_err(|reason| field.error(reason))?;
        }
        groups.extend((!baseline.is_formula()).then(|| group(OF_MODEL, [sources])));
        if groups.is_empty() {
            return Err(field.key_error("no input is random, so none can drive the result"));
        }

        let mut crossings = Vec::new();
        let mut cross = |name: String, is_redrawn: &dyn Fn(usize) -> bool| {
            let sample = |source| if is_redrawn(source) { Sample::Second } else { Sample::First };
            let role = Role::Crossing(Arc::new(Crossing { samples: (0..=sources).map(sample).collect() }));
            crossings.push(Variant { name, role, ..baseline.clone() });
            crossings.len() - 1
        };
        cross("all redrawn".to_owned(), &|_| true);
        for Group { name, sources, redrawn, kept } in &mut groups {
            *redrawn = cross(format!("{name} redrawn"), &|source| sources.contains(&source));
            *kept = baseline
                .correlations
                .reach_out_of(sources)
                .then(|| cross(format!("all but {name} redrawn"), &|source| !sources.contains(&source)));
        }
        let iterations = 1 << (RUNS_MAX / (1 + crossings.len())).ilog2();
        Ok(Self { groups, crossings, iterations })
    }
}

fn group(name: &str, sources: impl IntoIterator<Item = usize>) -> Group {
    Group { name: name.to_owned(), sources: sources.into_iter().collect(), redrawn: 0, kept: None }
}

fn read_groups(table: Table<'_>, baseline: &Variant, names: &[String]) -> Result<Vec<Group>, InputError> {
    let mut groups: Vec<Group> = Vec::new();
    for (name, field) in table.entries_of("groups")? {
        crate::expression::check_name(name).map_err(|reason| field.key_error(reason))?;
        let mut inputs = BTreeSet::new();
        for member in field.list()? {
            let input = position_of("input", member.text()?, names).map_err(|reason| member.error(reason))?;
            if let Some(other) = groups.iter().find(|group| group.sources.contains(&input)) {
                return Err(member.error(format!("`{}` is in the group `{}` too", names[input], other.name)));
            }
            if !baseline.inputs[input].is_random() {
                return Err(member.error(format!("`{}` is not random, so it drives nothing", names[input])));
            }
            inputs.insert(input);
        }
        if inputs.is_empty() {
            return Err(field.error("a group needs at least one input"));
        }
        if names.iter().position(|input| input == name).is_some_and(|input| !inputs.contains(&input)) {
            return Err(field.key_error(format!("`{name}` is the name of an input outside this group")));
        }
        groups.push(group(name, inputs));
    }
    Ok(groups)
}

/// Puts tied sources into one group. The first groups are `written` in the job file, and get no further inputs.
fn join(groups: &mut Vec<Group>, written: usize, tie: &[usize], names: &[String]) -> Result<(), String> {
    let is_tied = |&at: &usize| tie.iter().any(|source| groups[at].sources.contains(source));
    let tied = Vec::from_iter((0..groups.len()).filter(is_tied));
    let Some((&first, others)) = tied.split_first() else { return Ok(()) };
    if first < written && !others.is_empty() {
        let inputs = Vec::from_iter(tie.iter().filter_map(|&source| names.get(source)).map(String::as_str));
        return Err(format!(
            "`{}` share a file's row or a t copula, so they must all be in one group, or none of them",
            inputs.join("`, `")
        ));
    }
    let joined = Vec::from_iter(others.iter().rev().map(|&other| groups.remove(other)));
    let group = &mut groups[first];
    for other in joined.into_iter().rev() {
        group.name = format!("{}+{}", group.name, other.name);
        group.sources.extend(other.sources);
    }
    group.sources.extend(tie);
    Ok(())
}
