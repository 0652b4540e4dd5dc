//! What moves the objective: the inputs' shares of its variance, and its slopes.

use muster_engine::{Driver, Estimated, JobResult};

use super::figures::{doubt, explained, with_bounds, with_error};
use super::printable;
use super::table::table;

/// Of an ordinary job, and of one with `drivers`.
const SHARES_SHOWN_MAX: usize = 5;
const INDICES_SHOWN_MAX: usize = 30;

/// None where there is nothing to choose between.
pub(super) fn drivers(result: &JobResult) -> Option<String> {
    let has_totals = result.drivers.values().any(|driver| driver.total.is_some());
    let is_telling = |driver: &Driver| has_totals || driver.first.low.is_some_and(|low| low > 0.0);
    let most = if has_totals { INDICES_SHOWN_MAX } else { SHARES_SHOWN_MAX };
    let shown = Vec::from_iter(result.drivers.iter().filter(|(_, driver)| is_telling(driver)).take(most));
    if shown.is_empty() || (!has_totals && result.drivers.len() < 2) {
        return None;
    }
    let metric = result.rare_event.as_ref().map(|event| &event.metric).or(result.objective.as_ref())?;
    let heading = format!("what drives {}", printable(metric));
    let mut headings = vec![heading.as_str(), "% of the variance, alone"];
    headings.extend(has_totals.then_some("with its interactions"));
    let rows = shown.iter().map(|(name, driver)| {
        let mark = if driver.is_correlated { " *" } else { "" };
        let shares = [Some(driver.first), driver.total].into_iter().flatten().map(in_percent);
        [format!("{}{mark}", printable(name))].into_iter().chain(shares).collect()
    });
    let mut lines = vec![table(&headings, rows)];
    let more = result.drivers.len() - shown.len();
    lines.extend((has_totals && more > 0).then(|| format!("and {more} more, which --json lists")));
    if shown.iter().any(|(_, driver)| driver.is_correlated) {
        lines.push(
            "* correlated: its share alone includes what it tells of the others, so shares overlap"
                .to_owned(),
        );
    }
    Some(lines.join("\n"))
}

fn in_percent(share: Estimated) -> String {
    let percent = |value: Option<f64>| value.map(|value| 100.0 * value);
    let Estimated { mean, error, low, high, withheld } = share;
    let share = Estimated {
        mean: percent(mean),
        error: percent(error),
        low: percent(low),
        high: percent(high),
        withheld,
    };
    explained(with_bounds(share, false), withheld.map(doubt))
}

pub(super) fn slopes(result: &JobResult) -> Option<String> {
    let heading = format!("{} per unit (95%)", printable(result.objective.as_deref().unwrap_or_default()));
    let rows = result.sensitivity.iter().map(|(input, slope)| {
        vec![printable(input), explained(with_error(slope.slope, slope.error), slope.withheld.map(doubt))]
    });
    (!result.sensitivity.is_empty()).then(|| table(&["input", &heading], rows))
}
