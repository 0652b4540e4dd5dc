import { SharedStore, Store } from "../lib/store";
import { sleep } from "../lib/time";
import { about, api, bearer, Refusal } from "./client";
import { messageOf } from "./load";

const RETRY_MILLIS = 2000;
const ANSWER_MILLIS = 5000;

export interface OwnToken {
  id: string;
  secret: string;
}

/** Tokens that the browser is done with. Each is kept only to revoke itself, and until that has worked. */
export const unrevoked = new SharedStore<OwnToken[]>("muster.unrevoked", []);
/** Why the last attempt failed. */
export const revokingTrouble = new Store<string | undefined>(undefined);

let isRevoking = false;

export function revoke(token: OwnToken): void {
  unrevoked.set([...unrevoked.latest(), token]);
}

/** Every tab does this, and so does the next visit, since any tab may be closed. */
export function keepRevoking(): void {
  unrevoked.listeners.add(() => void revokeAll());
  void revokeAll();
}

async function revokeAll(): Promise<void> {
  if (isRevoking) return;
  isRevoking = true;
  for (let token = unrevoked.latest()[0]; token; token = unrevoked.latest()[0]) {
    const { id } = token;
    try {
      await ask(token);
      unrevoked.set(unrevoked.latest().filter((other) => other.id !== id));
    } catch (error) {
      revokingTrouble.set(messageOf(error));
      await sleep(RETRY_MILLIS);
    }
  }
  revokingTrouble.set(undefined);
  isRevoking = false;
}

async function ask({ id, secret }: OwnToken): Promise<void> {
  const signal = AbortSignal.timeout(ANSWER_MILLIS);
  try {
    await api.POST("/v1/tokens/{id}/revoke", { ...about(id), headers: bearer(secret), signal });
  } catch (error) {
    // Only this refusal says that the token is dead. Any other may be a proxy's.
    if (!(error instanceof Refusal && error.code === "bad_token")) throw error;
  }
}
