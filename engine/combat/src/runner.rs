//! One slot's fights.

use std::sync::Arc;

use muster_engine_core::{Block, Failure, Halt, Host, Intent, Runner, Stream};

use crate::fight::{Arena, Dice, Fight};
use crate::gear::STAT_NAMES;
use crate::model::Combat;
use crate::plan::Plan;
use crate::rotation::{Decider, Mode, Registers};
use crate::settings::Settings;
use crate::state::{State, whole};

pub(crate) struct Fighter {
    settings: Arc<Settings>,
    plan: Plan,
    /// For each of [`Mode::ALL`].
    deciders: [Decider; 3],
    arena: Arena,
}

impl Fighter {
    pub(crate) fn new(settings: Arc<Settings>, plan: Plan, allows_jit: bool) -> Self {
        let decider = |mode: Mode| {
            let is_used = mode == Mode::Free || !plan.choices[mode as usize].is_empty();
            Decider::new(plan.programs[mode as usize].clone(), allows_jit && is_used)
        };
        Self { deciders: Mode::ALL.map(decider), arena: Arena::new(&settings, &plan), settings, plan }
    }
}

impl Runner for Fighter {
    fn run(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
        let Self { settings, plan, deciders, arena } = self;
        let given: Vec<_> =
            settings.gear.given.iter().map(|given| (given, block.values(&given.quantity))).collect();
        let [lengths, crits, procs, delays] =
            ["length", "crits", "procs", "delays"].map(|name| block.streams(name));

        for (row, iteration) in block.iterations.clone().enumerate() {
            if let Some((given, values)) = given.iter().find(|(given, values)| !given.allows(values[row])) {
                block.invalidate(
                    iteration,
                    format!("`{}` cannot be {:?}", STAT_NAMES[given.stat], values[row]),
                );
            } else {
                let mut gear = plan.character.gear;
                given.iter().for_each(|(given, values)| given.apply(values[row], &mut gear));
                let stretch = 1.0 + settings.fight.spread * (2.0 * lengths(iteration).uniform() - 1.0);
                let dice =
                    Dice { crits: crits(iteration), procs: procs(iteration), delays: delays(iteration) };
                let log = block.trace.as_mut().map(|trace| &mut trace.lines);
                let fight = Fight::new(plan, deciders, arena, gear, dice, log);
                match fight.play(whole(1000.0 * settings.fight.secs * stretch)) {
                    Ok(dps) => {
                        arena.tally.note_dps(iteration, dps);
                        block.outputs[0][row] = dps;
                    }
                    Err(message) => {
                        block.tolerate(Failure { iteration: Some(iteration), ..Failure::new(message) })?
                    }
                }
            }
            block.watch.advance(1)?;
        }
        plan.gaps.write(block.telemetry);
        arena.tally.drain_into(block.wants_detail.then_some(block.telemetry));
        Ok(())
    }
}

/// For benchmarks: every state in which one fight of a job's baseline made a decision.
pub struct Decisions {
    states: Vec<State>,
    deciders: [Decider; 2],
    registers: Registers,
}

impl Decisions {
    /// None unless it is a combat job that runs here, on both back ends.
    pub fn record(intent: &Intent) -> Option<Self> {
        let combat: &Combat = intent.baseline_model()?;
        let (settings, plan) = (combat.settings.clone(), combat.plan(&Host::default()).ok()?);
        let mut gear = plan.character.gear;
        for given in &settings.gear.given {
            given.apply(given.quantity.fixed()?, &mut gear);
        }
        let deciders = [false, true]
            .map(|is_native| Decider::new(plan.programs[Mode::Free as usize].clone(), is_native));
        let mut fighter = Fighter::new(settings, plan, false);
        fighter.arena.decisions = Some(Vec::new());
        let [crits, procs, delays] = ["crits", "procs", "delays"].map(|name| Stream::new(0, name, 0));
        let dice = Dice { crits, procs, delays };
        Fight::new(&fighter.plan, &fighter.deciders, &mut fighter.arena, gear, dice, None)
            .play(300_000.0)
            .ok()?;
        deciders[1].is_native().then_some(Self {
            states: fighter.arena.decisions?,
            deciders,
            registers: [0.0; _],
        })
    }

    /// Makes each decision `times` over. Gives how many that was, and a sum of the choices.
    pub fn repeat(&mut self, is_native: bool, times: u32) -> (u64, u64) {
        let (decider, mut sum) = (&self.deciders[usize::from(is_native)], 0);
        for state in &mut self.states {
            sum += (0..times).map(|_| u64::from(decider.decide(state, &mut self.registers))).sum::<u64>();
        }
        (self.states.len() as u64 * u64::from(times), sum)
    }
}
