import { useCallback, useState } from "preact/hooks";
import { Link } from "wouter-preact";

import { answer, api } from "../api/client";
import { useLoad } from "../api/load";
import { hasEnded, type Job } from "../api/types";
import { ago, percent, short } from "../lib/format";
import { Badge, Bar, Card, Empty, Loading, Notice, Page, Status } from "../ui/basics";
import { type Column, Table } from "../ui/table";

const STATUSES = ["running", "pending", "completed", "failed", "cancelled"] as const;

const COLUMNS: Column<Job>[] = [
  {
    title: "Job",
    class: "name fill",
    cell: ({ id, name, flagged }) => (
      <span class="row tight">
        <Link href={`/jobs/${id}`}>{name ?? "Untitled job"}</Link>
        {flagged && <Badge tone="bad">flagged</Badge>}
      </span>
    ),
  },
  { title: "Status", cell: ({ status }) => <Status status={status} /> },
  {
    title: "Done",
    class: "number",
    cell: ({ status, progress }) => !hasEnded(status) && percent(progress.done / progress.planned || 0, 0),
  },
  {
    title: "Progress",
    class: "fill drawn",
    cell: ({ status, progress }) => !hasEnded(status) && <Bar share={progress.done / progress.planned} />,
  },
  { title: "Model", cell: ({ engine_version }) => engine_version?.split("/")[0] },
  { title: "Iterations", class: "number", cell: ({ progress }) => short(progress.done) },
  { title: "Owner", cell: ({ owner }) => owner },
  {
    title: "Submitted",
    class: "number",
    cell: ({ created_at }) => (
      <time class="muted" dateTime={created_at} title={created_at}>
        {ago(created_at)}
      </time>
    ),
  },
];

export function Jobs() {
  const [query, setQuery] = useState<{ status?: Job["status"]; before?: string }>({});
  const { data, error } = useLoad(
    useCallback(() => answer(api.GET("/v1/jobs", { params: { query } })), [query]),
    2000,
  );
  const actions = (
    <>
      <select
        aria-label="Status"
        onChange={(event) =>
          setQuery({ status: STATUSES.find((status) => status === event.currentTarget.value) })
        }
      >
        <option>all</option>
        {STATUSES.map((status) => (
          <option key={status}>{status}</option>
        ))}
      </select>
      <Link href="/new" class="button primary">
        New job
      </Link>
    </>
  );
  return (
    <Page title="Jobs" actions={actions}>
      <Notice tone="bad">{error}</Notice>
      {!data ? (
        !error && <Loading />
      ) : data.jobs.length === 0 ? (
        <Empty title={query.status ? `No job is ${query.status}` : "No jobs yet"}>
          <p class="muted">
            Start from an example in the editor, or run <code>muster submit FILE</code>.
          </p>
        </Empty>
      ) : (
        <Card isFlush>
          <Table label="Jobs" rows={data.jobs} columns={COLUMNS} keyOf={({ id }) => id} />
          {(data.next ?? query.before) && (
            <div class="card-foot">
              <button disabled={!query.before} onClick={() => setQuery({ status: query.status })}>
                Newest
              </button>
              <button
                disabled={!data.next}
                onClick={() => setQuery({ ...query, before: data.next ?? undefined })}
              >
                Older
              </button>
            </div>
          )}
        </Card>
      )}
    </Page>
  );
}
