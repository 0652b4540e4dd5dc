//! SimulationCraft profiles and addon exports, as job files.

mod fight;
mod gear;
mod include;
mod lines;
mod options;
mod profile;
mod values;
mod weights;

use std::collections::BTreeMap;

use muster_engine_core::{InputError, number};
use serde_json::{Map, Value, json};

pub(crate) use self::include::DIALECT;
use self::lines::Assignment;
pub(crate) use self::lines::assignments;
use self::profile::{CLASSES, Profile};

/// SimC's own, for a profile that sets neither.
const DEFAULT_TARGET_ERROR: f64 = 0.2;
const DEFAULT_ITERATIONS: u64 = 1_000_000;
/// Each is a whole profile while it is read.
const PROFILESET_BYTES_MAX: usize = 256 << 20;

/// TOML has no line like these, except under a table's header, which SimC has not.
fn recognizes(text: &str) -> bool {
    let lines = || text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    let is_simc = |line: &str| match line.to_ascii_lowercase().split_once('=') {
        Some((key, _)) => {
            CLASSES.contains(&key)
                || key.starts_with("profileset.")
                || key.starts_with("actions") && key.ends_with('+')
        }
        None => line.ends_with(".simc"),
    };
    lines().any(is_simc) && !lines().any(|line| line.starts_with(['[', '{']))
}

fn translate(text: &str) -> Result<Value, InputError> {
    let SimcFile { base, sets } = read(text)?;
    let steps = base.weighed_stats()?;
    let weighed: Vec<_> = steps.keys().copied().collect();
    let model = base.model(&weighed)?;
    let mut job = json!({ "name": base.name, "iterations": base.iterations.unwrap_or(DEFAULT_ITERATIONS), "model": model });
    if let Some(percent) = base.target_error.or(base.iterations.is_none().then_some(DEFAULT_TARGET_ERROR)) {
        job["target_error"] = format!("{percent}%").into();
    }
    if let Some(seed) = base.seed {
        job["seed"] = seed.into();
    }
    for (&stat, &step) in &steps {
        job["inputs"][stat] = 0.into();
        job["sensitivity"][stat] = number(step);
    }
    if sets.len().saturating_mul(Value::from(model.clone()).to_string().len()) > PROFILESET_BYTES_MAX {
        return Err(InputError::new(format!(
            "written out in full, the profilesets would pass {} MiB",
            PROFILESET_BYTES_MAX >> 20
        )));
    }
    for (name, changes) in sets {
        let mut profile = base.clone();
        profile.is_about_enemy = false;
        changes.iter().try_for_each(|change| profile.apply(change))?;
        let mut overrides = differences(&model, profile.model(&weighed)?);
        if profile.outfit.has_outgrown(&base.outfit) {
            overrides.insert("stale_totals".to_owned(), true.into());
        }
        job["variants"][name] = json!({ "model": overrides });
    }
    Ok(job)
}

type Profilesets = BTreeMap<String, Vec<Assignment>>;

struct SimcFile {
    base: Profile,
    sets: Profilesets,
}

fn read(text: &str) -> Result<SimcFile, InputError> {
    let mut base = Profile::default();
    let mut sets = Profilesets::new();
    for assignment in assignments(text) {
        let outer = assignment.map_err(|(span, message)| InputError::at(Some(span), message))?;
        let Some(name) = outer.key.strip_prefix("profileset.") else {
            base.apply(&outer)?;
            continue;
        };
        let changes = sets.entry(name.to_owned()).or_default();
        if !outer.appends {
            changes.clear();
        }
        let inner = Assignment::parse(&outer.value, outer.span.clone());
        changes.push(inner.map_err(|(span, message)| InputError::at(Some(span), message))?);
    }
    base.gear_summary = base.outfit.summary(text)?;
    Ok(SimcFile { base, sets })
}

/// What a variant must override to turn `base` into `changed`.
fn differences(base: &Map<String, Value>, changed: Map<String, Value>) -> Map<String, Value> {
    let emptied = base.keys().filter(|key| !changed.contains_key(*key)).map(|key| (key.clone(), json!([])));
    let mut overrides: Map<_, _> = emptied.collect();
    overrides.extend(changed.into_iter().filter(|(key, value)| base.get(key) != Some(value)));
    overrides
}
