import { createStore, del, get, keys, set, type UseStore, values } from "idb-keyval";

import { hex, randomBytes } from "./files";
import { Store } from "./store";

/** The browser has refused to keep something, because its storage is full or blocked. */
export const hasFailedToKeep = new Store(false);

/** Later ones sort later. */
export const newId = (): string => `${Date.now().toString(36)}-${hex(randomBytes(4))}`;

/** Things that the browser keeps for all its tabs, by id. */
export class Shelf<T> {
  private readonly store: UseStore;

  /** Beyond `most` things, the oldest make room. */
  constructor(
    name: string,
    private readonly most: number,
  ) {
    this.store = createStore(name, "kept");
  }

  async put(id: string, thing: T): Promise<void> {
    try {
      await set(id, thing, this.store);
      for (const old of (await keys<string>(this.store)).slice(0, -this.most)) await del(old, this.store);
    } catch {
      hasFailedToKeep.set(true);
    }
  }

  get(id: string): Promise<T | undefined> {
    return this.orNothing(() => get<T>(id, this.store));
  }

  /** The newest first. */
  async all(): Promise<T[]> {
    return (await this.orNothing(() => values<T>(this.store)))?.reverse() ?? [];
  }

  async remove(id: string): Promise<void> {
    await this.orNothing(() => del(id, this.store));
  }

  private async orNothing<Found>(read: () => Promise<Found>): Promise<Found | undefined> {
    try {
      return await read();
    } catch {
      return undefined;
    }
  }
}
