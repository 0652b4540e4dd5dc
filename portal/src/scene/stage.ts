import * as three from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import type { Schemas, Shape } from "../api/types";
import { geometryOf, gridOf, vector } from "./geometry";

export interface Actor {
  id: number;
  shape: Shape;
  kind: Schemas["BodyKind"];
  sensor?: boolean;
}

export interface Hit {
  /** None where the ray meets the ground, or something that cannot be pushed. */
  id?: number;
  point: number[];
  direction: number[];
}

/** The bodies of one shape and kind, which are drawn at once. */
interface Troupe {
  mesh: three.InstancedMesh<three.BufferGeometry, three.Material>;
  actors: Actor[];
  /** Those that have a pose, in the order of the mesh's instances. */
  shown: Actor[];
}

const COLOURS = [0x6c73f0, 0x2bb5a0, 0xf0a23c, 0xe8669a, 0x4aa8e8].map((colour) => new three.Color(colour));
const SCENERY = new three.Color(0x9aa0ae);
const GRID_CELLS = 60;
/** A scene with more bodies than this has no shadows. */
const SHADOWED_MAX = 2000;

const isPlane = (actor: Actor): boolean => "plane" in actor.shape;

/** Draws bodies, and only when something has changed. Planes are not drawn; a grid marks the ground. */
export class Stage {
  private readonly renderer: three.WebGLRenderer;
  private readonly scene = new three.Scene();
  private readonly camera = new three.PerspectiveCamera(40);
  private readonly controls: OrbitControls;
  private readonly sun = new three.DirectionalLight(0xffffff, 1.8);
  private readonly ground = new three.Group();
  private readonly resizes: ResizeObserver;
  private troupes: Troupe[] = [];
  private follows = false;
  private request = 0;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new three.WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.shadowMap.enabled = true;
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", () => this.redraw());
    this.controls.listenToKeyEvents(canvas);

