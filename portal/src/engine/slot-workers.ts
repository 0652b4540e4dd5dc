import { createEndpoint, transfer, wrap } from "comlink";

import type { SlotWorker } from "./slot.worker";
import NewWorker from "./slot.worker?worker&inline";

/** The page starts the workers of a pool, because in Firefox a worker that starts another may hang for good. */
export class SlotWorkers {
  private readonly workers = new Map<number, Worker>();

  constructor(private readonly module: WebAssembly.Module) {}

  /** Gives a line to a new worker, once that is ready. */
  async start(id: number): Promise<MessagePort> {
    const worker = new NewWorker({ name: "slot" });
    const remote = wrap<SlotWorker>(worker);
    this.workers.set(id, worker);
    await new Promise((resolve, reject) => {
      worker.onerror = () => reject(new Error("a worker could not start"));
      remote.start(this.module).then(resolve, reject);
    });
    const port = await remote[createEndpoint]();
    return transfer(port, [port]);
  }

  end(id: number): void {
    this.workers.get(id)?.terminate();
    this.workers.delete(id);
  }

  endAll(): void {
    for (const id of this.workers.keys()) this.end(id);
  }
}
