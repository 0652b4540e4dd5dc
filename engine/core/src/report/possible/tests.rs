use crate::report::packed::{Bins, Buckets};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::report::tests::add;
use crate::report::{Find, Tally};
use crate::{Document, FORMULA, JobFile, NoFiles};

fn checked(values: &[f64], forge: impl FnOnce(&mut VariantReport)) -> Result<Report, ReportError> {
    let file = b"iterations = 10000\ninputs.x = 1\nmetrics.y = 'x'\nvariants.other.inputs.x = 2";
    let intent = JobFile::read(&Document::decode(file).unwrap(), &[FORMULA], &mut NoFiles).unwrap().intent;
    let mut tally = Tally::new(intent.layout());
    values.chunks(512).zip((60..).step_by(512)).for_each(|(block, first)| add(&mut tally, first, block));
    let mut variant = tally.finish();
    forge(&mut variant);
    let chunk = Chunk::new(vec![0], 60..60 + values.len() as u64);
    Report::decode_for(&Report { variants: [(0, variant)].into() }.encode(), &intent, &chunk)
}

fn only(variant: &mut VariantReport) -> &mut MetricReport {
    variant.metrics[0].as_mut().unwrap()
}

#[track_caller]
fn assert_refused(reason: &str, forge: impl FnOnce(&mut VariantReport)) {
    let error = checked(&[1.0, 2.0, 3.0, 5.0], forge).unwrap_err().to_string();
    assert!(error.contains(reason), "{error}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn honest_reports_are_possible(values in prop::collection::vec(crate::report::tests::value(), 1..200)) {
        for length in [1, 2, values.len()] {
            prop_assert_eq!(checked(&values[..length.min(values.len())], |_| ()).err(), None);
        }
    }
}

#[test]
fn a_coarsened_histogram_is_possible() {
    let values: Vec<_> = (0..9000).map(|index| f64::from(index).sqrt()).collect();
    assert!(checked(&values, |_| ()).unwrap().variants[&0].metric(0).unwrap().histogram.shift > 0);
}

fn change_buckets(variant: &mut VariantReport, change: impl FnOnce(&mut [Bucket])) {
    let mut buckets = Vec::from_iter(variant.buckets_of(0));
    change(&mut buckets);
    variant.buckets.insert(0, Buckets::pack(&buckets));
}

/// Merged with others, such sums would give totals that cannot be read back, and the job would hang.
#[test]
fn sums_beyond_any_floats_are_refused() {
    let power = |exponent| Exact::new(1.into(), exponent);
    assert_refused("too large for its extremes", |variant| only(variant).sum_of_squares = power(2200));
    assert_refused("no floats add up to", |variant| only(variant).sum_of_squares += &power(-2200));
    for exponent in [2000, -2200] {
        assert_refused("bucket whose sum", |variant| {
            change_buckets(variant, |buckets| {
                buckets[61].sum += &power(exponent);
                buckets[62].sum += &Exact::new((-1).into(), exponent);
            });
        });
    }
}

#[test]
fn one_report_cannot_blur_a_jobs_quantiles() {
    assert_refused("coarser", |variant| {
        let histogram = &mut only(variant).histogram;
        histogram.shift = 63;
        histogram.bins = Bins::pack(&[(1, 4)]);
    });
}

#[test]
fn counts_and_extremes_must_agree() {
    assert_refused("more iterations than fall into it", |variant| {
        change_buckets(variant, |buckets| buckets.swap(0, 60))
    });
    assert_refused("contradict", |variant| only(variant).max.iteration = 60);
    assert_refused("mean is outside", |variant| only(variant).sum = Exact::from(5));
}

#[test]
fn long_lists_are_refused_by_their_length() {
    assert_refused("too many invalid", |variant| variant.lowest_invalid = vec![0; 9]);
    assert_refused("too many bins", |variant| only(variant).histogram.bins = Bins::pack(&[(1, 1); 2049]));
    assert_refused("other metrics", |variant| variant.metrics.push(variant.metrics[0].clone()));
}

#[test]
fn optional_sections_must_fit_the_chunk() {
    assert_refused("other single values", |variant| variant.first_values = Default::default());
    assert_refused("other probes", |variant| variant.probes.add(0..1, &[&[1.0]]));
    assert_refused("finds", |variant| {
        variant.search.finds = vec![vec![Find { chance: 0.5, deviation: 1.0 }]]
    });
    assert_refused("reasons", |variant| variant.reasons.add(61, "none was invalid"));
    assert_refused("valid values", |variant| variant.left_out = [(0, 1)].into());
    assert_refused("other sums of bins", |variant| {
        let metric = only(variant);
        metric.bin_sums = metric.histogram.bins.iter().map(|(bin, _)| bin.into()).collect();
    });
    assert_refused("more failures", |variant| variant.failures = 1);
}
