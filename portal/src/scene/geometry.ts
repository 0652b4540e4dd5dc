import {
  BoxGeometry,
  BufferGeometry,
  CapsuleGeometry,
  CircleGeometry,
  CylinderGeometry,
  Float32BufferAttribute,
  Quaternion,
  SphereGeometry,
  Vector3,
} from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

import type { Schemas, Shape } from "../api/types";

/** Only a replay's frames have the surface, so the API's schema lacks it. */
type ReplayedMesh = Schemas["Mesh"] & { surface?: { vertices: number[][]; triangles: number[][] } };

export const vector = (numbers: ArrayLike<number>): Vector3 => new Vector3().fromArray(numbers);

/** For any shape but a plane. */
export function geometryOf(shape: Shape): BufferGeometry {
  if ("ball" in shape) return new SphereGeometry(shape.ball.radius, 24, 16);
  if ("capsule" in shape)
    return new CapsuleGeometry(shape.capsule.radius, 2 * shape.capsule.half_height, 8, 24);
  if ("cuboid" in shape) return new BoxGeometry(...shape.cuboid.half_extents.map((half) => 2 * half));
  if ("cylinder" in shape)
    return new CylinderGeometry(shape.cylinder.radius, shape.cylinder.radius, 2 * shape.cylinder.half_height);
  if ("compound" in shape) return mergeGeometries(shape.compound.parts.map(geometryOfPart));
  if ("mesh" in shape) return geometryOfMesh(shape.mesh);
  return new ConvexGeometry("convex_hull" in shape ? shape.convex_hull.points.map(vector) : []);
}

/** The pips of each face, which `up_face` numbers from 1, in steps from its middle. */
const FACES = [
  { normal: [0, 1, 0], pips: [[0, 0]] },
  {
    normal: [1, 0, 0],
    pips: [
      [-1, -1],
      [1, 1],
    ],
  },
  {
    normal: [0, 0, 1],
    pips: [
      [-1, -1],
      [0, 0],
      [1, 1],
    ],
  },
  {
    normal: [0, 0, -1],
    pips: [
      [-1, -1],
      [-1, 1],
      [1, -1],
      [1, 1],
    ],
  },
  {
    normal: [-1, 0, 0],
    pips: [
      [-1, -1],
      [-1, 1],
      [0, 0],
      [1, -1],
      [1, 1],
    ],
  },
  {
    normal: [0, -1, 0],
    pips: [
      [-1, -1],
      [-1, 0],
      [-1, 1],
      [1, -1],
      [1, 0],
      [1, 1],
    ],
  },
];

export function dieOf(halfExtents: number[]): BufferGeometry {
  const shaded = (geometry: BufferGeometry, shade: number) =>
    geometry.setAttribute(
      "color",
      new Float32BufferAttribute(Array<number>(3 * geometry.getAttribute("position").count).fill(shade), 3),
    );
  const pips = FACES.flatMap(({ normal, pips }) => {
    const turn = new Quaternion().setFromUnitVectors(vector([0, 0, 1]), vector(normal));
    return pips.map(([x = 0, y = 0]) =>
      shaded(new CircleGeometry(0.2, 16), 0)
        .translate(x / 1.9, y / 1.9, 1.02)
        .applyQuaternion(turn),
    );
  });
  const { x, y, z } = vector(halfExtents);
  return mergeGeometries([shaded(new BoxGeometry(2, 2, 2), 1), ...pips]).scale(x, y, z);
}

/** Parts merge only if they are laid out alike. */
function geometryOfPart({ shape, position, rotation }: Schemas["ShapePart"]): BufferGeometry {
  const geometry = geometryOf(shape).deleteAttribute("uv");
  const { x, y, z } = vector(position ?? [0, 0, 0]);
  geometry.applyQuaternion(quaternion(rotation ?? [0, 0, 0])).translate(x, y, z);
  return geometry.index ? geometry.toNonIndexed() : geometry;
}

/** Three numbers are an axis as long as the angle. */
function quaternion(numbers: number[]): Quaternion {
  if (numbers.length === 4) return new Quaternion().fromArray(numbers).normalize();
  return new Quaternion().setFromAxisAngle(vector(numbers).normalize(), vector(numbers).length());
}

function geometryOfMesh({ surface }: ReplayedMesh): BufferGeometry {
  const corners = surface?.triangles.flat().flatMap((vertex) => surface.vertices[vertex] ?? []);
  const geometry = new BufferGeometry().setAttribute(
    "position",
    new Float32BufferAttribute(corners ?? [], 3),
  );
  geometry.computeVertexNormals();
  return geometry;
}

/** One line for each edge of a cell: software renderers drop a long line that passes behind the camera. */
export function gridOf(cells: number): BufferGeometry {
  const ends: number[] = [];
  for (let line = -cells / 2; line <= cells / 2; line++) {
    for (let along = -cells / 2; along < cells / 2; along++) {
      ends.push(line, 0, along, line, 0, along + 1, along, 0, line, along + 1, 0, line);
    }
  }
  return new BufferGeometry().setAttribute("position", new Float32BufferAttribute(ends, 3));
}
