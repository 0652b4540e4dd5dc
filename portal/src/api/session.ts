import { SharedStore } from "../lib/store";

export interface Session {
  token: string;
  /** Of a token that the portal was given for itself, and revokes when it signs out. */
  tokenId?: string;
  name: string;
  isAdmin: boolean;
}

export const session = new SharedStore<Session | null>("muster.session", null);
