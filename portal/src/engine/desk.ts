import { type Remote, wrap } from "comlink";

import type { Desk } from "./desk.worker";

let remote: Remote<Desk> | undefined;

/** The engine is megabytes, so it is fetched when a page first needs it. */
export function desk(): Remote<Desk> {
  return (remote ??= wrap(new Worker(new URL("./desk.worker.ts", import.meta.url), { type: "module" })));
}
