import { useCallback, useMemo, useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";

import { answer, api } from "../api/client";
import { session } from "../api/session";
import { Editor } from "../editor/editor";
import { EXAMPLES, STARTER } from "../editor/examples";
import { desk } from "../engine/desk";
import type { Checked, CheckedJob } from "../engine/desk.worker";
import { runInTab } from "../engine/tab-run";
import { readText } from "../lib/files";
import { count, plural } from "../lib/format";
import { messageOf, useAction, useTask } from "../lib/load";
import { keptStore, Store, useStore } from "../lib/store";
import { sleep } from "../lib/time";
import { Card, Notice, Page, Prose } from "../ui/basics";

type Files = Map<string, Uint8Array>;

const TYPING_MILLIS = 200;
const OPTIONS = {
  tournament: ["Race the variants", "Spend little on those that lose"],
  unmodelled: ["Allow what is not modelled", "Combat: list it among the warnings"],
  strangers: ["Let strangers work on it", "Lent tabs too. They can read the job"],
} as const;

const draft = keptStore("muster.draft", STARTER);
/** They outlast the page, so that a job can be run, changed and run again. */
const attached = new Store<Files>(new Map());

function overridesOf(options: Set<string>, files: Files): object {
  const data = [...files.keys()].find((name) => /^pack.*\.json$/i.test(name));
  return {
    strategy: options.has("tournament") ? "tournament" : undefined,
    schedule: options.has("strangers") ? { strangers: true } : undefined,
    model: { kind: "combat", allow_unmodelled: options.has("unmodelled") || undefined, data },
  };
}

async function submit(job: CheckedJob, files: Files): Promise<string> {
  const raw = (type: string) => ({
    bodySerializer: (body: unknown) => body,
    headers: { "Content-Type": type },
  });
  for (const [path, hash] of job.artifacts) {
    const file = files.get(path.slice(path.lastIndexOf("/") + 1));
    if (!file) continue;
    await api.PUT("/v1/artifacts/{hash}", {
      params: { path: { hash } },
      body: file as never,
      ...raw("application/octet-stream"),
    });
  }
  return (await answer(api.POST("/v1/jobs", { body: job.file, ...raw("application/json") }))).id;
}

export function NewJob() {
  const text = useStore(draft);
  const files = useStore(attached);
  const user = useStore(session);
  const [, navigate] = useLocation();
  const action = useAction();
  const [options, setOptions] = useState(new Set<string>());
  const [checked, setChecked] = useState<Checked>();
  const overrides = useMemo(() => overridesOf(options, files), [options, files]);

  useTask(
    useCallback(
      async (signal) => {
        await sleep(TYPING_MILLIS, signal);
        if (signal.aborted) return;
        const found = await desk()
          .check(text, overrides, files)
          .catch((error) => ({ mistake: { message: messageOf(error) } }));
        if (!signal.aborted) setChecked(found);
      },
      [text, overrides, files],
    ),
  );

  const start = (onFleet: boolean) =>
    action.run(async () => {
      const found = await desk().check(draft.value, overrides, files);
      setChecked(found);
      if (!found.job) return;
      if (onFleet) return navigate(`/jobs/${await submit(found.job, files)}`);
      runInTab(found.job, [...files.values()]);
      navigate("/tab");
    });
  const attach = (chosen: File[]) =>
    action.run(async () => {
      const read = chosen.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())] as const);
      attached.set(new Map([...files, ...(await Promise.all(read))]));
    });

  return (
    <Page title="New job" note="Write a job file, or paste TOML, JSON or a SimC export.">
      <div class="with-aside">
        <section class="card">
          <div class="toolbar">
            <Examples />
            <FileButton
              label="Open a file"
              onFiles={([file]) => file && action.run(async () => draft.set(await readText(file)))}
            />
          </div>
          <Editor
            text={text}
            mistake={checked?.mistake}
            onChange={(text) => draft.set(text)}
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
                Nothing leaves this computer. <Link href="/sign-in">Sign in</Link> to use the fleet.
              </>
            )}
          </p>
          <Notice tone="bad">{action.error}</Notice>
          {Object.entries(OPTIONS).map(
            ([key, [label, hint]]) =>
              (user || key !== "strangers") && (
                <label key={key} class="option">
                  <input
                    type="checkbox"
                    checked={options.has(key)}
                    onChange={() => setOptions(options.symmetricDifference(new Set([key])))}
                  />
                  <span>
                    {label}
                    <span class="muted small">{hint}</span>
                  </span>
                </label>
              ),
          )}
          <FileButton label="Attach files" multiple onFiles={attach} />
          {[...files.keys()].map((name) => (
            <div key={name} class="row apart">
              <code>{name}</code>
              <button
                class="quiet"
                onClick={() => attached.set(new Map([...files].filter(([other]) => other !== name)))}
              >
                Remove
              </button>
            </div>
          ))}
          <p class="muted small">
            Those that the job names, such as CSV files. One called <code>pack.json</code> is combat's data
            pack.
          </p>
        </Card>
      </div>
    </Page>
  );
}

function Examples() {
  const choose = (select: HTMLSelectElement) => {
    const example = Object.values(EXAMPLES).find((group) => select.value in group)?.[select.value];
    select.value = "";
    if (!example) return;
    const files = Object.entries(example.files ?? {});
    attached.set(
      new Map([
        ...attached.value,
        ...files.map(([name, text]) => [name, new TextEncoder().encode(text)] as const),
      ]),
    );
    draft.set(example.text);
  };
  return (
    <select aria-label="Examples" onChange={(event) => choose(event.currentTarget)}>
      <option value="">Start from an example</option>
      {Object.entries(EXAMPLES).map(([label, group]) => (
        <optgroup key={label} label={label}>
          {Object.keys(group).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </optgroup>
      ))}
    </select>
  );
}

function FileButton({
  label,
  multiple,
  onFiles,
}: {
  label: string;
  multiple?: boolean;
  onFiles: (files: File[]) => void;
}) {
  const take = (input: HTMLInputElement) => {
    onFiles([...(input.files ?? [])]);
    input.value = "";
  };
  return (
    <label class="button">
      {label}
      <input type="file" class="unseen" multiple={multiple} onChange={(event) => take(event.currentTarget)} />
    </label>
  );
}

function Verdict({ checked }: { checked?: Checked }) {
  const { job, mistake } = checked ?? {};
  const size =
    job &&
    `${job.mayStopEarly ? "up to " : ""}${count(job.iterations)} iterations${job.variants > 1 ? " each" : ""}`;
  return (
    <p class={`verdict ${mistake ? "bad" : ""}`} role="status">
      {mistake && <Prose text={`${mistake.line ? `Line ${mistake.line}: ` : ""}${mistake.message}`} />}
      {job && `A ${job.kind} job: ${job.variants > 1 ? `${plural(job.variants, "variant")}, ` : ""}${size}`}
      {!checked && "Loading the engine…"}
    </p>
  );
}
