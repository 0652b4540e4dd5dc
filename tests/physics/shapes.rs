//! Bodies of several shapes, and meshes from files.

use muster_engine::JobResult;

use super::{BALL, FLOOR, WEIGHTLESS, assert_all_near, measure, scene};
use crate::support::{Folder, Stack};

type Triangle = [[f32; 3]; 3];

/// Counter-clockwise, in millimetres: a gutter 300 wide and 200 high, with a notch 100 deep.
const OUTLINE: [[f32; 2]; 5] = [[0.0, 100.0], [-150.0, 200.0], [-150.0, 0.0], [150.0, 0.0], [150.0, 200.0]];
/// How high a ball of radius 0.05 lies in the notch.
const IN_THE_NOTCH: f64 = 0.16009;

/// The outline, drawn out for 400 mm.
fn gutter() -> Vec<Triangle> {
    let [front, back] = [200.0, -200.0].map(|z| move |at: usize| [OUTLINE[at % 5][0], OUTLINE[at % 5][1], z]);
    let ends = (1..4).flat_map(|at| [[0, at, at + 1].map(front), [0, at + 1, at].map(back)]);
    let sides =
        (0..5).flat_map(|at| [[front(at), back(at), back(at + 1)], [front(at), back(at + 1), front(at + 1)]]);
    ends.chain(sides).collect()
}

fn text_stl(triangles: &[Triangle]) -> String {
    let facet = |triangle: &Triangle| {
        let vertices = String::from_iter(triangle.map(|[x, y, z]| format!("   vertex {x:e} {y:e} {z:e}\n")));
        format!(" facet normal 0 0 0\n  outer loop\n{vertices}  endloop\n endfacet\n")
    };
    format!("solid part\n{}endsolid part\n", String::from_iter(triangles.iter().map(facet)))
}

/// Its header starts as a text file does, as those of some CAD programs do.
fn binary_stl(triangles: &[Triangle]) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid part").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        bytes.extend([0; 12]);
        bytes.extend(triangle.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

fn obj(triangles: &[Triangle]) -> String {
    let face = |triangle: &Triangle| {
        String::from_iter(triangle.map(|[x, y, z]| format!("v {x} {y} {z}\n"))) + "f -3 -2 -1\n"
    };
    format!(
        "# a part\nmtllib gone.mtl\no part\nusemtl steel\n{}",
        String::from_iter(triangles.iter().map(face))
    )
}

/// The mesh falls on the floor, and a ball falls into it.
fn folder(name: &str, contents: impl AsRef<[u8]>, keys: &str) -> Folder {
    let model = format!(
        "{FLOOR}bodies.part = {{ shape.mesh = {{ file = '{name}', scale = 0.001 }}, position = [0, 0.05, 0], {keys} }}\n\
         bodies.ball = {{ shape.ball.radius = 0.05, mass = 0.1, angular_damping = 5, position = [0.05, 0.5, 0] }}"
    );
    Folder::with_job(&scene(3.0, &model, &["part.y", "ball.y - part.y"])).and(name, contents)
}

fn heights(result: &JobResult) -> [f64; 2] {
    ["m0", "m1"].map(|metric| result.variants[0].metrics[metric].mean.unwrap())
}

#[tokio::test]
async fn a_mesh_keeps_its_hollows_however_it_was_saved() {
    let triangles = gutter();
    let two_solids = text_stl(&triangles[..5]) + &text_stl(&triangles[5..]);
    let files = [
        ("a.stl", text_stl(&triangles).into_bytes()),
        ("A.STL", binary_stl(&triangles)),
        ("a.stl", format!("\u{feff}{}", two_solids.to_uppercase().replace('\n', "\r\n")).into_bytes()),
        ("a.obj", obj(&triangles).into_bytes()),
    ];
    let mut found = Vec::new();
    for (name, contents) in files {
        found.push(heights(&folder(name, contents, "").result().await));
    }
    assert_all_near(found[0], [0.0, IN_THE_NOTCH], 0.001);
    assert!(found.iter().all(|each| *each == found[0]), "{found:?}");
}

#[tokio::test]
async fn an_open_mesh_can_be_scenery_but_has_no_mass() {
    let open = text_stl(&gutter()[1..]);
    assert_all_near(
        heights(&folder("a.stl", &open, "kind = 'fixed'").result().await),
        [0.05, IN_THE_NOTCH],
        0.001,
    );
    let refusal = folder("a.stl", &open, "").muster(&["run", "job.toml"]).await;
    refusal.assert_fails(2, "the mesh has holes or flipped faces");
}

#[tokio::test]
async fn of_two_meshes_that_could_hit_each_other_one_must_be_convex() {
    let stacked = |is_convex: bool| {
        let model = format!(
            "bodies.bin = {{ kind = 'fixed', shape.mesh = {{ file = 'a.stl', scale = 0.002 }} }}\n\
             bodies.part = {{ shape.mesh = {{ file = 'a.stl', scale = 0.001, convex = {is_convex} }}, position = [0, 0.4, 0] }}"
        );
        Folder::with_job(&scene(2.0, &model, &["part.y", "at_rest"])).and("a.stl", text_stl(&gutter()))
    };
    assert_all_near(heights(&stacked(true).result().await), [0.3, 1.0], 0.001);
    stacked(false).run().await.assert_fails(2, "model.bodies.part.shape.mesh: it could hit `bin`");
}

#[tokio::test]
async fn a_broken_file_is_refused_by_name() {
    let files = [
        ("a.stl", binary_stl(&gutter())[..500].to_vec(), "a.stl is no whole STL file"),
        ("a.stl", text_stl(&gutter()).as_bytes()[..500].to_vec(), "a.stl is no whole STL file"),
        ("a.obj", b"v 0 0 0\nf 1 2 3\n".to_vec(), "a.obj cannot be read as OBJ"),
        ("a.obj", Vec::new(), "a.obj has 0 triangles"),
        ("a.step", Vec::new(), "must end in .stl or .obj"),
    ];
    for (name, contents, message) in files {
        folder(name, contents, "").muster(&["run", "job.toml"]).await.assert_fails(2, message);
    }
}

#[tokio::test]
async fn a_mesh_reaches_the_nodes() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    let folder = folder("a.stl", binary_stl(&gutter()), "");
    let job = folder.path().join("job.toml");
    let hosted: JobResult = stack.cli(&["submit", job.to_str().unwrap(), "--json"]).await.json();
    assert_eq!(hosted.digest, folder.result().await.digest);
}

