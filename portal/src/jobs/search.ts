// A search for jobs, as the address has it and as the sentinel takes it.
import { answer, api } from "../api/client";
import type { Schemas } from "../api/types";

export const STATUSES = ["running", "pending", "completed", "failed", "cancelled"] as const;

/** An empty one narrows nothing. `from` and `to` are the viewer's days, and both count. */
export type Search = Record<"name" | "owner" | "status" | "from" | "to" | "id", string>;

export function searchIn(query: URLSearchParams): Search {
  const text = (key: string) => query.get(key)?.trim() ?? "";
  const day = (key: string) => (Number.isNaN(startOf(text(key)).getTime()) ? "" : text(key));
  return {
    name: text("name"),
    owner: text("owner"),
    status: STATUSES.find((status) => status === text("status")) ?? "",
    from: day("from"),
    to: day("to"),
    id: text("id"),
  };
}

/** `before` is the `next` of the page before. */
export const queryOf = (search: Partial<Search>, before = ""): URLSearchParams =>
  new URLSearchParams(Object.entries({ ...search, before }).filter(([, value]) => value));

export const narrows = (search: Search): boolean => Object.values(search).some(Boolean);

export function findJobs(search: Search, before?: string): Promise<Schemas["JobPage"]> {
  const query = {
    name: search.name || undefined,
    owner: search.owner || undefined,
    status: STATUSES.find((status) => status === search.status),
    since: search.from ? startOf(search.from).toISOString() : undefined,
    until: search.to ? endOf(search.to).toISOString() : undefined,
    id: search.id || undefined,
    before,
  };
  return answer(api.GET("/v1/jobs", { params: { query } }));
}

/** Without a time, a date would be read in UTC. */
const startOf = (day: string): Date => new Date(/^\d{4}-\d\d-\d\d$/.test(day) ? `${day}T00:00` : NaN);

/** Not every day has 24 hours. */
function endOf(day: string): Date {
  const end = startOf(day);
  end.setHours(24);
  return end;
}
