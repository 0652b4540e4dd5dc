//! If a digest of bits changes, raise the model's engine version. If only a result's does, raise the method.

use muster_engine::content_hash;

use crate::support::models::wasm_job;
use crate::support::{Folder, bits_digest, reference};

pub(crate) const EVERYTHING: &str = r#"
seed = 12345
iterations = 20_000
objective = "mix"

[inputs]
a.normal = { mean = 1, std_dev = 2 }
b.normal = { mean = 0, std_dev = 1 }
c.uniform = { min = 0.1, max = 0.9 }
d.lognormal = { mu = 0, sigma = 1 }
f.triangular = { min = 0, mode = 1, max = 3 }
g.exponential = { rate = 2 }
h.student_t = { df = 5 }
i.beta = { alpha = 0.5, beta = 2 }
j.bernoulli = { p = 0.3 }
k.choice = { values = [1, 2, 4], weights = [3, 2, 1] }

[correlations]
a.b = 0.5

[metrics]
mix = "a + b * c - d / k + f^g + h^2 + if(j and not i > 0.5 or a <= b, i, -i)"
curves = "sin(a) + cos(b) + tan(c) + asin(c) + acos(c) + atan(h) + atan2(a, b) + sinh(c) + cosh(c) + tanh(h) + erf(b)"
scales = "exp(c) + ln(d) + log2(d) + log10(d) + sqrt(f) + cbrt(h) + hypot(a, b) + pow(d, c)"
steps = "abs(a) + floor(a) + ceil(b) + round(h) + sign(b) + mod(a, k) + min(a, b) + max(a, b) + clamp(h, -1, 1)"

[variants]
wide.inputs.a.normal.std_dev = 3
close.inputs.c.uniform.min = 0.11
broken.inputs.c.uniform.max = 1.001
"#;

pub(crate) const WASM_MODULE: &str = r#"(module
    (import "muster" "normal" (func $normal (result f64)))
    (import "muster" "uniform" (func $uniform (result f64)))
    (import "muster" "output" (func $output (param i32 f64)))
    (func (export "simulate") (call $output (i32.const 0) (f64.div (call $normal) (call $uniform)))))"#;

#[test]
fn formula_1_keeps_its_bits() {
    assert_eq!(bits_digest(EVERYTHING), "7514b6e545b031d1e851484f2659a688327f68e837d3f0a2656794d05ff3b0e7");
}

#[test]
fn method_2_keeps_its_results() {
    let rules = ["", "target_error = 0.6", "strategy = 'tournament'\nsensitivity.d = 0.01"];
    // The whole document, since its figures can change while its digest stays.
    let hash = |rule| content_hash(&serde_json::to_vec(&reference(&format!("{rule}{EVERYTHING}"))).unwrap());
    assert_eq!(
        rules.map(hash),
        [
            "d7142b4351bfc72583a2a0b3c02aade0458f01c16e6c85663f554db53a39e97e",
            "02b45e5a50db4342aa9d2da8eb705ce29bb52c80a255103aa1e8a85fa8d649f4",
            "e533e9868fa0e5c2a5c3d4ca7a991e551fae691611e27a4dfa7950c2c1d83b21"
        ]
    );
}

#[tokio::test]
async fn wasm_1_keeps_its_bits() {
    let folder = Folder::with_job(&wasm_job(100, "")).and("model.wasm", wat::parse_str(WASM_MODULE).unwrap());
    let result = folder.result().await;
    let y = &result.variants[0].metrics["y"];
    assert_eq!(result.engine_version, "wasm/1");
    assert_eq!([y.mean, y.std_dev], [Some(-0.653_016_483_718_639_9), Some(6.470_123_752_797_749)]);
}
