//! Flight, slopes and pendulums. The tolerances here are those of `docs/users/reference/physics.md`.

use std::f64::consts::{FRAC_PI_4, TAU};

use super::film::Film;
use super::{BALL, FLOOR, G, compare, measure, shrunk_example};
use crate::support::{Folder, assert_near, setting};

/// A solid ball on a rod of a metre has this inertia, for each kilogram.
const BOB_INERTIA: f64 = 1.0 + 0.4 * 0.01;

fn pendulum(degrees: f64) -> String {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    format!(
        "{BALL}bodies.ball.position = [{sin}, {}, 0]\n\
         joints.rod = {{ kind = 'hinge', body = 'ball', anchor = [0, 0, 0], axis = [0, 0, 1] }}",
        -cos
    )
}

/// The arithmetic-geometric mean gives that of a wide swing.
fn pendulum_period(degrees: f64) -> f64 {
    let mut a = 1.0;
    let mut b = libm::cos(degrees.to_radians() / 2.0);
    (0..6).for_each(|_| (a, b) = ((a + b) / 2.0, (a * b).sqrt()));
    TAU * (BOB_INERTIA / G).sqrt() / a
}

/// The floor stays level, and gravity leans.
fn slope(angle: f64) -> String {
    format!("gravity = [{}, {}, 0]\n{FLOOR}", G * libm::sin(angle), -G * libm::cos(angle))
}

#[test]
fn a_projectile_has_its_range() {
    for (speed, angle) in [(2.0, FRAC_PI_4), (20.0, FRAC_PI_4), (20.0, 0.5), (50.0, 1.0)] {
        let vx = speed * libm::cos(angle);
        let vy = speed * libm::sin(angle);
        let throw = format!(
            "{FLOOR}{BALL}bodies.ball.position = [0, 0.2, 0]\nbodies.ball.velocity = [{vx}, {vy}, 0]"
        );
        let [range, top] = measure(10.0, &throw, ["ball.first_contact_x", "ball.max_y - 0.2"]);
        compare("range", range, vx * (vy + (vy * vy + 2.0 * G * 0.1).sqrt()) / G, 0.1);
        compare("top of the arc", top, vy * vy / (2.0 * G), 0.1);
    }
}

#[test]
fn a_block_slides_once_the_slope_passes_its_friction() {
    for friction in [0.2, 0.5, 0.9] {
        let slid = |angle: f64| {
            let model = format!(
                "{}bodies.floor.friction = {friction}\n\
                 bodies.block = {{ shape.cuboid.half_extents = [0.5, 0.1, 0.5], position = [0, 0.1, 0], friction = {friction} }}",
                slope(angle)
            );
            measure(10.0, &model, ["block.vx"])[0]
        };
        let mut holds = 0.0;
        let mut slides = 1.0;
        for _ in 0..14 {
            let middle = (holds + slides) / 2.0;
            *(if slid(middle) > 0.005 { &mut slides } else { &mut holds }) = middle;
        }
        let found = slides.to_degrees();
        let expected = libm::atan(friction).to_degrees();
        println!("slide: {found:.3}° for {expected:.3}°");
        assert_near(Some(found), expected, 0.05);
        let steep = slides + 0.2;
        compare("sliding", slid(steep), 10.0 * G * (libm::sin(steep) - friction * libm::cos(steep)), 0.5);
    }
}

#[test]
fn a_ball_that_rolls_keeps_its_speed() {
    for speed in [0.3, 3.0, 12.0] {
        let ball = format!(
            "shape.ball.radius = 0.03, position = [0, 0.03, 0], velocity = [{speed}, 0, 0], angular_velocity = [0, 0, '-{speed} / 0.03']"
        );
        let [kept] = measure(2.0, &format!("{FLOOR}bodies.ball = {{ {ball} }}"), ["ball.vx"]);
        compare("rolling on", kept, speed, 1.0);
    }
}

#[test]
fn what_rolls_down_a_slope_shares_its_energy_with_its_spin() {
    let ball = "shape.ball.radius = 0.05";
    let cylinder = "shape.cylinder = { radius = 0.05, half_height = 0.1 }, rotation = ['pi / 2', 0, 0]";
    for (shape, share) in [(ball, 5.0 / 7.0), (cylinder, 2.0 / 3.0)] {
        for degrees in [5.0f64, 30.0] {
            let angle = degrees.to_radians();
            let model = format!("{}bodies.it = {{ {shape}, position = [0, 0.05, 0] }}", slope(angle));
            let [distance, speed] = measure(2.0, &model, ["it.x", "it.vx"]);
            let acceleration = share * G * libm::sin(angle);
            compare("rolling down", speed, 2.0 * acceleration, 1.0);
            compare("rolling down", distance, 2.0 * acceleration, 1.0);
        }
    }
}

#[tokio::test]
async fn a_pendulum_has_its_period() {
    for degrees in [0.5, 10.0, 60.0] {
        let film = Film::of(10.0, &pendulum(degrees)).await;
        compare("pendulum's period", film.period(0.0), pendulum_period(degrees), 0.1);
    }
}

#[test]
fn a_pendulum_keeps_its_energy_for_a_hundred_swings() {
    for degrees in [10.0f64, 60.0, 150.0] {
        let energy = format!("{G} * (ball.y + 1) + {BOB_INERTIA} * ball.wz^2 / 2");
        let [found] = measure(100.3 * pendulum_period(degrees), &pendulum(degrees), [&energy]);
        compare("pendulum's energy", found, G * (1.0 - libm::cos(degrees.to_radians())), 1.0);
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
