//! Impossible scenes, and impossible draws.

use super::{BALL, FLOOR, scene};
use crate::support::{Folder, assert_contains, read_job, reference};

#[test]
fn an_impossible_scene_is_refused_by_field() {
    const GRID: &str = "grids.g = { shape.ball.radius = 1, spacing = [2, 2, 2], count";
    const JOINT: &str = "joints.j = { body = 'ball', kind";
    let cases = [
        (
            "bodies.b.shape.ball.radius = 0".to_owned(),
            "model.bodies.b.shape.ball.radius: must be from 0.0001",
        ),
        ("bodies.b.shape.ball.radius = 1e300".into(), "model.bodies.b.shape.ball.radius: must be from"),
        (
            "bodies.b.shape.ball.radius = '1 / 0'".into(),
            "model.bodies.b.shape.ball.radius: this comes to inf",
        ),
        ("bodies.b.shape.bal.radius = 1".into(), "did you mean `ball`?"),
        (
            "bodies.b.shape.cuboid.half_extents = [1, -1, 1]".into(),
            "model.bodies.b.shape.cuboid.half_extents: ",
        ),
        ("bodies.b.shape.plane.normal = [0, 0, 0]".into(), "model.bodies.b.shape.plane.normal: "),
        (
            "bodies.b.shape.convex_hull.points = [[0,0,0], [1,0,0], [0,1,0], [1,1,0]]".into(),
            "not lie in one plane",
        ),
        ("bodies.b.shape.compound.parts = []".into(), "parts: a compound has from 1 to 256 parts"),
        (
            "bodies.b.shape.compound.parts = [{ shape.plane = {} }]".into(),
            "parts: part 1: shape: a part cannot be",
        ),
        ("bodies.b.shape.mesh.file = 'a.stl'".into(), "model.bodies.b.shape.mesh: these files have no unit"),
        ("step = 0".into(), "model.step: must be from"),
        ("bodies.ball.mass = -1".into(), "model.bodies.ball.mass: must be from"),
        ("bodies.ball.mass = 'heft'".into(), "model.bodies.ball.mass: unknown name `heft`"),
        ("bodies.ball.restitution = 1.5".into(), "model.bodies.ball.restitution: "),
        ("bodies.ball.fricton = 1".into(), "did you mean `friction`?"),
        ("bodies.ball.position = [0, 1]".into(), "model.bodies.ball.position: "),
        ("bodies.ball.rotation = [0, 0, 0, 0]".into(), "model.bodies.ball.rotation: "),
        ("bodies.ball.groups = [32]".into(), "model.bodies.ball.groups: "),
        ("bodies.ball.template = 'x'".into(), "model.bodies.ball.template: there is no template `x`"),
        ("templates.t.mass = 0".into(), "model.templates.t.mass: "),
        ("bodies.floor.kind = 'dynamic'".into(), "model.bodies.floor.kind: a plane is endless"),
        ("gravity = [0, 1e9, 0]".into(), "model.gravity: "),
        (format!("{GRID} = [100, 100, 1] }}"), "model.grids.g: a scene may have 10000 bodies at most"),
        (format!("{GRID} = [90, 100, 1] }}"), "model.duration: bodies times steps may be"),
        (format!("{JOINT} = 'hinge' }}"), "model.joints.j.axis: a hinge or a slider needs one"),
        (format!("{JOINT} = 'ball', to = 'ball' }}"), "model.joints.j.to: a body cannot be joined to itself"),
        (format!("{JOINT} = 'ball', to = 'flor' }}"), "model.joints.j.to: there is no body `flor`"),
        (format!("{JOINT} = 'slider', axis = [1, 0, 0], limits = [1, 0] }}"), "model.joints.j.limits: "),
        (format!("{JOINT} = 'spring', to = 'floor', stiffness = -1 }}"), "model.joints.j.stiffness: "),
        (
            "joints.j = { body = 'floor', kind = 'fixed' }".into(),
            "model.joints.j.body: one of a joint's bodies",
        ),
        ("pushes.p = { body = 'floor', force = [1, 0, 0] }".into(), "model.pushes.p.body: a fixed body"),
        ("pushes.p = { body = 'ball', at = 1 }".into(), "a push needs `force`"),
    ];
    for (line, message) in cases {
        let refusal = read_job(&scene(200.0, &format!("{FLOOR}{BALL}{line}"), &["ball.x"])).expect_err(&line);
        assert_contains(&refusal.to_string(), message);
    }
    let refusal = |secs, model, metric| read_job(&scene(secs, model, &[metric])).unwrap_err().to_string();
    assert_contains(&refusal(4000.0, BALL, "ball.x"), "model.duration: must be from 0.01 to 3600");
    assert_contains(&refusal(1.0, "", "1"), "a scene needs a body");
    assert_contains(&refusal(1.0, BALL, "ball.up_fase"), "did you mean `ball.up_face`?");
}

#[tokio::test]
async fn an_impossible_draw_makes_its_iteration_invalid_and_replay_says_why() {
    let model = "bodies.ball.shape.ball.radius = 'r'\n[inputs]\nr.uniform = { min = -1, max = 1 }";
    let folder =
        Folder::with_job(&scene(0.1, model, &["ball.y", "r"]).replace("iterations = 1", "iterations = 200"));
    let variant = folder.result().await.variants.remove(0);
    assert!((70..130).contains(&variant.invalid), "{variant:?}");
    assert_eq!(["m0", "m1"].map(|metric| variant.metrics[metric].invalid), [variant.invalid, 0]);
    let replay = folder
        .muster(&["replay", "job.toml", "--iteration", &variant.invalid_iterations[0].to_string()])
        .await;
    assert_contains(&replay.stdout, "invalid: bodies.ball.shape.ball.radius: must be from 0.0001");
}

#[test]
fn a_heap_of_bodies_in_one_place_is_invalid_before_it_takes_the_memory() {
    let heap = "grids.g = { shape.ball.radius = 1, count = [100, 100, 1], spacing = [0, 0, 0] }";
    assert_eq!(reference(&scene(1.0, heap, &["g.max_y"])).variants[0].invalid, 1);
}
