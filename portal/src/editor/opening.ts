import { about, answer, api } from "../api/client";
import { fetchFile } from "../api/files";
import type { Job } from "../api/types";
import { begin, resume } from "./drafts";

/** Makes a hosted job the draft. The one that was there stays among the earlier ones. */
export async function openJob({ id, owner }: Job): Promise<void> {
  const source = await answer(api.GET("/v1/jobs/{id}/source", about(id)));
  const files = await Promise.all(
    Object.entries(source.files ?? {}).map(async ([path, hash]) => [path, await fetchFile(hash)] as const),
  );
  const origin = { id, owner, fileName: source.file_name, isRewritten: Boolean(source.submitted) };
  await resume();
  begin({ text: source.text, options: [], files: new Map(files), origin }, true);
}
