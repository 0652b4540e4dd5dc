//! The tolerances here are those of `docs/physics.md`. They run through the binary, so that `TESTED_BINARY` counts.

use std::f64::consts::{FRAC_PI_4, TAU};

use serde_json::Value;

use super::{BALL, FLOOR, G, scene, shrunk_example};
use crate::support::{Folder, assert_near, assert_within, setting};

async fn reading(secs: f64, model: &str, metric: &str) -> f64 {
    Folder::with_job(&scene(secs, model, &[metric])).result().await.variants[0].metrics["m0"].mean.unwrap()
}

/// The time and the position of the one moving body, in each frame.
async fn path(secs: f64, model: &str) -> Vec<[f64; 4]> {
    let folder = Folder::with_job(&scene(secs, model, &["end_time"]));
    assert_eq!(
        folder.muster(&["replay", "job.toml", "--iteration", "0", "--frames", "film"]).await.code,
        Some(0)
    );
    let film = std::fs::read_to_string(folder.path().join("film")).unwrap();
    let frames = film.lines().skip(1).map(|line| serde_json::from_str::<Value>(line).unwrap());
    let numbers = |frame: Value| {
        let pose = &frame["poses"][0];
        [&frame["time"], &pose[0], &pose[1], &pose[2]].map(|number| number.as_f64().unwrap())
    };
    frames.map(numbers).collect()
}

/// Column `of` at each moment when column `at` falls through zero.
fn crossings(path: &[[f64; 4]], at: usize, of: usize) -> Vec<f64> {
    let falls = path.windows(2).filter(|pair| pair[0][at] > 0.0 && pair[1][at] <= 0.0);
    falls
        .map(|pair| pair[0][of] + (pair[1][of] - pair[0][of]) * pair[0][at] / (pair[0][at] - pair[1][at]))
        .collect()
}

fn compare(what: &str, found: f64, expected: f64, percent: f64) {
    println!("{what}: {found:.5} for {expected:.5}, {:+.3}%", 100.0 * (found / expected - 1.0));
    assert_within(what, found, expected, percent);
}

#[tokio::test]
async fn a_projectile_has_its_range() {
    for (speed, angle) in [(20.0, FRAC_PI_4), (20.0, 0.5), (50.0, 1.0)] {
        let (vx, vy) = (speed * libm::cos(angle), speed * libm::sin(angle));
        let flight = path(10.0, &format!("{BALL}bodies.ball.velocity = [{vx}, {vy}, 0]")).await;
        compare("range", crossings(&flight, 2, 1)[0], 2.0 * vx * vy / G, 0.25);
    }
}

#[tokio::test]
async fn a_ball_bounces_to_the_square_of_its_restitution() {
    for (height, restitution) in [(5.0, 0.8), (2.0, 0.8), (10.0, 0.5)] {
        let ball = format!(
            "bodies.ball.position = [0, {}, 0]\nbodies.ball.restitution = {restitution}",
            height + 0.1
        );
        let bounces = path(3.0, &format!("{FLOOR}{BALL}{ball}")).await;
        let peak = bounces.windows(3).find(|three| three[1][2] > three[0][2].max(three[2][2])).unwrap()[1][2];
        compare("bounce", peak - 0.1, height * restitution * restitution, 4.0);
    }
}

#[tokio::test]
async fn a_block_slides_once_the_slope_passes_its_friction() {
    for friction in [0.2, 0.5, 0.9] {
        let slid = async |angle: f64| {
            let (along, down) = (G * libm::sin(angle), -G * libm::cos(angle));
            let model = format!(
                "gravity = [{along}, {down}, 0]\n{FLOOR}bodies.floor.friction = {friction}\n\
                 bodies.block = {{ shape.cuboid.half_extents = [0.5, 0.1, 0.5], position = [0, 0.1, 0], friction = {friction} }}"
            );
            reading(10.0, &model, "block.vx").await
        };
        let (mut holds, mut slides) = (0.0, 1.0);
        for _ in 0..14 {
            let middle = (holds + slides) / 2.0;
            *(if slid(middle).await > 0.005 { &mut slides } else { &mut holds }) = middle;
        }
        let (found, expected) = (slides.to_degrees(), libm::atan(friction).to_degrees());
        println!("slide: {found:.3}° for {expected:.3}°");
        assert_near(Some(found), expected, 0.05);
        let steep = slides + 0.2;
        compare(
            "sliding",
            slid(steep).await,
            10.0 * G * (libm::sin(steep) - friction * libm::cos(steep)),
            0.5,
        );
    }
}

#[tokio::test]
async fn a_pendulum_has_its_period() {
    for (degrees, percent) in [(0.5f64, 0.05), (10.0, 0.05), (60.0, 0.5)] {
        let (x, y) = (libm::sin(degrees.to_radians()), -libm::cos(degrees.to_radians()));
        let model = format!(
            "{BALL}bodies.ball.position = [{x}, {y}, 0]\n\
             joints.rod = {{ kind = 'hinge', body = 'ball', anchor = [0, 0, 0], axis = [0, 0, 1] }}"
        );
        let passes = crossings(&path(10.0, &model).await, 1, 0);
        // A solid ball on a rod of a metre. The arithmetic-geometric mean gives the period of a wide swing.
        let (mut a, mut b) = (1.0, libm::cos(degrees.to_radians() / 2.0));
        (0..6).for_each(|_| (a, b) = ((a + b) / 2.0, (a * b).sqrt()));
        compare("period", (passes[3] - passes[0]) / 3.0, TAU * ((1.0 + 0.4 * 0.01) / G).sqrt() / a, percent);
    }
}

#[tokio::test]
async fn a_thrown_die_is_fair_and_a_loaded_one_is_not() {
    let throws = setting("DIE_THROWS", 1200);
    let faces: String = (1..=6).map(|face| format!("f{face} = 'face == {face}'\n")).collect();
    let job = shrunk_example("die", throws)
        .replace("[metrics]\n", &format!("[metrics]\nrests = 'at_rest'\n{faces}"));
    let result = Folder::with_job(&job).result().await;
    let [fair, loaded] = [0, 1].map(|variant| {
        let metrics = &result.variants[variant].metrics;
        let shares = [1, 2, 3, 4, 5, 6].map(|face| metrics[&format!("f{face}")].mean.unwrap());
        let chi_square: f64 =
            shares.iter().map(|share| 6.0 * throws as f64 * (share - 1.0 / 6.0) * (share - 1.0 / 6.0)).sum();
        println!("shares {shares:.4?}, chi-square {chi_square:.1}, at rest {:?}", metrics["rests"].mean);
        assert!(metrics["rests"].mean.unwrap() > 0.99);
        chi_square
    });
    // A fair die passes this in one trial of a hundred.
    assert!(fair < 15.09 && loaded > 15.09, "{fair}, {loaded}");
}
