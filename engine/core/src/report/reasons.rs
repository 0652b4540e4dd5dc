//! Why iterations were invalid, counted by kind.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// Only the kinds that sort first are kept. No chunk drops one of those, so their counts are exact.
pub(super) const KINDS_MAX: usize = 32;
pub(super) const WORDS_BYTES_MAX: usize = 300;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Reasons(pub(super) BTreeMap<String, Reason>);

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Reason {
    /// Those of its first iteration.
    pub(crate) words: String,
    pub(crate) first_iteration: u64,
    pub(crate) count: u64,
}

impl Reasons {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Reason> {
        self.0.values()
    }

    pub(super) fn add(&mut self, iteration: u64, words: &str) {
        let words = &words[..words.floor_char_boundary(WORDS_BYTES_MAX)];
        // Most often the very same words have come before.
        match self.0.values_mut().find(|reason| reason.words == words) {
            Some(reason) => reason.count += 1,
            None => self.insert(Reason { words: words.to_owned(), first_iteration: iteration, count: 1 }),
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        other.0.into_values().for_each(|reason| self.insert(reason));
    }

    pub(super) fn insert(&mut self, reason: Reason) {
        match self.0.entry(kind_of(&reason.words)) {
            Entry::Vacant(none) => drop(none.insert(reason)),
            Entry::Occupied(mut known) => {
                let count = known.get().count.saturating_add(reason.count);
                if reason.first_iteration < known.get().first_iteration {
                    known.insert(reason);
                }
                known.get_mut().count = count;
            }
        }
        if self.0.len() > KINDS_MAX {
            self.0.pop_last();
        }
    }
}

/// The words without their figures. Whole numbers below 100 stay, since they are codes or parts of names.
fn kind_of(words: &str) -> String {
    let is_in_figure = |c: char| c.is_ascii_digit() || matches!(c, '.' | '-' | '+' | 'e');
    let mut kind = String::with_capacity(words.len());
    let mut rest = words;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (before, from_digit) = rest.split_at(start);
        let (figure, after) =
            from_digit.split_at(from_digit.find(|c| !is_in_figure(c)).unwrap_or(from_digit.len()));
        kind.push_str(before.trim_end_matches('-'));
        kind.push_str(if figure.len() > 2 { "#" } else { figure });
        rest = after;
    }
    kind + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasons_that_differ_in_their_figures_are_one_kind() {
        let mut reasons = Reasons::default();
        for (iteration, words) in (0..).zip(["no root at 1.25", "no root at -3e-7", "code 2", "code 3"]) {
            reasons.add(iteration, words);
        }
        let counted: Vec<_> = reasons.iter().map(|reason| (reason.words.as_str(), reason.count)).collect();
        assert_eq!(counted, [("code 2", 1), ("code 3", 1), ("no root at 1.25", 2)]);
    }
}
