import * as three from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import type { Actor, Poses } from "./actor";
import { around, type Cast, withoutStrays } from "./framing";
import { vector } from "./geometry";
import { Ground } from "./ground";
import { Troupe } from "./troupe";

export interface Hit {
  /** None where the ray meets a plane, or nothing. */
  actor?: Actor;
  point: number[];
  direction: number[];
}

/** A scene with more bodies than this has no shadows. */
const SHADOWED_MAX = 2000;
/** From the middle of what is framed to the camera, in its radii. */
const DISTANCE = 3.1;
const FROM = [0.3, 0.42, 1];
/** A world's view is never tighter than this. */
const WORLD_RADIUS = 6;

/** Draws bodies, and only when something has changed. */
export class Stage {
  private readonly renderer: three.WebGLRenderer;
  private readonly scene = new three.Scene();
  private readonly camera = new three.PerspectiveCamera(40);
  private readonly controls: OrbitControls;
  private readonly sun = new three.DirectionalLight(0xffffff, 1.8);
  private readonly resizes: ResizeObserver;
  private troupes: Troupe[] = [];
  private grounds = new Map<number, Ground>();
  private framed = new three.Sphere(new three.Vector3(), 1);
  /** While it keeps the bodies in sight: the radius of the scene as it started. */
  private followed?: number;
  private request = 0;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new three.WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.shadowMap.enabled = true;
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", () => this.redraw());
    this.controls.listenToKeyEvents(canvas);
    this.sun.shadow.mapSize.set(1024, 1024);
    this.scene.add(this.sun, this.sun.target, new three.HemisphereLight(0xffffff, 0x666a78, 1.7));
    this.resizes = new ResizeObserver(() => this.redraw());
    this.resizes.observe(canvas);
    this.fit();
  }

  setActors(actors: Actor[]): void {
    this.clear();
    for (const { id, shape } of actors)
      if ("plane" in shape) this.grounds.set(id, new Ground(shape.plane.normal ?? [0, 1, 0]));
    const groups = Map.groupBy(
      actors.filter(({ id }) => !this.grounds.has(id)),
      ({ shape, kind, sensor, isDie }) => JSON.stringify([shape, kind, sensor, isDie]),
    );
    this.troupes = [...groups.values()].map((members) => {
      const { shape, sensor, kind, isDie } = members[0]!;
      // In a scene of a few bodies, one may well be inside another.
      const mayHide =
        actors.length <= 6 && "cuboid" in shape && groups.size > 1 && kind !== "fixed" && !isDie;
      return new Troupe(members, sensor === true || mayHide);
    });
    this.troupes.forEach(({ mesh }) => this.scene.add(mesh));
    this.grounds.forEach(({ group }) => this.scene.add(group));
    this.sun.castShadow = actors.length <= SHADOWED_MAX;
    this.redraw();
  }

  /** An actor without one is left out. */
  setPoses(poses: Poses): void {
    this.troupes.forEach((troupe) => troupe.setPoses(poses));
    for (const [id, ground] of this.grounds) {
      ground.group.visible = poses.has(id);
      if (poses.has(id)) ground.setPose(poses.get(id)!);
    }
    if (this.followed) this.glide(this.subject());
    this.redraw();
  }

  /** From now on it keeps all that moves in sight, and comes no closer than the scene needs as it is now. */
  follow(): void {
    const cast = this.cast();
    const size = around({ ...cast, groundAt: () => [] }, Infinity).radius;
    // A body that starts high above the ground would be a speck.
    this.followed = Math.max(
      2 * around({ ...cast, fixed: [], groundAt: () => [] }, 0).radius,
      around(cast, 16 * size).radius,
    );
    this.fit();
  }

  /** Undoes all turning, moving and zooming. */
  fit(): void {
    this.framed = this.subject();
    this.controls.target.copy(this.framed.center);
    this.camera.position
      .copy(this.framed.center)
      .addScaledVector(vector(FROM).normalize(), DISTANCE * this.framed.radius);
    this.controls.update();
    this.redraw();
  }

  /** Above 1 it comes closer. */
  zoom(factor: number): void {
    this.camera.position.lerp(this.controls.target, 1 - 1 / factor);
    this.controls.update();
  }

  pick({ offsetX, offsetY }: MouseEvent): Hit | undefined {
    const caster = new three.Raycaster();
    const { clientWidth, clientHeight } = this.canvas;
    caster.setFromCamera(
      new three.Vector2((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight),
      this.camera,
    );
    const { ray } = caster;
    const [hit] = caster.intersectObjects(this.troupes.map(({ mesh }) => mesh));
    const actor = this.troupes.find(({ mesh }) => mesh === hit?.object)?.shown[hit?.instanceId ?? -1];
    const level = new three.Plane(new three.Vector3(0, 1, 0), -this.controls.target.y);
    const planes = this.planes();
    const [onPlane] = (planes.length > 0 ? planes : [level])
      .flatMap((plane) => ray.intersectPlane(plane, new three.Vector3()) ?? [])
      .sort((a, b) => a.distanceTo(ray.origin) - b.distanceTo(ray.origin));
    const point = hit?.point ?? onPlane;
    return point && { actor, point: point.toArray(), direction: ray.direction.toArray() };
  }

  /** The point that is looked at. */
  get middle(): number[] {
    return this.controls.target.toArray();
  }

  dispose(): void {
    cancelAnimationFrame(this.request);
    // Nothing is drawn from now on.
    this.request = -1;
    this.clear();
    this.resizes.disconnect();
    this.controls.dispose();
    this.renderer.dispose();
  }

  private planes(): three.Plane[] {
    return [...this.grounds.values()].filter(({ group }) => group.visible).map(({ plane }) => plane);
  }

  private cast(): Cast {
    const boxesOf = (isFixed: boolean) =>
      this.troupes.filter((troupe) => troupe.isFixed === isFixed).flatMap(({ boxes }) => boxes);
    const groundAt = (point: three.Vector3) =>
      this.planes().map((plane) => plane.projectPoint(point, new three.Vector3()));
    return { moving: boxesOf(false), fixed: boxesOf(true), groundAt };
  }

  private subject(): three.Sphere {
    const least = this.followed ?? WORLD_RADIUS;
    const cast = this.followed ? this.cast() : withoutStrays(this.cast(), 3 * least);
    const sphere = around(cast, (this.followed ? 2 : 4) * least);
    sphere.radius = Math.max(sphere.radius, least);
    return sphere;
  }

  /** Keeps however the viewer has turned, moved and zoomed. */
  private glide(next: three.Sphere): void {
    const carry = (point: three.Vector3) =>
      point
        .sub(this.framed.center)
        .multiplyScalar(next.radius / this.framed.radius)
        .add(next.center);
    [this.camera.position, this.controls.target].forEach(carry);
    this.framed = next;
  }

  private clear(): void {
    [...this.troupes.splice(0), ...this.grounds.values()].forEach((part) => part.dispose());
    this.grounds.clear();
  }

  private redraw(): void {
    this.request ||= requestAnimationFrame(() => {
      this.request = 0;
      const { clientWidth: width, clientHeight: height } = this.canvas;
      if (!this.renderer.getSize(new three.Vector2()).equals(new three.Vector2(width, height)))
        this.renderer.setSize(width, height, false);
      const { target } = this.controls;
      const radius = this.camera.position.distanceTo(target) / DISTANCE;
      this.grounds.forEach((ground) => ground.spreadAround(target, radius));
      this.light(target, radius);
      // A narrow view sees as far to the sides as a square one would.
      const lens = {
        aspect: width / height,
        zoom: Math.min(1, width / height),
        near: radius / 50,
        far: radius * 200,
      };
      Object.assign(this.camera, lens).updateProjectionMatrix();
      this.renderer.render(this.scene, this.camera);
    });
  }

  private light(target: three.Vector3, radius: number): void {
    const reach = 2 * radius;
    this.sun.target.position.copy(target);
    this.sun.position.copy(target).addScaledVector(vector([0.8, 3, 1.2]), radius);
    const box = {
      left: -reach,
      right: reach,
      top: reach,
      bottom: -reach,
      near: radius / 50,
      far: 9 * radius,
    };
    Object.assign(this.sun.shadow.camera, box).updateProjectionMatrix();
  }
}
