//! A job that goes on from where it ended.
//!
//! No report depends on `iterations` or `target_error`, so the earlier ones stand. The new intent lists under
//! `extends` what those two were and where the rounds ended, and its planner begins with the same rounds.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Intent, NoFiles};
use crate::content_hash;
use crate::document::{InputError, canonical_json};

const RULES: [&str; 2] = ["iterations", "target_error"];

/// What to ask of a job now. Each is as in a job file.
#[derive(Debug, Clone, Default, serde::Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Extension {
    /// For each variant, those that are done included.
    pub iterations: Option<u64>,
    /// A number, or a text like "0.5%".
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub target_error: Option<Value>,
}

impl Intent {
    /// `round_ends` are those of all the rounds that it has run.
    pub fn extended(&self, extension: &Extension, round_ends: &[u64]) -> Result<Self, InputError> {
        let done = round_ends.last().copied().unwrap_or(0);
        if self.study.is_tournament {
            return Err(InputError::new(
                "a tournament cannot be extended, since whom it dropped depends on its `iterations`; submit it anew",
            ));
        }
        if extension.iterations.is_none() && extension.target_error.is_none() {
            return Err(InputError::new("ask for more `iterations`, or a tighter `target_error`"));
        }
        if extension.iterations.unwrap_or(self.study.iterations) <= done + self.counted_probes() {
            return Err(InputError::new(format!("the job has run {done} already, so allow it more"))
                .under(&["iterations"]));
        }
        let mut tree = self.tree();
        let mut earlier = json!({ "rounds": &round_ends[self.study.pauses.len().min(round_ends.len())..] });
        copy_rules(&tree, &mut earlier);
        let mut stages = tree["extends"].as_array().cloned().unwrap_or_default();
        stages.push(earlier);
        tree["extends"] = stages.into();

        // A target that was met would stop the job at once.
        let unmet_target = tree.get("target_error").filter(|_| done == self.iterations());
        let mut rules = json!({ "iterations": extension.iterations.unwrap_or(self.study.iterations) });
        if let Some(target) = extension.target_error.as_ref().or(unmet_target) {
            rules["target_error"] = target.as_f64().map_or(target.clone(), crate::number);
        }
        copy_rules(&rules, &mut tree);
        Self::read(tree, std::slice::from_ref(self.kind), &mut NoFiles)
    }

    /// Those of the intents that it extends. Their reports are its own too.
    pub fn earlier_hashes(&self) -> Vec<String> {
        let mut tree = self.tree();
        let mut hashes = Vec::new();
        while let Some(earlier) = tree.get_mut("extends").and_then(Value::as_array_mut).and_then(Vec::pop) {
            copy_rules(&earlier, &mut tree);
            if let Some(root) = tree.as_object_mut() {
                root.retain(|key, stages| key != "extends" || *stages != json!([]));
            }
            hashes.push(content_hash(canonical_json(&tree).as_bytes()));
        }
        hashes
    }
}

fn copy_rules(from: &Value, to: &mut Value) {
    let Some(to) = to.as_object_mut() else { return };
    to.retain(|key, _| !RULES.contains(&key.as_str()));
    to.extend(RULES.iter().filter_map(|&rule| Some((rule.to_owned(), from.get(rule)?.clone()))));
}
