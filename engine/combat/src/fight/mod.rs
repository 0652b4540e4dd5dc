//! One fight, event by event. Nothing here allocates, unless it is writing a log.

/// Adds a line to the log, if there is one.
macro_rules! log {
    ($fight:expr, $($words:tt)+) => {
        if $fight.log.is_some() {
            $crate::fight::out_of_line(|| {
                let line = $fight.line_of(format_args!($($words)+));
                $fight.write(line);
            });
        }
    };
}

mod auras;
mod channels;
mod decisions;
mod explain;
mod hits;
mod pets;
mod player;
mod pools;
mod stats;
mod steps;
mod swings;
mod wheel;

use bytemuck::Zeroable;
use muster_engine_core::Stream;

use self::hits::Roll;
use self::steps::Proc;
use self::wheel::Wheel;
use crate::gear::GearStats;
use crate::plan::Plan;
use crate::rotation::{Decider, Mode, Registers};
use crate::settings::Settings;
use crate::state::{Aura, AuraId, NEVER, PETS_MAX, Spell, SpellId, State, Target};
use crate::telemetry::Tally;

/// Keeps what a log line needs out of the registers and the stack frame of the code around it.
#[cold]
#[inline(never)]
fn out_of_line(write: impl FnOnce()) {
    write();
}

const EVENTS_MAX: u32 = 500_000;
const QUEUED_MAX: usize = 8192;

/// A `turn` or a `life` tells an event that still holds from one that was overtaken.
#[derive(Debug, Clone, Copy)]
enum Event {
    Decide,
    Weave { turn: u32, mode: Mode },
    OffCooldown { turn: u32, mode: Mode, line: u32 },
    CastEnds { turn: u32, spell: SpellId },
    Lands { spell: SpellId, target: Target, roll: Option<Roll> },
    Ticks { aura: AuraId, target: Target },
    Expires { aura: AuraId, target: Target },
    Step { step: u32, target: Target, left: u32, until: u32 },
    Swing { hand: u8 },
    PetActs { pet: u8, life: u32, spell: Option<SpellId> },
    PetLeaves { pet: u8, life: u32 },
}

/// Separate streams keep two variants in step for longer.
pub(crate) struct Dice {
    pub(crate) crits: Stream,
    pub(crate) procs: Stream,
    pub(crate) delays: Stream,
}

/// Takes down a fight, which then runs the slow way.
pub(crate) trait Log {
    fn write(&mut self, line: String);

    /// The player is free, and about to consult the rotation.
    fn note_decision(&mut self, _: &State) {}
}

/// The memory that one fight after another uses.
pub(crate) struct Arena {
    state: Box<State>,
    wheel: Wheel<Event>,
    registers: Registers,
    /// By step.
    procs: Vec<Proc>,
    pub(crate) tally: Tally,
}

pub(crate) struct Fight<'a> {
    pub(crate) state: &'a mut State,
    plan: &'a Plan,
    deciders: &'a [Decider; 3],
    wheel: &'a mut Wheel<Event>,
    registers: &'a mut Registers,
    procs: &'a mut [Proc],
    tally: &'a mut Tally,
    log: Option<&'a mut dyn Log>,
    gear: GearStats,
    dice: Dice,
    damage: f64,
    /// Events and steps that may still run. Set to 0, it ends the fight as a failure.
    budget: u32,
    /// How many steps are running inside each other.
    depth: u32,
    turn: u32,
    /// The rotation's line that was last chosen freely.
    line: u32,
    /// The end of the current cast, or of the pause after it.
    busy_until: f64,
    pet_lives: [u32; PETS_MAX],
}

impl Arena {
    pub(crate) fn new(settings: &Settings, plan: &Plan) -> Self {
        Self {
            state: bytemuck::zeroed_box(),
            wheel: Wheel::new(QUEUED_MAX),
            registers: [0.0; _],
            procs: vec![Proc::default(); plan.steps.len()],
            tally: Tally::new(settings),
        }
    }
}

