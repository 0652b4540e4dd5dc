// The job that is being written: its text, its ticked options and its files, which are kept and replaced as one.
import type { Option } from "../api/wording";
import { type Files, nameOf } from "../lib/files";
import { newId, Shelf } from "../lib/shelf";
import { keptStore, Store } from "../lib/store";
import { STARTER } from "./examples";

export const DRAFTS_MAX = 50;

/** The hosted job that a draft was opened from. */
export interface Origin {
  id: string;
  owner: string;
  fileName?: string;
  /** The sentinel wrote the text, since the one that was submitted does not give the job. */
  isRewritten: boolean;
}

export interface Contents {
  text: string;
  options: Option[];
  files: Files;
  origin?: Origin;
}

/** A draft as the shelf has it. Its files are kept apart, so that typing does not write them again. */
export interface Kept extends Omit<Contents, "files"> {
  id: string;
  changedAt: number;
  /** An example or a hosted job as it came, which is no loss. */
  isUntouched: boolean;
}

export type Draft = Kept & Contents;

export interface Editing {
  draft: Draft;
  /** One more each time that the draft is replaced. */
  turn: number;
  /** What it took the place of, until it is edited. */
  replaced?: Draft;
}

const texts = new Shelf<Kept>("muster-drafts", DRAFTS_MAX);
const attachments = new Shelf<Files>("muster-draft-files", DRAFTS_MAX);
/** A tab writes only to drafts that it made, so two tabs never undo each other's work. */
const place = keptStore<{ id?: string; isOwn?: boolean }>("muster.draft", {}, "sessionStorage");
/** The shelf takes a moment, and a reload in that moment would drop the last edit. */
const unshelved = keptStore<{ kept?: Kept }>("muster.draft.unshelved", {}, "sessionStorage");

/** Nothing until the last draft has been read. */
export const editing = new Store<Editing | undefined>(undefined);

export async function resume(): Promise<void> {
  if (editing.value) return;
  if (unshelved.value.kept && wasReloaded()) await shelve(unshelved.value.kept);
  const kept = await keptDrafts();
  const last = kept.find(({ id }) => id === place.value.id) ?? kept[0];
  // A tab that was duplicated has the other's session storage, and must not write to the same draft.
  if (last?.id !== place.value.id || !wasReloaded()) place.set({ id: last?.id });
  // The first release kept a text alone, under this key.
  const draft = last
    ? await withFiles(last)
    : fresh({ text: keptStore("muster.draft", STARTER).value, options: [], files: new Map() }, false);
  editing.set(editing.value ?? { draft, turn: 0 });
}

function wasReloaded(): boolean {
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return arrival?.type === "reload";
}

/** The last changed first. */
export async function keptDrafts(): Promise<Kept[]> {
  return (await texts.all()).sort((a, b) => b.changedAt - a.changedAt);
}

export function edit(changes: Partial<Contents>): void {
  const { draft: before, turn } = editing.value!;
  const isOwn = place.value.isOwn === true;
  const draft = {
    ...before,
    ...changes,
    id: isOwn ? before.id : newId(),
    changedAt: Date.now(),
    isUntouched: false,
  };
  keep(draft, !isOwn || changes.files !== undefined);
  editing.set({ draft, turn });
}

/** Each takes the place of the one file that has its name, in whatever folder. */
export function attach(added: Files): void {
  const files = new Map(editing.value!.draft.files);
  for (const [name, contents] of added) {
    const namesakes = [...files.keys()].filter((path) => nameOf(path) === name);
    files.set(namesakes.length === 1 ? namesakes[0]! : name, contents);
  }
  edit({ files });
}

/** The draft that was there stays among the earlier ones. */
export function begin(contents: Contents, isUntouched: boolean): void {
  const draft = fresh(contents, isUntouched);
  replace(draft);
  keep(draft, true);
}

export async function reopen(kept: Kept | Draft): Promise<void> {
  const draft = "files" in kept ? kept : await withFiles(kept);
  if (!(await texts.get(draft.id))) return begin(draft, draft.isUntouched);
  replace(draft);
  place.set({ id: draft.id });
}

export async function forget(id: string): Promise<void> {
  await Promise.all([texts.remove(id), attachments.remove(id)]);
}

function replace(draft: Draft): void {
  const { draft: replaced, turn } = editing.value!;
  if (replaced.isUntouched && place.value.isOwn) void forget(replaced.id);
  if (place.value.id === undefined && replaced.text !== STARTER) keep(replaced, true);
  editing.set({ draft, turn: turn + 1, replaced });
}

function keep({ files, ...kept }: Draft, withFiles: boolean): void {
  place.set({ id: kept.id, isOwn: true });
  void shelve(kept);
  if (withFiles) void attachments.put(kept.id, files);
}

async function shelve(kept: Kept): Promise<void> {
  unshelved.set({ kept });
  await texts.put(kept.id, kept);
  if (unshelved.value.kept === kept) unshelved.set({});
}

function fresh({ text, options, files, origin }: Contents, isUntouched: boolean): Draft {
  return { text, options, files, origin, id: newId(), changedAt: Date.now(), isUntouched };
}

async function withFiles(kept: Kept): Promise<Draft> {
  return { ...kept, files: (await attachments.get(kept.id)) ?? new Map<string, Uint8Array>() };
}
