import { autocompletion } from "@codemirror/autocomplete";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Prec } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { minimalSetup } from "codemirror";
import { useEffect, useRef } from "preact/hooks";

import { inPortalWords } from "../api/wording";
import type { Mistake } from "../engine/desk.worker";
import { complete } from "./completion";

const COLOURS = HighlightStyle.define([
  { tag: tags.comment, color: "var(--muted)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.number, color: "var(--warn)" },
  { tag: tags.atom, color: "var(--link)", fontWeight: "600" },
]);

/** Left to itself, Chromium would write inline styles here, which the content security policy refuses. */
const typingOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { scrollIntoView: true, userEvent: "input.type" });
    return true;
  },
});

interface Props {
  /** What it starts with. */
  text: string;
  /** Of this very text. */
  mistake?: Mistake;
  onChange: (text: string) => void;
  onSubmit: () => void;
}

export function Editor(props: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>();
  const latest = useRef(props);
  const { mistake } = (latest.current = props);

  useEffect(() => {
    const extensions = [
      minimalSetup,
      lineNumbers(),
      lintGutter(),
      autocompletion({ override: [complete], icons: false }),
      StreamLanguage.define(toml),
      syntaxHighlighting(COLOURS),
      placeholder("Paste TOML, JSON or a SimC export"),
      Prec.high(keymap.of([{ key: "Mod-Enter", run: () => (latest.current.onSubmit(), true) }])),
      typingOverSelection,
      EditorView.lineWrapping,
      EditorView.cspNonce.of(
        document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "",
      ),
      EditorView.contentAttributes.of({ "aria-label": "Job file", tabindex: "0" }),
      EditorView.updateListener.of(
        (update) => update.docChanged && latest.current.onChange(update.state.doc.toString()),
      ),
    ];
    const made = (view.current = new EditorView({
      parent: host.current!,
      doc: latest.current.text,
      extensions,
    }));
    return () => made.destroy();
  }, []);

  useEffect(() => {
    const { state } = view.current!;
    const within = (offset: number) => Math.min(offset, state.doc.length);
    const marks =
      mistake?.from == null
        ? []
        : [
            {
              from: within(mistake.from),
              to: within(mistake.to ?? mistake.from),
              message: inPortalWords(mistake.message),
            },
          ];
    view.current!.dispatch(
      setDiagnostics(
        state,
        marks.map((mark) => ({ ...mark, severity: "error" })),
      ),
    );
  }, [mistake]);

  return <div ref={host} class="editor" />;
}
