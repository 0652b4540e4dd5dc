// The script of a report: one page that needs no network. `vite.report.config.ts` puts it into that page.
import "../styles/base.css";
import "../styles/parts.css";
import "../styles/pages.css";
import "../styles/print.css";
import "../ui/theme";

import { render } from "preact";

import type { JobResult } from "../api/types";
import { download } from "../lib/files";
import { FailureNotice } from "../result/progress";
import { Result } from "../result/result";
import { Notice, Page } from "../ui/basics";
import { Assumptions } from "./assumptions";
import type { Contents } from "./contents";

function Report({ name, intent, result: text, failure }: Contents) {
  const result = JSON.parse(text) as JobResult;
  const actions = (
    <>
      <button onClick={() => download("result.json", text)}>JSON</button>
      <button onClick={() => print()}>Print</button>
    </>
  );
  return (
    <main class="report">
      <Page
        title={name ?? "Untitled job"}
        note="A Monte-Carlo simulation by Muster. A ± or a range in brackets is a 95% interval."
        actions={actions}
      >
        {failure && <FailureNotice failure={{ message: failure }} />}
        {result.audit?.flagged && (
          <Notice tone="bad">It has unaudited work from a node that has since been caught.</Notice>
        )}
        <Result result={result} />
        <Assumptions intent={intent} hash={result.intent_hash} />
      </Page>
    </main>
  );
}

render(
  <Report {...(JSON.parse(document.getElementById("contents")!.textContent) as Contents)} />,
  document.body,
);
