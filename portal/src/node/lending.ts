// This tab as a node, as pages see it. It goes on while other pages are looked at.
import { type Remote, wrap } from "comlink";

import { messageOf } from "../lib/load";
import { keptStore, Store } from "../lib/store";
import type { NodeReport } from "./driver";
import type { Lender } from "./node.worker";

const REPORT_MILLIS = 250;

export interface Lending {
  phase: "off" | "starting" | "on" | "stopping";
  report?: NodeReport;
  /** Why it ended, if nobody asked it to. */
  reason?: string;
}

export const lending = new Store<Lending>({ phase: "off" });
export const lentCores = keptStore(
  "muster.cores",
  Math.max(1, Math.floor(navigator.hardwareConcurrency / 2)),
);
/** This browser has enrolled before, and needs no new invitation. */
export const hasEnrolled = keptStore("muster.enrolled", false);

let lender: Remote<Lender> | undefined;

lentCores.listeners.add((cores) => void lender?.setCores(cores));

export function startLending(invitation: string | undefined, name: string): void {
  const change = (changes: Partial<Lending>) => lending.set({ ...lending.value, ...changes });
  const lend = async (lock: Lock | null | "none") => {
    if (!lock) return "another tab of this browser is lent already";
    const worker = new Worker(new URL("./node.worker.ts", import.meta.url), { type: "module" });
    const remote = (lender = wrap<Lender>(worker));
    const refresh = async () => {
      const report = await remote.report();
      if (report?.lifecycle === "Running" && !hasEnrolled.value) hasEnrolled.set(true);
      change({ report });
    };
    const timer = setInterval(() => void refresh(), REPORT_MILLIS);
    try {
      await remote.start(invitation, name, lentCores.value);
      change({ phase: "on" });
      return await remote.ended().finally(refresh);
    } finally {
      clearInterval(timer);
      worker.terminate();
      lender = undefined;
    }
  };
  lending.set({ phase: "starting" });
  // Two tabs with one key would be one confused node. A page that is not on HTTPS has no locks.
  const ended = isSecureContext
    ? navigator.locks.request("muster-node", { ifAvailable: true }, lend)
    : lend("none");
  void ended.catch(messageOf).then(async (reason) => change({ phase: "off", reason: await reason }));
}

export function stopLending(): void {
  lending.set({ ...lending.value, phase: "stopping" });
  void lender?.stop();
}
