//! Any bytes as a receipt: as they are, and signed afresh, so that changes get past the signatures.
#![no_main]

extern crate muster_engine_core as muster_engine;

#[path = "../../tests/receipts/forger.rs"]
mod forger;

use muster_fuzz::{EXAMPLES, MODELS, read, shrunk, sow};
use muster_receipt::{Checked, Error, Verifier};

fn seeds() -> impl Iterator<Item = String> {
    EXAMPLES.into_iter().flat_map(|example| {
        let intent = read(shrunk(example).replace("= 256", "= 3").as_bytes()).unwrap();
        let whole = forger::text(&forger::receipt(intent.clone(), &intent, 1000));
        let parted = forger::text(&forger::receipt(intent.clone(), &intent, 2));
        [parted.replace("formula/1", "formula/0"), parted, whole]
    })
}

fn verify(bytes: &[u8]) {
    match Verifier::open(bytes, MODELS).and_then(Verifier::finish) {
        Ok(verified) => {
            if let Checked::Whole(result) = verified.result {
                assert_eq!(result.iterations, verified.iterations);
            }
        }
        Err(Error::Flawed(flaw) | Error::Unreadable(flaw)) => {
            assert!(flaw.line > 0 && !flaw.reason.is_empty())
        }
        Err(Error::Io(error)) => panic!("{error}"),
    }
}

libfuzzer_sys::fuzz_target!(init: sow("receipt", seeds()), |bytes: &[u8]| {
    verify(bytes);
    if let Some(mut lines) = str::from_utf8(bytes).ok().and_then(forger::parse)
        && forger::sign(&mut lines).is_some()
    {
        verify(forger::text(&lines).as_bytes());
    }
});
