// What the camera should take in.
import { Box3, Sphere, Vector3 } from "three";

/** A body this many times farther from the middle than most is a stray. */
const STRAY_FACTOR = 4;
const MOST = 0.75;

export interface Cast {
  moving: Box3[];
  fixed: Box3[];
  /** The point of each plane that is nearest to the one given. */
  groundAt: (point: Vector3) => Vector3[];
}

const unionOf = (boxes: Box3[]): Box3 => boxes.reduce((all, box) => all.union(box), new Box3());
const centreOf = (box: Box3): Vector3 => box.getCenter(new Vector3());

/** All that moves, and of the scenery and the ground what lies within `reach` of that. */
export function around({ moving, fixed, groundAt }: Cast, reach: number): Sphere {
  const subject = unionOf(moving.length > 0 ? moving : fixed);
  if (subject.isEmpty()) return new Sphere(new Vector3(0, 1, 0), 2);
  const near = subject.clone().expandByScalar(reach);
  const scenery = unionOf(fixed).intersect(near);
  // Ground that falls out of reach leaves the view gradually.
  const ground = groundAt(centreOf(subject))
    .filter((point) => near.distanceToPoint(point) <= reach)
    .map((point) => near.clampPoint(point, point));
  ground.forEach((point) => subject.expandByPoint(point));
  return subject.union(scenery).getBoundingSphere(new Sphere());
}

/** Without the few bodies that have strayed more than `reach` from the rest. */
export function withoutStrays(cast: Cast, reach: number): Cast {
  const centres = [...cast.moving, ...cast.fixed].map(centreOf);
  if (centres.length === 0) return cast;
  // Of two in the middle, the one nearer the origin has not rolled away.
  const middleOf = (axis: number) => {
    const sorted = centres.map((centre) => centre.getComponent(axis)).sort((a, b) => a - b);
    const [low = 0, high = 0] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
    return Math.abs(low) <= Math.abs(high) ? low : high;
  };
  const middle = new Vector3(middleOf(0), middleOf(1), middleOf(2));
  const distances = centres.map((centre) => centre.distanceTo(middle)).sort((a, b) => a - b);
  const limit = Math.max(reach, STRAY_FACTOR * distances[Math.floor(MOST * (distances.length - 1))]!);
  return { ...cast, moving: cast.moving.filter((box) => box.distanceToPoint(middle) <= limit) };
}
