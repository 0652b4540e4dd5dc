//! Which inputs draw their rows of a data file together.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::input::{Data, Input};
use crate::document::InputError;
use crate::expression::name_for;

/// Inputs that take their values from one row.
pub(super) struct Group<'a> {
    /// The name of their stream.
    pub(super) stream: String,
    pub(super) members: Vec<Member<'a>>,
}

pub(super) struct Member<'a> {
    pub(super) input: usize,
    pub(super) data: &'a Data,
}

pub(super) fn groups<'a>(inputs: &'a [Arc<Input>], names: &[String]) -> Vec<Group<'a>> {
    let mut groups: BTreeMap<String, Vec<Member<'_>>> = BTreeMap::new();
    for (input, whole) in inputs.iter().enumerate() {
        let Some(data) = whole.data() else { continue };
        let stream = match (whole.is_each_step, whole.sum_of.is_some()) {
            _ if data.is_independent => format!("input/{}", names[input]),
            (false, false) => format!("data/{}", data.path),
            (false, true) => format!("data-sum/{}", data.path),
            (true, false) => format!("data-step/{}", data.path),
            (true, true) => format!("data-step-sum/{}", data.path),
        };
        groups.entry(stream).or_default().push(Member { input, data });
    }
    groups.into_iter().map(|(stream, members)| Group { stream, members }).collect()
}

/// Refuses what sharing a row would get wrong in silence.
pub(crate) fn check_shared_files(
    inputs: &[Arc<Input>],
    names: &[String],
    is_correlated: impl Fn(usize) -> bool,
) -> Result<(), InputError> {
    for Group { members, .. } in groups(inputs, names) {
        let mut by_heading = BTreeMap::new();
        let mut correlated = None;
        for &Member { input, data } in &members {
            let refuse = |other: usize, trouble: &str| {
                let message = format!(
                    "it takes the same row of the file as `{}`, so {trouble}; to draw a row of its own, add `independent = true`",
                    names[other]
                );
                Err(InputError::new(message).under(&["inputs", &names[input], "data"]))
            };
            if let Some(other) = by_heading.insert(data.column.heading.as_deref().map(name_for), input) {
                return refuse(other, "the two would always be equal");
            }
            if is_correlated(input)
                && let Some(other) = correlated.replace(input)
            {
                return refuse(other, "only one of the two can be given a correlation");
            }
        }
    }
    Ok(())
}
