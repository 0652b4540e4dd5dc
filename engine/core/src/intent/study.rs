//! The question a job asks: what to compare, and when to stop.

use serde_json::Value;

use super::sensitivities::Sensitivity;
use super::statistic::{Constraint, Statistic, is_level, number_or_percentage};
use crate::drivers::DESIGN_ITERATIONS_MIN;
use crate::result::QUANTILES;
use crate::sampling::{self, Sampling};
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
    pub(crate) sensitivities: Vec<Sensitivity>,
    pub(crate) sampling: Sampling,
    /// It has `drivers`.
    pub(crate) wants_design: bool,
    pub(crate) has_rare_event: bool,
    /// Its `iterations` before it was extended.
    pub(crate) first_iterations: u64,
}

impl Study {
    /// `default_objective` is the model's.
    pub(super) fn read(
        root: Table<'_>,
        metric_names: &[String],
        default_objective: Option<&str>,
        variant_count: usize,
        sensitivities: Vec<Sensitivity>,
    ) -> Result<Self, InputError> {
        let named_objective = root.optional("objective", |field| {
            Statistic::parse(field.text()?, metric_names).map_err(|reason| field.error(reason))
        })?;
        let default_objective =
            default_objective.and_then(|name| metric_names.iter().position(|known| known == name));
        let has_rare_event = root.get("rare_event").is_some();
        // Variants' mean margins would rank them by something that nobody asked about.
        let default_objective = default_objective
            .or((metric_names.len() == 1).then_some(0))
            .filter(|_| !has_rare_event || variant_count == 1);
        let wants_design = root.optional("drivers", read_wants_design)?.unwrap_or(false);
        let iterations = root.require("iterations")?.integer(1..=ITERATIONS_MAX)?;
        let goals = [("maximize", Goal::Maximize), ("minimize", Goal::Minimize)];
        let closest_to =
            root.get("goal").filter(|goal| goal.value().is_object()).map(read_closest).transpose()?;
        let strategies = [("all", false), ("tournament", true)];
        let study = Self {
            iterations,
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
            sampling: root
                .optional("sampling", |field| field.word(&Sampling::NAMED))?
                .unwrap_or(default_sampling(wants_design)),
            wants_design,
            has_rare_event,
            first_iterations: root
                .optional("extends", read_first_iterations)?
                .flatten()
                .unwrap_or(iterations),
        };
        study.check(root, metric_names).map(|()| study)
    }

    /// Refuses keys that do not go together.
    fn check(&self, root: Table<'_>, metric_names: &[String]) -> Result<(), InputError> {
        let needs_objective = [
            ("target_error", self.target_error.is_some() && !self.has_rare_event),
            ("drivers", self.wants_design),
            ("strategy", self.is_tournament),
            ("goal", self.closest_to.is_some()),
            ("sensitivity", !self.sensitivities.is_empty()),
        ];
        if let Some((key, _)) = needs_objective.iter().find(|(_, needs)| *needs && self.objective.is_none()) {
            let choices = metric_names.join("`, `");
            return Err(root
                .require(key)?
                .key_error(format!("needs `objective` to name a metric: `{choices}`")));
        }
        if self.is_tournament && self.variant_count == 1 {
            return Err(root.require("strategy")?.error("a tournament needs `[variants]` or a `[sweep]`"));
        }
        if self.indifference.is_some() && !self.is_tournament {
            return Err(root.require("indifference")?.key_error("needs `strategy = \"tournament\"`"));
        }
        if self.pauses.last().is_some_and(|&last| last > self.iterations || self.is_tournament) {
            return Err(root.require("extends")?.error("these are not the earlier rounds of this job"));
        }
        let beside_rare_event = [
            ("strategy", self.is_tournament),
            ("drivers", self.wants_design),
            ("subject_to", !self.constraints.is_empty()),
            ("sensitivity", !self.sensitivities.is_empty()),
        ];
        if let Some((key, _)) = beside_rare_event.iter().find(|(_, is_set)| *is_set && self.has_rare_event) {
            let message =
                "does not go with `rare_event`, whose iterations are steered; ask that in a job of its own";
            return Err(root.require(key)?.key_error(message));
        }
        if self.wants_design && self.is_tournament {
            return Err(root
                .require("drivers")?
                .key_error("does not go with a tournament; ask it of the winner"));
        }
        if self.wants_design && self.iterations < DESIGN_ITERATIONS_MIN {
            return Err(root
                .require("iterations")?
                .error(format!("`drivers` needs {DESIGN_ITERATIONS_MIN} at least")));
        }
        if self.is_scrambled() && self.iterations > sampling::ITERATIONS_MAX {
            let message =
                format!("may be {} at most, unless `sampling` is \"random\"", sampling::ITERATIONS_MAX);
            return Err(root.require("iterations")?.error(message));
        }
        Ok(())
    }

    /// Whether its iterations take evenly spread points.
    pub(crate) fn is_scrambled(&self) -> bool {
        self.sampling != Sampling::Random
    }

    /// For an extended job: where its next earlier round ended, whatever it would decide now.
    pub(crate) fn pause_after(&self, start: u64) -> Option<u64> {
        self.pauses.iter().copied().find(|&pause| pause > start)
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
        // Intents of release 0.1 have neither key, so here the default is left out.
        tree["sampling"] = self.sampling.name().into();
        let is_default = |key: &str| match key {
            "sampling" => self.sampling == default_sampling(self.wants_design),
            "drivers" => !self.wants_design,
            _ => false,
        };
        if tree["drivers"].as_object().is_some_and(|table| table.is_empty()) {
            tree["drivers"] = true.into();
        }
        tree.as_object_mut().into_iter().for_each(|root| root.retain(|key, _| !is_default(key)));
    }
}

fn default_sampling(wants_design: bool) -> Sampling {
    if wants_design { Sampling::Sobol } else { Sampling::Random }
}

fn read_wants_design(field: Field<'_>) -> Result<bool, InputError> {
    let wants = field.value().as_bool().or(field.value().is_object().then_some(true));
    wants.ok_or_else(|| field.mismatch("true, or a table with `groups`"))
}

fn read_first_iterations(extends: Field<'_>) -> Result<Option<u64>, InputError> {
    let of_stage = |stage: &Field<'_>| stage.open_table()?.require("iterations")?.integer(1..=ITERATIONS_MAX);
    extends.list()?.first().map(of_stage).transpose()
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
