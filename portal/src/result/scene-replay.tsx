import { useCallback, useEffect, useState } from "preact/hooks";

import type { Variant } from "../api/types";
import type { Replay } from "../engine/desk.worker";
import { useLoad } from "../lib/load";
import type { Actor, Stage } from "../scene/stage";
import { Viewport } from "../scene/viewport";
import { Card, Notice } from "../ui/basics";

interface Film {
  actors: (Actor & { pose: number[] })[];
  frames: { time: number; poses: number[][] }[];
}

function develop({ lines, frames: [first, ...rest] }: Replay): Film {
  if (!first) throw new Error(lines[0] ?? "it has no frames");
  const { bodies } = JSON.parse(first) as { bodies: Film["actors"] };
  return {
    actors: bodies.map((body, id) => ({ ...body, id })),
    frames: rest.map((line) => JSON.parse(line) as Film["frames"][number]),
  };
}

/** Steps differ in length, so a frame is found by its time. It has only the bodies that are not fixed. */
function posesAt({ actors, frames }: Film, secs: number): Map<number, number[]> {
  const moving = frames.findLast(({ time }) => time <= secs)?.poses.values();
  return new Map(
    actors.map(({ id, kind, pose }) => [id, (kind !== "fixed" && moving?.next().value) || pose]),
  );
}

export function SceneReplay({
  replay,
  metric,
  variant,
}: {
  replay: (iteration: number) => Promise<Replay>;
  metric: string;
  variant: Variant;
}) {
  const [iteration, setIteration] = useState(0);
  const [secs, setSecs] = useState(0);
  const [stage, setStage] = useState<Stage>();
  const [isPlaying, setPlaying] = useState(false);
  const { data: film, error } = useLoad(
    useCallback(async () => develop(await replay(iteration)), [replay, iteration]),
  );
  const end = film?.frames.at(-1)?.time ?? 0;

  useEffect(() => {
    if (!film || !stage) return;
    stage.setActors(film.actors);
    stage.setPoses(posesAt(film, 0));
    stage.aim({ follows: true });
    setSecs(0);
    setPlaying(!matchMedia("(prefers-reduced-motion)").matches);
  }, [film, stage]);
  useEffect(() => film && stage?.setPoses(posesAt(film, secs)), [film, stage, secs]);
  useEffect(() => {
    if (!film || !isPlaying) return;
    let before = performance.now();
    let request = requestAnimationFrame(function advance(now) {
      const elapsed = Math.max(0, now - before) / 1000;
      before = now;
      setSecs((secs) => Math.min(secs + elapsed, end));
      request = requestAnimationFrame(advance);
    });
    return () => cancelAnimationFrame(request);
  }, [film, isPlaying, end]);
  useEffect(() => void (secs >= end && end > 0 && setPlaying(false)), [secs, end]);

  const toggle = () => {
    if (secs >= end) setSecs(0);
    setPlaying(!isPlaying);
  };
  const { min_iteration, max_iteration } = variant.metrics[metric] ?? {};
  const choices = (
    <>
      {min_iteration != null && <button onClick={() => setIteration(min_iteration)}>Lowest {metric}</button>}
      {max_iteration != null && <button onClick={() => setIteration(max_iteration)}>Highest</button>}
      <label class="row tight">
        Iteration
        <input
          type="number"
          class="short"
          min={0}
          value={iteration}
          onChange={(event) => setIteration(Math.max(0, Math.floor(event.currentTarget.valueAsNumber || 0)))}
        />
      </label>
    </>
  );
  return (
    <Card
      title="Replay"
      note="Played again in this tab, to the same bits. Drag to look around."
      actions={choices}
    >
      {error && <Notice>This iteration cannot be shown: {error}</Notice>}
      <Viewport label={`The scene in iteration ${iteration}`} onStage={setStage} />
      <div class="row player">
        <button onClick={toggle} disabled={!film}>
          {isPlaying ? "Pause" : "Play"}
        </button>
        <input
          type="range"
          aria-label="Time"
          max={end}
          step="any"
          value={secs}
          onInput={(event) => setSecs(event.currentTarget.valueAsNumber)}
        />
        <span class="muted">{secs.toFixed(2)} s</span>
      </div>
    </Card>
  );
}
