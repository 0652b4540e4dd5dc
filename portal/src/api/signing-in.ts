import { answer, api, bearer } from "./client";
import { revoke } from "./revoking";
import { type Session, session } from "./session";

export async function signIn(token: string, tokenId?: string): Promise<void> {
  if (!/^[!-~]+$/.test(token)) throw new Error("that is not a token");
  const { name, is_admin } = await answer(api.GET("/v1/me", { headers: bearer(token) }));
  replaceSession({ token, tokenId, name, isAdmin: is_admin });
}

export async function signInByLink(secret: string): Promise<void> {
  const made = await answer(api.POST("/v1/sign-ins/redeem", { body: { secret } }));
  try {
    await signIn(made.secret, made.id);
  } catch (error) {
    revoke({ id: made.id, secret: made.secret });
    throw error;
  }
}

export function signOut(): void {
  replaceSession(null);
}

/** A pasted token is only forgotten, since its owner uses it elsewhere. */
function replaceSession(next: Session | null): void {
  const last = session.latest();
  if (last?.tokenId) revoke({ id: last.tokenId, secret: last.token });
  session.set(next);
}
