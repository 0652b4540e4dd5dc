import { type ProxyMarked, type Remote, wrap } from "comlink";

import type { SlotWorker } from "./slot.worker";
import type { SlotWorkers } from "./slot-workers";
import type { Chunk, Outcome, Work } from "./work";

export type SlotState = "initializing" | "idle" | "busy";

/** How long a worker may take over one answer. It is counted in timer ticks, which a frozen tab has none of. */
const WATCHDOG_SECS = 30;

export interface Task {
  work: Work;
  chunk: Chunk;
  signal: AbortSignal;
  onProgress?: (done: number) => void;
}

export type Workers = Remote<SlotWorkers & ProxyMarked>;

let lastId = 0;

class Slot {
  state: SlotState = "initializing";
  private readonly id = ++lastId;
  private remote!: Remote<SlotWorker>;

  constructor(private readonly workers: Workers) {}

  async start(): Promise<void> {
    this.remote = wrap(await this.watched(this.workers.start(this.id)));
    this.state = "idle";
  }

  async run({ work, chunk, signal, onProgress }: Task): Promise<Outcome> {
    while (!(await this.watched(this.remote.begin(work.key, chunk))))
      await this.watched(this.remote.load(work));
    while (!signal.aborted) {
      const step = await this.watched<number | Outcome>(this.remote.advance(work.key));
      if (typeof step !== "number") return step;
      onProgress?.(step);
    }
    return {};
  }

  end(): void {
    void this.workers.end(this.id);
  }

  private watched<T>(answer: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      let secs = 0;
      const fail = (message: string) => {
        clearInterval(watchdog);
        reject(new Error(message));
      };
      const watchdog = setInterval(
        () => ++secs >= WATCHDOG_SECS && fail(`one iteration took over ${WATCHDOG_SECS} s in a browser`),
        1000,
      );
      answer.then(resolve, reject).finally(() => clearInterval(watchdog));
    });
  }
}

/** It has as many slots as its caller runs tasks at once. */
export class Pool {
  private readonly slots = new Set<Slot>();

  constructor(
    private readonly workers: Workers,
    private readonly onChange: () => void = () => {},
  ) {}

  get states(): SlotState[] {
    return [...this.slots].map((slot) => slot.state);
  }

  /** A slot that hangs or traps is replaced, and the chunk gets one more try. */
  async run(task: Task): Promise<Outcome> {
    const failed = (error: Error): Outcome => ({ failure: { message: error.message, log: "" } });
    return this.attempt(task).catch(() => this.attempt(task).catch(failed));
  }

  /** Ends idle slots until no more than `size` are left. */
  trim(size: number): void {
    for (const slot of this.slots) if (this.slots.size > size && slot.state === "idle") this.discard(slot);
  }

  close(): void {
    this.slots.forEach((slot) => this.discard(slot));
  }

  private async attempt(task: Task): Promise<Outcome> {
    if (task.signal.aborted) return {};
    const slot = [...this.slots].find((slot) => slot.state === "idle") ?? new Slot(this.workers);
    try {
      if (!this.slots.has(slot)) {
        this.slots.add(slot);
        this.onChange();
        await slot.start();
      }
      this.mark(slot, "busy");
      const outcome = await slot.run(task);
      this.mark(slot, "idle");
      return outcome;
    } catch (error) {
      this.discard(slot);
      throw error;
    }
  }

  private mark(slot: Slot, state: SlotState): void {
    slot.state = state;
    this.onChange();
  }

  private discard(slot: Slot): void {
    slot.end();
    this.slots.delete(slot);
    this.onChange();
  }
}
