import { useEffect, useState } from "preact/hooks";

/** State that outlives a page. */
export class Store<T> {
  readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value;
    this.listeners.forEach((listener) => listener(value));
  }

  /** Ends early, and quietly, when the signal aborts. */
  until(holds: (value: T) => boolean, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const look = () => {
        if (!holds(this.value) && !signal?.aborted) return;
        this.listeners.delete(look);
        signal?.removeEventListener("abort", look);
        resolve();
      };
      this.listeners.add(look);
      signal?.addEventListener("abort", look);
      look();
    });
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, show] = useState(store.value);
  useEffect(() => {
    store.listeners.add(show);
    show(store.value);
    return () => void store.listeners.delete(show);
  }, [store]);
  return store.value;
}

/** It is kept in the browser too, where that is allowed. `sessionStorage` keeps it for this tab alone. */
export function keptStore<T>(
  key: string,
  initial: T,
  place: "localStorage" | "sessionStorage" = "localStorage",
): Store<T> {
  const store = new Store(initial);
  try {
    store.value = (JSON.parse(window[place].getItem(key) ?? "null") as T | null) ?? initial;
  } catch {
    // Storage is blocked, or holds something else.
  }
  store.listeners.add((value) => {
    try {
      window[place].setItem(key, JSON.stringify(value));
    } catch {
      // It then lasts as long as the tab.
    }
  });
  return store;
}

/** A kept store with one value for all of the browser's tabs. */
export class SharedStore<T> extends Store<T> {
  /** What this tab last read or wrote. */
  private text: string | null = null;

  constructor(
    private readonly key: string,
    private readonly initial: T,
  ) {
    super(initial);
    this.latest();
    // A tab that comes back from the browser's history has missed the events.
    for (const event of ["storage", "pageshow"]) addEventListener(event, () => this.latest());
  }

  /** Also when word of another tab's change has yet to arrive. */
  latest(): T {
    try {
      const text = localStorage.getItem(this.key);
      if (text !== this.text) {
        this.text = text;
        super.set((JSON.parse(text ?? "null") as T | null) ?? this.initial);
      }
    } catch {
      // Storage is blocked, or holds something else.
    }
    return this.value;
  }

  override set(value: T): void {
    try {
      const text = JSON.stringify(value);
      localStorage.setItem(this.key, text);
      this.text = text;
    } catch {
      // It then lasts as long as the tab.
    }
    super.set(value);
  }
}
