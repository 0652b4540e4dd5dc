//! The combat model's line in the registry.

use std::sync::{Arc, LazyLock};

use muster_engine_core::{
    Failure, Host, InputError, Metrics, Model, ModelKind, ModelSetup, Runner, Telemetry,
};

use crate::data::{Gaps, Pack, Resolver, equip};
use crate::gear::require_known;
use crate::plan::Plan;
use crate::runner::Fighter;
use crate::settings::Settings;
use crate::{simc, telemetry};

pub const COMBAT: ModelKind = ModelKind {
    name: "combat",
    engine_version: "combat/2",
    needs_trust: false,
    dialect: Some(simc::DIALECT),
    load: |mut setup| Ok(Arc::new(Combat::load(&mut setup)?)),
};

pub(crate) const DPS: &str = "dps";
static OUTPUTS: LazyLock<[String; 1]> = LazyLock::new(|| [DPS.to_owned()]);

#[derive(Debug)]
pub(crate) struct Combat {
    pub(crate) settings: Arc<Settings>,
    /// All that is known to be left out, apart from the items.
    unmodelled: Vec<String>,
    notes: Vec<String>,
}

impl Combat {
    pub(crate) fn load(setup: &mut ModelSetup<'_, '_>) -> Result<Self, InputError> {
        let settings = Settings::read(setup)?;
        // A trial run of the planning finds every mistake but those of a pack, which may not be at hand.
        let trial = Plan::new(&settings, Resolver::built_in(settings.pack.is_some()));
        let mut unmodelled = settings.unmodelled.clone();
        unmodelled.extend(trial.iter().flat_map(|plan| plan.rotation.unmodelled.clone()));
        if !settings.allows_unmodelled {
            let mut all = unmodelled.clone();
            if settings.pack.is_none() {
                let equipment = equip(&settings, None);
                all.extend(equipment.gaps.unmodelled(&settings));
                // The flag is no advice for unknown gear. Where nothing else is refused that waits for
                // `check`, since a stored intent that has it must still open.
                if !all.is_empty() {
                    require_known(&settings, &equipment)?;
                }
            }
            // A profile of another patch has many unknown names, and the patch is the cause.
            refuse(&settings, &all)?;
        }
        let notes = settings.notes.iter().cloned().chain(trial?.unused_consumables(&settings)).collect();
        Ok(Self { settings: Arc::new(settings), unmodelled, notes })
    }

    pub(crate) fn plan(&self, host: &Host) -> Result<Plan, InputError> {
        let settings = &self.settings;
        let bad_pack = |message: String| InputError::new(message).under(&["model", "data"]);
        let open =
            |hash: &String| Pack::shared(hash, host.artifact(hash).map_err(|failure| failure.message)?);
        let pack = settings.pack.as_ref().map(open).transpose().map_err(bad_pack)?;
        require_known(settings, &equip(settings, pack.as_deref()))?;
        let plan = Plan::new(settings, Resolver::new(pack.as_deref()))?;
        refuse(settings, &plan.gaps.unmodelled(settings))?;
        Ok(plan)
    }
}

fn refuse(settings: &Settings, unmodelled: &[String]) -> Result<(), InputError> {
    if unmodelled.is_empty() || settings.allows_unmodelled {
        return Ok(());
    }
    Err(InputError::new(format!(
        "these would change the result, and are not modelled: {}. To run without them, pass --allow-unmodelled \
         or set `model.allow_unmodelled`",
        unmodelled.join("; ")
    )))
}

impl Model for Combat {
    fn outputs(&self) -> &[String] {
        &*OUTPUTS
    }

    fn default_objective(&self) -> Option<&str> {
        Some(DPS)
    }

    fn first_chunk_iterations(&self) -> u64 {
        16
    }

    fn check(&self, host: &Host) -> Result<(), InputError> {
        match self.settings.pack {
            Some(_) => self.plan(host).map(drop),
            None => require_known(&self.settings, &equip(&self.settings, None)),
        }
    }

    fn start(&self, host: &Host) -> Result<Box<dyn Runner>, Failure> {
        let plan = self.plan(host).map_err(|error| Failure::new(error.to_string()))?;
        Ok(Box::new(Fighter::new(self.settings.clone(), plan, host.allows_jit)))
    }

    fn telemetry_cells(&self) -> u32 {
        telemetry::cell_count(&self.settings)
    }

    fn describe(&self, totals: &Telemetry, metrics: &Metrics) -> Option<serde_json::Value> {
        telemetry::describe(&self.settings, totals, metrics.get(DPS)?.mean?)
    }

    fn warnings(&self, totals: &Telemetry) -> Vec<String> {
        let gaps = Gaps::from_telemetry(totals);
        let unmodelled = self.unmodelled.iter().cloned().chain(gaps.unmodelled(&self.settings));
        let warnings = unmodelled.map(|what| format!("not modelled: {what}"));
        warnings.chain(gaps.warnings(&self.settings)).chain(self.notes.iter().cloned()).collect()
    }
}
