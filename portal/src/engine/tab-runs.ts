// The jobs that run in this tab. They go on while other pages are looked at, and the browser keeps their results.
import { proxy } from "comlink";

import { messageOf } from "../api/load";
import type { Job } from "../api/types";
import { newId, Shelf } from "../lib/shelf";
import { Store } from "../lib/store";
import { sleep } from "../lib/time";
import { type Estimate, withEstimate } from "../result/estimates";
import { desk } from "./desk";
import type { CheckedJob } from "./desk.worker";
import type { RunUpdate } from "./run-job";
import type { Work } from "./work";

export const KEPT_RUNS_MAX = 20;
/** A result is kept before it is shown, unless the browser's storage takes longer than this. */
const KEEPING_MILLIS = 2000;

export interface TabRun extends Partial<RunUpdate> {
  id: string;
  name: string | null;
  work: Omit<Work, "key">;
  status: Job["status"];
  estimates: Estimate[];
  startedAt: number;
  finishedAt?: number;
}

/** Those of this tab, the newest first. */
export const tabRuns = new Store<TabRun[]>([]);
export const keptRuns = new Shelf<TabRun>("muster-runs", KEPT_RUNS_MAX);

/** Runs that a reload would lose: they are under way, or not yet on the shelf. */
let unkept = 0;

addEventListener("beforeunload", (event) => unkept > 0 && event.preventDefault());

/** Gives its id. */
export function runInTab({ name, intent, metricOrder }: CheckedJob, files: Uint8Array[]): string {
  let run: TabRun = {
    id: newId(),
    name,
    work: { intent, files },
    status: "running",
    estimates: [],
    startedAt: Date.now(),
  };
  const { id, work } = run;
  let isOver = false;
  const show = (next: TabRun) => {
    run = { ...next, estimates: withEstimate(next.estimates, next.result) };
    tabRuns.set(tabRuns.value.map((other) => (other.id === id ? run : other)));
  };
  const end = async (last: Partial<RunUpdate>) => {
    const status = last.failure ? "failed" : last.result?.provisional ? "cancelled" : "completed";
    const ended: TabRun = { ...run, ...last, status, finishedAt: Date.now() };
    isOver = true;
    const keeping = keptRuns.put(id, ended).then(() => (unkept -= 1));
    await Promise.race([keeping, sleep(KEEPING_MILLIS)]);
    show(ended);
  };
  const onUpdate = proxy((update: RunUpdate) => void (isOver || show({ ...run, ...update })));
  unkept += 1;
  tabRuns.set([run, ...tabRuns.value]);
  void desk()
    .then((desk) => desk.run(id, work, metricOrder, onUpdate))
    .then(end, (error) => end({ failure: { message: messageOf(error) } }));
  return id;
}

export async function cancelRun(id: string): Promise<void> {
  await (await desk()).cancel(id);
}

export async function deleteRun(id: string): Promise<void> {
  await keptRuns.remove(id);
  tabRuns.set(tabRuns.value.filter((run) => run.id !== id));
}
