//! How finely a scene is stepped, and what tells a user so.

use serde_json::Value;

use super::{BALL, WEIGHTLESS, measure, scene};
use crate::support::{Folder, assert_contains, assert_near};

const REPLAY: [&str; 4] = ["replay", "job.toml", "--iteration", "0"];

/// It swings `hertz` times a second.
fn spring(hertz: &str, more: &str) -> String {
    format!(
        "{more}\n{WEIGHTLESS}{BALL}bodies.ball.position = [1.1, 0, 0]\n\
         joints.s = {{ kind = 'spring', body = 'ball', to_anchor = [0, 0, 0], rest_length = 1, stiffness = '(2 * pi * {hertz})^2' }}\n"
    )
}

#[tokio::test]
async fn a_replay_shows_the_step() {
    let chosen = Folder::with_job(&scene(1.0, &spring("5", ""), &["ball.x"])).muster(&REPLAY).await;
    assert_contains(&chosen.stdout, "540 steps of 0.00185 s, as the scene needs");
    let given = Folder::with_job(&scene(1.0, &spring("5", "step = 0.01"), &["ball.x"])).muster(&REPLAY).await;
    assert_contains(&given.stdout, "100 steps of 0.01 s, as `step` says");
}

#[tokio::test]
async fn check_says_which_metrics_depend_on_the_step() {
    let check = async |step: &str, flags: &[&str]| {
        let folder = Folder::with_job(&scene(1.05, &spring("5", step), &["ball.vx"]));
        folder.muster(&[&["check", "job.toml"], flags].concat()).await
    };
    assert_contains(&check("step = 0.025", &[]).await.stdout, "it depends on the step");
    let fine: Value = check("", &["--json"]).await.json();
    let shift = &fine["half_step"]["metrics"][0];
    assert_near(shift["mean"].as_f64(), -std::f64::consts::PI, 0.01);
    assert_near(shift["shift"].as_f64(), 0.0, 0.01);

    let formula =
        Folder::with_job("iterations = 1\nmetrics.one = 1").muster(&["check", "job.toml", "--json"]).await;
    assert_eq!(formula.json::<Value>()["half_step"], Value::Null);
}

#[tokio::test]
async fn a_spring_too_stiff_to_follow_is_invalid_and_under_a_given_step_is_a_rod() {
    let replay = Folder::with_job(&scene(100.0, &spring("1e4", ""), &["ball.x"])).muster(&REPLAY).await;
    assert_contains(&replay.stdout, "shorten `duration`, or set a longer `step`");
    let [x] = measure(1.0, &spring("1e4", "step = 0.01"), ["ball.x"]);
    assert_near(Some(x), 1.0, 0.001);
}
