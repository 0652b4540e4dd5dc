// What pages ask of the engine, off their own thread.
import { expose } from "comlink";

import { contentHash, Draft, Job, resultCsv } from "./built/engine";
import { startEngine } from "./module";
import { runJob, type RunUpdate } from "./run-job";
import type { Work } from "./work";

export interface CheckedJob {
  name: string | null;
  /** The body for `POST /v1/jobs`. */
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
}

const ready = startEngine();
let currentRun = new AbortController();

const desk = {
  async check(text: string, overrides: object, files: Map<string, Uint8Array>): Promise<Checked> {
    await ready;
    const draft = new Draft();
    files.forEach((contents, name) => draft.attach(name, contents));
    const checked = JSON.parse(draft.check(text, JSON.stringify(overrides))) as Checked;
    draft.free();
    return checked;
  },

  /** It ends any earlier run. */
  async run(
    work: Omit<Work, "key">,
    metricOrder: string[],
    onUpdate: (update: RunUpdate) => void,
  ): Promise<RunUpdate> {
    currentRun.abort();
    const { signal } = (currentRun = new AbortController());
    return runJob(
      await ready,
      { ...work, key: contentHash(new TextEncoder().encode(work.intent)) },
      metricOrder,
      onUpdate,
      signal,
    );
  },

  cancel(): void {
    currentRun.abort();
  },

  async replay(
    work: Omit<Work, "key">,
    engineVersion: string,
    variant: string,
    iteration: number,
  ): Promise<Replay> {
    await ready;
    const job = new Job(work.intent);
    try {
      if (job.engineVersion !== engineVersion)
        throw new Error(`it ran under ${engineVersion}, and this portal has ${job.engineVersion}`);
      work.files.forEach((file) => job.provide(file));
      return JSON.parse(job.replay(variant, iteration)) as Replay;
    } finally {
      job.free();
    }
  },

  async csv(result: string): Promise<string> {
    await ready;
    return resultCsv(result);
  },
};

export type Desk = typeof desk;

expose(desk);
