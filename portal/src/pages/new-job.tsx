import { useCallback, useEffect, useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";

import { messageOf, useAction, useTask } from "../api/load";
import { session } from "../api/session";
import { submit } from "../api/submit";
import { inPortalWords, type Option, OPTIONS } from "../api/wording";
import { type Contents, edit, type Editing, editing, resume } from "../editor/drafts";
import { Editor } from "../editor/editor";
import { Previews } from "../editor/previews";
import { Toolbar } from "../editor/toolbar";
import { desk } from "../engine/desk";
import type { Checked, Drawn } from "../engine/desk.worker";
import { runInTab } from "../engine/tab-runs";
import { count, plural } from "../lib/format";
import { hasFailedToKeep } from "../lib/shelf";
import { useStore } from "../lib/store";
import { sleep } from "../lib/time";
import { Card, Loading, Notice, Page, Prose } from "../ui/basics";
import { FileButton } from "../ui/file-button";

const TYPING_MILLIS = 200;

async function check({ text, options, files }: Contents): Promise<Checked> {
  const data = [...files.keys()].find((name) => /^pack.*\.json$/i.test(name));
  const overrides = {
    strategy: options.includes("tournament") ? "tournament" : undefined,
    schedule: options.includes("strangers") ? { strangers: true } : undefined,
    model: { kind: "combat", allow_unmodelled: options.includes("unmodelled") || undefined, data },
  };
  return (await desk()).check(text, overrides, files);
}

export function NewJob() {
  const current = useStore(editing);
  const isUnkept = useStore(hasFailedToKeep);
  useEffect(() => void resume(), []);
  return (
    <Page title="New job" note="Write a job file, or paste TOML, JSON or a SimC export.">
      {isUnkept && (
        <Notice>
          This browser's storage is full or blocked, so a reload may lose the draft and local runs.
        </Notice>
      )}
      {current ? <Writing editing={current} /> : <Loading />}
    </Page>
  );
}

function Writing({ editing: current }: { editing: Editing }) {
  const { draft, turn } = current;
  const user = useStore(session);
  const [, navigate] = useLocation();
  const action = useAction();
  const [checked, setChecked] = useState<Checked>();
  const [inputs, setInputs] = useState<Drawn[]>([]);

  useTask(
    useCallback(
      async (signal) => {
        await sleep(TYPING_MILLIS, signal);
        if (signal.aborted) return;
        const found = await check(draft).catch((error): Checked => ({
          mistake: { message: messageOf(error) },
        }));
        if (signal.aborted) return;
        setChecked(found);
        const work = found.job && { intent: found.job.intent, files: [...draft.files.values()] };
        // Whatever keeps an input from being drawn, the run will say.
        const drawn = work && (await (await desk()).draw(work).catch(() => undefined));
        if (!signal.aborted) setInputs(drawn ?? []);
      },
      [draft],
    ),
  );

  const start = (onFleet: boolean) =>
    action.run(async () => {
      const { draft } = editing.value!;
      const found = await check(draft);
      setChecked(found);
      if (!found.job) return;
      navigate(
        onFleet
          ? `/jobs/${await submit(found.job, draft.files)}`
          : `/tab/${runInTab(found.job, [...draft.files.values()])}`,
      );
    });
  const attach = (chosen: File[]) =>
    action.run(async () => {
      const read = await Promise.all(
        chosen.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())] as const),
      );
      edit({ files: new Map([...editing.value!.draft.files, ...read]) });
    });

  return (
    <>
      <div class="with-aside">
        <section class="card">
          <Toolbar editing={current} action={action} />
          <Editor
            key={turn}
            text={draft.text}
            mistake={checked?.mistake}
            onChange={(text) => edit({ text })}
            onSubmit={() => start(!!user)}
          />
          <Verdict checked={checked} />
        </section>
        <Card title="Run it">
          {user && (
            <button class="primary" onClick={() => start(true)}>
              Run on the fleet
            </button>
          )}
          <button class={user ? "" : "primary"} onClick={() => start(false)}>
            Run in this tab
          </button>
          <p class="muted small">
            {user ? (
              "Both give the same result, bit for bit."
            ) : (
              <>
                The job does not leave this computer. <Link href="/sign-in">Sign in</Link> to use the fleet.
              </>
            )}
          </p>
          <Notice tone="bad">{action.error}</Notice>
          <Options ticked={draft.options} hasFleet={!!user} />
          <FileButton label="Attach files" multiple onFiles={attach} />
          {[...draft.files.keys()].map((name) => (
            <div key={name} class="row apart">
              <code>{name}</code>
              <button
                class="quiet"
                onClick={() => edit({ files: new Map([...draft.files].filter(([other]) => other !== name)) })}
              >
                Remove
              </button>
            </div>
          ))}
          <p class="muted small">
            Those that the job names, such as CSV files or a wasm module. One called <code>pack.json</code> is
            combat's data pack.
          </p>
        </Card>
      </div>
      <Previews inputs={inputs} />
    </>
  );
}

function Options({ ticked, hasFleet }: { ticked: Option[]; hasFleet: boolean }) {
  const offered = (Object.keys(OPTIONS) as Option[]).filter((option) => hasFleet || option !== "strangers");
  const toggle = (option: Option) =>
    edit({ options: [...new Set(ticked).symmetricDifference(new Set([option]))] });
  return (
    <>
      {offered.map((option) => (
        <label key={option} class="option">
          <input type="checkbox" checked={ticked.includes(option)} onChange={() => toggle(option)} />
          <span>
            {OPTIONS[option].label}
            <span class="muted small">{OPTIONS[option].hint}</span>
          </span>
        </label>
      ))}
    </>
  );
}

function Verdict({ checked }: { checked?: Checked }) {
  const { job, mistake } = checked ?? {};
  const size =
    job &&
    `${job.mayStopEarly ? "up to " : ""}${count(job.iterations)} iterations${job.variants > 1 ? " each" : ""}`;
  return (
    <p class={`verdict ${mistake ? "bad" : ""}`} role="status">
      {mistake && (
        <Prose text={`${mistake.line ? `Line ${mistake.line}: ` : ""}${inPortalWords(mistake.message)}`} />
      )}
      {job && `A ${job.kind} job: ${job.variants > 1 ? `${plural(job.variants, "variant")}, ` : ""}${size}`}
      {!checked && "Loading the engine…"}
    </p>
  );
}
