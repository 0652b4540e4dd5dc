import { useCallback, useEffect, useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";

import { messageOf, useAction, useTask } from "../api/load";
import { session } from "../api/session";
import { inPortalWords, type Option, OPTIONS } from "../api/wording";
import { check, type Verdict } from "../editor/checking";
import { attach, edit, type Editing, editing, type Origin, resume } from "../editor/drafts";
import { Editor } from "../editor/editor";
import { Previews } from "../editor/previews";
import { send } from "../editor/sending";
import { Toolbar } from "../editor/toolbar";
import { desk } from "../engine/desk";
import type { Drawn } from "../engine/desk.worker";
import { runInTab } from "../engine/tab-runs";
import { count, plural } from "../lib/format";
import { hasFailedToKeep } from "../lib/shelf";
import { useStore } from "../lib/store";
import { sleep } from "../lib/time";
import { Card, Loading, Notice, Page, Prose } from "../ui/basics";
import { ask } from "../ui/confirm";
import { FileButton } from "../ui/file-button";

const TYPING_MILLIS = 200;

const UNREAD = {
  command: "A command model. It runs only on the fleet, which checks it when it is submitted.",
  namesakes:
    "Two of its files have one name, so it runs only on the fleet, which checks it when it is submitted.",
};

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
  const [checked, setChecked] = useState<Verdict>();
  const [inputs, setInputs] = useState<Drawn[]>([]);

  useTask(
    useCallback(
      async (signal) => {
        await sleep(TYPING_MILLIS, signal);
        if (signal.aborted) return;
        const found = await check(draft).catch((error): Verdict => ({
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
      const { job, unread } = found;
      if (job && !onFleet) return navigate(`/tab/${runInTab(job, [...draft.files.values()])}`);
      if (!onFleet || !(job ?? unread)) return;
      const submit = async (allowsCommands: boolean) =>
        navigate(`/jobs/${await send(draft, job, allowsCommands)}`);
      const author = draft.origin?.owner;
      if (unread !== "command" || !author || author === user?.name) return submit(false);
      ask({
        title: `Run a program of ${author}'s as your own?`,
        verb: "Run it as mine",
        act: () => submit(true),
        children:
          "It can do whatever your own programs can, on every node that runs commands for you. Go on only if you trust its command and its files.",
      });
    });
  const attachChosen = (chosen: File[]) =>
    action.run(async () => {
      const read = await Promise.all(
        chosen.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())] as const),
      );
      attach(new Map(read));
    });

  return (
    <>
      {draft.origin && <Opened origin={draft.origin} />}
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
          <VerdictLine checked={checked} />
        </section>
        <Card title="Run it">
          {user && (
            <button class="primary" onClick={() => start(true)}>
              Run on the fleet
            </button>
          )}
          <button
            class={user ? "" : "primary"}
            disabled={Boolean(checked?.unread)}
            onClick={() => start(false)}
          >
            Run in this tab
          </button>
          <p class="muted small">
            {user ? (
              !checked?.unread && "Both give the same result, bit for bit."
            ) : (
              <>
                The job does not leave this computer. <Link href="/sign-in">Sign in</Link> to use the fleet.
              </>
            )}
          </p>
          <Notice tone="bad">{action.error}</Notice>
          {!checked?.unread && <Options ticked={draft.options} hasFleet={!!user} />}
          <FileButton label="Attach files" multiple onFiles={attachChosen} />
          {[...draft.files.keys()].map((name) => (
            <div key={name} class="row tight apart">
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

function Opened({ origin: { id, owner, isRewritten } }: { origin: Origin }) {
  return (
    <p class="muted">
      This draft started as <Link href={`/jobs/${id}`}>a job of {owner}'s</Link>.{" "}
      {isRewritten && (
        <Prose
          text={`Its text was written anew, to hold the options that it ran with. \`muster get ${id}\` also gives the original.`}
        />
      )}
    </p>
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

function VerdictLine({ checked }: { checked?: Verdict }) {
  const { job, mistake, unread } = checked ?? {};
  const size =
    job &&
    `${job.mayStopEarly ? "up to " : ""}${count(job.iterations)} iterations${job.variants > 1 ? " each" : ""}`;
  return (
    <p class={`verdict ${mistake ? "bad" : ""}`} role="status">
      {mistake && (
        <Prose text={`${mistake.line ? `Line ${mistake.line}: ` : ""}${inPortalWords(mistake.message)}`} />
      )}
      {job && `A ${job.kind} job: ${job.variants > 1 ? `${plural(job.variants, "variant")}, ` : ""}${size}`}
      {unread && UNREAD[unread]}
      {!checked && "Loading the engine…"}
    </p>
  );
}
