//! STL and OBJ files, as triangles that share their vertices.

use std::collections::BTreeMap;
use std::io::Cursor;

use muster_engine_core::decode_text;
use rapier3d::prelude::Vector;

use serde::Serialize;

const TRIANGLES_MAX: usize = 1_000_000;
const STL_HEADER_BYTES: usize = 80;
const STL_TRIANGLE_BYTES: u64 = 50;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub(crate) struct Triangles {
    pub(super) vertices: Vec<[f32; 3]>,
    /// The numbers of each one's vertices.
    pub(super) triangles: Vec<[u32; 3]>,
}

type Triangle = [[f32; 3]; 3];

pub(super) fn read(name: &str, contents: &[u8]) -> Result<Triangles, String> {
    let triangles = match name.rsplit('.').next().map(str::to_ascii_lowercase).as_deref() {
        Some("stl") => {
            read_stl(contents).map_err(|reason| format!("{name} is no whole STL file: {reason}"))?
        }
        Some("obj") => {
            read_obj(contents).map_err(|reason| format!("{name} cannot be read as OBJ: {reason}"))?
        }
        _ => return Err(format!("{name:?} must end in .stl or .obj")),
    };
    if !(1..=TRIANGLES_MAX).contains(&triangles.len()) {
        return Err(format!(
            "{name} has {} triangles, and may have from 1 to {TRIANGLES_MAX}",
            triangles.len()
        ));
    }
    if !triangles.as_flattened().as_flattened().iter().all(|number| number.is_finite()) {
        return Err(format!("{name} has a vertex that is not a number"));
    }
    Ok(share_vertices(&triangles))
}

fn read_stl(contents: &[u8]) -> Result<Vec<Triangle>, String> {
    let count = contents
        .get(STL_HEADER_BYTES..)
        .and_then(<[u8]>::first_chunk)
        .map(|count| u32::from_le_bytes(*count));
    // The library goes by the first word, which binary files may share with text ones, and stops after one solid.
    let plain = if count.is_some_and(|count| u64::from(count) * STL_TRIANGLE_BYTES < contents.len() as u64) {
        [&[0; STL_HEADER_BYTES], &contents[STL_HEADER_BYTES..]].concat()
    } else {
        let text = decode_text(contents).map_err(|_| "it is cut short")?.to_ascii_lowercase();
        let lines = text.split(['\r', '\n']).map(str::trim);
        let facets: Vec<_> =
            lines.filter(|line| !line.starts_with("solid") && !line.starts_with("endsolid")).collect();
        if !text.contains("endsolid") {
            return Err("it has no `endsolid`".to_owned());
        }
        format!("solid all\n{}\nendsolid", facets.join("\n")).into_bytes()
    };
    let mut source = Cursor::new(plain);
    let triangles = stl_io::create_stl_reader(&mut source).map_err(|error| error.to_string())?;
    triangles
        .map(|triangle| Ok(triangle.map_err(|error| error.to_string())?.vertices.map(|vertex| vertex.0)))
        .collect()
}

fn read_obj(contents: &[u8]) -> Result<Vec<Triangle>, String> {
    let text = decode_text(contents).map_err(|error| error.to_string())?.replace('\r', "\n");
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let loaded = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()));
    let mut triangles = Vec::new();
    for model in loaded.map_err(|error| error.to_string())?.0 {
        let (positions, _) = model.mesh.positions.as_chunks::<3>();
        let mut corners = model.mesh.indices.iter().map(|&index| positions[index as usize]).peekable();
        let mut sizes = model.mesh.face_arities.iter();
        while corners.peek().is_some() {
            let size = sizes.next().map_or(3, |&size| size as usize);
            triangles.extend(fan(&Vec::from_iter(corners.by_ref().take(size)))?);
        }
    }
    Ok(triangles)
}

/// From a corner that sees the whole face. From any other, a triangle would cover a notch.
fn fan(face: &[[f32; 3]]) -> Result<Vec<Triangle>, String> {
    let from = |first: usize| {
        let corner = move |offset: usize| face[(first + offset) % face.len()];
        (2..face.len()).map(move |last| [corner(0), corner(last - 1), corner(last)])
    };
    let normal = |triangle: Triangle| {
        let [a, b, c] = triangle.map(Vector::from);
        (b - a).cross(c - a)
    };
    let whole: Vector = from(0).map(normal).sum();
    let is_whole =
        |&first: &usize| from(first).all(|part| normal(part).dot(whole) >= -1e-6 * whole.length_squared());
    let first = (0..face.len().min(64)).find(is_whole);
    first
        .map(|first| from(first).collect())
        .ok_or_else(|| "a face has notches; export it as triangles".to_owned())
}

fn share_vertices(triangles: &[Triangle]) -> Triangles {
    let mut numbers = BTreeMap::new();
    let mut vertices = Vec::new();
    let mut number = |vertex: [f32; 3]| {
        // Adding zero makes one value of 0 and -0.
        *numbers.entry(vertex.map(|part| (part + 0.0).to_bits())).or_insert_with(|| {
            vertices.push(vertex);
            vertices.len() as u32 - 1
        })
    };
    let triangles = triangles.iter().map(|triangle| triangle.map(&mut number)).collect();
    Triangles { vertices, triangles }
}