    const grid = new three.LineSegments(
      gridOf(GRID_CELLS),
      new three.LineBasicMaterial({ color: SCENERY, transparent: true, opacity: 0.25, depthWrite: false }),
    );
    const shade = new three.Mesh(
      new three.PlaneGeometry(GRID_CELLS, GRID_CELLS).rotateX(-Math.PI / 2),
      new three.ShadowMaterial({ opacity: 0.25, depthWrite: false }),
    );
    shade.receiveShadow = true;
    this.sun.shadow.mapSize.set(2048, 2048);
    this.scene.add(
      this.ground.add(grid, shade),
      this.sun,
      this.sun.target,
      new three.HemisphereLight(0xffffff, 0x666a78, 1.7),
    );
    this.resizes = new ResizeObserver(() => this.redraw());
    this.resizes.observe(canvas);
    this.aim({});
  }

  setActors(actors: Actor[]): void {
    this.clear();
    const groups = Map.groupBy(
      actors.filter((actor) => !isPlane(actor)),
      ({ shape, kind, sensor }) => JSON.stringify([shape, kind, sensor]),
    );
    this.troupes = [...groups.values()].map((members) => {
      const { shape, sensor } = members[0]!;
      // In a scene of a few bodies, one may well be inside another.
      const isGlass =
        sensor ||
        (actors.length <= 6 && "cuboid" in shape && groups.size > 1 && members[0]!.kind !== "fixed");
      const material = new three.MeshStandardMaterial({
        roughness: 0.55,
        side: "mesh" in shape ? three.DoubleSide : three.FrontSide,
        transparent: isGlass,
        opacity: isGlass ? 0.45 : 1,
      });
      const mesh = new three.InstancedMesh(geometryOf(shape), material, members.length);
      mesh.geometry.computeBoundingSphere();
      Object.assign(mesh, { castShadow: !sensor, frustumCulled: false, count: 0 });
      this.scene.add(mesh);
      return { mesh, actors: members, shown: [] };
    });
    this.sun.castShadow = actors.length <= SHADOWED_MAX;
  }

  /** Each is a position and a rotation. An actor without one is left out. */
  setPoses(poses: Map<number, ArrayLike<number>>): void {
    const [dummy, centre] = [new three.Object3D(), new three.Vector3()];
    let moving = 0;
    for (const troupe of this.troupes) {
      troupe.shown = troupe.actors.filter(({ id }) => poses.has(id));
      troupe.shown.forEach(({ id, kind }, index) => {
        dummy.position.fromArray(poses.get(id)!);
        dummy.quaternion.fromArray(Array.from(poses.get(id)!), 3);
        dummy.updateMatrix();
        troupe.mesh.setMatrixAt(index, dummy.matrix);
        troupe.mesh.setColorAt(index, kind === "fixed" ? SCENERY : COLOURS[id % COLOURS.length]!);
        if (kind !== "fixed") centre.lerp(dummy.position, 1 / ++moving);
      });
      Object.assign(troupe.mesh, { count: troupe.shown.length, boundingSphere: null });
      troupe.mesh.instanceMatrix.needsUpdate = true;
      if (troupe.mesh.instanceColor) troupe.mesh.instanceColor.needsUpdate = true;
    }
    if (this.follows && moving) {
      const shift = centre.setY(this.controls.target.y).sub(this.controls.target);
      [this.camera.position, this.controls.target, this.sun.position, this.sun.target.position].forEach(
        (place) => place.add(shift),
      );
    }
    this.redraw();
  }

  /** Takes in all that is posed. With `follows`, and no scenery to hold on to, it keeps the bodies in sight. */
  aim({ follows = false, radius: least = 0 }: { follows?: boolean; radius?: number }): void {
    const box = new three.Box3();
    for (const { mesh } of this.troupes.filter(({ shown }) => shown.length > 0)) {
      mesh.computeBoundingBox();
      box.union(mesh.boundingBox!);
    }
    if (box.isEmpty()) box.setFromCenterAndSize(new three.Vector3(0, 1, 0), new three.Vector3(2, 2, 2));
    const bounds = box
      .expandByPoint(box.getCenter(new three.Vector3()).setY(0))
      .getBoundingSphere(new three.Sphere());
    const [{ center }, radius] = [bounds, Math.max(bounds.radius, least)];
    this.follows = follows && this.troupes.every(({ actors }) => actors[0]!.kind !== "fixed");
    this.controls.target.copy(center);
    this.camera.position.copy(center).addScaledVector(vector([0.3, 0.42, 1]).normalize(), 3.1 * radius);
    Object.assign(this.camera, { near: radius / 50, far: radius * 200 });
    this.ground.scale.setScalar(10 ** Math.round(Math.log10(radius / 3)));
    this.sun.target.position.copy(center);
    this.sun.position.copy(center).addScaledVector(vector([0.8, 3, 1.2]), radius);
    Object.assign(this.sun.shadow.camera, {
      left: -2 * radius,
      right: 2 * radius,
      top: 2 * radius,
      bottom: -2 * radius,
      near: radius / 50,
      far: 9 * radius,
    });
    this.sun.shadow.camera.updateProjectionMatrix();
    this.controls.update();
    this.redraw();
  }

  pick({ offsetX, offsetY }: MouseEvent): Hit | undefined {
    const caster = new three.Raycaster();
    caster.setFromCamera(
      new three.Vector2(
        (2 * offsetX) / this.canvas.clientWidth - 1,
        1 - (2 * offsetY) / this.canvas.clientHeight,
      ),
      this.camera,
    );
    const [hit] = caster.intersectObjects(this.troupes.map(({ mesh }) => mesh));
    const actor = this.troupes.find(({ mesh }) => mesh === hit?.object)?.shown[hit?.instanceId ?? -1];
    const point =
      hit?.point ??
      caster.ray.intersectPlane(new three.Plane(new three.Vector3(0, 1, 0)), new three.Vector3());
    if (!point) return undefined;
    return {
      id: actor?.kind === "dynamic" ? actor.id : undefined,
      point: point.toArray(),
      direction: caster.ray.direction.toArray(),
    };
  }

  dispose(): void {
    cancelAnimationFrame(this.request);
    this.clear();
    this.resizes.disconnect();
    this.controls.dispose();
    this.renderer.dispose();
  }

  private clear(): void {
    for (const { mesh } of this.troupes.splice(0)) {
      [mesh.geometry, mesh.material, mesh.removeFromParent()].forEach((part) => part.dispose());
    }
  }

  private redraw(): void {
    this.request ||= requestAnimationFrame(() => {
      this.request = 0;
      const { clientWidth: width, clientHeight: height } = this.canvas;
      if (!this.renderer.getSize(new three.Vector2()).equals(new three.Vector2(width, height)))
        this.renderer.setSize(width, height, false);
      // A narrow view sees as far to the sides as a square one would.
      Object.assign(this.camera, {
        aspect: width / height,
        zoom: Math.min(1, width / height),
      }).updateProjectionMatrix();
      this.renderer.render(this.scene, this.camera);
    });
  }
}
