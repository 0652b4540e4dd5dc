import type { Replay } from "../engine/desk.worker";
import type { Actor } from "../scene/actor";

export interface Film {
  actors: (Actor & { pose: number[] })[];
  frames: { time: number; poses: number[][] }[];
  /** Why the iteration is invalid, though it could be played. */
  invalid: string | null;
}

/** A body is a die if the intent reads which of its faces is up. */
export function develop({
  lines,
  frames: [first, ...rest],
  invalid,
  intent,
}: Replay & { intent: string }): Film {
  if (!first) throw new Error(`it is invalid: ${invalid ?? lines[0] ?? "it has no frames"}`);
  const { bodies } = JSON.parse(first) as { bodies: (Film["actors"][number] & { name: string })[] };
  const dice = new Set(Array.from(intent.matchAll(/(\w+)\.up_face/g), ([, name]) => name));
  return {
    actors: bodies.map((body, id) => ({ ...body, id, isDie: dice.has(body.name) })),
    frames: rest.map((line) => JSON.parse(line) as Film["frames"][number]),
    invalid,
  };
}

/** Steps differ in length, so a frame is found by its time. It has only the bodies that are not fixed. */
export function posesAt({ actors, frames }: Film, secs: number): Map<number, number[]> {
  const moving = frames.findLast(({ time }) => time <= secs)?.poses.values();
  return new Map(
    actors.map(({ id, kind, pose }) => [id, (kind !== "fixed" && moving?.next().value) || pose]),
  );
}
