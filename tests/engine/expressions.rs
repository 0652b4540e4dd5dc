use crate::support::{assert_contains, assert_near, read_job, reference};

fn job(expression: &str) -> String {
    format!("iterations = 1\ninputs = {{ x = 3, on = true }}\nmetrics.y = '{expression}'")
}

/// None if the iteration is invalid.
fn value(expression: &str) -> Option<f64> {
    reference(&job(expression)).variants[0].metrics["y"].mean
}

#[test]
fn expressions_mean_what_they_do_in_mathematics() {
    for (expression, expected) in [
        ("1 + 2 * x - 4 / 8", 6.5),
        ("10 - x - 2", 5.0),
        ("-x^2", -9.0),
        ("2^3^2", 512.0),
        ("2^-1 + 1_000 + 1e-1 + .4", 1001.0),
        ("(x > 2) + (x >= 3) + (x == 3) + (x != 3) + (x < 3) + (x <= 3)", 4.0),
        ("not x > 5 and on or false", 1.0),
        ("if(on, x, 0) + if(x < 0, 1, 10)", 13.0),
        ("min(5, x, 4) + MAX(1, 2) + clamp(x, 0, 1)", 6.0),
        ("max(1,2)", 2.0),
        ("mod(-1, x) + sign(-x) + round(2.5) + floor(-0.5)", 3.0),
        ("ln(exp(x)) + sqrt(16) + hypot(2, x, 6) + cos(pi)", 13.0),
    ] {
        assert_near(value(expression), expected, 1e-12);
    }
}

#[test]
fn a_non_finite_value_makes_its_iteration_invalid_unless_its_branch_is_not_taken() {
    for invalid in
        ["1 / 0", "sqrt(-x)", "ln(-x) > 0", "1 / 0 > 0", "min(ln(-x), 1)", "ln(-x)^0", "if(ln(-x) > 0, 1, 1)"]
    {
        assert_eq!(value(invalid), None, "{invalid}");
    }
    for guarded in ["if(x < 0, ln(-x), 1)", "not (x < 0 and ln(-x) > 0)", "x > 0 or ln(-x) > 0"] {
        assert_eq!(value(guarded), Some(1.0), "{guarded}");
    }
}

#[test]
fn an_invalid_value_voids_only_what_depends_on_it() {
    let result = reference(
        "iterations = 10_000\ninputs.x.uniform = { min = -1, max = 3 }\nmetrics = { x = 'x', root = 'sqrt(x)', big = 'root > 1', lost = 'invalid(root)' }",
    );
    let variant = &result.variants[0];
    assert_eq!(variant.iterations, 10_000);
    assert!((2300..2700).contains(&variant.invalid));
    assert!(variant.invalid_iterations.len() == 8 && variant.invalid_iterations.is_sorted());
    let invalid = ["x", "root", "big", "lost"].map(|name| variant.metrics[name].invalid);
    assert_eq!(invalid, [0, variant.invalid, variant.invalid, 0]);
    assert_near(variant.metrics["x"].mean, 1.0, 0.05);
    assert_eq!(variant.metrics["lost"].mean, Some(variant.invalid as f64 / 10_000.0));
    // Half are big, and the quarter that is invalid could be either.
    assert_near(variant.metrics["big"].low, 0.49, 0.02);
    assert_near(variant.metrics["big"].high, 0.76, 0.02);
    let [reason] = &variant.invalid_reasons[..] else { panic!() };
    assert_eq!((reason.reason.as_str(), reason.count), ("`root` is not a finite number", variant.invalid));
    assert_contains(&result.warnings[0], "invalid");
}

#[test]
fn metrics_evaluate_in_dependency_order() {
    let result = reference("iterations = 1\nmetrics = { a = 'b * c', b = 'c + 1', c = 2 }");
    assert_eq!(result.variants[0].metrics["a"].mean, Some(6.0));
}

#[test]
fn an_event_that_never_happened_has_an_upper_bound() {
    let result =
        reference("iterations = 1000\ninputs.x.uniform = { min = 0, max = 1 }\nmetrics.never = 'x > 2'");
    let never = &result.variants[0].metrics["never"];
    assert_eq!((never.mean, never.low), (Some(0.0), Some(0.0)));
    assert_near(never.high, 0.003682, 1e-6);
}

#[test]
fn a_tail_too_heavy_for_a_mean_gets_no_interval() {
    let warnings = |df| {
        reference(&format!("iterations = 100_000\ninputs.x.student_t.df = {df}\nmetrics.x = 'x'")).warnings
    };
    assert_contains(&warnings(1)[0], "which may not exist");
    assert_eq!(warnings(30), [""; 0]);
}

#[test]
fn mistakes_in_expressions_are_named() {
    for (expression, expected) in [
        ("x +", "found the end"),
        ("(x", "expected `)`"),
        ("x x", "expected an operator"),
        ("x ** 2", "write `^`"),
        ("1 < x < 5", "do not chain"),
        ("if(x, 1, 2)", "expected true or false"),
        ("on and x", "expected true or false"),
        ("sqroot(x)", "did you mean `sqrt`"),
        ("sqrt(x, x)", "takes 1 argument"),
        ("x < 0,5", "decimal point"),
        ("max(x, 0,5)", "decimal point"),
        ("1e999", "not a finite number"),
        ("y + 1", "cycle: y → y"),
        (&"(".repeat(100), "nest 64 deep"),
        (&"-".repeat(10_000), "nest 64 deep"),
        (&"x+".repeat(20_000), "20000 names"),
    ] {
        assert_contains(&read_job(&job(expression)).unwrap_err().to_string(), expected);
    }
}
