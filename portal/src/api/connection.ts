// The one way in which all pages notice that the sentinel is away, and go on when it is back.
import { Store } from "../lib/store";
import { sleep } from "../lib/time";

const ASK_MILLIS = 2000;
/** A sentinel that takes longer is as good as frozen. */
const ANSWER_MILLIS = 5000;
const RETRY_MILLIS = 1000;
const UNREACHABLE = "cannot reach the sentinel";

/** A failure that asking again may mend. */
export class Passing extends Error {
  /** The page's banner tells of it, so nothing else has to. */
  readonly isOutage = outage.value !== undefined;
}

/** Why the sentinel is of no use just now, if it is not. */
export const outage = new Store<string | undefined>(undefined);

let line = new AbortController();
let asking: Promise<void> | undefined;

/** Aborts when the sentinel is next found away, since a frozen one ends no request and no stream by itself. */
export const untilOutage = (): AbortSignal => line.signal;

/** For a request that failed for no reason of its own. It first finds out whether all of them would. */
export async function passing(message = UNREACHABLE): Promise<Passing> {
  if (!outage.value) await ask();
  return new Passing(message);
}

/** Tries until it works, fails for good, or the signal aborts. `onTrouble` hears of failures that are no outage. */
export async function persist<T>(
  work: () => Promise<T>,
  signal?: AbortSignal,
  onTrouble?: (message: string) => void,
): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Passing) || signal?.aborted) throw error;
      if (!error.isOutage) onTrouble?.(error.message);
    }
    await beforeRetry(signal);
    signal?.throwIfAborted();
  }
}

/** Waits a moment, and for the end of any outage. */
export async function beforeRetry(signal?: AbortSignal): Promise<void> {
  if (!outage.value) await sleep(RETRY_MILLIS, signal);
  await outage.until((why) => why === undefined, signal);
}

export async function watchConnection(): Promise<never> {
  for (;;) {
    await sleep(outage.value ? RETRY_MILLIS : ASK_MILLIS);
    if (!document.hidden || outage.value) await ask();
  }
}

function ask(): Promise<void> {
  return (asking ??= whyAway().then((why) => {
    asking = undefined;
    if (why !== outage.value) outage.set(why);
    if (!why) return;
    line.abort();
    line = new AbortController();
  }));
}

async function whyAway(): Promise<string | undefined> {
  const signal = AbortSignal.timeout(ANSWER_MILLIS);
  try {
    const response = await fetch("/v1/deployment", { signal, cache: "no-store" });
    await response.arrayBuffer();
    return response.status >= 500 ? `the sentinel cannot serve (status ${response.status})` : undefined;
  } catch {
    return signal.aborted ? "the sentinel does not answer" : UNREACHABLE;
  }
}
