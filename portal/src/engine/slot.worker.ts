// Runs chunks in slices, so that between any two it can be cancelled and is seen to be alive.
import { expose } from "comlink";

import init, { Job } from "./built/engine";
import type { Chunk, Outcome, Work } from "./work";

const SLICE_MILLIS = 100;
const GROWTH_MAX = 8;
const JOBS_MAX = 4;

/** With the size of each one's next slice. The latest is last. */
const jobs = new Map<string, { job: Job; slice: number }>();

const slot = {
  async start(module: WebAssembly.Module): Promise<void> {
    await init({ module_or_path: module });
  },

  load({ key, intent, files }: Work): void {
    for (const [old, { job }] of [...jobs].slice(0, 1 - JOBS_MAX)) {
      jobs.delete(old);
      job.free();
    }
    const job = new Job(intent);
    files.forEach((file) => job.provide(file));
    jobs.set(key, { job, slice: job.firstChunkIterations });
  },

  /** False if the job must be loaded first. */
  begin(key: string, chunk: Chunk): boolean {
    jobs.get(key)?.job.begin(JSON.stringify(chunk));
    return jobs.has(key);
  },

  /** Gives how many iterations are done, until there is an outcome. */
  advance(key: string): number | Outcome {
    const loaded = jobs.get(key)!;
    const [before, started] = [loaded.job.done, performance.now()];
    try {
      const report = loaded.job.advance(loaded.slice);
      const done = loaded.job.done - before;
      loaded.slice = Math.min(
        (done * SLICE_MILLIS) / (performance.now() - started),
        Math.max(loaded.slice, done * GROWTH_MAX),
      );
      return report ? { report } : loaded.job.done;
    } catch (error) {
      // Anything but text is a trap, after which this worker cannot be trusted.
      if (typeof error !== "string") throw error;
      return { failure: JSON.parse(error) as Outcome["failure"] };
    }
  },
};

export type SlotWorker = typeof slot;

expose(slot);
