import * as three from "three";

import { gridOf, vector } from "./geometry";

const CELLS = 60;
const GREY = 0x9aa0ae;
const UP = new three.Vector3(0, 1, 0);

/** A plane has no end, so a grid is drawn on the part of it that is looked at. */
export class Ground {
  readonly group = new three.Group();
  private readonly parts: (
    | three.Mesh<three.BufferGeometry, three.Material>
    | three.LineSegments<three.BufferGeometry, three.Material>
  )[];
  private readonly patch = new three.Group();
  private readonly tilt: three.Quaternion;

  constructor(normal: number[]) {
    const sheet = () => new three.PlaneGeometry(CELLS, CELLS, 12, 12).rotateX(-Math.PI / 2);
    const faint = { color: GREY, transparent: true, depthWrite: false };
    const shade = new three.Mesh(sheet(), new three.ShadowMaterial({ opacity: 0.25, depthWrite: false }));
    shade.receiveShadow = true;
    this.parts = [
      new three.LineSegments(gridOf(CELLS), new three.LineBasicMaterial({ ...faint, opacity: 0.3 })),
      new three.Mesh(sheet(), new three.MeshBasicMaterial({ ...faint, opacity: 0.1 })),
      shade,
    ];
    this.tilt = new three.Quaternion().setFromUnitVectors(UP, vector(normal).normalize());
    this.group.add(this.patch.add(...this.parts));
  }

  get plane(): three.Plane {
    return new three.Plane().setFromNormalAndCoplanarPoint(
      UP.clone().applyQuaternion(this.group.quaternion),
      this.group.position,
    );
  }

  setPose(pose: ArrayLike<number>): void {
    this.group.position.fromArray(pose);
    this.group.quaternion.fromArray(Array.from(pose), 3).multiply(this.tilt);
  }

  /** It moves by whole cells, so its lines stay where they are. */
  spreadAround(point: three.Vector3, radius: number): void {
    const cell = 10 ** Math.round(Math.log10(radius / 3));
    const local = point
      .clone()
      .sub(this.group.position)
      .applyQuaternion(this.group.quaternion.clone().invert());
    this.patch.position.copy(local.setY(0).divideScalar(cell).round().multiplyScalar(cell));
    this.patch.scale.setScalar(cell);
  }

  dispose(): void {
    this.group.removeFromParent();
    this.parts.forEach(({ geometry, material }) => [geometry, material].forEach((part) => part.dispose()));
  }
}
