use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::random::StreamKey;

/// Few bins, so that short lists are coarsened too.
const SMALL: Layout = Layout {
    metrics: 1,
    bins_max: 16,
    paired_metric: Some(0),
    has_bin_sums: true,
    first_rows: 100,
    ..Layout::UNLIMITED
};

/// Invalid iterations get more kinds of reason than a report keeps.
pub(super) fn add(tally: &mut Tally, first: u64, block: &[f64]) {
    let reasons: Vec<_> =
        (first..).take(block.len()).map(|at| format!("code {} at {at}.5", at % 40)).collect();
    tally.add(first, &[block], |iteration| {
        let row = (iteration - first) as usize;
        (!block[row].is_finite()).then(|| reasons[row].as_str())
    });
}

fn metric_of(report: &Report) -> &MetricReport {
    report.variants[&0].metric(0).unwrap()
}

fn report_of(layout: Layout, first: usize, values: &[f64]) -> Report {
    let mut tally = Tally::new(layout);
    for (block, index) in values.chunks(37).zip(0..) {
        add(&mut tally, (first + 37 * index) as u64, block);
    }
    Report { variants: [(0, tally.finish())].into() }
}

pub(super) fn value() -> impl Strategy<Value = f64> {
    prop_oneof![
        8 => (-10.0..10.0, -300..300).prop_map(|(digits, power): (f64, i32)| digits * libm::exp10(power.into())),
        4 => (-3..3).prop_map(f64::from),
        1 => prop::sample::select(vec![-0.0, 5e-324, f64::MAX, f64::MIN, f64::NAN, f64::INFINITY]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_split_and_order_of_merges_gives_identical_bytes(
        values in prop::collection::vec(value(), 1..300),
        cuts in prop::collection::vec(any::<prop::sample::Index>(), 0..12),
        picks in prop::collection::vec(any::<prop::sample::Index>(), 26),
    ) {
        let mut edges: Vec<_> = cuts.iter().map(|cut| cut.index(values.len())).chain([0, values.len()]).collect();
        edges.sort_unstable();
        edges.dedup();
        let mut parts: Vec<_> = edges.windows(2).map(|e| report_of(SMALL, e[0], &values[e[0]..e[1]])).collect();
        let mut picks = picks.iter();
        while parts.len() > 1 {
            let taken = parts.swap_remove(picks.next().unwrap().index(parts.len()));
            let into = picks.next().unwrap().index(parts.len());
            parts[into].merge_as(Report::decode(&taken.encode()).unwrap(), |_| SMALL);
        }
        prop_assert_eq!(parts[0].encode(), report_of(SMALL, 0, &values).encode());
    }

    #[test]
    fn changed_bytes_are_refused_or_are_another_report(
        values in prop::collection::vec(value(), 1..20),
        place in any::<prop::sample::Index>(),
        byte in any::<u8>(),
    ) {
        let mut bytes = report_of(SMALL, 0, &values).encode();
        *place.get_mut(&mut bytes) = byte;
        if let Ok(report) = Report::decode(&bytes) {
            prop_assert_eq!(report.encode(), bytes);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_narrow_spread_around_a_large_mean_keeps_its_deviation_and_fine_bins(seed: u64, part in 500..20_000usize) {
        let key = StreamKey::new(seed, "x");
        let values: Vec<f64> = (0..50_000).map(|index| 1e9 + 1e-3 * key.at(index).normal()).collect();
        let layout = Layout::new(Shape { variants: 1, named: 1, points: 0, is_compared: false, is_scrambled: false, fine_metric: None });
        let mut total = Report::default();
        for (index, values) in values.chunks(part).enumerate().rev() {
            total.merge_as(report_of(layout, index * part, values), |_| layout);
        }

        // Subtracting the known centre is exact here, which makes plain floats a fair judge.
        let count = values.len() as f64;
        let mean = values.iter().map(|x| x - 1e9).sum::<f64>() / count;
        let squares: f64 = values.iter().map(|x| (x - 1e9 - mean) * (x - 1e9 - mean)).sum();
        let found = metric_of(&total).std_dev().unwrap();
        prop_assert!((found / (squares / (count - 1.0)).sqrt() - 1.0).abs() < 1e-9);
        prop_assert!(metric_of(&total).spans().all(|span| span.high - span.low < 1e-5));
    }
}

#[test]
fn huge_values_cancel_without_losing_tiny_ones() {
    let report = report_of(SMALL, 0, &[1e300, 4e-300, -1e300, 0.0]);
    assert_eq!(metric_of(&report).mean(), 1e-300);
    assert!((metric_of(&report).std_dev().unwrap() / 1e300 - (2.0f64 / 3.0).sqrt()).abs() < 1e-15);
}

#[test]
fn millions_of_full_mantissas_do_not_overflow() {
    let value = 2.0 - f64::EPSILON;
    let mut tally = Tally::new(SMALL);
    (0..10_000).for_each(|block| tally.add(block * 512, &[&[value; 512]], |_| None));
    let report = tally.finish();
    let metric = report.metric(0).unwrap();
    assert_eq!((metric.mean(), metric.std_dev()), (value, Some(0.0)));
}
