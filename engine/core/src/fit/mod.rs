//! Which family of distributions suits a column of data best, by maximum likelihood.

mod likelihood;
mod simplex;

use serde::Serialize;

use self::likelihood::Sample;
use crate::dataset::whole_rows;
use crate::random::{FAMILIES, Family, Numbers, Rule};
use crate::sheet::{DecimalMark, Sheet, is_number};

const VALUES_MIN: usize = 5;
/// Without a `column`, so many are fitted at most.
const COLUMNS_MAX: usize = 20;
/// Another family has these as special cases, under a name that people know better.
const LEFT_OUT: [&str; 4] = ["chi_squared", "f", "kumaraswamy", "trapezoidal"];

#[derive(Debug, Serialize)]
pub struct ColumnFit {
    /// Empty in a file without headings.
    pub column: String,
    /// A name that an input could have.
    pub input: String,
    pub count: usize,
    /// A family whose `distance` is above this does not fit, at 95%.
    pub distance_max: f64,
    /// The best first.
    pub fits: Vec<Fit>,
}

#[derive(Debug, Serialize)]
pub struct Fit {
    pub family: &'static str,
    pub parameters: indexmap::IndexMap<&'static str, f64>,
    /// The Bayesian information criterion: twice the log-likelihood lost, and a price for each parameter. Less is better.
    pub bic: f64,
    /// Kolmogorov's: the widest gap between the data's cumulative shares and the distribution's.
    pub distance: f64,
    /// For a job file's `[inputs]`.
    pub line: String,
}

/// Fits that column, or else each that has numbers.
pub fn fit_columns(
    bytes: &[u8],
    column: Option<&str>,
    mark: Option<DecimalMark>,
) -> Result<Vec<ColumnFit>, String> {
    let sheet = column.map_or_else(|| Sheet::read_any(bytes), |column| Sheet::read_with(bytes, column))?;
    let positions = match column {
        Some(column) => vec![sheet.column(column)?],
        None => numeric_columns(&sheet)?,
    };
    let fit = |position: usize| {
        fit_column(&sheet.headings[position], whole_rows(&sheet, &[position], mark)?.remove(0))
    };
    let mut fits = Vec::from_iter(positions.into_iter().map(fit));
    // Among several, a column that has nothing to fit is no error.
    if fits.iter().any(|fit| matches!(fit, Ok(Some(_)))) {
        fits.retain(|fit| !matches!(fit, Ok(None)));
    }
    let too_few = || format!("a fit takes {VALUES_MIN} values or more, which are not all the same");
    fits.into_iter().map(|fit| fit?.ok_or_else(too_few)).collect()
}

fn numeric_columns(sheet: &Sheet) -> Result<Vec<usize>, String> {
    let first = sheet.rows().next().ok_or("it has no rows")??;
    let has_heading = |column: usize| sheet.headings.len() == 1 || !sheet.headings[column].is_empty();
    let columns = Vec::from_iter(
        (0..sheet.headings.len()).filter(|&column| has_heading(column) && is_number(first.cell(column))),
    );
    if (1..=COLUMNS_MAX).contains(&columns.len()) {
        Ok(columns)
    } else {
        Err(format!("{} columns start with a number; say which `column` to fit", columns.len()))
    }
}

fn fit_column(heading: &str, values: Vec<f64>) -> Result<Option<ColumnFit>, String> {
    let count = values.len();
    let Some(sample) = Sample::new(values).filter(|_| count >= VALUES_MIN) else { return Ok(None) };
    let input = if heading.is_empty() { "x".to_owned() } else { crate::expression::name_for(heading) };
    let families = FAMILIES.iter().filter(|family| !LEFT_OUT.contains(&family.name));
    let mut fits = Vec::from_iter(families.filter_map(|family| fit_family(family, &sample, &input)));
    fits.sort_by(|a, b| a.bic.total_cmp(&b.bic));
    if fits.is_empty() {
        return Err(format!("no family fits the numbers under `{heading}`"));
    }
    Ok(Some(ColumnFit {
        column: heading.to_owned(),
        input,
        count,
        distance_max: 1.36 / (count as f64).sqrt(),
        fits,
    }))
}

fn fit_family(family: &'static Family, sample: &Sample, input: &str) -> Option<Fit> {
    if !family.is_continuous() && !sample.are_whole {
        return None;
    }
    let start = (family.start?)(&sample.sketch);
    let free =
        Vec::from_iter((0..family.parameters.len()).filter(|&at| family.parameters[at].rule != Rule::Weight));
    let moved = |moves: &[f64]| {
        free.iter()
            .zip(moves)
            .fold(start, |numbers, (&at, &amount)| family.nudged(numbers, at, amount, &sample.sketch))
    };
    let loss = |numbers: Numbers| {
        if family.allows(numbers) { -sample.ln_likelihood(family, numbers) } else { f64::INFINITY }
    };
    Some(loss(start)).filter(|loss| loss.is_finite())?;
    let best = moved(&simplex::minimise(free.len(), |moves| loss(moved(moves))));

    // As few digits as cost next to nothing.
    let rounded = |digits: usize| best.map(|number| format!("{number:.digits$e}").parse().unwrap_or(number));
    let numbers = (3..17).map(rounded).find(|&numbers| loss(numbers) <= loss(best) + 0.01).unwrap_or(best);
    let parameters =
        indexmap::IndexMap::from_iter(free.iter().map(|&at| (family.parameters[at].key, numbers[at])));
    let written =
        Vec::from_iter(parameters.iter().map(|(key, &number)| format!("{key} = {}", crate::number(number))));
    let key = if input.is_ascii() { input.to_owned() } else { format!("\"{input}\"") };
    Some(Fit {
        family: family.name,
        bic: 2.0 * loss(numbers) + free.len() as f64 * libm::log(sample.count),
        distance: sample.distance(family, numbers),
        line: format!("{key} = {{ {} = {{ {} }} }}", family.name, written.join(", ")),
        parameters,
    })
}
