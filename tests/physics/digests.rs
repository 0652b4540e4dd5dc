//! One digest on one thread, on many, on a fleet and in wasm32.

use muster_engine::JobResult;

use super::shrunk_example;
use crate::support::{Folder, Stack, bits_digest, reference, setting, wasm32_digests};

fn examples(iterations: u64) -> [String; 3] {
    ["die", "galton", "drop-test"].map(|name| shrunk_example(name, iterations))
}

#[tokio::test]
async fn the_examples_have_one_digest_locally_hosted_and_in_wasm32() {
    let stack = Stack::start("").await;
    let files = examples(setting("PHYSICS_ITERATIONS", 12));
    let _nodes = (stack.node("a").await, stack.node("b").await);
    for (file, wasm32) in files.iter().zip(wasm32_digests(&files).await) {
        let local: JobResult = Folder::with_job(file).muster(&["run", "job.toml", "--json"]).await.json();
        let in_small_chunks = format!("schedule.chunk_iterations = 5\n{file}");
        let hosted = stack.api.result(stack.api.submit(&in_small_chunks).await).await;
        println!("{wasm32}");
        assert_eq!([&local.digest, &hosted.digest], [&Some(wasm32); 2], "{file}");
        assert!(local.variants.iter().all(|variant| variant.invalid == 0));
    }
}

/// If a digest here changes, so did some job's bits: raise the engine version.
#[test]
fn physics_2_keeps_its_bits() {
    let [die, _, drop_test] = examples(4);
    assert_eq!(reference(&die).engine_version, "physics/2");
    assert_eq!(
        [die, include_str!("round-pegs.toml").to_owned(), drop_test].map(|file| bits_digest(&file)),
        [
            "6680df5c6ea129dbbca32574de311ec56cdfd41281e9d56f768d4c34a24df2d7",
            "f7687280dbd7738bfcd01e11bd3ce5288322c2201628812e940eb74871169289",
            "9cde1bf8e765e2cb890c7ea8089bf062a2da416472c432bcdd06aa99d0b9b316"
        ]
    );
}
