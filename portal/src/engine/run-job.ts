import type { JobResult, Progress } from "../api/types";
import { Run } from "./built/engine";
import { Pool, type Workers } from "./pool";
import { type Chunk, iterationsOf, type Outcome, type Work } from "./work";

const CHUNK_MILLIS = 200;
const GROWTH_MAX = 8;
const UPDATE_MILLIS = 300;

export interface RunUpdate {
  progress: Progress;
  result: JobResult;
  failure?: Outcome["failure"];
}

/** A whole job on a pool of its own. Gives the last update. */
export async function runJob(
  workers: Workers,
  work: Work,
  metricOrder: string[],
  onUpdate: (update: RunUpdate) => void,
  signal: AbortSignal,
): Promise<RunUpdate> {
  const run = new Run(work.intent, metricOrder);
  const pool = new Pool(workers);
  const running = new Set<Promise<void>>();
  const startedAt = performance.now();
  let size: number | undefined;
  let failure: Outcome["failure"];
  let shownAt = -Infinity;

  const update = (): RunUpdate => {
    const progress = JSON.parse(run.progress()) as Progress;
    const eta_secs = ((performance.now() - startedAt) / 1000) * (progress.planned / progress.done - 1);
    return { progress: { ...progress, eta_secs }, result: JSON.parse(run.result()) as JobResult, failure };
  };
  const runChunk = async (chunk: Chunk) => {
    const started = performance.now();
    const outcome = await pool.run({ work, chunk, signal });
    failure ??= outcome.failure;
    if (outcome.report) run.take(outcome.report);
    size = iterationsOf(chunk) * Math.min(GROWTH_MAX, CHUNK_MILLIS / (performance.now() - started));
  };

  while (!run.isOver && !failure && !signal.aborted) {
    for (let chunk; running.size < navigator.hardwareConcurrency && (chunk = run.carve(size));) {
      const task = runChunk(JSON.parse(chunk) as Chunk).finally(() => running.delete(task));
      running.add(task);
    }
    await Promise.race(running);
    if (performance.now() - shownAt > UPDATE_MILLIS) {
      onUpdate(update());
      shownAt = performance.now();
    }
  }
  pool.close();
  const excess = run.failure();
  if (excess) failure ??= JSON.parse(excess) as Outcome["failure"];
  const last = update();
  run.free();
  return last;
}
