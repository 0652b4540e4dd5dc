import { useCallback } from "preact/hooks";
import { Link } from "wouter-preact";

import { desk } from "../engine/desk";
import { type TabRun, tabRun } from "../engine/tab-run";
import { duration } from "../lib/format";
import { useAction } from "../lib/load";
import { useStore } from "../lib/store";
import { headlineName } from "../result/objective";
import { Convergence, FailureNotice, ProgressCard } from "../result/progress";
import { Downloads, Result } from "../result/result";
import { Empty, Loading, Notice, Page } from "../ui/basics";

export function TabJob() {
  const run = useStore(tabRun);
  return run ? (
    <Run run={run} />
  ) : (
    <Page title="This tab">
      <Empty title="Nothing has run in this tab">
        <p class="muted">A run here lasts until the page is reloaded.</p>
        <Link href="/new" class="button primary">
          New job
        </Link>
      </Empty>
    </Page>
  );
}

function Run({
  run: { name, work, status, progress, result, failure, estimates, startedAt, finishedAt },
}: {
  run: TabRun;
}) {
  const action = useAction();
  const loadWork = useCallback(() => Promise.resolve(work), [work]);
  const hasFigures = result && !(failure && result.iterations === 0);
  const actions = finishedAt ? (
    hasFigures && (
      <Downloads name="result" json={() => Promise.resolve(JSON.stringify(result))} action={action} />
    )
  ) : (
    <button onClick={() => void desk().cancel()}>Cancel</button>
  );
  const note = finishedAt
    ? `It ran in this tab, in ${duration((finishedAt - startedAt) / 1000)}`
    : "It runs in this tab";
  return (
    <Page title={name ?? "Untitled job"} badge={status} note={note} actions={actions}>
      <Notice tone="bad">{action.error}</Notice>
      {failure && <FailureNotice failure={failure} />}
      {!finishedAt && (progress ? <ProgressCard progress={progress} /> : <Loading />)}
      {result && !finishedAt && <Convergence name={headlineName(result)} estimates={estimates} />}
      {hasFigures && <Result result={result} loadWork={loadWork} />}
    </Page>
  );
}
