// The ways to replace the draft. None of them loses it.
import { useState } from "preact/hooks";

import { type Action, useLoad } from "../api/load";
import { readText } from "../lib/files";
import { ago, printable } from "../lib/format";
import { Loading } from "../ui/basics";
import { Confirm } from "../ui/confirm";
import { Dialog } from "../ui/dialog";
import { FileButton } from "../ui/file-button";
import { begin, DRAFTS_MAX, type Editing, forget, type Kept, keptDrafts, reopen } from "./drafts";
import { type Example, EXAMPLES } from "./examples";

export function Toolbar({ editing: { draft, replaced }, action }: { editing: Editing; action: Action }) {
  const [shown, show] = useState<"examples" | "drafts">();
  const close = () => show(undefined);
  const open = async (file: File) => begin({ ...draft, text: await readText(file) }, false);
  return (
    <div class="toolbar">
      <button onClick={() => show("examples")}>Examples</button>
      <FileButton label="Open a file" onFiles={([file]) => file && action.run(() => open(file))} />
      <button onClick={() => show("drafts")}>Earlier drafts</button>
      {replaced && (
        <button class="link" onClick={() => action.run(() => reopen(replaced))}>
          Undo: back to {titleOf(replaced)}
        </button>
      )}
      {shown === "examples" && <Examples onClose={close} />}
      {shown === "drafts" && <EarlierDrafts current={draft.id} onClose={close} />}
    </div>
  );
}

/** Its name, or else its first line. */
function titleOf({ text }: Kept): string {
  const title =
    /^\s*"?name"?\s*[=:]\s*"(.+?)"/m.exec(text)?.[1] ?? /\S.*/.exec(text)?.[0] ?? "an empty draft";
  return printable(title.length > 48 ? `${title.slice(0, 47)}…` : title);
}

function Examples({ onClose }: { onClose: () => void }) {
  const choose = ({ text, files = {} }: Example) => {
    const bytes = (file: string | Uint8Array) =>
      typeof file === "string" ? new TextEncoder().encode(file) : file;
    begin(
      { text, options: [], files: new Map(Object.entries(files).map(([name, file]) => [name, bytes(file)])) },
      true,
    );
    onClose();
  };
  return (
    <Dialog title="Start from an example" onClose={onClose}>
      <p class="muted">What you have written stays among the earlier drafts.</p>
      {Object.entries(EXAMPLES).map(([title, group]) => (
        <section key={title} class="choices">
          <h3>{title}</h3>
          <div class="row">
            {Object.entries(group).map(([name, example]) => (
              <button key={name} onClick={() => choose(example)}>
                {name}
              </button>
            ))}
          </div>
        </section>
      ))}
    </Dialog>
  );
}

function EarlierDrafts({ current, onClose }: { current: string; onClose: () => void }) {
  const { data, reload } = useLoad(keptDrafts);
  const drafts = data?.filter(({ id, isUntouched }) => id !== current && !isUntouched);
  return (
    <Dialog title="Earlier drafts" onClose={onClose}>
      <p class="muted">This browser keeps the last {DRAFTS_MAX}, each with its options and files.</p>
      {!drafts ? <Loading /> : drafts.length === 0 && <p>There is none yet.</p>}
      {drafts?.map((kept) => (
        <div key={kept.id} class="row tight apart">
          <span>
            <button class="link" onClick={() => void reopen(kept).then(onClose)}>
              {titleOf(kept)}
            </button>
            <span class="muted small block">{ago(new Date(kept.changedAt).toISOString())}</span>
          </span>
          <Confirm verb="Delete" title={`Delete ${titleOf(kept)}?`} act={() => forget(kept.id).then(reload)}>
            This browser forgets the draft and its files.
          </Confirm>
        </div>
      ))}
    </Dialog>
  );
}
