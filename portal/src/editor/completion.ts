import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";

import { scan } from "./place";
import { JOB_FILE, type Key, type Keys } from "./schema";

/** A larger file was written by a program. */
const CHARS_MAX = 200_000;

export const keysOf = ({ keys, byKind }: Key, kind: string): Keys => ({ ...keys, ...byKind?.[kind] });

/** Offers keys and fixed words in TOML. JSON and SimC's text get none. */
export function complete(context: CompletionContext): CompletionResult | null {
  const { state, explicit } = context;
  const word = context.matchBefore(/"?[\w-]*/);
  if (!word || state.doc.length > CHARS_MAX) return null;
  const text = state.doc.toString();
  const before = text.slice(0, word.from);
  if (text.trimStart().startsWith("{") || /^(?:spec|level|talents)=/m.test(text)) return null;
  if (!word.text && !explicit && !/[.[{] ?$/.test(before)) return null;

  const { path, expects } = scan(before).place;
  const { written } = scan(text);
  const kind = written.find(({ path }) => path.join(".") === "model.kind")?.value ?? "formula";
  const namesIn = (table?: string) => [
    ...new Set(written.flatMap(({ path: [top, name] }) => (top === table && name ? [name] : []))),
  ];
  const key = path.reduce<Key | undefined>(
    (key, name) => key && (keysOf(key, kind)[name] ?? key.each),
    JOB_FILE,
  );
  if (!key || expects === "nothing") return null;

  if (expects === "value") {
    const words = path.join(".") === "objective" ? namesIn("metrics") : (key.words ?? []);
    const to = context.pos + Number(word.text.startsWith('"') && text[context.pos] === '"');
    return { from: word.from, to, options: words.map((word) => ({ label: `"${word}"` })) };
  }
  const isTable = ({ keys, each, namesFrom }: Key) => Boolean(keys ?? each ?? namesFrom);
  const options: Completion[] = Object.entries(keysOf(key, kind))
    .filter(([, inner]) => expects === "key" || isTable(inner))
    .map(([label, { about }]) => ({ label, detail: about }));
  return {
    from: word.from,
    options: [...options, ...namesIn(key.namesFrom).map((label) => ({ label }))],
    validFor: /^[\w-]*$/,
  };
}
