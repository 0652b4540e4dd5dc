//! Steps, series and lookup tables.

use crate::support::{assert_contains, assert_covers, assert_near, reference, refusal, samples};

const FIBONACCI: &str = "iterations = 1\nsteps = 6\n\
    series.a = { start = '0', next = 'b' }\nseries.b = { start = '1', next = 'a + b' }\n";

#[test]
fn series_read_each_other_earlier_steps_and_the_step_number() {
    // After each step, `a` is 1, 1, 2, 3, 5 and 8.
    for (expression, expected) in [
        ("last(a)", 8.0),
        ("sum(a)", 20.0),
        ("mean(a * 3)", 10.0),
        ("lowest(a)", 1.0),
        ("highest(a - step)", 2.0),
        ("first(a > 2)", 4.0),
        ("first(a > 9, -1)", -1.0),
        ("at_step(b, 4)", 5.0),
        ("sum(a > 1)", 4.0),
        ("last(earlier(a, 2))", 3.0),
        ("sum(earlier(step, 4, 10))", 43.0),
    ] {
        assert_eq!(samples(&format!("{FIBONACCI}metrics.y = '{expression}'")), [[expected]], "{expression}");
    }
}

#[test]
fn a_walk_has_its_bands_by_step() {
    let file = "iterations = 100_000\nsteps = 25\nquantiles = [0.975]\nmetrics.y = 'last(walk)'\n\
                inputs.move = { normal = { mean = 1, std_dev = 1 }, each_step = true }\n\
                series.walk = { start = '0', next = 'walk + move' }";
    let walk = &reference(file).variants[0].series["walk"];
    assert_eq!(walk.steps, Vec::from_iter(0..=25));
    let upper = &walk.quantile_bounds["0.975"];
    for step in [1, 9, 25] {
        let mean = step as f64;
        assert_covers(walk.low[step], walk.high[step], mean);
        assert_covers(upper.low[step], upper.high[step], mean + 1.959_964 * mean.sqrt());
    }
}

#[test]
fn ten_thousand_steps_keep_the_last_in_their_bands() {
    let file = "iterations = 2000\nsteps = 10_000\nmetrics.y = 'last(heads)'\n\
                inputs.coin = { bernoulli.p = 0.5, each_step = true }\n\
                series.heads = { start = '0', next = 'heads + coin' }";
    let variant = &reference(file).variants[0];
    let heads = &variant.metrics["y"];
    assert_covers(heads.low, heads.high, 5000.0);
    assert_near(heads.std_dev, 50.0, 3.0);
    assert_eq!(variant.series["heads"].steps.last(), Some(&10_000));
    assert_eq!(variant.series["heads"].mean.last(), Some(&heads.mean));
}

#[test]
fn an_input_is_drawn_once_unless_it_says_each_step() {
    let spread = |more: &str| {
        let file = format!(
            "iterations = 100_000\nsteps = 16\nmetrics.y = 'sum(z)'\n\
             inputs.z = {{ normal = {{ mean = 0, std_dev = 1 }}{more} }}"
        );
        reference(&file).variants[0].metrics["y"].std_dev
    };
    assert_near(spread(""), 16.0, 0.15);
    assert_near(spread(", each_step = true"), 4.0, 0.04);
}

#[test]
fn tables_are_read_between_and_beyond_their_points() {
    let squares = format!("y = {:?}", Vec::from_iter((1..=40).map(|x| x * x)));
    for (table, asked, expected) in [
        ("x = [0, 10, 20], y = [1, 3, 0]", "5", 2.0),
        ("x = [20, 10, 0], y = [0, 3, 1]", "15", 1.5),
        ("x = [0, 10, 20], y = [1, 3, 0]", "-5", 1.0),
        ("x = [0, 10, 20], y = [1, 3, 0]", "99", 0.0),
        ("x = [0, 10], y = [1, 3], between = 'steps'", "9.9", 1.0),
        ("x = ['oak', 'ash'], y = [7, 4]", "'ash'", 4.0),
        (&squares, "30.5", 930.5),
        (&squares, "0", 1.0),
        (&squares, "41", 1600.0),
    ] {
        let file = format!("iterations = 1\ntables.t = {{ {table} }}\nmetrics.y = \"t({asked})\"");
        assert_eq!(samples(&file), [[expected]], "{table} at {asked}");
    }
}

#[test]
fn values_are_not_reported() {
    let result = reference("iterations = 1\ninputs.x = 2\nvalues.twice = '2 * x'\nmetrics.y = 'twice + 1'");
    assert_eq!(Vec::from_iter(result.variants[0].metrics.keys()), ["y"]);
    assert_eq!(result.variants[0].metrics["y"].mean, Some(5.0));
}

#[test]
fn what_mixes_up_the_steps_is_refused_by_place() {
    for (more, message) in [
        ("metrics.y = 'a'", "sum them up with `last`"),
        ("metrics.y = 'at_step(a, 7)'", "from 1 to 6"),
        ("metrics.y = 'last(c)'\nseries.c = { start = '0', next = 'sum(a)' }", "series.c.next"),
        ("metrics.y = 'sum(a - last(a))'", "only after the last"),
    ] {
        assert_contains(&refusal(&format!("{FIBONACCI}{more}")), message);
    }
    assert_contains(&refusal(&format!("{FIBONACCI}metrics.y = '1'").replace("= 6", "= 100_001")), "100");
    let timeless = "iterations = 1\nmetrics.y = 'x'\ninputs.x = { bernoulli.p = 0.5, each_step = true }";
    assert_contains(&refusal(timeless), "needs `steps`");
}
