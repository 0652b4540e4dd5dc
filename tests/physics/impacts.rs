//! Bodies that meet. The tolerances against closed forms are those of `docs/users/reference/physics.md`.

use super::{BALL, FLOOR, G, WEIGHTLESS, assert_all_near, compare, measure, scene};
use crate::support::reference;

/// The height that its energy would take the ball to.
const REACH: &str = "ball.y - 0.1 + ball.speed^2 / (2 * 9.81)";

fn dropped(height: f64, restitution: f64) -> String {
    format!(
        "{FLOOR}{BALL}bodies.ball.position = [0, {}, 0]\nbodies.ball.restitution = {restitution}\n",
        height + 0.1
    )
}

#[test]
fn a_ball_bounces_to_the_square_of_its_restitution() {
    for (height, restitution) in [(0.1, 0.8), (2.0, 0.8), (5.0, 0.8), (10.0, 0.5)] {
        let to_the_top = (2.0 * height / G).sqrt() * (1.0 + restitution);
        let [top] = measure(to_the_top, &dropped(height, restitution), ["ball.y - 0.1"]);
        compare("bounce", top, height * restitution * restitution, 0.5);
    }
}

#[test]
fn an_elastic_ball_bounces_on() {
    let [reach, bounces] = measure(20.0, &dropped(2.0, 1.0), [REACH, "ball.contact_count"]);
    compare("elastic bounces", reach, 2.0, 0.5);
    assert_eq!(bounces, 16.0);
}

#[test]
fn a_light_pad_on_the_floor_bounces_a_heavy_ball_as_the_floor_does() {
    let pad =
        "bodies.pad = { shape.cuboid.half_extents = [0.3, 0.05, 0.3], mass = 0.01, position = [0, 0.05, 0] }";
    let [reach] = measure(0.8, &(dropped(1.1, 0.8) + pad), [REACH]);
    compare("bounce on a pad", reach, 0.1 + 0.64, 1.0);
}

#[test]
fn balls_that_collide_part_as_their_masses_and_the_angle_say() {
    for (mass, restitution) in [(1.0, 1.0), (3.0, 0.5), (100.0, 0.9), (0.01, 0.7)] {
        for degrees in [0.0, 30.0, 60.0f64] {
            let (sin, cos) = libm::sincos(degrees.to_radians());
            let model = format!(
                "{WEIGHTLESS}{BALL}bodies.ball.velocity = [5, 0, 0]\nbodies.ball.friction = 0\n\
                 bodies.other = {{ shape.ball.radius = 0.1, mass = {mass}, restitution = {restitution}, position = [1, {}, 0] }}",
                0.2 * sin
            );
            let [speed, other_speed, other_vx] =
                measure(1.0, &model, ["ball.speed", "other.speed", "other.vx"]);
            let given = (1.0 + restitution) * 5.0 * cos / (1.0 + mass);
            compare("collision", other_speed, given, 1.0);
            compare("collision", other_vx, given * cos, 1.0);
            assert_all_near([speed], [libm::hypot(5.0 * cos - mass * given, 5.0 * sin)], 0.01);
        }
    }
}

#[test]
fn no_body_passes_through_another() {
    let shapes = ["ball.radius = 0.05", "cuboid.half_extents = [0.005, 0.05, 0.05]"];
    for (shape, is_bullet) in [(shapes[0], true), (shapes[0], false), (shapes[1], false)] {
        let model = format!(
            "{WEIGHTLESS}templates.shot = {{ shape.{shape}, bullet = {is_bullet} }}\n\
             bodies.a = {{ template = 'shot', position = [-5, 0, 0], velocity = ['v', 0, 0] }}\n\
             bodies.b = {{ template = 'shot', position = [5, 0, 0], velocity = ['-v', 0, 0] }}\n\
             [inputs]\nv.uniform = {{ min = 20, max = 1000 }}"
        );
        let job = scene(0.3, &model, &["a.contact_count > 0 and a.x < b.x"]);
        let result = reference(&job.replace("iterations = 1", "iterations = 200\nprobes = false"));
        assert_eq!(
            (result.variants[0].invalid, result.variants[0].metrics["m0"].mean),
            (0, Some(1.0)),
            "{shape}"
        );
    }
}

#[test]
fn a_tower_stands_whatever_goes_on_beside_it() {
    let bouncing = "bodies.ball = { shape.ball.radius = 0.1, position = [5, 1, 0], restitution = 1 }";
    let rolling = "bodies.ball = { shape.ball.radius = 0.1, position = [5, 0.1, 0], velocity = [3, 0, 0] }";
    for side in [0.03, 0.2, 1.0] {
        for beside in ["", bouncing, rolling] {
            let model = format!(
                "{FLOOR}{beside}\n[model.grids.tower]\nshape.cuboid.half_extents = [{half}, {half}, {half}]\n\
                 position = [0, {half}, 0]\ncount = [1, 10, 1]\nspacing = [0, {side}, 0]\njitter = [{askew}, 0, {askew}]",
                half = side / 2.0,
                askew = side / 50.0,
            );
            let [top] = measure(5.0, &model, ["tower.max_y"]);
            compare("tower", top, 9.5 * side, 1.0);
        }
    }
}
