import createClient from "openapi-fetch";

import type { paths } from "./schema";
import { session } from "./session";
import type { Schemas } from "./types";

/** The sentinel answered, and asking again would not help. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

export const bearer = (token: string): { Authorization: string } => ({ Authorization: `Bearer ${token}` });

/** It speaks as the signed-in user, unless a request has its own credentials. Failures are thrown. */
export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    const user = session.latest();
    if (user && !request.headers.has("Authorization"))
      request.headers.set("Authorization", bearer(user.token).Authorization);
  },
  async onResponse({ request, response }) {
    if (response.ok) return;
    const problem = (await response.json().catch(() => ({}))) as Partial<Schemas["Problem"]>;
    if (
      problem.code === "bad_token" &&
      request.headers.get("Authorization")?.endsWith(` ${session.latest()?.token}`)
    )
      session.set(null);
    const message = problem.detail ?? `the server answered with status ${response.status}`;
    throw response.status >= 500 || response.status === 429
      ? new Error(message)
      : new Refusal(message, problem.code);
  },
  onError: () => new Error("cannot reach the sentinel"),
});

export async function answer<T>(request: Promise<{ data?: T }>): Promise<T> {
  return (await request).data as T;
}

/** The options of a request about one job, node or world. `link` is a read-only link's secret. */
export function about<Id>(
  id: Id,
  link?: string,
): { params: { path: { id: Id } }; headers?: { Authorization: string } } {
  return { params: { path: { id } }, headers: link ? bearer(link) : undefined };
}

export const urlOf = (link: Schemas["Link"]): string => location.origin + link.path;
