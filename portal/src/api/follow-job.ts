import { readEvents } from "../lib/events";
import { messageOf } from "../lib/load";
import { sleep } from "../lib/time";
import { about, answer, api, Refusal } from "./client";
import { hasEnded, type Job } from "./types";

const RETRY_MILLIS = 1000;
/** For what is not pushed: all of a job that is read by its link, and why any job waits. */
const POLL_MILLIS = 2000;

export interface Follower {
  onJob: (job: Job) => void;
  onTrouble: (message: string) => void;
}

/** Until the job ends. Each connection starts from the job as it stands, so nothing is missed between two. */
export async function followJob(
  id: string,
  link: string | undefined,
  follower: Follower,
  signal: AbortSignal,
): Promise<void> {
  let latest: Job | undefined;
  const ended = new AbortController();
  const until = AbortSignal.any([signal, ended.signal]);
  const show = (job: Job) => {
    if (until.aborted) return;
    follower.onJob((latest = job));
    if (hasEnded(job.status)) ended.abort();
  };
  const refresh = async () => show(await answer(api.GET("/v1/jobs/{id}", about(id, link))));
  const poll = async () => {
    for (await sleep(POLL_MILLIS, until); !until.aborted; await sleep(POLL_MILLIS, until)) await refresh();
  };

  while (!until.aborted) {
    try {
      await refresh();
      if (until.aborted || link) {
        await poll();
      } else if ((await answer(api.GET("/v1/deployment"))).beacon === "centrifugo") {
        const onUpdate = (update?: Partial<Job>) => {
          if (latest && update?.status === latest.status) show({ ...latest, ...update });
          else refresh().catch(() => {});
        };
        const unsubscribe = await subscribe(id, onUpdate);
        await poll().finally(unsubscribe);
      } else {
        const { response } = await api.GET("/v1/jobs/{id}/events", {
          ...about(id),
          parseAs: "stream",
          signal: until,
        });
        await readEvents(response, (data) => show(JSON.parse(data) as Job));
      }
    } catch (error) {
      if (!until.aborted)
        follower.onTrouble(error instanceof TypeError ? "cannot reach the sentinel" : messageOf(error));
      if (error instanceof Refusal) return;
    }
    await sleep(RETRY_MILLIS, until);
  }
}

/** Calls back with no update after each subscription, since Centrifugo keeps no history. Gives its end. */
async function subscribe(id: string, onUpdate: (update?: Partial<Job>) => void): Promise<() => void> {
  const tokens = () => answer(api.GET("/v1/jobs/{id}/beacon", about(id)));
  const [{ Centrifuge }, first] = await Promise.all([import("centrifuge"), tokens()]);
  const client = new Centrifuge(first.url, {
    token: first.connection_token,
    getToken: async () => (await tokens()).connection_token,
  });
  client
    .newSubscription(first.channel, {
      token: first.subscription_token,
      getToken: async () => (await tokens()).subscription_token,
    })
    .on("subscribed", () => onUpdate())
    .on("publication", ({ data }) => onUpdate(data as Partial<Job>))
    .subscribe();
  client.connect();
  return () => client.disconnect();
}