#[test]
fn a_table_stands_on_its_legs_and_a_ball_rolls_under_it() {
    let leg = |[x, z]: [f64; 2]| {
        format!(
            "{{ shape.cylinder = {{ radius = 0.03, half_height = 0.25 }}, position = [{x}, -0.25, {z}] }},"
        )
    };
    let legs = String::from_iter([[0.4, 0.4], [0.4, -0.4], [-0.4, 0.4], [-0.4, -0.4]].map(leg));
    let model = format!(
        "{FLOOR}{BALL}bodies.ball.position = [-3, 0.1, 0]\nbodies.ball.velocity = [4, 0, 0]\n\
         bodies.table.position = [0, 0.7, 0]\n\
         bodies.table.shape.compound.parts = [{legs} {{ shape.cuboid.half_extents = [0.5, 0.02, 0.5] }}]"
    );
    let readings = measure(2.0, &model, ["table.y", "table.tilt", "ball.x > 1", "ball.contact_count"]);
    assert_all_near(readings, [0.5, 0.0, 1.0, 1.0], 0.001);
}

#[test]
fn parts_share_the_mass_by_volume_and_density() {
    let model = format!(
        "{WEIGHTLESS}bodies.bell.mass = 4\nbodies.bell.shape.compound.parts = [\
             {{ shape.ball.radius = 0.1, position = [-1, 0, 0], density = 3 }}, {{ shape.ball.radius = 0.1, position = [1, 0, 0] }}]\n\
         pushes.twist = {{ body = 'bell', torque_impulse = [0, 0, 1] }}"
    );
    let inertia = 3.0 * 0.5 * 0.5 + 1.5 * 1.5 + 4.0 * 0.4 * 0.01;
    assert_all_near(measure(1.0, &model, ["bell.wz"]), [1.0 / inertia], 1e-4);
}
