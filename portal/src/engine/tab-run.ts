// The one job that runs in this tab. It goes on while other pages are looked at.
import { proxy } from "comlink";

import type { Job } from "../api/types";
import { messageOf } from "../lib/load";
import { Store } from "../lib/store";
import { type Estimate, withEstimate } from "../result/estimates";
import { desk } from "./desk";
import type { CheckedJob } from "./desk.worker";
import type { RunUpdate } from "./run-job";
import type { Work } from "./work";

export interface TabRun extends Partial<RunUpdate> {
  name: string | null;
  work: Omit<Work, "key">;
  status: Job["status"];
  estimates: Estimate[];
  startedAt: number;
  finishedAt?: number;
}

export const tabRun = new Store<TabRun | null>(null);

export function runInTab({ name, intent, metricOrder }: CheckedJob, files: Uint8Array[]): void {
  const work = { intent, files };
  const change = (changes: Partial<TabRun>) => {
    const run = tabRun.value;
    if (run?.work !== work || run.finishedAt) return;
    tabRun.set({ ...run, ...changes, estimates: withEstimate(run.estimates, changes.result) });
  };
  const end = (last: Partial<RunUpdate>) => {
    const status = last.failure ? "failed" : last.result?.provisional ? "cancelled" : "completed";
    change({ ...last, status, finishedAt: Date.now() });
  };
  tabRun.set({ name, work, status: "running", estimates: [], startedAt: Date.now() });
  desk()
    .run(work, metricOrder, proxy(change))
    .then(end, (error) => end({ failure: { message: messageOf(error) } }));
}
