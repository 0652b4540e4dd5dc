// What pages load, and what their buttons do.
import { useEffect, useState } from "preact/hooks";

import { useStore } from "../lib/store";
import { sleep } from "../lib/time";
import { outage, Passing, persist } from "./connection";

export interface Loaded<T> {
  /** The last that this `load` gave, also while a later try fails. */
  data?: T;
  error?: string;
  reload: () => void;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `work` until the component goes or `work` changes. Give it a function from `useCallback`. */
export function useTask(work: (signal: AbortSignal) => Promise<void>): void {
  useEffect(() => {
    const end = new AbortController();
    void work(end.signal);
    return () => end.abort();
  }, [work]);
}

/** It waits out an outage. With `everyMillis` it loads again and again, while the page can be seen. */
export function useLoad<T>(load: () => Promise<T>, everyMillis?: number): Loaded<T> {
  const [state, setState] = useState<Omit<Loaded<T>, "reload"> & { of?: typeof load }>({});
  const [turn, setTurn] = useState(0);
  useEffect(() => {
    const end = new AbortController();
    const { signal } = end;
    const fail = (error: string) =>
      signal.aborted ||
      setState(({ of, data }) => ({ of: load, data: of === load ? data : undefined, error }));
    const attempt = () =>
      persist(load, signal, fail).then(
        (data) => signal.aborted || setState({ of: load, data }),
        (error) => fail(messageOf(error)),
      );
    void attempt().then(async () => {
      while (everyMillis && !signal.aborted) {
        await sleep(everyMillis, signal);
        if (!document.hidden && !signal.aborted) await attempt();
      }
    });
    return () => end.abort();
  }, [load, everyMillis, turn]);
  const { data, error } = state.of === load ? state : {};
  return { data, error, reload: () => setTurn((turn) => turn + 1) };
}

export interface Action {
  /** Unless the last is still under way. */
  run: (work: () => Promise<unknown>) => void;
  /** Shows the outcome of what is under way already, for clicks that come faster than answers. */
  follow: (work: Promise<unknown>) => void;
  isBusy: boolean;
  error?: string;
}

/** For what a button does, with its failure kept for showing. */
export function useAction(): Action {
  const [state, setState] = useState<{ isBusy: boolean; failure?: unknown }>({ isBusy: false });
  const isAway = useStore(outage) !== undefined;
  const follow = (work: Promise<unknown>) =>
    void work.then(
      () => setState({ isBusy: false }),
      (failure: unknown) => setState({ isBusy: false, failure }),
    );
  const run = (work: () => Promise<unknown>) => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    follow(work());
  };
  return { run, follow, isBusy: state.isBusy, error: explain(state.failure, isAway) };
}

function explain(failure: unknown, isAway: boolean): string | undefined {
  if (failure === undefined) return;
  if (!(failure instanceof Passing && failure.isOutage)) return messageOf(failure);
  return `That got no answer, and may not have been done. ${isAway ? "Try again when the sentinel is back." : "The sentinel is back, so try again."}`;
}
