import { SharedStore } from "../lib/store";

export interface Session {
  token: string;
  /** Of a token that the portal was given for itself, and revokes when it signs out. */
  tokenId?: string;
  name: string;
  isAdmin: boolean;
}

export const session = new SharedStore<Session | null>("muster.session", null);

/** A teammate may look at a job or a node, and no more. */
export const mayChange = ({ owner }: { owner: string }): boolean =>
  session.value !== null && (session.value.isAdmin || session.value.name === owner);
