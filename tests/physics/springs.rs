//! A bob of 1 kg on a spring of a metre, against the closed forms. The tolerances are those of `docs/users/reference/physics.md`.

use std::f64::consts::TAU;

use super::film::Film;
use super::{BALL, WEIGHTLESS, compare, measure};

const HERTZ: [f64; 6] = [0.5, 1.0, 2.0, 5.0, 20.0, 100.0];
const STRETCH: f64 = 0.1;

/// `ratio` is the share of critical damping.
fn spring(hertz: f64, ratio: f64, stretch: f64) -> String {
    let rate = TAU * hertz;
    format!(
        "{WEIGHTLESS}{BALL}bodies.ball.position = [{}, 0, 0]\n\
         joints.spring = {{ kind = 'spring', body = 'ball', to_anchor = [0, 0, 0], rest_length = 1, stiffness = {}, damping = {} }}\n",
        1.0 + stretch,
        rate * rate,
        2.0 * ratio * rate
    )
}

#[test]
fn an_undamped_spring_rings_on() {
    for hertz in HERTZ {
        let rate = TAU * hertz;
        let amplitude = format!("hypot(ball.x - 1, ball.vx / {rate})");
        let [kept, peak] = measure(5.0, &spring(hertz, 0.0, STRETCH), [&amplitude, "ball.max_acceleration"]);
        compare("undamped amplitude", kept, STRETCH, 1.0);
        compare("undamped peak", peak, STRETCH * rate * rate, 1.0);
    }
}

#[test]
fn a_damped_spring_dies_down_at_its_rate() {
    for hertz in HERTZ {
        for ratio in [0.02, 0.1, 0.3f64] {
            let rate = TAU * hertz;
            let decay = ratio * rate;
            let ringing = rate * (1.0 - ratio * ratio).sqrt();
            let secs = 1.3 / hertz;
            let amplitude = format!("hypot(ball.x - 1, (ball.vx + {decay} * (ball.x - 1)) / {ringing})");
            let [left, peak] =
                measure(secs, &spring(hertz, ratio, STRETCH), [&amplitude, "ball.max_acceleration"]);
            compare("damped amplitude", left, STRETCH * rate / ringing * libm::exp(-decay * secs), 1.0);
            compare("damped peak", peak, STRETCH * rate * rate, 1.0);
        }
    }
}

#[tokio::test]
async fn a_spring_has_its_period() {
    for hertz in HERTZ {
        for ratio in [0.0, 0.1f64] {
            let film = Film::of(4.0 / hertz, &spring(hertz, ratio, STRETCH)).await;
            compare("spring's period", film.period(1.0), 1.0 / hertz / (1.0 - ratio * ratio).sqrt(), 1.0);
        }
    }
}

#[tokio::test]
async fn a_spring_that_is_shaken_at_its_own_pitch_swings_as_far_as_its_damper_allows() {
    for hertz in [1.0, 50.0] {
        for ratio in [0.02, 0.1] {
            let rate = TAU * hertz;
            let force = 0.001 * rate * rate;
            let period = 1.0 / hertz;
            let shaker =
                format!("pushes.shaker = {{ body = 'ball', force = [{force}, 0, 0], period = {period} }}");
            let film = Film::of(80.0 * period, &(spring(hertz, ratio, 0.0) + &shaker)).await;
            compare("resonance", film.amplitude(1.0, 78.0 * period), 0.001 / (2.0 * ratio), 1.0);
        }
    }
}
