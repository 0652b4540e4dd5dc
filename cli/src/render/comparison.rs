//! Variants side by side.

use std::collections::BTreeMap;

use muster_engine::{Delta, Estimated, Goal, JobResult, VariantResult, Withheld};

use super::digits::{count, plain};
use super::figures::{difference, doubt, explained_mean, mean, validity, with_bounds};
use super::printable;
use super::table::table;

const RANKED_ROWS_MAX: u32 = 20;
/// More metrics go into a further table, so that rows fit a terminal.
const METRIC_COLUMNS_MAX: usize = 4;

pub(super) fn comparison(result: &JobResult) -> String {
    let leader = result.variants.iter().find(|variant| variant.rank == Some(1));
    match result.objective.as_deref().zip(leader) {
        Some((objective, leader)) => Ranking { result, objective, leader }.render(),
        None => unranked(result),
    }
}

struct Ranking<'a> {
    result: &'a JobResult,
    objective: &'a str,
    leader: &'a VariantResult,
}

/// What a variant's row shows of its objective.
struct Figures {
    own: Option<Estimated>,
    gap: Option<Delta>,
    delta: Option<Delta>,
}

impl Ranking<'_> {
    fn render(&self) -> String {
        let variants = &self.result.variants;
        let is_listed = |variant: &&VariantResult| {
            self.is_baseline(variant) || variant.rank.is_some_and(|rank| rank <= RANKED_ROWS_MAX)
        };
        let mut listed: Vec<_> = variants.iter().filter(is_listed).collect();
        listed.sort_by_key(|variant| variant.rank.unwrap_or(u32::MAX));

        let better = match (self.result.closest_to, self.result.goal) {
            (Some(wanted), _) => format!("closer to {}", plain(wanted)),
            (None, Goal::Maximize) => "more".to_owned(),
            (None, _) => "less".to_owned(),
        };
        let objective = format!("{} ({better} is better)", printable(self.objective));
        let gap = if self.result.winner.is_some() { "gap to best" } else { "gap to leader" };
        // Results of the first release have no gaps.
        let has_gaps = variants.iter().any(|variant| variant.gap_to_best.is_some());
        let mut headings = vec![">rank", "variant", &objective];
        headings.extend(has_gaps.then_some(gap));
        headings.extend(["against baseline", ">iterations", ""]);

        let rows = listed.iter().map(|variant| {
            let figures = self.figures(variant);
            let mut cells = vec![
                variant.rank.map(|rank| rank.to_string()).unwrap_or_default(),
                printable(&variant.name),
                figures
                    .own
                    .map(|own| {
                        variant.metrics.get(self.objective).map_or_else(|| with_bounds(own, false), mean)
                    })
                    .unwrap_or_default(),
            ];
            cells.extend(has_gaps.then(|| figures.gap.map(difference).unwrap_or_default()));
            cells.push(figures.delta.map(difference).unwrap_or_default());
            cells.push(count(variant.iterations));
            cells.push(self.notes(variant, &figures).join("; "));
            cells
        });
        let text = table(&headings, rows);
        match variants.len() - listed.len() {
            0 => text,
            more => format!("{text}\nand {} more variants, which --csv and --json list", count(more as u64)),
        }
    }

    fn is_baseline(&self, variant: &VariantResult) -> bool {
        variant.name == self.result.variants[0].name
    }

    fn ran_with_leader(&self, variant: &VariantResult) -> bool {
        variant.iterations == self.leader.iterations
            && variant.fresh_iterations == self.leader.fresh_iterations
    }

    /// Figures from other iterations than the leader's would not add up with its row, so the gap stands for them.
    fn figures(&self, variant: &VariantResult) -> Figures {
        let compares = self.ran_with_leader(variant);
        let shows_delta = !self.is_baseline(variant) && (compares || variant.gap_to_best.is_none());
        Figures {
            own: variant.figure_of(self.objective).filter(|_| compares),
            gap: variant.gap_to_best.filter(|_| variant.rank != Some(1)),
            delta: variant.delta.filter(|_| shows_delta),
        }
    }

    fn notes(&self, variant: &VariantResult, figures: &Figures) -> Vec<String> {
        let differences = [figures.gap, figures.delta].into_iter().flatten();
        let withheld = differences.map(|delta| delta.withheld).chain(figures.own.map(|own| own.withheld));
        let mut notes = Vec::from_iter(self.standing(variant));
        notes.extend(variant.constraints.iter().filter(|it| it.holds != Some(true)).map(|it| {
            format!("{} {}", if it.holds.is_some() { "fails" } else { "may fail" }, printable(&it.constraint))
        }));
        notes.extend(gravest(withheld.flatten()).map(doubt));
        notes.extend(variant.metrics.get(self.objective).and_then(validity));
        notes
    }

    fn standing(&self, variant: &VariantResult) -> Option<String> {
        variant.figure_of(self.objective)?.mean?;
        if variant.constraints.iter().any(|constraint| constraint.holds == Some(false)) {
            return None;
        }
        let is_tied = |variant: &VariantResult| variant.tied_with_best == Some(true);
        let has_ties = || self.result.variants.iter().any(|other| other.rank != Some(1) && is_tied(other));
        // Then a tie says only that nothing could be shown, however far apart the means lie.
        let is_in_doubt = self.result.why_no_winner.is_some();
        let standing = match variant.dropped_after {
            _ if self.result.winner.as_ref() == Some(&variant.name) => "best",
            _ if variant.rank == Some(1) && (is_in_doubt || !has_ties()) => "leads",
            _ if is_in_doubt && is_tied(variant) => "not ruled out",
            _ if variant.rank == Some(1) || is_tied(variant) => "tied for the lead",
            Some(iterations) => return Some(format!("dropped after {}", count(iterations))),
            None if !self.ran_with_leader(variant) => "dropped early",
            None => return None,
        };
        Some(standing.to_owned())
    }
}

/// For each cause, the doubt that takes the most iterations to lift.
fn gravest(doubts: impl Iterator<Item = Withheld>) -> impl Iterator<Item = Withheld> {
    let mut doubts = Vec::from_iter(doubts);
    doubts.sort_by_key(|withheld| withheld.iterations_needed.unwrap_or(u64::MAX));
    BTreeMap::from_iter(doubts.into_iter().map(|withheld| (withheld.cause, withheld))).into_values()
}

/// Every variant's means, in the file's order: no rank says which of them could be left out.
fn unranked(result: &JobResult) -> String {
    let baseline = &result.variants[0];
    let names = Vec::from_iter(baseline.metrics.keys());
    let tables = names.chunks(METRIC_COLUMNS_MAX).map(|names| {
        let titles = Vec::from_iter(names.iter().map(|name| format!("{} (95%)", printable(name))));
        let mut headings = vec!["variant"];
        headings.extend(titles.iter().map(String::as_str));
        headings.extend([">iterations", ""]);
        let rows = result.variants.iter().map(|variant| {
            let means = names.iter().map(|&name| variant.metrics.get(name).map(explained_mean));
            let dropped = variant.dropped_after.map(|after| format!("dropped after {}", count(after)));
            let mut cells = vec![printable(&variant.name)];
            cells.extend(means.map(Option::unwrap_or_default));
            cells.extend([count(variant.iterations), dropped.unwrap_or_default()]);
            cells
        });
        table(&headings, rows)
    });
    let mut text = Vec::from_iter(tables).join("\n\n");
    if result.variants.iter().any(|variant| variant.iterations != baseline.iterations) {
        text += "\nthe variants ran different iterations, so their means compare only as far as their intervals do";
    }
    text
}
