//! Ordinary awkward losses, each with its true mean from a closed form.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

pub(super) struct Loss {
    pub(super) name: String,
    /// Lines of a job file that give its inputs, and its model if it has one.
    pub(super) setup: String,
    pub(super) expression: String,
    /// None if it has no mean.
    pub(super) mean: Option<f64>,
}

const UNIFORM: &str = "uniform = { min = 0, max = 1 }";
const NORMAL: &str = "normal = { mean = 0, std_dev = 1 }";

fn loss(name: impl Into<String>, inputs: &[(&str, &str)], expression: &str, mean: f64) -> Loss {
    let setup = inputs.iter().map(|(name, distribution)| format!("inputs.{name}.{distribution}\n")).collect();
    Loss { name: name.into(), setup, expression: expression.to_owned(), mean: Some(mean) }
}

/// The chance that a standard normal exceeds `z`.
fn beyond(z: f64) -> f64 {
    libm::erfc(z * FRAC_1_SQRT_2) / 2.0
}

/// The mean of `max(normal - z, 0)`.
fn excess(z: f64) -> f64 {
    libm::exp(-z * z / 2.0) / (2.0 * PI).sqrt() - z * beyond(z)
}

pub(super) fn of_formulas() -> Vec<Loss> {
    [rare_events(), several_inputs(), long_tails(), shaped_inputs(), over_time()]
        .into_iter()
        .flatten()
        .collect()
}

pub(super) fn of_commands() -> Vec<Loss> {
    let command = |loss: Loss, answer: &str| {
        let script = format!(
            "import json, random, sys\nfor line in sys.stdin:\n    asked = json.loads(line)\n    \
             print('{{\"y\": %d}}' % ({answer}))"
        );
        let model = format!(
            "model = {{ kind = 'command', command = ['python3', '-c', {script:?}], outputs = ['y'] }}\n"
        );
        Loss { setup: loss.setup + &model, ..loss }
    };
    let drawn = loss("a command, `z > 2.5` inside it", &[("z", NORMAL)], "y", beyond(2.5));
    let rare = loss("a command, `z > 4` inside it", &[("z", NORMAL)], "y", beyond(4.0));
    let hidden = loss("a command's own draw, 1 in 100", &[], "y", 0.01);
    vec![
        command(drawn, "asked['inputs']['z'] > 2.5"),
        command(rare, "asked['inputs']['z'] > 4"),
        command(hidden, "random.Random(asked['seed']).random() < 0.01"),
    ]
}

pub(super) fn fire(chance: f64) -> Loss {
    let name = format!("`bernoulli`, 1 in {:.0}", 1.0 / chance);
    loss(name, &[("fire", &format!("bernoulli.p = {chance:e}"))], "fire", chance)
}

fn rare_events() -> Vec<Loss> {
    let mut losses = Vec::from([1e-2, 1e-3, 1e-4, 1e-5].map(fire));
    let u = [("u", UNIFORM)];
    let z = [("z", NORMAL)];
    let state = [("state", "choice = { values = [1, 2, 3], weights = [6000, 1, 3999] }")];
    losses.extend([
        loss("`bernoulli` that nearly always holds", &[("ok", "bernoulli.p = 0.9995")], "if(ok, 0, 1)", 5e-4),
        loss(
            "`choice` with a rare value",
            &[("x", "choice = { values = [0, 1], weights = [999, 1] }")],
            "x",
            1e-3,
        ),
        loss("`choice` with a rare code, `==`", &state, "state == 2", 1e-4),
        loss("`u < p`, 1 in 100000", &u, "u < 1e-5", 1e-5),
        loss("`z > 3`", &z, "z > 3", beyond(3.0)),
        loss("`max(z - 3.5, 0)`", &z, "max(z - 3.5, 0)", excess(3.5)),
        loss("`clamp`", &z, "-clamp(z + 3, -100, 0)", excess(3.0)),
        loss("`sign`", &z, "sign(z - 4) + 1", 2.0 * beyond(4.0)),
        loss("`floor`", &u, "floor(u + 1e-3)", 1e-3),
        loss("`u^2000`", &u, "u^2000", 1.0 / 2001.0),
        loss("a thin band, `abs`", &u, "abs(u - 0.4) < 5e-6", 1e-5),
        loss("a thin band, `and`", &u, "u > 0.7 and u < 0.7005", 5e-4),
        loss("a thin band, nested `if`", &u, "if(u > 0.3, if(u < 0.3001, 1, 0), 0)", 1e-4),
        loss("a narrow bump, `exp`", &u, "exp(-((u - 0.6) / 1e-4)^2)", 1e-4 * PI.sqrt()),
        loss("`mod`", &u, "mod(floor(u * 1e6), 5000) == 77", 2e-4),
        loss("an `exponential`'s tail", &[("t", "exponential.rate = 1")], "t > 8", libm::exp(-8.0)),
        loss("a `beta`'s tail", &[("b", "beta = { alpha = 1, beta = 4 }")], "b > 0.9", 1e-4),
        loss(
            "a `triangular`'s tail",
            &[("t", "triangular = { min = 0, mode = 0, max = 1 }")],
            "t > 0.98",
            4e-4,
        ),
    ]);
    losses
}

