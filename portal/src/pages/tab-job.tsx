import { useCallback } from "preact/hooks";
import { Link } from "wouter-preact";

import { useAction, useLoad } from "../api/load";
import { cancelRun, keptRuns, type TabRun, tabRuns } from "../engine/tab-runs";
import { duration } from "../lib/format";
import { useStore } from "../lib/store";
import { Replays } from "../replay/replays";
import { Downloads } from "../result/downloads";
import { headlineName } from "../result/objective";
import { Convergence, FailureNotice, ProgressCard } from "../result/progress";
import { Result } from "../result/result";
import { Empty, Loading, Notice, Page } from "../ui/basics";

export function TabJob({ id }: { id: string }) {
  const own = useStore(tabRuns).find((run) => run.id === id);
  const { data: kept } = useLoad(useCallback(async () => (await keptRuns.get(id)) ?? null, [id]));
  const run = own ?? kept;
  if (run === undefined) return <Loading />;
  return run ? (
    <Run run={run} />
  ) : (
    <Page title="Local run">
      <Empty title="This browser has no result of that run">
        <p class="muted">Its tab was closed or reloaded before its end, or it is still running in another.</p>
        <Link href="/new" class="button primary">
          Back to the job file
        </Link>
      </Empty>
    </Page>
  );
}

function Run({ run }: { run: TabRun }) {
  const { id, name, work, status, progress, result, failure, estimates, startedAt, finishedAt } = run;
  const action = useAction();
  const loadWork = useCallback(() => Promise.resolve(work), [work]);
  const hasFigures = result && !(failure && result.iterations === 0);
  const actions = finishedAt ? (
    hasFigures && (
      <Downloads
        fileName="result"
        name={name}
        failure={failure?.message}
        result={() => Promise.resolve(JSON.stringify(result))}
        intent={() => Promise.resolve(work.intent)}
        action={action}
      />
    )
  ) : (
    <button onClick={() => action.run(() => cancelRun(id))}>Cancel</button>
  );
  const note = finishedAt
    ? `It ran in a tab, in ${duration((finishedAt - startedAt) / 1000)}`
    : "It runs in this tab";
  return (
    <Page title={name ?? "Untitled job"} badge={status} note={note} actions={actions}>
      <Notice tone="bad">{action.error}</Notice>
      {failure && <FailureNotice failure={failure} />}
      {!finishedAt && (progress ? <ProgressCard progress={progress} /> : <Loading />)}
      {result && !finishedAt && <Convergence name={headlineName(result)} estimates={estimates} />}
      {hasFigures && (
        <Result result={result}>
          {(variant) => <Replays result={result} variant={variant} loadWork={loadWork} />}
        </Result>
      )}
    </Page>
  );
}
