//! One digest on one thread, on many, on a fleet and in wasm32.

use muster_engine::JobResult;

use super::shrunk_example;
use crate::support::{Folder, Stack, bits_digest, reference, setting, wasm32_digests};

fn examples(iterations: u64) -> [String; 3] {
    ["die", "galton", "drop-test"].map(|name| shrunk_example(name, iterations))
}

#[tokio::test]
async fn the_examples_have_one_digest_locally_hosted_and_in_wasm32() {
    let (stack, files) = (Stack::start("").await, examples(setting("PHYSICS_ITERATIONS", 12)));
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
fn physics_1_keeps_its_bits() {
    assert_eq!(reference(&examples(1)[0]).engine_version, "physics/1");
    assert_eq!(
        examples(4).map(|file| bits_digest(&file)),
        [
            "325d0e7582b3cd5919246e92bf5c54c9f56cabe3fdd14dea0c655e4d234add6b",
            "1dd69247b0dd01f692b95d2fe4cb1f4594de613f8005712e71d4bbe1701657ae",
            "768fd27fb478199d69eaf20b109d341455e35f1e098981defed6cb0260ba56bb"
        ]
    );
}
