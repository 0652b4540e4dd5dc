import { useCallback, useState } from "preact/hooks";

import { sleep } from "../lib/time";
import { type Estimate, withEstimate } from "../result/estimates";
import { about, answer, api, Refusal } from "./client";
import { persist } from "./connection";
import { followJob } from "./follow-job";
import { messageOf, useTask } from "./load";
import { hasEnded, type Job, type JobResult, type Schemas } from "./types";

/** Figures so far cost the sentinel a merge, so they are fetched no more often than this. */
const FIGURES_MILLIS = 800;
const LOOK_MILLIS = 50;

export interface Watched {
  job?: Job;
  result?: JobResult;
  contributions: Schemas["Contribution"][];
  estimates: Estimate[];
  trouble?: string;
}

/** The options of a request for a job's result, or for its figures so far if it failed. */
export function aboutFigures(id: string, link?: string) {
  const { params, headers } = about(id, link);
  return { params: { ...params, query: { even_if_failed: true } }, headers };
}

/** A job as it runs. `link` is a read-only link's secret. */
export function useJob(id: string, link?: string): Watched {
  const [watched, setWatched] = useState<Watched>({ contributions: [], estimates: [] });
  const watch = useCallback(
    async (signal: AbortSignal) => {
      let latest: Job | undefined;
      const change = (changes: Partial<Watched>) =>
        setWatched((before) => ({
          ...before,
          ...changes,
          estimates: withEstimate(before.estimates, changes.result),
        }));
      const onJob = (job: Job) => change({ job: (latest = job), trouble: undefined });
      const onTrouble = (trouble: string) => change({ trouble });
      followJob(id, link, { onJob, onTrouble }, signal).catch((error) => onTrouble(messageOf(error)));

      for (let [shown, dueAt] = [0, 0]; !signal.aborted; await sleep(LOOK_MILLIS, signal)) {
        const job = latest;
        if (job?.status === "failed" && job.progress.done === 0) return;
        if (
          !job?.intent_hash ||
          !(hasEnded(job.status) || (job.progress.done !== shown && performance.now() >= dueAt))
        )
          continue;
        const load = () =>
          Promise.all([
            answer(api.GET("/v1/jobs/{id}/result", aboutFigures(id, link))),
            link ? [] : answer(api.GET("/v1/jobs/{id}/contributions", about(id))),
          ]);
        try {
          const [result, contributions] = await persist(load, signal, onTrouble);
          change({ result, contributions, trouble: undefined });
          if (hasEnded(job.status)) return;
          shown = job.progress.done;
          dueAt = performance.now() + FIGURES_MILLIS;
        } catch (error) {
          // A job that failed under an earlier release has no figures.
          if (signal.aborted || (job.status === "failed" && error instanceof Refusal)) return;
          onTrouble(messageOf(error));
          await sleep(3 * FIGURES_MILLIS, signal);
        }
      }
    },
    [id, link],
  );
  useTask(watch);
  return watched;
}
