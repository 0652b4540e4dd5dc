import type { Schemas } from "../api/types";
import { contentHash, Job, type Node } from "../engine/built/engine";
import type { Work } from "../engine/work";
import { sleep } from "../lib/time";
import { signedGet } from "./sentinel";
import { cachedFile, cacheFile } from "./storage";

type Claim = Schemas["Claim"];

const RETRY_MILLIS = 1000;

/** The intents and files of claims, fetched once for each job and checked by hash. */
export class Jobs {
  private readonly loading = new Map<string, Promise<Work | null>>();

  constructor(
    private readonly node: Node,
    private readonly signal: AbortSignal,
  ) {}

  /** Null if the claim is not really this node's. A push is never trusted. */
  async load(claim: Claim): Promise<Work | null> {
    const key = `${claim.job_id} ${claim.intent_hash} ${claim.engine_version}`;
    const loading = this.loading.get(key) ?? this.download(claim);
    this.loading.set(key, loading);
    if (!(await loading.catch(() => null))) this.loading.delete(key);
    return loading;
  }

  forget(job: string): void {
    for (const key of this.loading.keys()) if (key.startsWith(job)) this.loading.delete(key);
  }

  private async download({ job_id, intent_hash, engine_version }: Claim): Promise<Work | null> {
    const canonical = await this.fetch(`/v1/jobs/${job_id}/work_context`, intent_hash);
    if (!canonical) return null;
    const work: Work = { key: intent_hash, intent: new TextDecoder().decode(canonical), files: [] };
    const job = new Job(work.intent);
    const { artifacts, engineVersion } = job;
    job.free();
    for (const hash of artifacts) {
      const cached = await cachedFile(hash).catch(() => undefined);
      const file =
        cached && contentHash(cached) === hash
          ? cached
          : await this.fetch(`/v1/jobs/${job_id}/artifacts/${hash}`, hash);
      if (!file) return null;
      // A full disk only costs a download next time.
      if (file !== cached) await cacheFile(hash, file).catch(() => {});
      work.files.push(file);
    }
    return engineVersion === engine_version ? work : null;
  }

  /** Waits out a sentinel that is down. */
  private async fetch(path: string, hash: string): Promise<Uint8Array | null> {
    for (; !this.signal.aborted; await sleep(RETRY_MILLIS, this.signal)) {
      const response = await signedGet(this.node, path, this.signal).catch(() => null);
      if (response?.status === 404) return null;
      const body = response?.ok ? await response.arrayBuffer().catch(() => null) : null;
      if (!body) continue;
      if (contentHash(new Uint8Array(body)) !== hash)
        throw new Error(`${path} does not have the hash ${hash}`);
      return new Uint8Array(body);
    }
    return null;
  }
}
