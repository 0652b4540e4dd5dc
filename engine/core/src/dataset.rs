//! The rows of a data file that inputs are drawn from.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::random::Bounds;
use crate::sheet::{Columns, DecimalMark, Sheet};

/// Over all of a job's variants. These bound the memory and the time that reading takes.
const VALUES_MAX: usize = 1 << 24;
const READ_BYTES_MAX: usize = 1 << 30;
/// With fewer rows, the last may be the sum of the others by chance.
const TOTALLED_ROWS_MIN: usize = 8;

/// What to take from a file.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Selection {
    pub(crate) hash: String,
    pub(crate) columns: Vec<Selected>,
    /// The column that rises with the score. Without one, a far score gives a row that is far out in any column.
    pub(crate) leading: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Selected {
    /// None for the file's only column.
    pub(crate) heading: Option<String>,
    pub(crate) mark: Option<DecimalMark>,
    /// Rows with a value beyond these are left out.
    pub(crate) bounds: Bounds,
}

#[derive(Debug)]
pub(crate) struct Dataset {
    /// In the file's order. None is empty.
    pub(crate) columns: Vec<Vec<f64>>,
    /// The rows, from the lowest score to the highest.
    pub(crate) by_score: Vec<u32>,
}

/// Each selection is read once, however many threads and variants draw from it.
#[derive(Debug, Clone, Default)]
pub struct Datasets(Arc<Mutex<Read>>);

#[derive(Debug, Default)]
struct Read {
    /// By the selection as text, since floats have no order.
    datasets: BTreeMap<String, Arc<Dataset>>,
    bytes: usize,
    values: usize,
}

impl Datasets {
    pub(crate) fn get(&self, selection: &Selection, bytes: &[u8]) -> Result<Arc<Dataset>, String> {
        let mut read = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = format!("{selection:?}");
        if let Some(known) = read.datasets.get(&key) {
            return Ok(known.clone());
        }
        if read.bytes + bytes.len() > READ_BYTES_MAX {
            return Err(format!(
                "the variants would read their data in too many ways: over {} GiB",
                READ_BYTES_MAX >> 30
            ));
        }
        let dataset = Arc::new(Dataset::read(selection, bytes)?);
        let values = dataset.by_score.len() * dataset.columns.len();
        if read.values + values > VALUES_MAX {
            return Err(format!("a job's data may hold {VALUES_MAX} values at most"));
        }
        read.bytes += bytes.len();
        read.values += values;
        read.datasets.insert(key, dataset.clone());
        Ok(dataset)
    }
}

impl Dataset {
    pub(crate) fn read(selection: &Selection, bytes: &[u8]) -> Result<Self, String> {
        let sheet = match selection.columns.iter().find_map(|column| column.heading.as_deref()) {
            Some(heading) => Sheet::read_with(bytes, heading)?,
            None => Sheet::read_any(bytes)?,
        };
        let position = |column: &Selected| match &column.heading {
            Some(heading) => sheet.column(heading),
            None if sheet.headings.len() == 1 => Ok(0),
            None => Err(format!("say which `column` to draw from: `{}`", sheet.headings.join("`, `"))),
        };
        let positions = selection.columns.iter().map(position).collect::<Result<Vec<_>, _>>()?;
        let mut columns =
            whole_rows(&sheet, &positions, selection.columns.iter().find_map(|column| column.mark))?;

        let is_within = |row: usize| {
            columns.iter().zip(&selection.columns).all(|(values, it)| it.bounds.contain(values[row]))
        };
        let kept = Vec::from_iter((0..columns[0].len()).filter(|&row| is_within(row)));
        if kept.is_empty() {
            return Err("no row lies between `min` and `max`".to_owned());
        }
        columns.iter_mut().for_each(|values| *values = kept.iter().map(|&row| values[row]).collect());
        let leading = selection.leading.or((columns.len() == 1).then_some(0));
        let by_score =
            leading.map_or_else(|| by_farthest_rank(&columns), |column| ascending(&columns[column]));
        Ok(Self { columns, by_score })
    }
}

/// The numbers in these columns, of the rows that have any.
pub(crate) fn whole_rows(
    sheet: &Sheet,
    positions: &[usize],
    mark: Option<DecimalMark>,
) -> Result<Vec<Vec<f64>>, String> {
    let Columns { lines, mut values } = sheet.numbers(positions, mark)?;
    let is_filled = |row: usize| values.iter().any(|column| !column[row].is_nan());
    let Some(last) = (0..lines.len()).rfind(|&row| is_filled(row)) else {
        return Err(format!("there is no number under `{}`", sheet.headings[positions[0]]));
    };
    for (column, &position) in values.iter().zip(positions) {
        let heading = &sheet.headings[position];
        if let Some(row) = (0..last + 1).find(|&row| column[row].is_nan() && is_filled(row)) {
            return Err(format!(
                "line {} has nothing under `{heading}`, and columns of one file stay in their rows; \
                 if they have nothing to do with each other, add `independent = true` to `data`",
                lines[row]
            ));
        }
        if is_total(column[last], &column[..last]) {
            return Err(format!(
                "line {} is the sum of the rows above it, under `{heading}`; remove it",
                lines[last]
            ));
        }
    }
    values.iter_mut().for_each(|column| column.retain(|value| !value.is_nan()));
    Ok(values)
}

fn is_total(last: f64, others: &[f64]) -> bool {
    let others = || others.iter().filter(|value| value.abs() > 0.0);
    let sum: f64 = others().sum();
    let is_largest = others().all(|value| value.abs() < last.abs());
    others().count() >= TOTALLED_ROWS_MIN && is_largest && (sum - last).abs() <= 1e-6 * last.abs()
}

fn ascending(values: &[f64]) -> Vec<u32> {
    let mut rows = Vec::from_iter(0..values.len() as u32);
    rows.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
    rows
}

fn by_farthest_rank(columns: &[Vec<f64>]) -> Vec<u32> {
    let middle = columns[0].len() as f64 / 2.0;
    let mut farthest = vec![0.0f64; columns[0].len()];
    for column in columns {
        let order = ascending(column);
        let mut passed = 0.0;
        // Equal values share their middle rank, so that a common value is never far out.
        for equals in order.chunk_by(|&a, &b| column[a as usize] == column[b as usize]) {
            let distance = passed + equals.len() as f64 / 2.0 - middle;
            passed += equals.len() as f64;
            for &row in equals {
                let known = &mut farthest[row as usize];
                *known = if distance.abs() > known.abs() { distance } else { *known };
            }
        }
    }
    ascending(&farthest)
}
