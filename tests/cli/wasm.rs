use crate::support::models::{module, wasm_job};
use crate::support::{Folder, assert_contains};

async fn mean_of(body: &str) -> Option<f64> {
    Folder::with_job(&wasm_job(50, "")).and("model.wasm", module(body)).result().await.variants[0].metrics["y"].mean
}

#[tokio::test]
async fn each_iteration_gets_fresh_state() {
    let body = "(global.set $calls (f64.add (global.get $calls) (call $input (i32.const 0))))
                (f64.store (i32.const 0) (f64.add (f64.load (i32.const 0)) (global.get $calls)))
                (call $output (i32.const 0) (f64.load (i32.const 0)))";
    assert_eq!(mean_of(body).await, Some(2.0));
}

#[tokio::test]
async fn nans_are_canonical_and_an_unset_output_is_invalid() {
    // x86 would set the sign of this NaN, and Arm would not.
    let nan = "(f64.sqrt (f64.neg (call $input (i32.const 0))))";
    assert_eq!(
        mean_of(&format!("(call $output (i32.const 0) (f64.copysign (f64.const 1) {nan}))")).await,
        Some(1.0)
    );
    assert_eq!(mean_of("").await, None);
}

#[tokio::test]
async fn wasi_can_print_and_cannot_read() {
    let body = "(drop (call $write (i32.const 1) (i32.const 16) (i32.const 1) (i32.const 0)))
                (call $output (i32.const 0) (f64.convert_i32_u
                    (call $read (i32.const 0) (i32.const 16) (i32.const 1) (i32.const 0))))";
    assert_eq!(mean_of(body).await, Some(52.0));
    let folder = Folder::with_job(&wasm_job(1, "")).and("model.wasm", module(body));
    assert_contains(&folder.muster(&["replay", "job.toml", "--iteration", "0"]).await.stdout, "trace\nhello");
}

#[tokio::test]
async fn a_module_that_cannot_run_is_refused_by_field() {
    let parsed = |text: &str| wat::parse_str(text).unwrap();
    for (bytes, message) in [
        (b"(module)".to_vec(), "not a compiled WebAssembly module"),
        (module("")[..40].to_vec(), "not valid"),
        (parsed("(module (func (export \"main\")))"), "must export a function `simulate`"),
        (
            parsed("(module (import \"env\" \"now\" (func)) (func (export \"simulate\")))"),
            "imports `env.now`",
        ),
        (
            parsed("(module (import \"muster\" \"input\" (func)) (func (export \"simulate\")))"),
            "must take [I32]",
        ),
    ] {
        let failed = Folder::with_job(&wasm_job(1, "")).and("model.wasm", bytes).run().await;
        failed.assert_fails(2, "job.toml:5:10: model.module");
        assert_contains(&failed.stderr, message);
    }
}
