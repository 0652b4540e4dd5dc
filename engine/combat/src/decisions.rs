//! For benchmarks: every state in which one fight of a job's baseline made a decision.

use muster_engine_core::{Host, Intent, Stream};

use crate::fight::{Arena, Dice, Fight, Log};
use crate::model::Combat;
use crate::rotation::{Decider, Mode, Registers};
use crate::state::State;

pub struct Decisions {
    states: Vec<State>,
    bytecode: Decider,
    native: Decider,
    registers: Registers,
}

impl Log for Vec<State> {
    fn write(&mut self, _: String) {}

    fn note_decision(&mut self, state: &State) {
        self.push(*state);
    }
}

impl Decisions {
    /// None unless it is a combat job that runs here, on both back ends.
    pub fn record(intent: &Intent) -> Option<Self> {
        let combat: &Combat = intent.baseline_model()?;
        let plan = combat.plan(&Host::default()).ok()?;
        let mut gear = plan.character.gear;
        for given in &combat.settings.gear.given {
            given.apply(given.quantity.fixed()?, &mut gear);
        }
        let decider = |mode: Mode, is_native| Decider::new(plan.programs[mode as usize].clone(), is_native);
        let deciders = Mode::ALL.map(|mode| decider(mode, false));
        let mut arena = Arena::new(&combat.settings, &plan);
        let [crits, procs, delays] = ["crits", "procs", "delays"].map(|name| Stream::new(0, name, 0));
        let mut states = Vec::new();
        let fight =
            Fight::new(&plan, &deciders, &mut arena, gear, Dice { crits, procs, delays }, Some(&mut states));
        fight.play(300_000.0).ok()?;
        let native = Some(decider(Mode::Free, true)).filter(Decider::is_native)?;
        Some(Self { states, bytecode: decider(Mode::Free, false), native, registers: [0.0; _] })
    }

    pub fn count(&self) -> usize {
        self.states.len()
    }

    /// Makes each decision `times` over, and gives a sum of the choices.
    pub fn repeat(&mut self, is_native: bool, times: u32) -> u64 {
        let decider = if is_native { &self.native } else { &self.bytecode };
        let mut sum = 0;
        for state in &mut self.states {
            sum += (0..times).map(|_| u64::from(decider.decide(state, &mut self.registers))).sum::<u64>();
        }
        sum
    }
}
