import * as three from "three";

import type { Actor, Poses } from "./actor";
import { dieOf, geometryOf } from "./geometry";

const COLOURS = [0x6c73f0, 0x2bb5a0, 0xf0a23c, 0xe8669a, 0x4aa8e8].map((colour) => new three.Color(colour));
const SCENERY = new three.Color(0x9aa0ae);

/** The bodies of one shape and kind, which are drawn at once. */
export class Troupe {
  readonly mesh: three.InstancedMesh<three.BufferGeometry, three.Material>;
  /** Those that have a pose, in the order of the mesh's instances. */
  shown: Actor[] = [];
  readonly isFixed: boolean;

  constructor(
    private readonly actors: Actor[],
    isGlass: boolean,
  ) {
    const { shape, sensor, kind, isDie } = actors[0]!;
    const geometry = isDie && "cuboid" in shape ? dieOf(shape.cuboid.half_extents) : geometryOf(shape);
    const material = new three.MeshStandardMaterial({
      roughness: 0.55,
      side: "mesh" in shape ? three.DoubleSide : three.FrontSide,
      transparent: isGlass,
      opacity: isGlass ? 0.45 : 1,
      vertexColors: geometry.hasAttribute("color"),
    });
    geometry.computeBoundingSphere();
    geometry.computeBoundingBox();
    this.mesh = new three.InstancedMesh(geometry, material, actors.length);
    this.isFixed = kind === "fixed";
    Object.assign(this.mesh, { castShadow: !sensor, frustumCulled: false, count: 0 });
  }

  /** A moving body's box does not change as it turns, or the view would shake. */
  get boxes(): three.Box3[] {
    const { boundingBox, boundingSphere } = this.mesh.geometry;
    const matrix = new three.Matrix4();
    return this.shown.map((_, index) => {
      this.mesh.getMatrixAt(index, matrix);
      return this.isFixed
        ? boundingBox!.clone().applyMatrix4(matrix)
        : boundingSphere!.clone().applyMatrix4(matrix).getBoundingBox(new three.Box3());
    });
  }

  setPoses(poses: Poses): void {
    const { mesh } = this;
    const dummy = new three.Object3D();
    this.shown = this.actors.filter(({ id }) => poses.has(id));
    this.shown.forEach(({ id }, index) => {
      dummy.position.fromArray(poses.get(id)!);
      dummy.quaternion.fromArray(Array.from(poses.get(id)!), 3);
      dummy.updateMatrix();
      mesh.setMatrixAt(index, dummy.matrix);
      mesh.setColorAt(index, this.isFixed ? SCENERY : COLOURS[id % COLOURS.length]!);
    });
    Object.assign(mesh, { count: this.shown.length, boundingSphere: null });
    mesh.instanceMatrix.needsUpdate = true;
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
  }

  dispose(): void {
    const { mesh } = this;
    [mesh.geometry, mesh.material, mesh.removeFromParent()].forEach((part) => part.dispose());
  }
}
