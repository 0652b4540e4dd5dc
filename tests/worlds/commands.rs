//! What each command does, and what is refused.

use muster_protocol::Problem;
use muster_worlds::api::{Bodies, World, WorldStatus};
use serde_json::{Value, json};

use super::{assert_close, running};
use crate::support::worlds::{Live, lattice, weightless};
use crate::support::{Stack, assert_contains, assert_near, example};

#[tokio::test]
async fn a_force_lasts_and_a_body_can_be_pushed_moved_and_removed() {
    let (_stack, _node, world) = running(weightless()).await;
    let id = world.spawn(json!({ "shape": { "ball": { "radius": 0.5 } }, "position": [0, 10, 0], "velocity": [1, 0, 0], "mass": 2 })).await;
    world.command("PUT /bodies/1/force", json!({ "force": [0, 20, 0] })).await;
    let before = world.after(2).await;
    let after = world.after(30).await;
    let gain = after.bodies[0].motion.velocity[1] - before.bodies[0].motion.velocity[1];
    assert_near(Some(gain.into()), 10.0 * (after.tick - before.tick) as f64 / 60.0, 1e-3);

    world.command("PUT /bodies/1/force", json!({ "force": [0, 0, 0] })).await;
    world.command("PUT /bodies/1/velocity", json!({ "velocity": [0, 0, 0] })).await;
    world.command("PUT /bodies/1/pose", json!({ "position": [7, 8, 9] })).await;
    assert_close(world.motion(id).await.position, [7.0, 8.0, 9.0], 0.0);
    world.command("POST /bodies/1/impulse", json!({ "impulse": [0, 0, 6] })).await;
    assert_close(world.motion(id).await.velocity, [0.0, 0.0, 3.0], 1e-6);
    world.command("DELETE /bodies/1", json!({})).await;
    assert_eq!((world.bodies("").await.bodies, world.get().await.body_count), (vec![], 0));
}

#[tokio::test]
async fn commands_that_fall_in_one_tick_keep_their_order() {
    let stack = Stack::start("").await;
    let world = Live::create(&stack.api, weightless()).await;
    world.spawn(lattice(3, [0.0; 3])).await;
    world.command("POST /bodies/1/impulse", json!({ "impulse": [0, 5, 0] })).await;
    world.command("PUT /bodies/1/velocity", json!({ "velocity": [0, 1, 0] })).await;
    world.command("POST /bodies/1/impulse", json!({ "impulse": [0, 2, 0] })).await;
    world.command("DELETE /bodies/2", json!({})).await;
    sqlx::raw_sql("UPDATE muster.sector_log SET logged_at = now()").execute(&stack.db).await.unwrap();
    let Bodies { live, bodies, .. } = world.bodies("ids=2,3").await;
    assert_eq!((live, bodies.len(), bodies[0].id), (false, 1, 3));
    assert_contains(&world.get().await.warning.unwrap(), "waits for a node");

    let _node = stack.node("a").await;
    assert_close(world.motion(1).await.velocity, [0.0, 3.0, 0.0], 1e-6);
}

#[tokio::test]
async fn templates_and_joints() {
    let (_stack, _node, world) = running(json!({})).await;
    world
        .command(
            "PUT /templates/box",
            json!({ "shape": { "cuboid": { "half_extents": [1, 1, 1] } }, "mass": 5, "tag": "<b>" }),
        )
        .await;
    let spawned = world
        .command(
            "POST /bodies",
            json!([{ "template": "box" }, { "template": "box", "mass": 7, "position": [5, 0, 0] }]),
        )
        .await;
    assert_eq!(spawned["ids"], json!([1, 2]));
    let detail = world.bodies("detail=true").await.bodies;
    assert_eq!(Vec::from_iter(detail.iter().map(|body| body.collider.as_ref().unwrap().mass)), [5.0, 7.0]);
    assert_eq!(detail[1].tag.as_deref(), Some("<b>"));

    let joint = world.command("POST /joints", json!({ "kind": "fixed", "body": 1 })).await["id"].clone();
    world.after(30).await;
    assert!(world.motion(1).await.velocity[1].abs() < 0.01 && world.motion(2).await.velocity[1] < -4.0);
    world.command(&format!("DELETE /joints/{joint}"), json!({})).await;
    assert!(world.after(30).await.bodies[0].motion.velocity[1] < -4.0);
}

#[tokio::test]
async fn a_repeat_with_its_key_does_nothing_and_gets_the_same_answer() {
    let stack = Stack::start("").await;
    let create = async || {
        let request = stack.api.request(reqwest::Method::POST, "/v1/worlds").header("idempotency-key", "k");
        request.send().await.unwrap().json::<World>().await.unwrap().id
    };
    let world = Live { id: create().await, api: stack.api.clone() };
    assert_eq!(create().await, world.id);

    let send = async |route, key, body: Value| {
        let response = world.request(route, &body).header("idempotency-key", key).send().await.unwrap();
        (response.status().as_u16(), response.json::<Value>().await.unwrap())
    };
    let answers = futures_util::future::join_all([0; 8].map(|_| send("POST /bodies", "a", json!({})))).await;
    assert!(answers.iter().all(|answer| *answer == (201, json!({ "id": 1, "ids": [1] }))), "{answers:?}");
    assert_eq!(send("POST /bodies", "a", json!({ "mass": 2 })).await.1["code"], "idempotency_key_reused");
    for _ in 0..2 {
        assert_eq!(send("DELETE /bodies/1", "b", json!({})).await.0, 200);
    }
    assert_eq!(stack.count("muster.sector_log").await, 2);
}

