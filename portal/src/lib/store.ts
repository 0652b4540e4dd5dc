import { useEffect, useState } from "preact/hooks";

/** State that outlives a page. */
export class Store<T> {
  readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value;
    this.listeners.forEach((listener) => listener(value));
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

/** It is kept in the browser too, where that is allowed. */
export function keptStore<T>(key: string, initial: T): Store<T> {
  const store = new Store(initial);
  try {
    store.value = (JSON.parse(localStorage.getItem(key) ?? "null") as T | null) ?? initial;
  } catch {
    // Storage is blocked, or holds something else.
  }
  store.listeners.add((value) => {
    try {
      localStorage.setItem(key, JSON.stringify(value));
    } catch {
      // It then lasts as long as the tab.
    }
  });
  return store;
}
