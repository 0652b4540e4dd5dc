//! The question a job asks: what to compare, and when to stop.

use serde_json::Value;

use super::statistic::{Constraint, Statistic, is_level, number_or_percentage};
use crate::result::QUANTILES;
use crate::{Field, Goal, InputError, Table};

/// Keeps every count and index exact in JSON.
pub(super) const ITERATIONS_MAX: u64 = 1_000_000_000_000_000;

const RAREST_EVENT: f64 = 0.002;
const LEVELS_MAX: usize = 101;
const CONSTRAINTS_MAX: usize = 16;
const EXTENSIONS_MAX: usize = 100;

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
    pub(crate) objective: Option<Statistic>,
    pub(crate) goal: Goal,
    /// Set if that is the goal.
    pub(crate) closest_to: Option<f64>,
    pub(crate) constraints: Vec<Constraint>,
    /// The levels of each, ascending.
    pub(crate) quantiles: Vec<f64>,
    pub(crate) tails: Vec<f64>,
    /// For an extended job: where its earlier rounds ended.
    pub(crate) pauses: Vec<u64>,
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
    /// `default_objective` is the model's.
    pub(super) fn read(
        root: Table<'_>,
        metric_names: &[String],
        default_objective: Option<&str>,
        variant_count: usize,
        sensitivities: Vec<(usize, f64)>,
    ) -> Result<Self, InputError> {
        let named_objective = root.optional("objective", |field| {
            Statistic::parse(field.text()?, metric_names).map_err(|reason| field.error(reason))
        })?;
        let default_objective =
            default_objective.and_then(|name| metric_names.iter().position(|known| known == name));
        let default_objective = default_objective.or((metric_names.len() == 1).then_some(0));
        let goals = [("maximize", Goal::Maximize), ("minimize", Goal::Minimize)];
        let closest_to =
            root.get("goal").filter(|goal| goal.value().is_object()).map(read_closest).transpose()?;
        let strategies = [("all", false), ("tournament", true)];
        let study = Self {
            iterations: root.require("iterations")?.integer(1..=ITERATIONS_MAX)?,
            target_error: root.optional("target_error", Amount::read)?,
            objective: named_objective.or(default_objective.map(Statistic::Mean)),
            goal: match closest_to {
                Some(_) => Goal::Closest,
                None => root.optional("goal", |field| field.word(&goals))?.unwrap_or(Goal::Maximize),
            },
            closest_to,
            constraints: root
                .optional("subject_to", |field| read_constraints(field, metric_names))?
                .unwrap_or_default(),
            quantiles: root.optional("quantiles", read_levels)?.unwrap_or(QUANTILES.into()),
            tails: root.optional("tails", read_levels)?.unwrap_or_default(),
            pauses: root.optional("extends", read_pauses)?.unwrap_or_default(),
            is_tournament: root.optional("strategy", |field| field.word(&strategies))?.unwrap_or(false),
            indifference: root.optional("indifference", Amount::read)?,
            tolerated_failures: root.optional("tolerated_failures", read_share)?.unwrap_or(0.0),
            rarest_event: root.optional("rarest_event", read_chance)?.unwrap_or(RAREST_EVENT),
            wants_probes: root.optional("probes", Field::flag)?.unwrap_or(true),
            variant_count,
            sensitivities,
        };

        let needs_objective = [
            ("target_error", study.target_error.is_some()),
            ("strategy", study.is_tournament),
            ("goal", study.closest_to.is_some()),
            ("sensitivity", !study.sensitivities.is_empty()),
        ];
        if let Some((key, _)) = needs_objective.iter().find(|(_, needs)| *needs && study.objective.is_none())
        {
            let choices = metric_names.join("`, `");
            return Err(root
                .require(key)?
                .key_error(format!("needs `objective` to name a metric: `{choices}`")));
        }
        if study.is_tournament && variant_count == 1 {
            return Err(root.require("strategy")?.error("a tournament needs `[variants]` or a `[sweep]`"));
        }
        if study.indifference.is_some() && !study.is_tournament {
            return Err(root.require("indifference")?.key_error("needs `strategy = \"tournament\"`"));
        }
        if study.pauses.last().is_some_and(|&last| last > study.iterations || study.is_tournament) {
            return Err(root.require("extends")?.error("these are not the earlier rounds of this job"));
        }
        Ok(study)
    }

    /// The objective and those of the constraints.
    pub(crate) fn statistics(&self) -> impl Iterator<Item = Statistic> {
        self.objective.into_iter().chain(self.constraints.iter().map(|constraint| constraint.statistic))
    }

    pub(crate) fn has_tails(&self) -> bool {
        !self.tails.is_empty()
            || self.statistics().any(|statistic| matches!(statistic, Statistic::TailMean { .. }))
    }

    /// Writes defaults out, so that leaving one out and naming it give the same intent.
    pub(super) fn spell_out(&self, tree: &mut Value, metric_names: &[String]) {
        tree["goal"] = match self.closest_to {
            Some(value) => serde_json::json!({ "closest_to": crate::number(value) }),
            None => if self.goal == Goal::Maximize { "maximize" } else { "minimize" }.into(),
        };
        tree["strategy"] = if self.is_tournament { "tournament" } else { "all" }.into();
        if let Some(objective) = self.objective {
            tree["objective"] = objective.spelled(metric_names).into();
        }
    }
}

fn read_closest(goal: Field<'_>) -> Result<f64, InputError> {
    let field = goal.table(&["closest_to"])?.require("closest_to")?;
    number_in(field).ok_or_else(|| field.mismatch("a number, or a percentage like \"50%\""))
}

fn number_in(field: Field<'_>) -> Option<f64> {
    field.value().as_f64().or_else(|| number_or_percentage(field.value().as_str()?))
}

/// A list, or its only item.
fn read_items(field: Field<'_>, most: usize) -> Result<Vec<Field<'_>>, InputError> {
    let items = field.list().unwrap_or(vec![field]);
    if items.len() > most { Err(field.error(format!("there may be {most} at most"))) } else { Ok(items) }
}

fn read_constraints(field: Field<'_>, metrics: &[String]) -> Result<Vec<Constraint>, InputError> {
    read_items(field, CONSTRAINTS_MAX)?.into_iter().map(|item| Constraint::read(item, metrics)).collect()
}

fn read_levels(field: Field<'_>) -> Result<Vec<f64>, InputError> {
    let level = |item: Field<'_>| {
        number_in(item)
            .filter(|&level| is_level(level))
            .ok_or_else(|| item.mismatch("a level between 0 and 1, like 0.99"))
    };
    let mut levels = read_items(field, LEVELS_MAX)?.into_iter().map(level).collect::<Result<Vec<_>, _>>()?;
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    Ok(levels)
}

fn read_pauses(field: Field<'_>) -> Result<Vec<u64>, InputError> {
    field.list()?;
    let mut pauses = Vec::new();
    for stage in read_items(field, EXTENSIONS_MAX)? {
        for end in stage.table(&["iterations", "target_error", "rounds"])?.require("rounds")?.list()? {
            pauses.push(end.integer(pauses.last().map_or(1, |last| last + 1)..=ITERATIONS_MAX)?);
        }
    }
    Ok(pauses)
}
