//! Names that would rearrange the text around them.

use muster_engine::{Intent, MODELS};
use reqwest::Method;
use serde_json::json;

use crate::support::{Stack, assert_contains, intent, job, read_job};

#[test]
fn a_new_job_may_not_hold_one_but_a_stored_intent_still_opens() {
    for code in ["202E", "2028", "2029", "2066"] {
        for line in [format!("name = \"a\\u{code}b\""), format!("variants.\"a\\u{code}b\".inputs.load = 1")] {
            assert_contains(
                &read_job(&job(10, &line)).map(drop).unwrap_err().to_string(),
                &format!("U+{code}"),
            );
        }
    }
    // Right-to-left names need neither.
    let stored = intent(&job(10, "name = 'מחסן'\nvariants.'نامه\u{200c}ها'.inputs.load = 1"));
    let stored = stored.canonical().replace('\u{200c}', "\u{202e}");
    Intent::from_canonical(stored.as_bytes(), MODELS).unwrap();
    assert_eq!(muster_engine::csv::text("a\u{202e}b"), "a\u{fffd}b");
}

#[tokio::test]
async fn the_api_refuses_one_and_tables_show_a_stored_one_harmlessly() {
    let stack = Stack::start("").await;
    let token = json!({ "kind": "api", "label": "a\u{202e}b" });
    assert_eq!(
        stack.api.request(Method::POST, "/v1/tokens").json(&token).send().await.unwrap().status(),
        400
    );
    stack.api.submit(&job(10, "")).await;
    stack.execute("UPDATE muster.jobs SET name = U&'a\\202Eb\\2028c'").await;
    assert_contains(stack.cli(&["jobs"]).await.output(), "a\u{fffd}b\u{fffd}c");
}