fn several_inputs() -> Vec<Loss> {
    let two_events = [("a", "bernoulli.p = 0.01"), ("b", "bernoulli.p = 0.003")];
    let two_uniforms = [("a", UNIFORM), ("b", UNIFORM)];
    let severity = [("fire", "bernoulli.p = 0.002"), ("size", "lognormal = { mu = 0, sigma = 1.5 }")];
    let parts = ["a", "b", "c", "d", "f", "g", "h", "i", "j"];
    let stack = format!("{} > 11", parts.join(" + "));
    let risks: Vec<_> = (0..20).map(|risk| format!("r{risk}")).collect();
    let mut register: Vec<_> = risks.iter().map(|name| (name.as_str(), "bernoulli.p = 0.05")).collect();
    register.push(("ruin", "bernoulli.p = 1e-4"));
    vec![
        loss("two rare things at once", &two_events, "a * b", 3e-5),
        loss("two tails at once", &two_uniforms, "(a < 0.01) * (b > 0.99)", 1e-4),
        loss("either of two rare things", &two_events, "a + 10 * b", 0.04),
        loss("a rare loss of lognormal size", &severity, "fire * size", 0.002 * libm::exp(1.125)),
        loss("nine tolerances that stack up", &parts.map(|name| (name, NORMAL)), &stack, beyond(11.0 / 3.0)),
        loss("a register of 21 risks", &register, &format!("{} + 1e4 * ruin", risks.join(" + ")), 2.0),
    ]
}

fn long_tails() -> Vec<Loss> {
    let lognormal = |sigma: f64| {
        let size = format!("lognormal = {{ mu = 0, sigma = {sigma} }}");
        loss(format!("lognormal, σ = {sigma}"), &[("size", &size)], "size", libm::exp(sigma * sigma / 2.0))
    };
    let wide = [("size", "lognormal = { mu = 0, sigma = 3 }")];
    let capped = libm::exp(4.5) * beyond(3.0 - libm::log(1e4) / 3.0) + 1e4 * beyond(libm::log(1e4) / 3.0);
    let mixture = [("bad", "bernoulli.p = 0.004"), ("z", NORMAL)];
    let ratio =
        [("top", "normal = { mean = 10, std_dev = 1 }"), ("bottom", "normal = { mean = 2, std_dev = 1 }")];
    vec![
        lognormal(1.0),
        lognormal(2.0),
        lognormal(3.0),
        loss("lognormal, σ = 3, capped", &wide, "min(size, 1e4)", capped),
        loss("Pareto, shape 1.5", &[("u", UNIFORM)], "u^(-1 / 1.5)", 3.0),
        loss("`abs` of a t with 2 degrees", &[("t", "student_t.df = 2")], "abs(t)", 2f64.sqrt()),
        loss("a mixture of normals", &mixture, "if(bad, 300 + 100 * z, 1 + z)", 0.004 * 300.0 + 0.996),
        Loss { mean: None, ..loss("a ratio with no mean", &ratio, "top / bottom", 0.0) },
    ]
}

fn shaped_inputs() -> Vec<Loss> {
    let claims =
        [("n", "poisson.mean = 0.002"), ("x", "pareto = { shape = 2.5, scale = 1 }"), ("x", "sum_of = 'n'")];
    let year = [("n", "poisson.mean = 5"), ("x", "exponential.mean = 1"), ("x", "sum_of = 'n'")];
    let cut = [("z", "normal = { mean = 0, std_dev = 1, min = 2 }")];
    let mixed = [("rate", "exponential.mean = 1"), ("n", "poisson.mean = 'rate'")];
    let sky = [("sky", "choice = { values = ['sun', 'hail'], weights = [4999, 1] }")];
    let together = loss(
        "two tails under a t copula",
        &[("a", UNIFORM), ("b", UNIFORM)],
        "(a > 0.99) * (b > 0.99)",
        9.4578e-04,
    );
    vec![
        loss("a rare `poisson` count of `pareto` claims", &claims, "x", 0.002 * 2.5 / 1.5),
        loss("a high `layer` of a sum", &year, "layer(x, 9, 100)", 5.0 * libm::exp(-9.0)),
        loss(
            "a `gev` with a heavy tail",
            &[("x", "gev = { location = 0, scale = 1, shape = 0.5 }")],
            "x",
            2.0 * (PI.sqrt() - 1.0),
        ),
        loss("a cut normal's tail", &cut, "z > 4.5", beyond(4.5) / beyond(2.0)),
        loss("a `pert`'s tail", &[("x", "pert = { min = 0, mode = 0, max = 1 }")], "x > 0.8", 3.2e-4),
        loss("a count whose mean is drawn", &mixed, "n > 11", 1.0 / 4096.0),
        loss("`data` with one huge row in 5,000", &[("x", "data.file = 'claims.csv'")], "x", 2.0),
        loss("five sixes", &[("roll", "dice = '5d6'")], "roll == 30", 1.0 / 7776.0),
        loss("a rare label", &sky, "sky == \"hail\"", 2e-4),
        Loss { setup: together.setup + "copula.t.df = 4\nrank_correlations.a.b = 0\n", ..together },
    ]
}

fn over_time() -> Vec<Loss> {
    let stepped =
        |loss: Loss, series: &str| Loss { setup: format!("steps = 8\n{}{series}\n", loss.setup), ..loss };
    let fires = [("fire", "bernoulli.p = 2e-5"), ("fire", "each_step = true")];
    let moves = [("z", NORMAL), ("z", "each_step = true")];
    let walk = "series.walk = { start = '0', next = 'walk + z', report = false }";
    vec![
        stepped(loss("a rare event at any of 8 steps", &fires, "sum(fire)", 1.6e-4), ""),
        stepped(
            loss("a walk that ends far out", &moves, "last(walk) > 10", beyond(10.0 / 8f64.sqrt())),
            walk,
        ),
    ]
}
