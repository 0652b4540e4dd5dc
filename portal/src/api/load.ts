import { useEffect, useState } from "preact/hooks";

import { sleep } from "./time";

export interface Loaded<T> {
  /** The last that came, also while a later try fails. */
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

/** With `everyMillis` it loads again and again, while the page can be seen. */
export function useLoad<T>(load: () => Promise<T>, everyMillis?: number): Loaded<T> {
  const [state, setState] = useState<Omit<Loaded<T>, "reload">>({});
  const [turn, setTurn] = useState(0);
  useEffect(() => {
    const end = new AbortController();
    const attempt = () =>
      load().then(
        (data) => end.signal.aborted || setState({ data }),
        (error) => end.signal.aborted || setState((before) => ({ ...before, error: messageOf(error) })),
      );
    void attempt().then(async () => {
      while (everyMillis && !end.signal.aborted) {
        await sleep(everyMillis, end.signal);
        if (!document.hidden && !end.signal.aborted) await attempt();
      }
    });
    return () => end.abort();
  }, [load, everyMillis, turn]);
  return { ...state, reload: () => setTurn((turn) => turn + 1) };
}

export interface Action {
  run: (work: () => Promise<unknown>) => void;
  isBusy: boolean;
  error?: string;
}

/** For what a button does: one at a time, and with its failure kept for showing. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false });
  const run = (work: () => Promise<unknown>) => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    work().then(
      () => setState({ isBusy: false }),
      (error) => setState({ isBusy: false, error: messageOf(error) }),
    );
  };
  return { ...state, run };
}
