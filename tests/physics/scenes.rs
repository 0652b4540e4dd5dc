//! Each part of a scene, against figures that can be worked out by hand.

use serde_json::{Value, json};

use super::{BALL, FLOOR, G, WEIGHTLESS, assert_all_near, measure, scene, shrunk_example};
use crate::support::{Folder, assert_contains, assert_near, reference};

#[test]
fn every_shape_comes_to_rest_at_its_own_height() {
    let shapes = [
        ("shape.ball.radius = 0.3", 0.3),
        ("shape.capsule = { radius = 0.2, half_height = 0.5 }, rotation = [0, 0, 'pi / 2']", 0.2),
        ("shape.cuboid.half_extents = [1, 0.4, 1]", 0.4),
        ("shape.cylinder = { radius = 1, half_height = 0.25 }", 0.25),
        ("shape.convex_hull.points = [[1, -0.6, 0], [-1, -0.6, 1], [-1, -0.6, -1], [0, 1, 0]]", 0.6),
    ];
    for (shape, height) in shapes {
        let model = format!("until_rest = true\n{FLOOR}bodies.it = {{ {shape}, position = [0, 2, 0] }}");
        let [y, rests, landed, settled, ended] =
            measure(9.0, &model, ["it.y", "at_rest", "it.first_contact_time", "time_to_rest", "end_time"]);
        assert_all_near([y, rests, ended], [height, 1.0, settled + 0.5], 0.01);
        assert_near(Some(landed), (2.0 * (2.0 - height) / G).sqrt(), 2.0 / 60.0);
    }
}

#[test]
fn what_never_happens_is_timed_at_the_duration() {
    let readings = ["ball.first_contact_time", "time_to_rest", "at_rest", "ball.contact_count", "ball.vy"];
    assert_all_near(measure(2.0, BALL, readings), [2.0, 2.0, 0.0, 0.0, -2.0 * G], 1e-3);
}

#[test]
fn faces_are_numbered_as_on_a_die() {
    let turns = ["0, 0, 0", "0, 0, 1.5", "-1.5, 0, 0", "1.5, 0, 0", "0, 0, -1.5", "3, 0, 0"];
    for ((turn, face), tilt) in turns.into_iter().zip(1..).zip([0.0, 1.5, 1.5, 1.5, 1.5, 3.0]) {
        let model = format!("{BALL}bodies.ball.rotation = [{turn}]");
        assert_all_near(measure(0.1, &model, ["ball.up_face", "ball.tilt"]), [face.into(), tilt], 1e-4);
    }
}

#[test]
fn masses_share_their_momentum() {
    let model = format!(
        "{WEIGHTLESS}{BALL}bodies.ball.velocity = [4, 0, 0]\n\
         bodies.heavy = {{ shape.ball.radius = 0.5, mass = 3, position = [2, 0, 0], restitution = 1 }}"
    );
    assert_all_near(
        measure(1.0, &model, ["ball.vx", "heavy.vx", "ball.contact_count"]),
        [-2.0, 2.0, 1.0],
        0.02,
    );
}

#[test]
fn groups_and_sensors_let_a_body_through() {
    let fall = |floor: &str| {
        let model = format!(
            "{BALL}bodies.ball.position = [0, 1, 0]\nbodies.ball.groups = [3]\n\
             bodies.floor = {{ kind = 'fixed', shape.cuboid.half_extents = [1, 0.2, 1], {floor} }}"
        );
        measure(1.0, &model, ["ball.y < -1", "floor.contact_count"])
    };
    assert_eq!(fall("collides_with = [3]"), [0.0, 1.0]);
    assert_eq!(fall("collides_with = [2]"), [1.0, 0.0]);
    assert_eq!(fall("sensor = true"), [1.0, 1.0]);
}

#[test]
fn a_fast_ball_does_not_pass_through_a_thin_wall() {
    let model = format!(
        "{WEIGHTLESS}{BALL}bodies.ball.velocity = [900, 0, 0]\n\
         bodies.wall = {{ kind = 'fixed', shape.cuboid.half_extents = [0.01, 9, 9], position = [40, 0, 0] }}"
    );
    assert_all_near(measure(0.2, &model, ["ball.x", "ball.vx"]), [39.89, 0.0], 0.05);
}

#[test]
fn joints_leave_only_their_own_freedom() {
    let joined = |joint: &str, secs| {
        let model =
            format!("{BALL}bodies.ball.velocity = [1, 0, 1]\njoints.j = {{ body = 'ball', {joint} }}");
        measure(secs, &model, ["ball.x", "ball.y", "ball.z"])
    };
    assert_all_near(joined("kind = 'fixed'", 1.0), [0.0; 3], 1e-3);
    assert_all_near(joined("kind = 'slider', axis = [1, 0, 0]", 1.0), [1.0, 0.0, 0.0], 1e-3);
    assert_all_near(
        joined("kind = 'slider', axis = [0, 2, 0], limits = [-0.5, 0]", 1.0),
        [0.0, -0.5, 0.0],
        0.01,
    );
    let hinge = "kind = 'hinge', anchor = [-1, 0, 0], axis = [0, 0, 1], limits = ['-pi / 6', 0]";
    assert_all_near(joined(hinge, 2.0), [0.866 - 1.0, -0.5, 0.0], 0.01);
    let [x, y, z] = joined("kind = 'ball', anchor = [0, 1, 0]", 0.5);
    assert!(x > 0.2 && z > 0.2);
    assert_near(Some(x * x + (y - 1.0) * (y - 1.0) + z * z), 1.0, 0.01);
    let spring = "kind = 'spring', to_anchor = [0, 1, 0], stiffness = 100, damping = 10";
    let [x, y, z] = joined(spring, 60.0);
    assert_near(Some((x * x + (y - 1.0) * (y - 1.0) + z * z).sqrt()), 1.0 + G / 100.0, 0.005);
}

