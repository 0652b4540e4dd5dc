//! SimC's scale factors, as stat weights: an input for each stat, added to the gear's total.

use std::collections::BTreeMap;

use super::values::{decimal, flag, stats_called};
use crate::gear::{RATINGS, STAT_NAMES, Stat};
use crate::manifest::Spec;

/// SimC's own: the rating for 3.5% of haste.
const STEP: f64 = 116.0;
/// A weapon has too little DPS to lose the usual step.
const WEAPON_STEP: f64 = 10.0;
const STEP_MAX: f64 = 1000.0;

#[derive(Debug, Clone, Default)]
pub(super) struct Weights {
    is_wanted: bool,
    only: Option<Vec<&'static str>>,
    steps: BTreeMap<&'static str, f64>,
    multiplier: Option<f64>,
}

impl Weights {
    /// False unless it is an option of scale factors.
    pub(super) fn apply(&mut self, key: &str, value: &str) -> Result<bool, String> {
        let stat = STAT_NAMES.into_iter().find(|stat| key.strip_prefix("scale_") == Some(stat));
        let positive = || match decimal(key, value)?.abs() {
            0.0 => Ok::<_, String>(None),
            size if size <= STEP_MAX => Ok(Some(size)),
            _ => Err(format!("`{key}` may be {STEP_MAX} at most")),
        };
        match key {
            "calculate_scale_factors" => self.is_wanted = flag(key, value)?,
            "scale_delta_multiplier" => self.multiplier = positive()?,
            "scale_only" => {
                let names = value.split([',', ':', ';', '/', '|']).filter(|name| !name.is_empty());
                let stats: Vec<_> = names.map(stats_called).collect::<Result<_, _>>()?;
                self.only = (!stats.is_empty()).then(|| stats.concat());
            }
            _ if let Some(stat) = stat => match positive()? {
                Some(step) => drop(self.steps.insert(stat, step)),
                None => drop(self.steps.remove(stat)),
            },
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// For each stat that is weighed, how far it is moved to both sides.
    pub(super) fn steps(&self, spec: &Spec) -> BTreeMap<&'static str, f64> {
        if !self.is_wanted {
            return BTreeMap::new();
        }
        let weapon = (!spec.manifest.swings.is_empty()).then_some(Stat::WeaponDps);
        let usual = [spec.primary()].into_iter().chain(RATINGS).chain(weapon).map(Stat::name).collect();
        let step = |stat: &'static str| {
            let default = if stat == Stat::WeaponDps.name() { WEAPON_STEP } else { STEP };
            let scaled = (default * self.multiplier.unwrap_or(1.0)).min(STEP_MAX);
            (stat, self.steps.get(stat).copied().unwrap_or(scaled))
        };
        self.only.clone().unwrap_or(usual).into_iter().map(step).collect()
    }
}
