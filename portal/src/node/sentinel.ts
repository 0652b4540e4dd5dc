// A lent tab's requests. The engine signs them; this only sends them.
import type { Node } from "../engine/built/engine";

export interface SignedRequest {
  method: string;
  path: string;
  headers: [string, string][];
}

export function send(
  { method, path, headers }: SignedRequest,
  body: Uint8Array | null,
  signal: AbortSignal,
): Promise<Response> {
  // A worker's own address is a blob's, which no path is relative to.
  return fetch(location.origin + path, {
    method,
    headers,
    body: method === "GET" ? null : (body as Uint8Array<ArrayBuffer>),
    signal,
    cache: "no-store",
  });
}

export async function signedGet(node: Node, path: string, signal: AbortSignal): Promise<Response> {
  const request = node.signedGet(performance.now(), path);
  if (!request) throw new Error("the sentinel has not answered yet");
  return send(JSON.parse(request) as SignedRequest, null, signal);
}
