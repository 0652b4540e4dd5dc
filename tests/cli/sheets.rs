//! CSV files as inputs, estimates, matrices, tables and variants.

use muster_engine::JobResult;

use crate::support::{Folder, assert_contains, assert_covers, assert_near};

const CLAIMS: &str = "iterations = 20_000\nmetrics.y = 'amount'\n\
    inputs.amount.data = { file = 'claims.csv', column = 'amount' }";

fn with_claims(contents: impl AsRef<[u8]>) -> Folder {
    Folder::with_job(CLAIMS).and("claims.csv", contents)
}

async fn result_with(job: &str, sheet: &str) -> JobResult {
    Folder::with_job(job).and("sheet.csv", sheet).result().await
}

#[tokio::test]
async fn a_column_reads_alike_however_it_was_saved() {
    let clean = with_claims("who,amount\nAnn,1200.5\nBo,-3.25\nCy,70\n").result().await;
    let metric = &clean.variants[0].metrics["y"];
    assert_covers(metric.low, metric.high, 1267.25 / 3.0);
    let tabbed = "\u{feff}who\tamount\r\nAnn\t1200.5\r\nBo\t-3.25\r\nCy\t70\r\n";
    for saved in [
        b"who;Amount\r\nAnn;1.200,5\r\nJ\xf6rg;-3,25\r\nCy;70\r\n".to_vec(),
        "\u{feff}who,AMOUNT \nAnn,\"$1,200.50\"\nBo,($3.25)\n,\nCy,$70.00\n\n".into(),
        "Claims of 2025;\n;\nwho;amount\nAnn;1\u{a0}200,50 €\nBo;-3,25 €\nCy;70,00 €\nTotal;1\u{a0}267,25 €\n".into(),
        "sep=|\nwho|amount\nAnn|1200.5\nBo|-3.25\nCy|7E+01".into(),
        tabbed.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        let result = with_claims(&saved).result().await;
        assert_eq!(result.variants[0].metrics, clean.variants[0].metrics, "{}", String::from_utf8_lossy(&saved));
    }
}

#[tokio::test]
async fn what_cannot_be_read_is_refused_by_its_line() {
    for (saved, message) in [
        ("who,amount\nAnn,12\nBo,twelve\n", "line 3"),
        ("who,amounts\nAnn,12\n", "amounts"),
        ("who,amount\n", "claims.csv"),
        ("who\tamount\nAnn\t1,200\nBo\t3,400\n", "decimal"),
    ] {
        let failed = with_claims(saved).run().await;
        failed.assert_fails(2, "inputs.amount.data");
        assert_contains(&failed.stderr, message);
    }
}

#[tokio::test]
async fn columns_stay_in_their_rows_in_a_file_of_a_million() {
    let rows: String = (0..1_000_000).map(|row| format!("{row},{}\n", 2 * row)).collect();
    let job = "iterations = 100_000\nmetrics = { apart = 'b - 2 * a', loose = 'c - a', y = 'a' }\n[inputs]\n\
               a.data = { file = 'sheet.csv', column = 'a' }\nb.data = { file = 'sheet.csv', column = 'b' }\n\
               c.data = { file = 'sheet.csv', column = 'a', independent = true }";
    let metrics = &result_with(job, &format!("a,b\n{rows}")).await.variants[0].metrics;
    assert_eq!((metrics["apart"].min, metrics["apart"].max), (Some(0.0), Some(0.0)));
    assert_near(metrics["loose"].std_dev, 1e6 / 6f64.sqrt(), 4000.0);
    assert_covers(metrics["y"].low, metrics["y"].high, 499_999.5);
}

#[tokio::test]
async fn a_sheet_gives_the_job_that_writing_it_out_would() {
    let two = "inputs.a.normal = { mean = 0, std_dev = 1 }\ninputs.b.exponential.rate = 1\ninputs.k = 1\nmetrics.y = 'a * b * k'";
    let table = "inputs.a.uniform = { min = 0, max = 9 }\nmetrics.y = 'rate(a)'";
    for (start, included, sheet, written) in [
        (
            "metrics.y = 'cost - site_prep'",
            "estimates.cost.file = 'sheet.csv'",
            "Task;Optimistic;Most likely;Pessimistic\nSite prep;1,5;2;4\nCafe\u{301};3;5;9\nTotal;4,5;7;13\n",
            "values.cost = 'café + site_prep'\ninputs.site_prep.pert = { min = 1.5, mode = 2, max = 4 }\n\
             inputs.'café'.pert = { min = 3, mode = 5, max = 9 }",
        ),
        (two, "correlations.file = 'sheet.csv'", ",A,B\nA,1,0.4\nB,0.4,1\n", "correlations.a.b = 0.4"),
        (
            two,
            "rank_correlations.file = 'sheet.csv'",
            ";a;b\na;1;\nb;-0,4;1\n",
            "rank_correlations.a.b = -0.4",
        ),
        (
            two,
            "variants.file = 'sheet.csv'",
            "Name,k,a.normal.mean\nDouble,2,\nShifted,,1\nSource: our sales,,\n",
            "variants.Double.inputs.k = 2\nvariants.Shifted.inputs.a.normal.mean = 1",
        ),
        (
            table,
            "tables.rate = { file = 'sheet.csv', x = 'age', y = 'rate' }",
            "Age,Rate\n0,1%\n10,5%\n",
            "tables.rate = { x = [0, 10], y = [0.01, 0.05] }",
        ),
    ] {
        let read = result_with(&format!("iterations = 1000\n{start}\n{included}"), sheet).await;
        let typed = result_with(&format!("iterations = 1000\n{start}\n{written}"), "").await;
        assert_eq!(read.digest, typed.digest, "{included}");
    }
}
