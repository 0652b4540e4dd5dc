import { Centrifuge } from "centrifuge";

import type { Schemas } from "../api/types";
import type { Node } from "../engine/built/engine";
import { readEvents } from "../lib/events";
import { aborted, sleep } from "../lib/time";
import { signedGet } from "./sentinel";

const RETRY_MILLIS = 2000;
const CONNECT_MILLIS = 5000;

export interface Listener {
  onTransport: (transport?: string) => void;
  onPush: (json: string) => void;
}

/** Through Centrifugo where that is the beacon and takes this origin, and otherwise from the sentinel itself. */
export async function keepListening(node: Node, listener: Listener, signal: AbortSignal): Promise<void> {
  const access = async () =>
    (await (await signedGet(node, "/v1/nodes/beacon", signal)).json()) as Schemas["BeaconAccess"];

  const viaCentrifugo = async (url: string, token: string) => {
    const client = new Centrifuge(url, {
      token,
      getToken: () => access().then((fresh) => ("token" in fresh ? fresh.token : "")),
    });
    client.on("publication", ({ data }) => listener.onPush(JSON.stringify(data))).connect();
    try {
      await client.ready(CONNECT_MILLIS);
      listener.onTransport("centrifugo");
      await Promise.race([new Promise((resolve) => client.once("state", resolve)), aborted(signal)]);
    } finally {
      client.disconnect();
    }
  };
  const viaSentinel = async () => {
    const response = await signedGet(node, "/v1/nodes/stream", signal);
    if (!response.ok) return;
    listener.onTransport("builtin");
    await readEvents(response, listener.onPush);
  };

  for (; !signal.aborted; await sleep(RETRY_MILLIS, signal)) {
    // Heartbeats bring whatever is missed meanwhile.
    await access()
      .then((found) =>
        found.kind === "centrifugo"
          ? viaCentrifugo(found.url, found.token).catch(viaSentinel)
          : viaSentinel(),
      )
      .catch(() => {});
    listener.onTransport();
  }
}
