//! The question a job asks: what to compare, and when to stop.

use serde_json::Value;

use super::{Variant, position_of};
use crate::{Field, Goal, InputError, Table};

/// Keeps every count and index exact in JSON.
pub(super) const ITERATIONS_MAX: u64 = 1_000_000_000_000_000;

const RAREST_EVENT: f64 = 0.002;

/// An absolute amount, or a share of a mean.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Amount {
    Absolute(f64),
    Share(f64),
}

impl Amount {
    fn read(field: Field<'_>) -> Result<Self, InputError> {
        if field.value().is_number() {
            return field.positive().map(Self::Absolute);
        }
        match field.value().as_str().and_then(percentage) {
            Some(percent @ f64::MIN_POSITIVE..=f64::MAX) => Ok(Self::Share(percent / 100.0)),
            _ => Err(field.mismatch("a number above 0, or a percentage with a decimal point, like \"0.5%\"")),
        }
    }

    pub(crate) fn of(self, mean: f64) -> f64 {
        match self {
            Self::Absolute(amount) => amount,
            Self::Share(share) => share * mean.abs(),
        }
    }
}

fn read_share(field: Field<'_>) -> Result<f64, InputError> {
    let percent = field.value().as_str().and_then(percentage).map(|percent| percent / 100.0);
    let share = field.value().as_f64().or(percent).filter(|share| (0.0..1.0).contains(share));
    share.ok_or_else(|| field.mismatch("a share below 1, like 0.001 or \"0.1%\""))
}

fn read_chance(field: Field<'_>) -> Result<f64, InputError> {
    let chance = read_share(field).ok().filter(|&chance| chance > 0.0);
    chance.ok_or_else(|| field.mismatch("a chance between 0 and 1, like 0.0001 or \"0.01%\""))
}

fn percentage(text: &str) -> Option<f64> {
    text.trim().strip_suffix('%')?.trim().parse().ok()
}

#[derive(Debug)]
pub(crate) struct Study {
    /// Per variant: the count, or the ceiling where a rule may stop earlier.
    pub(crate) iterations: u64,
    pub(crate) target_error: Option<Amount>,
    /// A position among the metrics.
    pub(crate) objective: Option<usize>,
    pub(crate) goal: Goal,
    pub(crate) is_tournament: bool,
    pub(crate) indifference: Option<Amount>,
    /// The share of a variant's iterations that may crash or hang.
    pub(crate) tolerated_failures: f64,
    /// No decision falls before an event of this chance inside a user's program has probably been seen.
    pub(crate) rarest_event: f64,
    pub(crate) wants_probes: bool,
    /// The user's variants, the baseline included.
    pub(crate) variant_count: usize,
    /// Each input whose slope is wanted, and the step to take on both sides of it.
    pub(crate) sensitivities: Vec<(usize, f64)>,
}

impl Study {
    pub(super) fn read(
        root: Table<'_>,
        input_names: &[String],
        metric_names: &[String],
        variants: &[Variant],
    ) -> Result<Self, InputError> {
        let named_objective = root.optional("objective", |field| {
            position_of("metric", field.text()?, metric_names).map_err(|reason| field.error(reason))
        })?;
        let default_objective = variants[0]
            .model
            .default_objective()
            .and_then(|name| metric_names.iter().position(|known| known == name));
        let goals = [("maximize", Goal::Maximize), ("minimize", Goal::Minimize)];
        let strategies = [("all", false), ("tournament", true)];
        let mut sensitivities = Vec::new();
        for (name, step) in root.entries_of("sensitivity")? {
            let input = position_of("input", name, input_names).map_err(|reason| step.key_error(reason))?;
            if variants[0].inputs[input].is_flag() {
                return Err(step.key_error(format!("`{name}` is true or false, so it has no slope")));
            }
            sensitivities.push((input, step.positive()?));
        }
        let study = Self {
            iterations: root.require("iterations")?.integer(1..=ITERATIONS_MAX)?,
            target_error: root.optional("target_error", Amount::read)?,
            objective: named_objective.or(default_objective).or((metric_names.len() == 1).then_some(0)),
            goal: root.optional("goal", |field| field.word(&goals))?.unwrap_or(Goal::Maximize),
            is_tournament: root.optional("strategy", |field| field.word(&strategies))?.unwrap_or(false),
            indifference: root.optional("indifference", Amount::read)?,
            tolerated_failures: root.optional("tolerated_failures", read_share)?.unwrap_or(0.0),
            rarest_event: root.optional("rarest_event", read_chance)?.unwrap_or(RAREST_EVENT),
            wants_probes: root.optional("probes", Field::flag)?.unwrap_or(true),
            variant_count: variants.len(),
            sensitivities,
        };

        let needs_objective = [
            ("target_error", study.target_error.is_some()),
            ("strategy", study.is_tournament),
            ("sensitivity", !study.sensitivities.is_empty()),
        ];
        if let Some((key, _)) = needs_objective.iter().find(|(_, needs)| *needs && study.objective.is_none())
        {
            let choices = metric_names.join("`, `");
            return Err(root
                .require(key)?
                .key_error(format!("needs `objective` to name a metric: `{choices}`")));
        }
        if study.is_tournament && variants.len() == 1 {
            return Err(root.require("strategy")?.error("a tournament needs `[variants]` or a `[sweep]`"));
        }
        if study.indifference.is_some() && !study.is_tournament {
            return Err(root.require("indifference")?.key_error("needs `strategy = \"tournament\"`"));
        }
        Ok(study)
    }

    /// For each sensitivity, the baseline with that input a step lower, then a step higher.
    pub(super) fn shifted(&self, baseline: &Variant, input_names: &[String]) -> Vec<Variant> {
        let shifts = self.sensitivities.iter().flat_map(|&(input, step)| [(input, -step), (input, step)]);
        shifts
            .map(|(input, step)| Variant {
                name: format!("{}{step:+}", input_names[input]),
                shift: Some((input, step)),
                ..baseline.clone()
            })
            .collect()
    }

    /// Writes defaults out, so that leaving one out and naming it give the same intent.
    pub(super) fn spell_out(&self, tree: &mut Value, metric_names: &[String]) {
        tree["goal"] = if self.goal == Goal::Maximize { "maximize" } else { "minimize" }.into();
        tree["strategy"] = if self.is_tournament { "tournament" } else { "all" }.into();
        if let Some(objective) = self.objective {
            tree["objective"] = metric_names[objective].as_str().into();
        }
    }
}
