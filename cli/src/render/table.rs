use console::{Alignment, measure_text_width, pad_str, style};
use muster_engine::in_plain_order;

/// Columns set apart by spaces, under a heading. One whose heading starts with `>` is set to the right.
pub(crate) fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let heading_row =
        headings.iter().map(|heading| style(heading.trim_start_matches('>')).dim().to_string()).collect();
    let rows = rows.into_iter().map(|row| row.iter().map(|cell| in_plain_order(cell)).collect());
    let rows: Vec<Vec<String>> = std::iter::once(heading_row).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let columns: Vec<_> = (0..headings.len())
        .map(|column| {
            (
                width(column),
                if headings[column].starts_with('>') { Alignment::Right } else { Alignment::Left },
            )
        })
        .collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<_> =
            row.iter().zip(&columns).map(|(cell, &(width, side))| pad_str(cell, width, side, None)).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
