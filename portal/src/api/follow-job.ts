import { Centrifuge } from "centrifuge";

import { readEvents } from "../lib/events";
import { aborted, sleep } from "../lib/time";
import { about, answer, api } from "./client";
import { beforeRetry, persist, untilOutage } from "./connection";
import { hasEnded, type Job } from "./types";

/** For what is not pushed: all of a job that is read by its link, why any job waits, and what a dead stream misses. */
const POLL_MILLIS = 2000;

export interface Follower {
  onJob: (job: Job) => void;
  onTrouble: (message: string) => void;
}

/** Until the job ends. It throws if the job is refused. */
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
  const onUpdate = (update?: Partial<Job>) => {
    if (latest && update?.status === latest.status) show({ ...latest, ...update });
    else refresh().catch(() => {});
  };
  const listen = async () => {
    const { beacon } = await answer(api.GET("/v1/deployment"));
    if (beacon === "centrifugo") return subscribe(id, onUpdate, AbortSignal.any([until, untilOutage()]));
    const { response } = await api.GET("/v1/jobs/{id}/events", {
      ...about(id),
      parseAs: "stream",
      signal: until,
    });
    await readEvents(response, (data) => show(JSON.parse(data) as Job));
  };
  const keepListening = async () => {
    for (; !until.aborted; await beforeRetry(until)) await listen().catch(() => {});
  };
  const poll = () => persist(refresh, until, follower.onTrouble);

  try {
    await poll();
    if (!link) void keepListening();
    for (await sleep(POLL_MILLIS, until); !until.aborted; await sleep(POLL_MILLIS, until)) await poll();
  } catch (error) {
    if (!until.aborted) throw error;
  } finally {
    ended.abort();
  }
}

/** Calls back with no update after each subscription, since Centrifugo keeps no history. */
async function subscribe(
  id: string,
  onUpdate: (update?: Partial<Job>) => void,
  signal: AbortSignal,
): Promise<void> {
  const tokens = () => answer(api.GET("/v1/jobs/{id}/beacon", about(id)));
  const first = await tokens();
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
  await aborted(signal);
  client.disconnect();
}
