import type { Schemas, Shape } from "../api/types";

/** A body, as far as it is drawn. */
export interface Actor {
  id: number;
  shape: Shape;
  kind: Schemas["BodyKind"];
  sensor?: boolean;
  /** A cuboid with pips. */
  isDie?: boolean;
}

/** Each is a position and a rotation, by id. */
export type Poses = Map<number, ArrayLike<number>>;