#[test]
fn pushes_act_at_their_times() {
    let model = format!(
        "{WEIGHTLESS}{BALL}bodies.ball.mass = 2\n\
         pushes.shove = {{ body = 'ball', at = 0.5, until = 1.5, force = [6, 0, 0] }}\n\
         pushes.kick = {{ body = 'ball', at = 1, impulse = [0, 4, 0], torque_impulse = [0, 0, 0.016] }}\n\
         pushes.shake = {{ body = 'ball', force = [0, 0, 50], period = 0.5 }}"
    );
    let readings = ["ball.vx", "ball.x", "ball.y", "ball.wz", "ball.vz"];
    assert_all_near(measure(2.0, &model, readings), [3.0, 3.0, 2.0, 2.0, 0.0], 0.01);
}

#[test]
fn a_kinematic_lift_carries_its_load_and_stops() {
    let model = format!(
        "{BALL}bodies.ball.position = [0, 0.2, 0]\n\
         bodies.lift = {{ kind = 'kinematic', shape.cuboid.half_extents = [1, 0.1, 1] }}\n\
         pushes.up = {{ body = 'lift', until = 2, velocity = [0, 0.5, 0] }}"
    );
    assert_all_near(measure(3.0, &model, ["lift.y", "ball.y"]), [1.0, 1.2], 0.01);
}

#[test]
fn a_grid_lays_out_its_template() {
    let model = format!(
        "{WEIGHTLESS}templates.dot = {{ shape.ball.radius = 0.1, velocity = [0, 0, 1] }}\n\
         grids.g = {{ template = 'dot', position = [1, 0, 0], count = [3, 2, 1], spacing = [1, 2, 0], stagger = [0.5, 0, 0] }}\n\
         grids.h = {{ template = 'dot', velocity = [0, 0, 0], position = [0, 9, 0], count = [200, 1, 1], spacing = [1, 0, 0], jitter = [0, 0, 1] }}"
    );
    let readings = ["g.min_x", "g.max_x", "g.mean_y", "g.mean_z", "h.min_z", "h.max_z"];
    assert_all_near(measure(1.0, &model, readings), [1.0, 3.5, 1.0, 1.0, -1.0, 1.0], 0.05);
}

#[test]
fn a_variant_may_add_a_body() {
    let model = format!(
        "{BALL}bodies.ball.position = [0, 1, 0]\n[variants.caught.model]\nbodies.a_floor.shape.plane = {{}}"
    );
    let result = reference(&scene(1.0, &model, &["ball.y"]));
    assert_all_near(
        [0, 1].map(|at| result.variants[at].metrics["m0"].mean.unwrap()),
        [1.0 - G / 2.0, 0.1],
        0.03,
    );
}

#[test]
fn the_examples_answer_their_questions() {
    let board = &reference(&shrunk_example("galton", 100)).variants[0].metrics;
    let bin = &board["bin"];
    assert_eq!(board["in_a_bin"].mean, Some(1.0));
    assert!(bin.mean.unwrap().abs() < 0.5 && (1.0..2.5).contains(&bin.std_dev.unwrap()), "{bin:?}");

    let variants = reference(&shrunk_example("drop-test", 30)).variants;
    let best = variants.iter().find(|variant| variant.rank == Some(1)).unwrap();
    assert!(!best.name.contains("stiffness=250") && !best.name.contains("stiffness=8000"), "{}", best.name);
}

#[tokio::test]
async fn replay_lists_contacts_and_exports_frames() {
    let folder =
        Folder::with_job(&scene(1.0, &format!("{FLOOR}{BALL}bodies.ball.position = [0, 1, 0]"), &["ball.y"]));
    let replay = ["replay", "job.toml", "--iteration", "0", "--frames", "film"];
    assert_contains(&folder.muster(&replay).await.stdout, "ball touches floor");
    let film = std::fs::read_to_string(folder.path().join("film")).unwrap();
    let lines: Vec<Value> = film.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines[0]["bodies"][0]["shape"], json!({ "ball": { "radius": 0.1 } }));
    let last = lines.last().unwrap();
    assert_eq!([&lines[1]["time"], &last["time"]], [0.0, 1.0]);
    assert_near(last["poses"][0][1].as_f64(), 0.1, 0.001);

    let formula = Folder::with_job("iterations = 1\nmetrics.one = 1");
    formula.muster(&replay).await.assert_fails(2, "only a physics job has frames");
}
