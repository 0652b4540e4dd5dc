//! Each aura's figures.

use muster_engine_core::InputError;

use super::modifiers::Scaled;
use super::{Damage, SpellPlan, Steps, at, millis};
use crate::data::{Trait, aura_type};
use crate::manifest::schema::Aura;
use crate::rotation::Scope;
use crate::state::{AuraId, SpellId, Target, whole};

pub(crate) struct AuraPlan {
    pub(crate) id: AuraId,
    pub(crate) name: String,
    pub(crate) is_known: bool,
    pub(crate) is_on_target: bool,
    pub(crate) is_hidden: bool,
    pub(crate) is_channel: bool,
    /// Infinite for one that lasts for good.
    pub(crate) duration: f64,
    pub(crate) is_duration_hasted: bool,
    pub(crate) has_pandemic: bool,
    pub(crate) max_stacks: f64,
    /// How many of its stacks count for its effects.
    pub(crate) max_strength: f64,
    /// 0 if it does not tick.
    pub(crate) period: f64,
    pub(crate) are_ticks_hasted: bool,
    pub(crate) ticks_at_once: bool,
    pub(crate) quickened: Option<Quickened>,
    pub(crate) ticks: Option<(SpellId, Damage)>,
    pub(crate) is_rolling: bool,
    /// The part of its ticks' multiplier that is frozen when it is applied.
    pub(crate) snapshot: Scaled,
    /// The spells whose cast time or cost it changes.
    pub(crate) changes_casts: Vec<SpellId>,
    pub(crate) changes_stats: bool,
    pub(crate) is_watched: bool,
    pub(crate) on_tick: Steps,
    pub(crate) on_expire: Steps,
    pub(crate) on_end: Steps,
}

/// What takes the place of the period and the duration while the aura `by` is up.
#[derive(Clone, Copy)]
pub(crate) struct Quickened {
    pub(crate) by: AuraId,
    pub(crate) period: f64,
    /// The duration stretches to a whole number of ticks.
    pub(crate) ticks: f64,
}

impl AuraPlan {
    /// Who holds it, when it is aimed at `target`.
    pub(crate) fn holder(&self, target: Target) -> Target {
        if self.is_on_target { target } else { 0 }
    }
}

pub(super) fn all(scope: &Scope<'_>, spells: &[SpellPlan]) -> Result<Vec<AuraPlan>, InputError> {
    let auras = scope.settings.spec.manifest.auras.iter().zip(0..);
    auras
        .map(|((name, written), id)| {
            plan(scope, spells, AuraId(id), name, written).map_err(at(&["auras", name]))
        })
        .collect()
}

fn plan(
    scope: &Scope<'_>,
    spells: &[SpellPlan],
    id: AuraId,
    name: &str,
    written: &Aura,
) -> Result<AuraPlan, String> {
    let spec = &scope.settings.spec;
    let is_known = scope.holds(&written.known)?;
    let written = if is_known { written } else { &Aura::default() };
    let data = written.id.map(|id| scope.data.spell(id)).transpose()?.unwrap_or_default();
    let duration = millis(scope, &written.duration)?.unwrap_or_else(|| scope.data.duration_ms(&data));
    let max_stacks = libm::floor(scope.optional(&written.max_stacks)?.unwrap_or(data.stacks)).max(1.0);

    let ticking =
        written.ticks.as_ref().and_then(|spell| spec.spell(spell)).map(|spell| &spells[spell.index()]);
    let mut ticks = ticking.and_then(|spell| Some((spell.id, spell.periodic.clone()?)));
    let frozen: Vec<_> = written.snapshots.iter().filter_map(|aura| spec.aura(aura)).collect();
    let snapshot = ticks.as_mut().map_or(Scaled::fixed(1.0), |(_, damage)| damage.scale.split_off(&frozen));
    let is_channel = spells.iter().any(|spell| spell.channel == Some(id));
    // A channel's ticks are also the moments at which it can be cut short.
    let does_tick =
        written.ticks.is_some() || !written.on_tick.is_empty() || (is_channel && written.period.is_some());
    let listed = data.effects.iter().filter(|effect| effect.period_ms > 0.0);
    let listed =
        listed.max_by_key(|effect| effect.aura == aura_type::PERIODIC_DAMAGE).map(|effect| effect.period_ms);
    let period = whole(millis(scope, &written.period)?.or(listed).filter(|_| does_tick).unwrap_or(0.0));
    if does_tick && !scope.data.is_trial && (period == 0.0 || written.ticks.is_some() && ticks.is_none()) {
        return Err(
            "an aura that ticks needs a `period`, and the spell in `ticks` needs periodic damage".to_owned()
        );
    }

    if written.quickened.is_some() && !(is_channel && does_tick && written.hasted_duration) {
        return Err("only a channel that ticks, and has a `hasted_duration`, can be `quickened`".to_owned());
    }
    let changed = spells.iter().filter(|spell| spell.cast_time.depends_on(id) || spell.cost.depends_on(id));
    Ok(AuraPlan {
        id,
        name: name.to_owned(),
        is_known,
        is_on_target: written.on_target,
        is_hidden: written.hidden,
        is_channel,
        duration: if duration > 0.0 { whole(duration) } else { f64::INFINITY },
        is_duration_hasted: written.hasted_duration && duration > 0.0,
        has_pandemic: written.pandemic.unwrap_or(ticks.is_some() && !written.rolling && !is_channel),
        max_stacks,
        max_strength: if written.charges { 1.0 } else { max_stacks },
        period,
        are_ticks_hasted: written.hasted_ticks.unwrap_or(data.traits.contains(&Trait::HastedTicks)),
        ticks_at_once: written.ticks_at_once || data.traits.contains(&Trait::TicksAtOnce),
        quickened: quickened(scope, written)?,
        ticks,
        is_rolling: written.rolling && period > 0.0,
        snapshot,
        changes_casts: changed.map(|spell| spell.id).collect(),
        changes_stats: false,
        is_watched: false,
        on_tick: Steps::default(),
        on_expire: Steps::default(),
        on_end: Steps::default(),
    })
}

fn quickened(scope: &Scope<'_>, written: &Aura) -> Result<Option<Quickened>, String> {
    let Some(written) = &written.quickened else { return Ok(None) };
    let period = (1000.0 * scope.number(&written.period)?).max(1.0);
    let ticks = libm::round(1000.0 * scope.number(&written.duration)? / period).max(1.0);
    Ok(scope.settings.spec.aura(&written.by).map(|by| Quickened { by, period, ticks }))
}
