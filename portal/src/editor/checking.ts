// What the engine makes of a draft.
import { desk } from "../engine/desk";
import type { Checked } from "../engine/desk.worker";
import { nameOf } from "../lib/files";
import type { Contents } from "./drafts";

const COMMAND_MISTAKE = "a command model cannot be read in a browser";

export interface Verdict extends Checked {
  /** Why only a sentinel can read it: it runs a program, or two of its files differ only in their folders. */
  unread?: "command" | "namesakes";
}

export async function check({ text, options, files }: Contents): Promise<Verdict> {
  const data = [...files.keys()].find((path) => /^pack[^/]*\.json$/i.test(path));
  const overrides = {
    strategy: options.includes("tournament") ? "tournament" : undefined,
    schedule: options.includes("strangers") ? { strangers: true } : undefined,
    model: { kind: "combat", allow_unmodelled: options.includes("unmodelled") || undefined, data },
  };
  const byName = new Map([...files].map(([path, contents]) => [nameOf(path), contents]));
  const checked = await (await desk()).check(text, overrides, byName);
  if (checked.mistake?.message.includes(COMMAND_MISTAKE)) return { unread: "command" };
  return byName.size < files.size ? { unread: "namesakes" } : checked;
}
