import { Link } from "wouter-preact";

import { useLoad } from "../api/load";
import { deleteRun, KEPT_RUNS_MAX, keptRuns, type TabRun, tabRuns } from "../engine/tab-runs";
import { ago, short } from "../lib/format";
import { useStore } from "../lib/store";
import { Card, Empty, Loading, Page, Status } from "../ui/basics";
import { Confirm } from "../ui/confirm";
import { type Column, Table } from "../ui/table";

const allKept = () => keptRuns.all();

export function TabJobs() {
  const own = useStore(tabRuns);
  const { data: kept, reload } = useLoad(allKept);
  const others = (kept ?? []).filter(({ id }) => !own.some((run) => run.id === id));
  const runs = [...own, ...others].sort((a, b) => b.startedAt - a.startedAt);
  const controls = ({ id, name, finishedAt }: TabRun) =>
    finishedAt && (
      <Confirm verb="Delete" title={`Delete ${name ?? "this run"}?`} act={() => deleteRun(id).then(reload)}>
        This browser forgets its result.
      </Confirm>
    );
  const columns: Column<TabRun>[] = [
    {
      title: "Job",
      class: "name fill",
      cell: ({ id, name }) => <Link href={`/tab/${id}`}>{name ?? "Untitled job"}</Link>,
    },
    { title: "Status", cell: ({ status }) => <Status status={status} /> },
    { title: "Iterations", class: "number", cell: ({ progress }) => short(progress?.done ?? 0) },
    { title: "Started", class: "number", cell: ({ startedAt }) => ago(new Date(startedAt).toISOString()) },
    { title: "Actions", class: "number actions", cell: controls },
  ];
  return (
    <Page
      title="Local runs"
      note={`Jobs that ran in a tab. This browser keeps the last ${KEPT_RUNS_MAX} results.`}
    >
      {runs.length > 0 ? (
        <Card isFlush>
          <Table label="Local runs" rows={runs} columns={columns} keyOf={({ id }) => id} />
        </Card>
      ) : kept ? (
        <Empty title="Nothing has run in this browser">
          <Link href="/new" class="button primary">
            New job
          </Link>
        </Empty>
      ) : (
        <Loading />
      )}
    </Page>
  );
}
