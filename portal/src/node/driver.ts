// Carries out what the node's state machine asks for, and tells it what happened.
import type { Schemas } from "../api/types";
import type { Node } from "../engine/built/engine";
import { Pool, type SlotState, type Workers } from "../engine/pool";
import { iterationsOf, type Outcome } from "../engine/work";
import { keepListening } from "./beacon";
import { Jobs } from "./jobs";
import { send, type SignedRequest } from "./sentinel";

type Claim = Schemas["Claim"];
export type Exit = { cause: "drained" } | { cause: "revoked" } | { cause: "refused"; reason: string };
type Step =
  | { type: "call"; lane: number; request: SignedRequest }
  | { type: "start"; claim: Claim }
  | { type: "cancel"; claim: string }
  | { type: "forget"; job: string }
  | { type: "exit"; exit: Exit };

const CALL_MILLIS = 5000;
/** Large uploads get extra time, enough for a slow home connection. */
const UPLOAD_BYTES_PER_MILLI = 50;

export interface NodeReport {
  lifecycle: string;
  slots: SlotState[];
  chunks: number;
  iterations: number;
  warning?: string;
}

export class Driver {
  readonly ended: Promise<Exit>;
  private finish: (exit: Exit) => void = () => {};
  private readonly end = new AbortController();
  private readonly pool: Pool;
  private readonly jobs: Jobs;
  private readonly running = new Map<string, AbortController>();
  private readonly totals: Pick<NodeReport, "chunks" | "iterations" | "warning"> = {
    chunks: 0,
    iterations: 0,
  };
  private alarm?: ReturnType<typeof setTimeout>;
  private isListening = false;
  private cores = 0;

  constructor(
    private readonly node: Node,
    workers: Workers,
  ) {
    this.pool = new Pool(workers);
    this.jobs = new Jobs(node, this.end.signal);
    this.ended = new Promise((resolve) => (this.finish = resolve));
  }

  get report(): NodeReport {
    return { ...this.totals, lifecycle: this.node.lifecycle, slots: this.pool.states };
  }

  setCores(cores: number): void {
    this.cores = cores;
    this.tell((now) => this.node.setCores(now, cores));
  }

  stop(): void {
    this.tell((now) => this.node.drain(now));
  }

  /** Gives the machine an event, and then does all that it asks for. */
  private tell(event: (now: number) => void): void {
    if (this.end.signal.aborted) return;
    event(performance.now());
    for (let step; !this.end.signal.aborted && (step = this.node.poll(performance.now())); step.free()) {
      this.carryOut(JSON.parse(step.json) as Step, step.body);
    }
    this.pool.trim(this.cores);
    clearTimeout(this.alarm);
    const { wakeAt, lifecycle } = this.node;
    if (wakeAt !== undefined)
      this.alarm = setTimeout(() => this.tell(() => {}), Math.ceil(wakeAt - performance.now()));
    if (lifecycle === "Running" && !this.isListening) this.listen();
  }

  private carryOut(step: Step, body: Uint8Array): void {
    switch (step.type) {
      case "call":
        return void this.call(step.lane, step.request, body);
      case "start":
        return void this.start(step.claim);
      case "cancel":
        return this.running.get(step.claim)?.abort();
      case "forget":
        return this.jobs.forget(step.job);
      case "exit":
        this.end.abort();
        this.pool.close();
        return this.finish(step.exit);
    }
  }

  private async call(lane: number, request: SignedRequest, body: Uint8Array): Promise<void> {
    const timeout = AbortSignal.timeout(Math.round(CALL_MILLIS + body.length / UPLOAD_BYTES_PER_MILLI));
    const [status, answer] = await send(request, body, timeout)
      .then(async (response) => [response.status, await response.arrayBuffer()] as const)
      .catch(() => [0, new ArrayBuffer()] as const);
    this.tell((now) => {
      const warning = this.node.replied(now, lane, status, new Uint8Array(answer));
      if (request.path.endsWith("/heartbeat")) this.totals.warning = warning;
    });
  }

  private async start(claim: Claim): Promise<void> {
    const cancel = new AbortController();
    this.running.set(claim.id, cancel);
    const chunk = { variants: claim.variants, start: claim.start, end: claim.end, steering: claim.steering };
    const signal = cancel.signal;
    let startedAt = performance.now();
    const { report, failure } = await this.jobs.load(claim).then(
      (work): Outcome | Promise<Outcome> => {
        startedAt = performance.now();
        return work
          ? this.pool.run({ work, chunk, signal, onProgress: (done) => this.node.progressed(claim.id, done) })
          : {};
      },
      (error: Error): Outcome => ({ failure: { message: error.message, log: "" } }),
    );
    this.running.delete(claim.id);
    if (report) {
      this.totals.chunks += 1;
      this.totals.iterations += iterationsOf(chunk);
    }
    this.tell((now) =>
      this.node.finished(now, claim.id, report, failure && JSON.stringify(failure), now - startedAt),
    );
  }

  private listen(): void {
    this.isListening = true;
    const onTransport = (transport?: string) => this.tell((now) => this.node.beaconChanged(now, transport));
    const onPush = (json: string) => this.tell((now) => this.node.pushed(now, json));
    void keepListening(this.node, { onTransport, onPush }, this.end.signal);
  }
}
