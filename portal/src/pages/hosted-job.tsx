import { useCallback, useState } from "preact/hooks";

import { about, answer, api, urlOf } from "../api/client";
import { hasEnded, type Job, type Schemas } from "../api/types";
import { aboutFigures, useJob } from "../api/use-job";
import { download } from "../lib/files";
import { ago, count, duration, percent, short } from "../lib/format";
import { useAction, useLoad } from "../lib/load";
import { headlineName } from "../result/objective";
import { Convergence, FailureNotice, ProgressCard } from "../result/progress";
import { Downloads, Result } from "../result/result";
import { Badge, Bar, Card, Empty, Loading, Notice, Page } from "../ui/basics";
import { Confirm, CopyField, Dialog } from "../ui/dialog";
import { type Column, Table } from "../ui/table";

/** `link` is a read-only link's secret. */
export function HostedJob({ id, link }: { id: string; link?: string }) {
  const { job, result, contributions, estimates, trouble } = useJob(id, link);
  const action = useAction();
  const loadWork = useCallback(async () => {
    const intent = await answer(api.GET("/v1/jobs/{id}/intent", { ...about(id, link), parseAs: "text" }));
    const hashes = Object.values(
      (JSON.parse(intent) as { artifacts?: Record<string, string> }).artifacts ?? {},
    );
    if (link && hashes.length > 0) throw new Error("a read-only link does not open the job's files");
    const fetch = (hash: string) =>
      answer(api.GET("/v1/artifacts/{hash}", { params: { path: { hash } }, parseAs: "arrayBuffer" }));
    return { intent, files: (await Promise.all(hashes.map(fetch))).map((file) => new Uint8Array(file)) };
  }, [id, link]);
  if (!job) {
    return trouble ? (
      <Page title="Job">
        <Empty title="This job cannot be shown">
          <p class="muted" role="alert">
            {trouble}
          </p>
        </Empty>
      </Page>
    ) : (
      <Loading />
    );
  }

  const [isOver, name] = [hasEnded(job.status), `muster-${id.slice(-8)}`];
  const hasFigures = result && !(job.failure && result.iterations === 0);
  const json = () => answer(api.GET("/v1/jobs/{id}/result", { ...aboutFigures(id, link), parseAs: "text" }));
  const receipt = async () =>
    download(
      `${name}.receipt`,
      await answer(api.GET("/v1/jobs/{id}/receipt", { ...about(id, link), parseAs: "blob" })),
    );
  const actions = (
    <>
      {isOver && hasFigures && <Downloads name={name} json={json} action={action} />}
      {job.status === "completed" && <button onClick={() => action.run(receipt)}>Receipt</button>}
      {!link && <Share id={id} />}
      {!link && !isOver && (
        <Confirm
          verb="Cancel job"
          title="Cancel this job?"
          act={() => api.POST("/v1/jobs/{id}/cancel", about(id))}
        >
          Its figures so far stay readable. It cannot be resumed.
        </Confirm>
      )}
    </>
  );
  return (
    <Page title={job.name ?? "Untitled job"} badge={job.status} note={history(job)} actions={actions}>
      <Notice tone="bad">{action.error}</Notice>
      {trouble && <Notice>Not up to date: {trouble}.</Notice>}
      {job.waiting && <Notice>{`Waiting: ${job.waiting}.`}</Notice>}
      {job.failure && <FailureNotice failure={job.failure} />}
      {job.flagged && (
        <Notice tone="bad">
          It has unaudited work from a node that has since been caught. <code>muster recompute {id}</code>{" "}
          redoes that.
        </Notice>
      )}
      {!isOver && <ProgressCard progress={job.progress} />}
      {result && !isOver && <Convergence name={headlineName(result)} estimates={estimates} />}
      {hasFigures && <Result result={result} loadWork={loadWork} />}
      {isOver && !result && !job.failure && job.intent_hash && !trouble && <Loading />}
      {contributions.length > 0 && <Contributions rows={contributions} />}
    </Page>
  );
}

function history({ owner, created_at, started_at, finished_at, revision }: Job): string {
  const took =
    started_at &&
    finished_at &&
    `, and took ${duration((Date.parse(finished_at) - Date.parse(started_at)) / 1000)}`;
  return `Submitted by ${owner} ${ago(created_at)}${took ?? ""}${revision > 1 ? `; revision ${revision}` : ""}`;
}

function Contributions({ rows }: { rows: Schemas["Contribution"][] }) {
  const total = rows.reduce((sum, { iterations }) => sum + iterations, 0);
  const name = ({ node_id, node_name, stranger }: (typeof rows)[number]) => (
    <span class="row tight">
      {node_name || <code>{node_id.slice(0, 12)}</code>}
      {stranger && <Badge>stranger</Badge>}
    </span>
  );
  const columns: Column<(typeof rows)[number]>[] = [
    { title: "Node", class: "name", cell: name },
    { title: "Share", class: "number", cell: ({ iterations }) => percent(iterations / total || 0) },
    { title: "Of the job", class: "fill wide", cell: ({ iterations }) => <Bar share={iterations / total} /> },
    { title: "Chunks", class: "number", cell: ({ chunks }) => count(chunks) },
    {
      title: "Speed a slot",
      class: "number wide",
      cell: ({ iterations, busy_secs }) =>
        iterations && busy_secs ? `${short(iterations / busy_secs)}/s` : "",
    },
    { title: "Audits done", class: "number wide", cell: ({ audits }) => count(audits) },
  ];
  return (
    <Card title="Nodes" isFlush>
      <Table
        label="Nodes"
        rows={rows.toSorted((a, b) => b.iterations - a.iterations)}
        columns={columns}
        keyOf={({ node_id }) => node_id}
        pageSize={10}
      />
    </Card>
  );
}

function Share({ id }: { id: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button onClick={() => setOpen(true)}>Share</button>
      {isOpen && <ShareDialog id={id} onClose={() => setOpen(false)} />}
    </>
  );
}

function ShareDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const share = useLoad(useCallback(() => answer(api.GET("/v1/jobs/{id}/share", about(id))), [id]));
  const [url, setUrl] = useState<string>();
  const action = useAction();
  const madeAt = share.data?.created_at;
  const change = (work: () => Promise<string | undefined>) =>
    action.run(() => work().then(setUrl).then(share.reload));
  const make = async () => urlOf(await answer(api.POST("/v1/jobs/{id}/share", about(id))));
  const revoke = () => api.DELETE("/v1/jobs/{id}/share", about(id)).then(() => undefined);
  const actions = (
    <>
      {madeAt && <button onClick={() => change(revoke)}>Revoke the link</button>}
      <button class="primary" onClick={() => change(make)}>
        {madeAt ? "Replace it" : "Make a link"}
      </button>
    </>
  );
  return (
    <Dialog title="A read-only link" onClose={onClose} actions={actions}>
      <p>Whoever has it can read this job, its job file, its result and its receipt, without an account.</p>
      {url ? (
        <CopyField label="Read-only link" value={url} />
      ) : (
        <p class="muted">
          {madeAt ? `A link was made ${ago(madeAt)}. It cannot be shown again.` : "This job has no link."}
        </p>
      )}
      <Notice tone="bad">{action.error ?? share.error}</Notice>
    </Dialog>
  );
}