impl<'a> Fight<'a> {
    pub(crate) fn new(
        plan: &'a Plan,
        deciders: &'a [Decider; 3],
        arena: &'a mut Arena,
        gear: GearStats,
        dice: Dice,
        log: Option<&'a mut dyn Log>,
    ) -> Self {
        let Arena { state, wheel, registers, procs, tally } = arena;
        Self {
            state,
            plan,
            deciders,
            wheel,
            registers,
            procs,
            tally,
            log,
            gear,
            dice,
            damage: 0.0,
            budget: EVENTS_MAX,
            depth: 0,
            turn: 0,
            line: 0,
            busy_until: 0.0,
            pet_lives: [0; PETS_MAX],
        }
    }

    /// Gives the damage per second of a fight of `length` milliseconds.
    pub(crate) fn play(mut self, length: f64) -> Result<f64, String> {
        self.reset(length);
        self.pull();
        while let Some((time, event)) = self.wheel.pop().filter(|&(time, _)| f64::from(time) < length) {
            if !self.spend() {
                break;
            }
            self.state.now = time.into();
            self.handle(event);
        }
        if self.budget == 0 {
            return Err(self.explain_overrun());
        }
        self.state.now = length;
        self.close_uptimes();
        self.settle_resources();
        self.tally.note_fight(length);
        Ok(1000.0 * self.damage / length)
    }

    fn reset(&mut self, length: f64) {
        let plan = self.plan;
        let state = &mut *self.state;
        state.now = 0.0;
        state.end = length;
        (state.player, state.stats, state.hit, state.pets) = Zeroable::zeroed();
        state.variables[..plan.rotation.variables.len()].copy_from_slice(&plan.rotation.variables);
        state.resources = Zeroable::zeroed();
        state.spells[..plan.spells.len()].fill(Spell {
            used_at: NEVER,
            off_gcd_count: -1.0,
            ..Zeroable::zeroed()
        });
        for row in &mut state.auras[..plan.targets.into()] {
            row[..plan.auras.len()].fill(Aura {
                ended_at: NEVER,
                checked_at: f64::INFINITY,
                ..Zeroable::zeroed()
            });
        }
        self.procs.fill(Proc::default());
        self.wheel.clear();
        self.refresh_stats();
        for (resource, plan) in self.state.resources.iter_mut().zip(&plan.resources) {
            resource.amount = plan.start.map_or(resource.max, |start| start.min(resource.max).max(0.0));
        }
    }

    fn pull(&mut self) {
        self.explain_character();
        self.run(&self.plan.on_pull, 0);
        self.run_precombat();
        for hand in 0..self.plan.swings.len() as u8 {
            self.schedule(0.0, Event::Swing { hand });
        }
        self.schedule(0.0, Event::Decide);
    }

    #[inline]
    fn handle(&mut self, event: Event) {
        match event {
            Event::Decide => self.decide(),
            Event::Weave { turn, mode } if turn == self.turn => self.weave(mode),
            Event::OffCooldown { turn, mode, line } if turn == self.turn => self.take_line(line, mode),
            Event::CastEnds { turn, spell } if turn == self.turn => self.finish_cast(spell, false),
            Event::Lands { spell, target, roll } => self.arrive(spell, target, roll),
            Event::Ticks { aura, target } => self.tick_if_due(aura, target),
            Event::Expires { aura, target } => self.expire_if_due(aura, target),
            Event::Step { step, target, left, until } => self.repeat(step, target, left, until),
            Event::Swing { hand } => self.swing_if_due(hand),
            Event::PetActs { pet, life, spell } if life == self.pet_lives[usize::from(pet)] => {
                self.pet_act(pet, spell)
            }
            Event::PetLeaves { pet, life } if life == self.pet_lives[usize::from(pet)] => {
                self.dismiss(pet.into())
            }
            _ => {}
        }
    }

    /// `time` is a whole millisecond, and not in the past.
    #[inline(always)]
    fn schedule(&mut self, time: f64, event: Event) {
        if time < self.state.end && !self.wheel.push(time as u32, event) {
            self.budget = 0;
        }
    }

    #[inline]
    fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0
    }
}