#[tokio::test]
async fn what_is_impossible_is_refused_by_field_and_changes_nothing() {
    let stack = Stack::start("").await;
    let world = Live::create(&stack.api, json!({})).await;
    world.spawn(json!([{}, { "shape": { "plane": {} } }, { "kind": "kinematic" }])).await;
    let cases = [
        ("POST /bodies", json!([{}, { "mass": -1 }]), 422, "bodies[1].mass: must be from"),
        ("POST /bodies", json!({ "position": [1e300, 0, 0] }), 422, "position: must be from"),
        ("POST /bodies", json!({ "postion": [0, 0, 0] }), 422, "did you mean `position`?"),
        ("POST /bodies", json!({ "shape": { "ball": { "radius": "big" } } }), 422, "shape.ball.radius: "),
        ("POST /bodies", json!({ "template": "x" }), 422, "template: there is no template `x`"),
        ("POST /bodies", json!([]), 422, "from 1 to 10000 bodies"),
        ("POST /bodies", json!(3), 400, "must be a JSON object"),
        ("PUT /bodies/1/force", json!({}), 422, "give `force`, `torque` or both"),
        ("PUT /bodies/1/force", json!({ "force": [1, 2] }), 422, "force: "),
        ("PUT /bodies/1/force", json!({ "impulse": [1, 2, 3] }), 422, "unknown key `impulse`"),
        ("PUT /bodies/2/force", json!({ "force": [1, 2, 3] }), 409, "body 2: it is fixed"),
        ("POST /bodies/3/impulse", json!({ "impulse": [1, 2, 3] }), 409, "body 3: it is kinematic"),
        ("PUT /bodies/9/pose", json!({ "position": [1, 2, 3] }), 404, "there is no body 9"),
        ("POST /joints", json!({ "kind": "hinge", "body": 1 }), 422, "axis: "),
        ("POST /joints", json!({ "kind": "ball", "body": 2, "to": 3 }), 409, "must be dynamic"),
        ("DELETE /joints/1", json!({}), 404, "there is no joint 1"),
        ("PUT /templates/a%00b", json!({}), 422, "name: a template's name"),
        ("GET /bodies?ids=one", json!({}), 400, "`ids` takes whole numbers"),
        ("GET /stream?rate=61", json!({}), 400, "`rate` must be from 0 to 60"),
    ];
    for (route, body, status, message) in cases {
        let problem = world.refusal(route, body).await;
        assert_contains(&problem.detail, message);
        assert_eq!(problem.status, status, "{message}");
    }
    assert_eq!((stack.count("muster.sector_log").await, world.get().await.body_count), (1, 3));

    let worlds = [
        (json!({ "gravity": [0, 1e9, 0] }), "gravity: must be from"),
        (json!({ "cuts": { "x": [1, 0] } }), "cuts.x: cuts go in rising order"),
        (
            json!({ "cuts": { "x": [0, 1, 2, 3, 4, 5, 6, 7], "z": [0, 1, 2, 3, 4, 5, 6] } }),
            "64 sectors at most",
        ),
        (json!({ "scene": "[model.bodies.a]\nmass = 0" }), "scene.model.bodies.a.mass: "),
    ];
    for (request, message) in worlds {
        let response =
            stack.api.request(reqwest::Method::POST, "/v1/worlds").json(&request).send().await.unwrap();
        assert_contains(&response.json::<Problem>().await.unwrap().detail, message);
    }
}

#[tokio::test]
async fn the_command_line_runs_a_world_from_a_scene() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    let scene = example("physics/drop-test.toml");
    let created = stack.cli(&["world", "create", scene.to_str().unwrap(), "--name", "crate"]).await;
    let world = Live { api: stack.api.clone(), id: created.stdout.trim().parse().unwrap() };
    let cli = async |verb, rest: &[&str]| {
        stack.cli(&[&["world", verb, created.stdout.trim()], rest].concat()).await
    };

    // The crate is 1, and the instrument, which only its spring holds up, is 3. It keeps
    // circling, because a spring damps only along its length.
    world.until_live("the instrument to hang from its spring", |now| now.tick > 7 * 60).await;
    assert_near(Some(world.motion(3).await.position[1].into()), 0.4 - 5.0 * 9.81 / 4000.0, 0.05);
    assert_eq!(cli("spawn", &[r#"{"position": [9, 0.5, 0]}"#]).await.stdout, "5\n");
    assert_eq!(cli("push", &["5", "--impulse", "-1,0,0"]).await.code, Some(0));
    assert_eq!(cli("remove", &["1"]).await.code, Some(0));
    cli("remove", &["1"]).await.assert_fails(1, "there is no body 1");
    cli("spawn", &[r#"{"mass": 0}"#]).await.assert_fails(2, "mass: must be from");
    assert_eq!(cli("bodies", &["--detail"]).await.json::<Bodies>().bodies[0].tag.as_deref(), Some("floor"));
    assert_contains(&cli("status", &[]).await.stdout, "ticks a second");
    assert_eq!(cli("pause", &["--json"]).await.json::<World>().status, WorldStatus::Paused);
    assert_contains(&cli("bodies", &[]).await.stdout, "from a checkpoint");
    assert_contains(&stack.cli(&["world", "list"]).await.stdout, "crate");
    assert_eq!(cli("delete", &[]).await.code, Some(0));
    cli("status", &[]).await.assert_fails(1, "there is no world");

    stack.write("bad.toml", "\u{feff}[model.bodies.a]\r\nmass = 0\r\n");
    stack.cli(&["world", "create", "bad.toml"]).await.assert_fails(2, "bad.toml:2:8: ");
}
