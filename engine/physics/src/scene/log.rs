//! The lines of a replay: how the scene was stepped, and its contacts.

use std::ops::Range;

use super::script::Script;
use crate::world::FineWorld;

const CONTACTS_MAX: usize = 10_000;

pub(super) struct Log<'a> {
    lines: &'a mut Vec<String>,
    contacts: Vec<String>,
    is_step_given: bool,
    steps: u64,
    shortest: f64,
    longest: f64,
}

impl<'a> Log<'a> {
    pub(super) fn new(lines: &'a mut Vec<String>, is_step_given: bool) -> Self {
        Self { lines, contacts: Vec::new(), is_step_given, steps: 0, shortest: f64::INFINITY, longest: 0.0 }
    }

    /// After each step. Its length was at most `chosen`.
    pub(super) fn note(&mut self, script: &Script<'_>, world: &FineWorld, step: &Range<f64>, chosen: f64) {
        self.steps += 1;
        self.shortest = self.shortest.min(chosen);
        self.longest = self.longest.max(chosen);
        for event in world.events().iter().take(CONTACTS_MAX - self.contacts.len()) {
            let [first, second] = event.contact.entities.map(|id| script.name(id));
            let verb = if event.contact.started { "touches" } else { "leaves" };
            let time = step.start + f64::from(event.secs);
            self.contacts.push(format!("{time:>9.4}  {first} {verb} {second}"));
        }
    }

    pub(super) fn finish(self, world: &FineWorld) {
        let [shortest, longest] = [self.shortest, self.longest].map(three_digits);
        let lengths = if shortest == longest { shortest } else { format!("{shortest} to {longest}") };
        let source = if self.is_step_given { "`step` says" } else { "the scene needs" };
        let cuts = world.legs().saturating_sub(self.steps);
        self.lines
            .push(format!("{} steps of {lengths} s, as {source}; {cuts} cuts where bodies meet", self.steps));
        self.lines.extend(self.contacts);
    }
}

fn three_digits(secs: f64) -> String {
    format!("{secs:.2e}").parse().unwrap_or(secs).to_string()
}
