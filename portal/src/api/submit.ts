// Requests that make a job. Each gives its id.
import { hex, randomBytes } from "../lib/files";
import { SharedStore } from "../lib/store";
import { about, answer, api } from "./client";
import type { Job, Schemas } from "./types";

/** The keys of requests whose answers never came, by what they asked for. Sending one again makes no second job. */
const unanswered = new SharedStore<Record<string, string>>("muster.unanswered", {});

async function once(
  wish: string,
  send: (headers: Record<string, string>) => Promise<{ data?: Job }>,
): Promise<string> {
  const key = unanswered.latest()[wish] ?? hex(randomBytes(16));
  unanswered.set({ ...unanswered.latest(), [wish]: key });
  const { id } = await answer(send({ "Idempotency-Key": key }));
  unanswered.set(
    Object.fromEntries(Object.entries(unanswered.latest()).filter(([, other]) => other !== key)),
  );
  return id;
}

/** `hash` is the submission's own. */
export const submit = (body: Schemas["Submission"], hash: string): Promise<string> =>
  once(hash, (headers) =>
    api.POST("/v1/jobs", {
      body,
      headers: { ...headers, "Content-Type": "application/vnd.muster.submission+json" },
    }),
  );

export const rerun = (id: string, allowsCommands: boolean): Promise<string> =>
  once(id, (headers) =>
    api.POST("/v1/jobs/{id}/rerun", { ...about(id), body: { allow_commands: allowsCommands }, headers }),
  );
