import { useCallback, useMemo } from "preact/hooks";
import { Link } from "wouter-preact";

import { useLoad } from "../api/load";
import { hasEnded, type Job } from "../api/types";
import { NoMatch } from "../jobs/no-match";
import { findJobs, narrows, queryOf, searchIn } from "../jobs/search";
import { SearchForm } from "../jobs/search-form";
import { ago, percent, short } from "../lib/format";
import { useQuery } from "../ui/address";
import { Badge, Bar, Card, Empty, Loading, Notice, Page, Status } from "../ui/basics";
import { type Column, Table } from "../ui/table";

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
  { title: "Owner", cell: ({ owner }) => <span class="owner">{owner}</span> },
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
  const [query, setQuery] = useQuery();
  const search = useMemo(() => searchIn(query), [query]);
  const before = query.get("before") ?? undefined;
  const { data, error } = useLoad(
    useCallback(() => findJobs(search, before), [search, before]),
    2000,
  );
  const actions = (
    <Link href="/new" class="button primary">
      New job
    </Link>
  );
  return (
    <Page title="Jobs" actions={actions}>
      <SearchForm search={search} onSearch={(search) => setQuery(queryOf(search))} />
      <Notice tone="bad">{error}</Notice>
      {!data ? (
        !error && <Loading />
      ) : data.jobs.length > 0 || before ? (
        <Card isFlush>
          <Table label="Jobs" rows={data.jobs} columns={COLUMNS} keyOf={({ id }) => id} />
          {(data.next ?? before) && (
            <div class="card-foot">
              <button disabled={!before} onClick={() => setQuery(queryOf(search))}>
                Newest
              </button>
              <button disabled={!data.next} onClick={() => setQuery(queryOf(search, data.next!))}>
                Older
              </button>
            </div>
          )}
        </Card>
      ) : narrows(search) ? (
        <NoMatch owner={search.owner} />
      ) : (
        <Empty title="No jobs yet">
          <p class="muted">
            Start from an example in the editor, or run <code>muster submit FILE</code>.
          </p>
        </Empty>
      )}
    </Page>
  );
}
