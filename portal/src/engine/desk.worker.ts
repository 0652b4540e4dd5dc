// What pages ask of the engine, off their own thread.
import { expose } from "comlink";

import type { Files } from "../lib/files";
import init, { contentHash, Draft, Job, resultCsv } from "./built/engine";
import type { Workers } from "./pool";
import { runJob, type RunUpdate } from "./run-job";
import type { Work } from "./work";

export interface CheckedJob {
  name: string | null;
  /** The job file for a sentinel, with its spreadsheets written into it. */
  file: string;
  kind: string;
  variants: number;
  iterations: number;
  mayStopEarly: boolean;
  /** Each one's path and hash. */
  artifacts: [string, string][];
  intent: string;
  metricOrder: string[];
}

export interface Mistake {
  message: string;
  from?: number | null;
  to?: number | null;
  line?: number | null;
}

export interface Checked {
  job?: CheckedJob;
  mistake?: Mistake;
}

export interface Replay {
  lines: string[];
  frames: string[];
  /** Why the iteration is invalid. */
  invalid: string | null;
}

/** An input, as the baseline's first iterations draw it. One that is drawn at each step has its first step's draws. */
export interface Drawn {
  name: string;
  /** Null where it could not be drawn. */
  draws: (number | string | null)[];
}

const DRAWS_MAX = 2000;
/** Typing must not wait for a preview. */
const DRAWING_MILLIS = 150;

const runs = new Map<string, AbortController>();
let workers: Workers;

const hashOf = (text: string): string => contentHash(new TextEncoder().encode(text));

function withJob<T>({ intent, files }: Omit<Work, "key">, act: (job: Job) => T): T {
  const job = new Job(intent);
  try {
    files.forEach((file) => job.provide(file));
    return act(job);
  } finally {
    job.free();
  }
}

const desk = {
  async start(module: WebAssembly.Module, slotWorkers: Workers): Promise<void> {
    workers = slotWorkers;
    await init({ module_or_path: module });
  },

  check(text: string, overrides: object, files: Files): Checked {
    const draft = new Draft();
    files.forEach((contents, name) => draft.attach(name, contents));
    const checked = JSON.parse(draft.check(text, JSON.stringify(overrides))) as Checked;
    draft.free();
    return checked;
  },

  /** Leaves out the inputs that are the same each time. */
  draw(work: Omit<Work, "key">): Drawn[] {
    return withJob(work, (job) => {
      const inputs = job.inputNames.map((name): Drawn => ({ name, draws: [] }));
      const end = performance.now() + DRAWING_MILLIS;
      for (let iteration = 0; iteration < DRAWS_MAX && performance.now() < end; iteration++) {
        const row = JSON.parse(job.inputs(iteration)) as (Drawn["draws"] | Drawn["draws"][number])[];
        row.forEach((value, input) =>
          inputs[input]!.draws.push(Array.isArray(value) ? (value[0] ?? null) : value),
        );
      }
      return inputs.filter(
        ({ draws }) =>
          draws.some((draw) => draw === null || draw !== draws[0]) && typeof (draws[0] ?? 0) !== "object",
      );
    });
  },

  async run(
    id: string,
    work: Omit<Work, "key">,
    metricOrder: string[],
    onUpdate: (update: RunUpdate) => void,
  ): Promise<RunUpdate> {
    const cancel = new AbortController();
    runs.set(id, cancel);
    try {
      return await runJob(
        workers,
        { ...work, key: hashOf(work.intent) },
        metricOrder,
        onUpdate,
        cancel.signal,
      );
    } finally {
      runs.delete(id);
    }
  },

  cancel(id: string): void {
    runs.get(id)?.abort();
  },

  replay(work: Omit<Work, "key">, engineVersion: string, variant: string, iteration: number): Replay {
    return withJob(work, (job) => {
      if (job.engineVersion !== engineVersion)
        throw new Error(`it ran under ${engineVersion}, and this portal has ${job.engineVersion}`);
      return JSON.parse(job.replay(variant, iteration)) as Replay;
    });
  },

  hash: (contents: Uint8Array): string => contentHash(contents),

  csv: (result: string): string => resultCsv(result),
};

export type Desk = typeof desk;

expose(desk);
