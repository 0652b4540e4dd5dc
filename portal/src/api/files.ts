// Jobs' files on the sentinel, by their hashes.
import { answer, api } from "./client";

export async function fetchFile(hash: string): Promise<Uint8Array> {
  const request = api.GET("/v1/artifacts/{hash}", { params: { path: { hash } }, parseAs: "arrayBuffer" });
  // The client gives no data for an empty file.
  return new Uint8Array((await answer(request)) ?? []);
}

export async function uploadFile(hash: string, contents: Uint8Array): Promise<void> {
  await api.PUT("/v1/artifacts/{hash}", {
    params: { path: { hash } },
    body: contents as never,
    bodySerializer: (body) => body,
    headers: { "Content-Type": "application/octet-stream" },
  });
}
