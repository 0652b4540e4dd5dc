//! Numbers as spreadsheets show them: `1,234.5`, `1.234,5`, `1 234,50 €`, `(12)` and `5%`.

use super::Sheet;

const SIGNS: [char; 3] = ['-', '−', '–'];
const GROUP_SPACES: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const CURRENCIES: [&str; 24] = [
    "US$", "R$", "$", "€", "£", "¥", "￥", "₹", "₽", "₩", "₺", "₪", "zł", "Kč", "kr.", "kr", "Fr.", "Ft",
    "CHF", "EUR", "USD", "GBP", "JPY", "SEK",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// Some columns of a sheet.
pub(crate) struct Columns {
    /// Of each row.
    pub(crate) lines: Vec<u64>,
    /// NaN in an empty cell.
    pub(crate) values: Vec<Vec<f64>>,
}

/// What a cell says under each decimal mark.
#[derive(Clone, Copy)]
struct Reading {
    by_point: Option<f64>,
    by_comma: Option<f64>,
}

/// What a column's cells tell of its decimal mark. Each is the first such cell.
#[derive(Default)]
struct Signs {
    point: Option<Cell>,
    comma: Option<Cell>,
    /// Such as `1,234`.
    either: Option<Cell>,
    has_unmarked: bool,
}

struct Cell {
    line: u64,
    text: String,
}

pub(crate) fn is_number(cell: &str) -> bool {
    let Reading { by_point, by_comma } = Reading::of(cell);
    by_point.or(by_comma).is_some()
}

impl Sheet {
    /// Every cell must be a number, or empty.
    pub(crate) fn numbers(&self, columns: &[usize], mark: Option<DecimalMark>) -> Result<Columns, String> {
        let mut signs = Vec::from_iter(columns.iter().map(|_| Signs::default()));
        let mut by_point = vec![Vec::new(); columns.len()];
        let mut by_comma = by_point.clone();
        let mut lines = Vec::new();
        for row in self.rows() {
            let row = row?;
            lines.push(row.line);
            for (position, &column) in columns.iter().enumerate() {
                let text = row.cell(column);
                let reading = Reading::of(text);
                if !text.is_empty() && reading.under(mark).is_none() {
                    return Err(format!(
                        "line {} has {:?} under `{}`, which is not a number",
                        row.line,
                        format!("{text:.40}"),
                        self.headings[column]
                    ));
                }
                signs[position].note(reading, row.line, text);
                by_point[position].push(reading.by_point.unwrap_or(f64::NAN));
                by_comma[position].push(reading.by_comma.unwrap_or(f64::NAN));
            }
        }
        for (position, signs) in signs.iter().enumerate() {
            if mark.map_or_else(|| self.mark_of(signs), Ok)? == DecimalMark::Comma {
                by_point[position] = std::mem::take(&mut by_comma[position]);
            }
        }
        Ok(Columns { lines, values: by_point })
    }

    fn mark_of(&self, signs: &Signs) -> Result<DecimalMark, String> {
        if let Some((point, comma)) = signs.point.as_ref().zip(signs.comma.as_ref()) {
            let (Cell { line, text }, Cell { line: other_line, text: other }) = (point, comma);
            return Err(format!(
                "{text:?} on line {line} and {other:?} on line {other_line} have different decimal marks"
            ));
        }
        let Some(Cell { line, text }) = signs.either.as_ref().filter(|_| signs.mark().is_none()) else {
            return Ok(signs.mark().unwrap_or(DecimalMark::Point));
        };
        // A spreadsheet parts its cells with commas only where numbers have a point. It drops trailing zeros or none.
        let by_custom = match self.separator {
            Some(b',') => Some(DecimalMark::Point),
            Some(b';') => text.contains(',').then_some(DecimalMark::Comma),
            _ => (text.contains('.') && !signs.has_unmarked).then_some(DecimalMark::Point),
        };
        self.mark_of_all_columns().or(by_custom).ok_or_else(|| {
            format!("{text:?} on line {line} could have decimals or thousands; say which mark is decimal, with `decimal`")
        })
    }

    fn mark_of_all_columns(&self) -> Option<DecimalMark> {
        let mut signs = Signs::default();
        for row in self.rows().map_while(Result::ok) {
            row.cells().for_each(|text| signs.note(Reading::of(text), row.line, text));
        }
        signs.mark()
    }
}

impl Signs {
    fn note(&mut self, reading: Reading, line: u64, text: &str) {
        let first = match (reading.by_point, reading.by_comma) {
            (None, None) => return,
            (Some(by_point), Some(by_comma)) if by_point == by_comma => return self.has_unmarked = true,
            (Some(_), Some(_)) => &mut self.either,
            (Some(_), None) => &mut self.point,
            (None, Some(_)) => &mut self.comma,
        };
        first.get_or_insert_with(|| Cell { line, text: format!("{text:.40}") });
    }

    fn mark(&self) -> Option<DecimalMark> {
        match (&self.point, &self.comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}

impl Reading {
    fn of(cell: &str) -> Self {
        let text = without_currency(cell);
        let negated = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
        let negated = negated.or(text.strip_prefix(SIGNS)).or(text.strip_suffix(SIGNS));
        let text = without_currency(negated.unwrap_or(text.strip_prefix('+').unwrap_or(text)));
        let percent = text.strip_suffix('%').map(str::trim_end);
        let read = |mark: char, group: char| {
            let size =
                unsigned(percent.unwrap_or(text), mark, group, if percent.is_some() { -2 } else { 0 })?;
            Some(if negated.is_some() { 0.0 - size } else { size })
        };
        Self { by_point: read('.', ','), by_comma: read(',', '.') }
    }

    fn under(self, mark: Option<DecimalMark>) -> Option<f64> {
        match mark {
            Some(DecimalMark::Point) => self.by_point,
            Some(DecimalMark::Comma) => self.by_comma,
            None => self.by_point.or(self.by_comma),
        }
    }
}

fn without_currency(text: &str) -> &str {
    let text = text.trim();
    let is_digit = |character: char| character.is_ascii_digit();
    if text.starts_with(is_digit) && text.ends_with(is_digit) {
        return text;
    }
    let stripped = CURRENCIES.iter().find_map(|sign| text.strip_prefix(sign).or(text.strip_suffix(sign)));
    stripped.unwrap_or(text).trim()
}

/// Times ten to the `power`, which is applied to the text, where it is exact.
fn unsigned(text: &str, mark: char, group: char, power: i32) -> Option<f64> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let are_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let groups = || whole.split(|character| character == group || GROUP_SPACES.contains(&character));
    if !are_digits(fraction) || !groups().all(are_digits) || !are_thousands(groups().map(str::len), whole) {
        return None;
    }
    let exponent = exponent.parse::<i16>().ok()?;
    let plain = if mark == '.' && power == 0 && are_digits(whole) {
        text.parse()
    } else {
        format!("{}.{fraction}e{}", String::from_iter(groups()), i32::from(exponent) + power).parse()
    };
    plain.ok().filter(|number: &f64| number.is_finite())
}

/// Groups of three, or of two before the last as in India.
fn are_thousands(lengths: impl DoubleEndedIterator<Item = usize>, whole: &str) -> bool {
    let mut lengths = lengths.rev();
    let last = lengths.next();
    let Some(first) = lengths.next_back() else { return true };
    last == Some(3)
        && (1..=3).contains(&first)
        && !whole.starts_with('0')
        && lengths.all(|length| (2..=3).contains(&length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_read_under_each_mark_that_it_fits() {
        for (cell, by_point, by_comma) in [
            ("12", Some(12.0), Some(12.0)),
            ("-1.5e-3", Some(-0.0015), None),
            ("1,5E+03", None, Some(1500.0)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0,234", None, Some(0.234)),
            ("$1,234.50", Some(1234.5), None),
            ("-1.234,50\u{a0}€", None, Some(-1234.5)),
            ("($ 12.00)", Some(-12.0), None),
            ("1'234.5", Some(1234.5), None),
            ("12,34,567", Some(1_234_567.0), None),
            ("1,1 %", None, Some(0.011)),
            ("−.5", Some(-0.5), None),
        ] {
            let reading = Reading::of(cell);
            assert_eq!((reading.by_point, reading.by_comma), (by_point, by_comma), "{cell}");
        }
        for cell in ["", "-", ".", "n/a", "01.02.2024", "1 2", "12 mm", "1e999", "inf", "NaN", "e5", "1-2"] {
            assert!(!is_number(cell), "{cell}");
        }
    }
}
