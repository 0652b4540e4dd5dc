import { hex } from "../lib/files";
import { aborted } from "../lib/time";
import { beforeRetry, untilOutage } from "./connection";
import { session } from "./session";
import type { Schemas } from "./types";

const FRAMES_PER_SEC = 30;
const ROW_BYTES = 48;

export interface Watcher {
  /** Each pose is a position and a rotation. */
  onFrame: (tick: number, poses: Map<number, Float32Array>) => void;
  onMessage: (message: Schemas["StreamMessage"]) => void;
  /** Says whether to connect again. A sentinel that froze gives no end. */
  onLost: (end?: CloseEvent) => Promise<boolean>;
}

export async function watchWorld(id: string, watcher: Watcher, signal: AbortSignal): Promise<void> {
  const url = `${location.origin.replace("http", "ws")}/v1/worlds/${encodeURIComponent(id)}/stream?frames=binary&rate=${FRAMES_PER_SEC}`;
  while (!signal.aborted) {
    const socket = new WebSocket(url, [
      "muster",
      `bearer.${hex(new TextEncoder().encode(session.value?.token))}`,
    ]);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data === "string") watcher.onMessage(JSON.parse(data) as Schemas["StreamMessage"]);
      else watcher.onFrame(...readFrame(data));
    };
    const closed = new Promise<CloseEvent>((resolve) => (socket.onclose = resolve));
    const end = await Promise.race([closed, aborted(AbortSignal.any([signal, untilOutage()]))]);
    socket.onmessage = null;
    socket.close();
    if (signal.aborted || !(await watcher.onLost(end ?? undefined))) return;
    await beforeRetry(signal);
  }
}

function readFrame(frame: ArrayBuffer): [number, Map<number, Float32Array>] {
  const [view, poses] = [new DataView(frame), new Map<number, Float32Array>()];
  for (let row = 8; row < frame.byteLength; row += ROW_BYTES) {
    poses.set(Number(view.getBigUint64(row, true)), new Float32Array(frame, row + 8, 7));
  }
  return [Number(view.getBigUint64(0, true)), poses];
}
