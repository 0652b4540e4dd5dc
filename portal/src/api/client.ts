import createClient from "openapi-fetch";

import { Passing, passing, untilOutage } from "./connection";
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
export const api = createClient<paths>({
  // After Back, a browser would answer from its cache, however old that is.
  cache: "no-store",
  // A large upload may itself be what keeps the sentinel's answers from coming.
  fetch: (request) =>
    fetch(
      request,
      request.method === "PUT" ? {} : { signal: AbortSignal.any([request.signal, untilOutage()]) },
    ),
});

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
      ? await passing(message)
      : new Refusal(message, problem.code);
  },
  onError: () => passing(),
});

export async function answer<T>(request: Promise<{ data?: T }>): Promise<T> {
  try {
    return (await request).data as T;
  } catch (error) {
    // Anything else is an answer that broke off.
    throw error instanceof Refusal || error instanceof Passing ? error : await passing();
  }
}

/** The options of a request about one job, node or world. `link` is a read-only link's secret. */
export function about<Id>(
  id: Id,
  link?: string,
): { params: { path: { id: Id } }; headers?: { Authorization: string } } {
  return { params: { path: { id } }, headers: link ? bearer(link) : undefined };
}
