//! A fight in words: the log of `muster replay`, and why a fight never ended.

use std::fmt;

use super::{EVENTS_MAX, Fight, Log, QUEUED_MAX};
use crate::plan::AuraPlan;
use crate::rotation::{Mode, Operation, Skip};
use crate::state::{SpellId, Target};

const LINES_MAX: usize = 100_000;

impl Log for Vec<String> {
    fn write(&mut self, line: String) {
        if self.len() < LINES_MAX {
            self.push(line);
        } else if self.len() == LINES_MAX {
            self.push(format!("(a log ends after {LINES_MAX} lines)"));
        }
    }
}

impl Fight<'_> {
    /// Takes the fight shared, so that the words can borrow from it too.
    #[cold]
    pub(super) fn line_of(&self, words: fmt::Arguments<'_>) -> String {
        format!("{:>8.3}  {words}", self.state.now / 1000.0)
    }

    #[cold]
    pub(super) fn write(&mut self, line: String) {
        if let Some(log) = &mut self.log {
            log.write(line);
        }
    }

    pub(super) fn explain_character(&mut self) {
        let stats = self.state.stats;
        log!(
            self,
            "a fight of {} s: primary stat {}, spell power {:.0}, attack power {:.0}, crit {:.2}%, haste {:.2}%, \
             mastery {:.2} points, versatility {:.2}%",
            self.state.end / 1000.0,
            stats.primary,
            stats.spell_power,
            stats.attack_power,
            100.0 * stats.crit,
            100.0 / stats.pace - 100.0,
            stats.mastery_points,
            100.0 * stats.versatility - 100.0,
        );
    }

    #[cold]
    pub(super) fn explain_hit(
        &mut self,
        spell: SpellId,
        is_tick: bool,
        target: Target,
        is_crit: bool,
        amount: f64,
    ) {
        let verb =
            [["hits", "crits"], ["ticks on", "ticks and crits"]][usize::from(is_tick)][usize::from(is_crit)];
        log!(self, "  {} {verb} target {} for {amount:.0}", self.plan.spells[spell.index()].name, target + 1);
    }

    #[cold]
    pub(super) fn explain_stacks(&mut self, aura: &AuraPlan, count: f64, target: Target) {
        log!(self, "  {} {}", aura.name, stacks(aura, count, target));
    }

    /// Makes the same choice as any decider, with bytecode that says why it skips each line.
    #[cold]
    pub(super) fn choose_and_explain(&mut self, mode: Mode) -> u32 {
        if let Some(log) = self.log.as_mut().filter(|_| mode == Mode::Free) {
            log.note_decision(self.state);
        }
        let plan = self.plan;
        let rotation = &self.plan.rotation;
        let traced = rotation.lower(&rotation.main, mode, true);
        let program = traced.as_ref().unwrap_or(&plan.programs[mode as usize]);
        let mut tried: Vec<(u32, Skip)> = Vec::new();
        let chosen = program.run(self.state, self.registers, |line, skip| {
            tried.pop_if(|last| last.0 == line);
            tried.push((line, skip));
        });
        let Some(line) = rotation.lines.get(chosen as usize) else { return chosen };

        let mut skipped = Vec::new();
        for (line, skip) in tried {
            let Operation::Cast(spell) = rotation.lines[line as usize].operation else { continue };
            let reason = match skip {
                Skip::Cooldown => "on cooldown",
                Skip::Cost => "costs too much",
                Skip::Requirement => "not usable",
                Skip::LineCooldown => "line on cooldown",
                Skip::Condition => "condition false",
                Skip::None => continue,
            };
            let entry = format!("{} ({reason})", plan.spells[spell.index()].name);
            if !skipped.contains(&entry) {
                skipped.push(entry);
            }
        }
        let when = ["", " during the global cooldown", " while casting"][mode as usize];
        log!(self, "chooses [{}] {}{when}", line.place, line.text);
        if !skipped.is_empty() {
            log!(self, "  skipped {}", skipped.join(", "));
        }
        chosen
    }

    pub(super) fn explain_overrun(&self) -> String {
        let last = self.plan.spells.get((self.state.player.previous as usize).wrapping_sub(1));
        format!(
            "the fight stopped at {} s{}: it took {EVENTS_MAX} events, hits and steps, had {QUEUED_MAX} events waiting, \
             or had steps that set each other off without end",
            self.state.now / 1000.0,
            last.map(|spell| format!(", after `{}`", spell.name)).unwrap_or_default(),
        )
    }
}

fn stacks(aura: &AuraPlan, stacks: f64, target: Target) -> String {
    let place = if aura.is_on_target { format!(" on target {}", target + 1) } else { String::new() };
    match stacks {
        0.0 => format!("ends{place}"),
        _ if aura.max_stacks == 1.0 => format!("starts{place}"),
        _ => format!("is at {stacks}{place}"),
    }
}
