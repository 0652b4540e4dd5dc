//! Any bytes as a job file. One that is accepted must run.
#![no_main]

use muster_fuzz::{EXAMPLES, read, run, shrunk, sow};

fn seeds() -> impl Iterator<Item = String> {
    EXAMPLES.into_iter().flat_map(|example| {
        let small = shrunk(example);
        [read(small.as_bytes()).unwrap().canonical().to_owned(), small, example.to_owned()]
    })
}

libfuzzer_sys::fuzz_target!(init: sow("job_file", seeds()), |bytes: &[u8]| {
    if let Some(intent) = read(bytes) {
        run(intent);
    }
});
