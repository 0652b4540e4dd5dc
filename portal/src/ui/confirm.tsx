import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";

import { useAction } from "../api/load";
import { Store, useStore } from "../lib/store";
import { Notice } from "./basics";
import { Dialog } from "./dialog";

interface Question {
  verb: string;
  title: string;
  act: () => Promise<unknown>;
  children: ComponentChildren;
}

const asked = new Store<Question | undefined>(undefined);
/** For a question that no one button stands for. */
export const ask = (question: Question): void => asked.set(question);
const close = () => asked.set(undefined);

/** A button for what cannot be undone. Its question stays as it was asked, wherever the button goes. */
export function Confirm(question: Question) {
  return <button onClick={() => ask(question)}>{question.verb}</button>;
}

/** Where the page asks its question. */
export function Confirmation() {
  const question = useStore(asked);
  useEffect(() => close, []);
  return question ? <Asking {...question} /> : null;
}

function Asking({ verb, title, act, children }: Question) {
  const action = useAction();
  const yes = (
    <button class="danger" onClick={() => action.run(() => act().then(close))}>
      {verb}
    </button>
  );
  return (
    <Dialog title={title} onClose={close} actions={yes}>
      <p>{children}</p>
      <Notice tone="bad">{action.error}</Notice>
    </Dialog>
  );
}
