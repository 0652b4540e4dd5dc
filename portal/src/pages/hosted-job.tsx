import { useCallback, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";

import { about, answer, api } from "../api/client";
import { fetchFile } from "../api/files";
import { useAction, useLoad } from "../api/load";
import { mayChange } from "../api/session";
import { hasEnded, type Job, type Schemas } from "../api/types";
import { aboutFigures, useJob } from "../api/use-job";
import { inPortalWords } from "../api/wording";
import { openJob } from "../editor/opening";
import { download } from "../lib/files";
import { ago, count, duration, percent, short } from "../lib/format";
import { Replays } from "../replay/replays";
import { Downloads } from "../result/downloads";
import { headlineName } from "../result/objective";
import { Convergence, FailureNotice, ProgressCard } from "../result/progress";
import { Result } from "../result/result";
import { Badge, Bar, Card, Loading, Notice, Page, Unshown } from "../ui/basics";
import { Confirm } from "../ui/confirm";
import { Dialog } from "../ui/dialog";
import { Handout } from "../ui/handout";
import { type Column, Table } from "../ui/table";

interface Props {
  id: string;
  /** A read-only link's secret. */
  link?: string;
}

const intentOf = (id: string, link?: string) =>
  answer(api.GET("/v1/jobs/{id}/intent", { ...about(id, link), parseAs: "text" }));

export function HostedJob(props: Props) {
  const [turn, setTurn] = useState(0);
  return <Watched key={turn} {...props} onRestart={() => setTurn(turn + 1)} />;
}

function Watched({ id, link, onRestart }: Props & { onRestart: () => void }) {
  const { job, result, contributions, estimates, trouble } = useJob(id, link);
  const action = useAction();
  const [, navigate] = useLocation();
  const loadWork = useCallback(async () => {
    const intent = await intentOf(id, link);
    const hashes = Object.values(
      (JSON.parse(intent) as { artifacts?: Record<string, string> }).artifacts ?? {},
    );
    if (link && hashes.length > 0) throw new Error("a read-only link does not open the job's files");
    return { intent, files: await Promise.all(hashes.map(fetchFile)) };
  }, [id, link]);
  if (!job) return trouble ? <Unshown noun="job" why={trouble} /> : <Loading />;

  const isOver = hasEnded(job.status);
  const isOwn = !link && mayChange(job);
  const name = `muster-${id.slice(-8)}`;
  const hasFigures = result && !(job.failure && result.iterations === 0);
  const json = () => answer(api.GET("/v1/jobs/{id}/result", { ...aboutFigures(id, link), parseAs: "text" }));
  const receipt = async () =>
    download(
      `${name}.receipt`,
      await answer(api.GET("/v1/jobs/{id}/receipt", { ...about(id, link), parseAs: "blob" })),
    );
  const actions = (
    <>
      {isOver && hasFigures && (
        <Downloads
          fileName={name}
          name={job.name ?? null}
          failure={job.failure?.message}
          result={json}
          intent={() => intentOf(id, link)}
          action={action}
        />
      )}
      {job.status === "completed" && <button onClick={() => action.run(receipt)}>Receipt</button>}
      {!link && job.intent_hash && (
        <button onClick={() => action.run(() => openJob(job).then(() => navigate("/new")))}>
          Open in the editor
        </button>
      )}
      {isOwn && <Share id={id} />}
      {isOwn && !isOver && (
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
      {job.waiting && <Notice>{`Waiting: ${inPortalWords(job.waiting)}.`}</Notice>}
      {job.failure && <FailureNotice failure={job.failure} />}
      {job.flagged && (
        <Notice tone="bad">
          It has unaudited work from a node that has since been caught.{" "}
          {isOwn && job.status === "completed" && (
            <button
              onClick={() => action.run(() => api.POST("/v1/jobs/{id}/recompute", about(id)).then(onRestart))}
            >
              Recompute that work
            </button>
          )}
        </Notice>
      )}
      {!isOver && <ProgressCard progress={job.progress} />}
      {result && !isOver && <Convergence name={headlineName(result)} estimates={estimates} />}
      {hasFigures && (
        <Result result={result}>
          {(variant) => <Replays result={result} variant={variant} loadWork={loadWork} />}
        </Result>
      )}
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
    {
      title: "Of the job",
      class: "fill drawn",
      cell: ({ iterations }) => <Bar share={iterations / total} />,
    },
    { title: "Chunks", class: "number", cell: ({ chunks }) => count(chunks) },
    {
      title: "Speed a slot",
      class: "number",
      cell: ({ iterations, busy_secs }) =>
        iterations && busy_secs ? `${short(iterations / busy_secs)}/s` : "",
    },
    { title: "Audits done", class: "number", cell: ({ audits }) => count(audits) },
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
  const [path, setPath] = useState<string>();
  const action = useAction();
  const madeAt = share.data?.created_at;
  const change = (work: () => Promise<string | undefined>) =>
    action.run(() => work().then(setPath).then(share.reload));
  const make = async () => (await answer(api.POST("/v1/jobs/{id}/share", about(id)))).path;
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
      {path ? (
        <Handout label="Read-only link" text={({ origin }) => origin + path} isUsefulHere />
      ) : (
        <p class="muted">
          {madeAt ? `A link was made ${ago(madeAt)}. It cannot be shown again.` : "This job has no link."}
        </p>
      )}
      <Notice tone="bad">{action.error ?? share.error}</Notice>
    </Dialog>
  );
}
