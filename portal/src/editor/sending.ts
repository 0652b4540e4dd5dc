// Sends a draft to the fleet, with its files and its text as it was written.
import { uploadFile } from "../api/files";
import { rerun, submit } from "../api/submit";
import { desk } from "../engine/desk";
import type { CheckedJob } from "../engine/desk.worker";
import { nameOf } from "../lib/files";
import type { Draft } from "./drafts";

/** By path. */
type Hashes = Record<string, string>;

/** Gives the job's id. Without a `job`, the sentinel reads the draft. `allowsCommands` is for another owner's. */
export async function send(draft: Draft, job?: CheckedJob, allowsCommands = false): Promise<string> {
  const { text, files, origin } = draft;
  // Only in this way does the sentinel read a job's spreadsheets itself.
  if (!job && origin && draft.isUntouched) return rerun(origin.id, allowsCommands);

  const engine = await desk();
  const hashes: Hashes = {};
  for (const [path, contents] of files) hashes[path] = await engine.hash(contents);
  const artifacts = job ? Object.fromEntries(job.artifacts) : hashes;
  const sheets = Object.fromEntries(
    namedIn(text, hashes).filter(([path]) => !Object.hasOwn(artifacts, path)),
  );
  const needed = new Set([...Object.values(artifacts), ...Object.values(sheets)]);
  for (const [path, contents] of files)
    if (needed.delete(hashes[path]!)) await uploadFile(hashes[path]!, contents);

  const submission = {
    job: job?.file ?? withArtifacts(text, hashes),
    source: { file_name: origin?.fileName, text, files: job ? sheets : {} },
  };
  return submit(submission, await engine.hash(new TextEncoder().encode(JSON.stringify(submission))));
}

/** The path under which a text names each attached file, with its hash. A browser knows no file's folder. */
function namedIn(text: string, hashes: Hashes): [string, string][] {
  const byName = new Map(Object.entries(hashes).map(([path, hash]) => [nameOf(path), hash]));
  // They may overlap, since an apostrophe in a comment opens no string.
  const quoted = text.matchAll(/(?=(["'])(.{1,200}?)\1)/g);
  return [...quoted].flatMap(([, , written]): [string, string][] => {
    const parts = written!.split(/[/\\]/).filter((part) => part !== "" && part !== ".");
    const hash = byName.get(parts.at(-1) ?? "");
    const isInside = !/^[/\\]|[:\p{Cc}]/u.test(written!) && !parts.includes("..");
    return hash && isInside ? [[parts.join("/"), hash]] : [];
  });
}

/** A sentinel finds a job's files only through this table. It goes last, so that errors name the right lines. */
function withArtifacts(text: string, hashes: Hashes): string {
  if (text.trimStart().startsWith("{"))
    return /"artifacts"\s*:/.test(text)
      ? text
      : text.replace(/}\s*$/, () => `, "artifacts": ${JSON.stringify(hashes)}}`);
  if (/^\s*\[?\s*artifacts\s*[\].=]/m.test(text)) return text;
  const lines = Object.entries(hashes).map(([path, hash]) => `${JSON.stringify(path)} = "${hash}"`);
  return [text, "[artifacts]", ...lines].join("\n");
}
