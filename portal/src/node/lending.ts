// This tab as a node, as pages see it. It goes on while other pages are looked at.
import { proxy, type Remote, wrap } from "comlink";

import { messageOf } from "../api/load";
import { inPortalWords } from "../api/wording";
import { engineModule } from "../engine/module";
import { SlotWorkers } from "../engine/slot-workers";
import { keptStore, SharedStore, Store } from "../lib/store";
import { aborted } from "../lib/time";
import type { Exit, NodeReport } from "./driver";
import type { Lender } from "./node.worker";
import NodeWorker from "./node.worker?worker&inline";
import { forgetIdentity } from "./storage";

const REPORT_MILLIS = 250;

export interface Lending {
  phase: "off" | "starting" | "on" | "stopping";
  report?: NodeReport;
  /** Why it ended, if nobody asked it to. */
  reason?: string;
}

export interface Invitation {
  id: string;
  secret: string;
}

export const lending = new Store<Lending>({ phase: "off" });
export const lentCores = keptStore(
  "muster.cores",
  Math.max(1, Math.floor(navigator.hardwareConcurrency / 2)),
);
/** This browser has enrolled before, and needs no new invitation. */
export const hasEnrolled = new SharedStore("muster.enrolled", false);
/** The ids of those under which it has lent. Once it is revoked, only another one lets it back in. */
export const usedInvitations = new SharedStore<string[]>("muster.invitations", []);

let lender: Remote<Lender> | undefined;
let stop = new AbortController();

lentCores.listeners.add((cores) => void lender?.setCores(cores));

const change = (changes: Partial<Lending>) => lending.set({ ...lending.value, ...changes });

export function startLending(invitation: Invitation | undefined, name: string): void {
  const { signal } = (stop = new AbortController());
  const lend = async (lock: Lock | null | "none") =>
    lock ? lendUntilEnd(invitation, name, signal) : "another tab of this browser is lent already";
  lending.set({ phase: "starting" });
  // Two tabs with one key would be one confused node. A page that is not on HTTPS has no locks.
  const ended = isSecureContext
    ? navigator.locks.request("muster-node", { ifAvailable: true }, lend)
    : lend("none");
  void ended.catch(messageOf).then(async (reason) => change({ phase: "off", reason: await reason }));
}

export function stopLending(): void {
  change({ phase: "stopping" });
  stop.abort();
}

/** Gives the reason, unless it was asked to stop. */
async function lendUntilEnd(
  invitation: Invitation | undefined,
  name: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const module = await Promise.race([engineModule(), aborted(signal)]);
  if (!module) return;
  const exit = await runNode(module, invitation, name, signal);
  if (exit.cause === "refused") return inPortalWords(exit.reason);
  if (exit.cause === "drained")
    return signal.aborted ? undefined : "the fleet's operator has drained this tab";

  const hadKey = hasEnrolled.latest();
  await forgetIdentity();
  hasEnrolled.set(false);
  const isInvitedAnew = hadKey && invitation && !usedInvitations.latest().includes(invitation.id);
  return isInvitedAnew
    ? lendUntilEnd(invitation, name, signal)
    : "the fleet's operator has revoked this browser";
}

async function runNode(
  module: WebAssembly.Module,
  invitation: Invitation | undefined,
  name: string,
  signal: AbortSignal,
): Promise<Exit> {
  const worker = new NodeWorker({ name: "node" });
  const slots = new SlotWorkers(module);
  const remote = (lender = wrap<Lender>(worker));
  const refresh = async () => {
    const report = await remote.report();
    if (report?.lifecycle === "Running") noteEnrolment(invitation);
    change({ report });
  };
  const timer = setInterval(() => void refresh(), REPORT_MILLIS);
  try {
    await remote.start(module, proxy(slots), invitation?.secret, name, lentCores.value);
    if (!signal.aborted) change({ phase: "on" });
    void aborted(signal).then(() => (lender === remote ? remote.stop() : undefined));
    return await remote.ended().finally(refresh);
  } finally {
    clearInterval(timer);
    worker.terminate();
    slots.endAll();
    lender = undefined;
  }
}

function noteEnrolment(invitation?: Invitation): void {
  if (!hasEnrolled.value) hasEnrolled.set(true);
  if (invitation && !usedInvitations.value.includes(invitation.id))
    usedInvitations.set([...usedInvitations.value, invitation.id]);
}
