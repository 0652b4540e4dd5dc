//! What differs between two jobs: their keys, and their figures.

use std::collections::BTreeSet;

use muster_engine_core::{Compared, FigureChange, JobResult, METHOD, Planner, figure_changes};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::write::dotted;

/// A job that has completed.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    /// The canonical text.
    pub intent: &'a str,
    pub result: &'a JobResult,
    /// The one that gave the result, if its reports are still there.
    pub planner: Option<&'a Planner>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Diff {
    /// Of the intents. A file shows as its hash, under `artifacts`.
    pub changes: Vec<KeyChange>,
    /// Those that both jobs have.
    pub figures: Vec<FigureChange>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct KeyChange {
    /// As `--set` takes it.
    pub key: String,
    /// Null where that job does not have the key.
    pub before: Value,
    pub after: Value,
}

/// One key that two trees do not agree on.
pub(crate) struct Difference<'a> {
    pub(crate) path: Vec<String>,
    pub(crate) before: &'a Value,
    pub(crate) after: &'a Value,
}

impl Diff {
    pub fn of(before: Side<'_>, after: Side<'_>) -> serde_json::Result<Self> {
        let was: Value = serde_json::from_str(before.intent)?;
        let is: Value = serde_json::from_str(after.intent)?;
        let change = |Difference { path, before, after }| KeyChange {
            key: dotted(&path),
            before: before.clone(),
            after: after.clone(),
        };
        Ok(Self {
            changes: differences(&was, &is).into_iter().map(change).collect(),
            figures: figure_changes(before.compared(&was), after.compared(&is)),
            warnings: warnings(before, after, was["seed"] == is["seed"]),
        })
    }
}

impl<'a> Side<'a> {
    fn compared(self, intent: &Value) -> Compared<'a> {
        Compared { result: self.result, seed: intent["seed"].as_u64().unwrap_or(0), planner: self.planner }
    }
}

fn warnings(before: Side<'_>, after: Side<'_>, share_seed: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    for (which, side) in [("first", before), ("second", after)] {
        let result = side.result;
        let has_invalid = result.variants.iter().any(|variant| variant.invalid > 0);
        let remarks = [
            (result.method != METHOD, "ran under a method whose intervals can be wrong; rerun it"),
            (
                result.method == METHOD && share_seed && side.planner.is_none(),
                "no longer has its reports, so nothing is paired and the intervals are wider; rerun it",
            ),
            (result.audit.flagged, "rests on a node that has since failed an audit"),
            (has_invalid, "has invalid iterations, which its figures leave out"),
        ];
        let holding = remarks.into_iter().filter(|(holds, _)| *holds);
        warnings.extend(holding.map(|(_, remark)| format!("the {which} job {remark}")));
    }
    let was = &before.result.engine_version;
    let is = &after.result.engine_version;
    warnings.extend((was != is).then(|| format!("the first job ran under {was}, and the second under {is}")));
    warnings
}

/// Tables are compared key by key, and lists of tables item by item while they are equally long.
pub(crate) fn differences<'a>(before: &'a Value, after: &'a Value) -> Vec<Difference<'a>> {
    let under = |key: String, before, after| {
        let mut found = differences(before, after);
        found.iter_mut().for_each(|difference| difference.path.insert(0, key.clone()));
        found
    };
    match (before, after) {
        _ if before == after => Vec::new(),
        (Value::Object(was), Value::Object(is)) => {
            let keys = BTreeSet::from_iter(was.keys().chain(is.keys()));
            keys.into_iter().flat_map(|key| under(key.clone(), &before[key], &after[key])).collect()
        }
        (Value::Array(was), Value::Array(is)) if was.len() == is.len() && is.iter().all(Value::is_object) => {
            (0..is.len())
                .flat_map(|position| under(position.to_string(), &was[position], &is[position]))
                .collect()
        }
        _ => vec![Difference { path: Vec::new(), before, after }],
    }
}
