import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";

import { useAction } from "../lib/load";
import { Notice } from "./basics";

interface Props {
  title: string;
  onClose: () => void;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, actions, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby={heading}>
      <h2 id={heading}>{title}</h2>
      {children}
      <div class="row end">
        <button onClick={() => dialog.current?.close()}>Close</button>
        {actions}
      </div>
    </dialog>
  );
}

/** A button for what cannot be undone. */
export function Confirm({
  verb,
  title,
  act,
  children,
}: {
  verb: string;
  title: string;
  act: () => Promise<unknown>;
  children: ComponentChildren;
}) {
  const [isOpen, setOpen] = useState(false);
  const action = useAction();
  const confirm = () => action.run(() => act().then(() => setOpen(false)));
  return (
    <>
      <button onClick={() => setOpen(true)}>{verb}</button>
      {isOpen && (
        <Dialog
          title={title}
          onClose={() => setOpen(false)}
          actions={
            <button class="danger" onClick={confirm}>
              {verb}
            </button>
          }
        >
          <p>{children}</p>
          <Notice tone="bad">{action.error}</Notice>
        </Dialog>
      )}
    </>
  );
}

export function CopyField({ label, value }: { label: string; value: string }) {
  const field = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState<string>();
  const copy = () => {
    field.current?.select();
    // A page that is not on HTTPS has no clipboard, and then the text is left selected.
    if (isSecureContext)
      navigator.clipboard.writeText(value).then(
        () => setCopied(value),
        () => {},
      );
  };
  return (
    <div class="copy-field">
      <input ref={field} class="mono" aria-label={label} value={value} readOnly />
      <button onClick={copy}>{copied === value ? "Copied" : "Copy"}</button>
    </div>
  );
}
