//! `muster fit`: which distributions suit a file's columns.

use std::fs::File;

use muster_engine::fit::{ColumnFit, fit_columns};
use muster_engine::{ARTIFACT_BYTES_MAX, DecimalMark};

use crate::args::Fit;
use crate::error::BadInput;
use crate::job_file::read_past;
use crate::render::digits::count;
use crate::render::{self, printable, table};

const SHOWN_MAX: usize = 8;

pub(crate) fn fit(args: &Fit) -> anyhow::Result<()> {
    let refuse = |reason: String| BadInput(printable(&format!("{}: {reason}", args.file.display())));
    let bytes = File::open(&args.file).and_then(|file| read_past(file, ARTIFACT_BYTES_MAX));
    let bytes = bytes.map_err(|error| refuse(error.to_string()))?;
    if bytes.len() > ARTIFACT_BYTES_MAX {
        return Err(refuse(format!("a file may hold {} MiB at most", ARTIFACT_BYTES_MAX >> 20)).into());
    }
    let mark =
        args.decimal.as_deref().map(|mark| if mark == "," { DecimalMark::Comma } else { DecimalMark::Point });
    let columns = fit_columns(&bytes, args.column.as_deref(), mark).map_err(refuse)?;
    if args.format.json {
        return render::print(serde_json::json!({ "columns": columns }));
    }
    render::print(Vec::from_iter(columns.iter().map(ranking)).join("\n\n"))
}

fn ranking(column: &ColumnFit) -> String {
    let best = &column.fits[0];
    let rows = column.fits.iter().take(SHOWN_MAX).zip(1u32..).map(|(fit, rank)| {
        let behind = format!("{:.1}", fit.bic - best.bic);
        vec![
            rank.to_string(),
            fit.family.to_owned(),
            behind,
            format!("{:.2}%", 100.0 * fit.distance),
            fit.line.clone(),
        ]
    });
    let advice = if best.distance <= column.distance_max {
        "paste this under [inputs]:".to_owned()
    } else {
        format!(
            "even the best is further from the data than chance allows ({:.2}%), so consider drawing from the \
             file itself, with `data`; or else paste this under [inputs]:",
            100.0 * column.distance_max
        )
    };
    let name = if column.column.is_empty() { &column.input } else { &column.column };
    let table = table(&[">rank", "family", ">BIC behind", ">widest gap", "input"], rows);
    format!(
        "{}: {} values\n\n{table}\n\n{advice}\n{}",
        printable(name),
        count(column.count as u64),
        best.line
    )
}
