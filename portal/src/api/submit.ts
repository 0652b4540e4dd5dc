import type { CheckedJob } from "../engine/desk.worker";
import { type Files, hex, randomBytes } from "../lib/files";
import { SharedStore } from "../lib/store";
import { answer, api } from "./client";

/** The keys of submissions whose answers never came, by their files' hashes. Sending one again makes no second job. */
const unanswered = new SharedStore<Record<string, string>>("muster.unanswered", {});

const raw = (type: string, headers = {}) => ({
  bodySerializer: (body: unknown) => body,
  headers: { "Content-Type": type, ...headers },
});

/** Gives the job's id. */
export async function submit(job: CheckedJob, files: Files): Promise<string> {
  for (const [path, hash] of job.artifacts) {
    const file = files.get(path.slice(path.lastIndexOf("/") + 1));
    if (!file) continue;
    await api.PUT("/v1/artifacts/{hash}", {
      params: { path: { hash } },
      body: file as never,
      ...raw("application/octet-stream"),
    });
  }
  const key = unanswered.latest()[job.fileHash] ?? hex(randomBytes(16));
  unanswered.set({ ...unanswered.latest(), [job.fileHash]: key });
  const { id } = await answer(
    api.POST("/v1/jobs", { body: job.file, ...raw("application/json", { "Idempotency-Key": key }) }),
  );
  unanswered.set(
    Object.fromEntries(Object.entries(unanswered.latest()).filter(([, other]) => other !== key)),
  );
  return id;
}
