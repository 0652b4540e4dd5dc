// What a lent tab keeps in IndexedDB: its key, and the files of jobs.
import { createStore, del, get, set, update } from "idb-keyval";

import { randomBytes } from "../lib/files";

const CACHE_BYTES_MAX = 256 << 20;
const store = createStore("muster-node", "kept");

/** The seed of its Ed25519 key, made on first use. */
export async function identity(): Promise<Uint8Array> {
  await update<Uint8Array>("key", (key) => key ?? randomBytes(32), store);
  return (await get<Uint8Array>("key", store))!;
}

/** A revoked key is of no more use. */
export function forgetIdentity(): Promise<void> {
  return del("key", store);
}

export function cachedFile(hash: string): Promise<Uint8Array | undefined> {
  return get(`file:${hash}`, store);
}

/** The oldest files make room. */
export async function cacheFile(hash: string, contents: Uint8Array): Promise<void> {
  const sizes = (await get<Map<string, number>>("sizes", store)) ?? new Map<string, number>();
  let total = [...sizes.set(hash, contents.length).values()].reduce((sum, size) => sum + size);
  for (const [old, size] of sizes) {
    if (total <= CACHE_BYTES_MAX) break;
    total -= size;
    sizes.delete(old);
    await del(`file:${old}`, store);
  }
  await set("sizes", sizes, store);
  await set(`file:${hash}`, contents, store);
}
