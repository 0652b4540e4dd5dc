import { useCallback, useEffect, useState } from "preact/hooks";

import { useLoad } from "../api/load";
import type { JobResult, Variant } from "../api/types";
import type { Replay } from "../engine/desk.worker";
import { count, printable } from "../lib/format";
import { headlineMetric } from "../result/objective";
import type { Stage } from "../scene/stage";
import { Viewport } from "../scene/viewport";
import { Card, Notice } from "../ui/basics";
import { develop, posesAt } from "./film";

interface Props {
  replay: (iteration: number) => Promise<Replay & { intent: string }>;
  result: JobResult;
  variant: Variant;
}

/** A result may name iterations that lie beyond its count, as a finalist's fresh ones may. */
function hasRun(variant: Variant, iteration: number): boolean {
  const named = [
    ...Object.values(variant.metrics).flatMap(({ min_iteration, max_iteration }) => [
      min_iteration,
      max_iteration,
    ]),
    ...variant.invalid_iterations,
  ];
  return (
    named.includes(iteration) ||
    (Number.isInteger(iteration) && iteration >= 0 && iteration < variant.iterations)
  );
}

export function SceneReplay({ replay, result, variant }: Props) {
  const [typed, setTyped] = useState("0");
  const [secs, setSecs] = useState(0);
  const [stage, setStage] = useState<Stage>();
  const [isPlaying, setPlaying] = useState(false);
  const iteration = typed === "" ? NaN : Number(typed);
  const refusal = hasRun(variant, iteration)
    ? undefined
    : `the job ran iterations 0 to ${count(variant.iterations - 1)}`;
  const { data: film, error } = useLoad(
    useCallback(async () => {
      if (refusal) throw new Error(refusal);
      return develop(await replay(iteration));
    }, [replay, iteration, refusal]),
  );
  const end = film?.frames.at(-1)?.time ?? 0;

  useEffect(() => {
    stage?.setActors(film?.actors ?? []);
    setSecs(0);
    setPlaying(film !== undefined && !matchMedia("(prefers-reduced-motion)").matches);
    if (!film) return;
    stage?.setPoses(posesAt(film, 0));
    stage?.follow();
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
  const metric = headlineMetric(result);
  const { min_iteration, max_iteration } = variant.metrics[metric] ?? {};
  const named = [
    { label: `Lowest ${metric}`, iteration: min_iteration },
    { label: "Highest", iteration: max_iteration },
    { label: "The first invalid", iteration: variant.invalid_iterations[0] },
  ];
  const choices = (
    <>
      {named.map(
        ({ label, iteration }) =>
          iteration != null && (
            <button key={label} class="wrapping" onClick={() => setTyped(String(iteration))}>
              {label}
            </button>
          ),
      )}
      <label class="row tight">
        Iteration
        <input
          type="number"
          class="short"
          min={0}
          aria-invalid={refusal !== undefined}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </label>
    </>
  );
  return (
    <Card
      title="Replay"
      note={error ? undefined : "Played again in this tab, to the same bits"}
      actions={choices}
    >
      {error && <Notice>{`There is nothing to play: ${printable(error)}.`}</Notice>}
      {film?.invalid && <Notice>{`This iteration is invalid: ${printable(film.invalid)}.`}</Notice>}
      <Viewport label={film ? `The scene in iteration ${iteration}` : "An empty scene"} onStage={setStage} />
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
