import { proxy, type Remote, wrap } from "comlink";

import type { Desk } from "./desk.worker";
import DeskWorker from "./desk.worker?worker&inline";
import { engineModule } from "./module";
import { SlotWorkers } from "./slot-workers";

let started: Promise<Remote<Desk>> | undefined;

export function desk(): Promise<Remote<Desk>> {
  return (started ??= engineModule().then(async (module) => {
    const remote = wrap<Desk>(new DeskWorker({ name: "desk" }));
    await remote.start(module, proxy(new SlotWorkers(module)));
    return remote;
  }));
}
