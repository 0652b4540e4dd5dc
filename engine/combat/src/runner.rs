//! One slot's fights.

use std::sync::Arc;

use muster_engine_core::{Block, Failure, Halt, Runner};

use crate::fight::{Arena, Dice, Fight, Log};
use crate::gear::STAT_NAMES;
use crate::plan::Plan;
use crate::rotation::{Decider, Mode};
use crate::settings::Settings;
use crate::state::whole;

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
                let fight =
                    Fight::new(plan, deciders, arena, gear, dice, log.map(|lines| lines as &mut dyn Log));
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
