import { useCallback, useState } from "preact/hooks";

import { answer, api } from "../api/client";
import { useLoad } from "../api/load";
import { count, plural } from "../lib/format";
import { useStore } from "../lib/store";
import {
  hasEnrolled,
  type Invitation,
  lending,
  lentCores,
  startLending,
  stopLending,
  usedInvitations,
} from "../node/lending";
import { Card, Empty, Loading, Notice, Page, Stats, Status } from "../ui/basics";

const TROUBLES: Record<string, string> = {
  Unavailable: "Finished work is kept until the sentinel answers again.",
  NotFound: "The sentinel no longer knows this browser. Ask for a new invitation.",
};
const BADGES: Record<string, string> = { Running: "online", Unavailable: "waiting", NotFound: "waiting" };

async function check(secret?: string): Promise<Invitation | null> {
  return secret
    ? { id: (await answer(api.POST("/v1/invitations/check", { body: { secret } }))).id, secret }
    : null;
}

/** `secret` is an invitation's. */
export function Lend({ secret }: { secret?: string }) {
  const { phase, report, reason } = useStore(lending);
  const cores = useStore(lentCores);
  const isKnown = useStore(hasEnrolled);
  const used = useStore(usedInvitations);
  const { data: invitation, error } = useLoad(useCallback(() => check(secret), [secret]));
  const [name, setName] = useState("A browser tab");
  const isOff = phase === "off";
  if (isOff && invitation === undefined && !error) return <Loading />;
  if (isOff && !isKnown && (!invitation || used.includes(invitation.id))) {
    const why =
      error ?? (invitation ? "the fleet's operator has revoked this browser, so it needs a new one" : reason);
    return (
      <Page title="Lend this computer">
        <Notice tone="bad">{why}</Notice>
        <Empty title="This needs an invitation">
          <p class="muted">
            The fleet's operator gets a link from the Fleet page, or from <code>muster invite</code>.
          </p>
        </Empty>
      </Page>
    );
  }
  const slots = Array.from(
    { length: Math.max(cores, report?.slots.length ?? 0) },
    (_, index) => report?.slots[index] ?? "idle",
  );
  const badge = phase === "on" ? (BADGES[report?.lifecycle ?? ""] ?? "starting") : phase;
  return (
    <div class="narrow">
      <Page
        title="Lend this computer"
        badge={isOff ? undefined : badge}
        note={`To the simulations of ${location.host}`}
      >
        {reason && <Notice tone="bad">Lending has stopped: {reason}.</Notice>}
        {isOff && error && (
          <Notice>{`${error}. This browser has lent before, so it can go on without.`}</Notice>
        )}
        {!isOff && <Notice>{report?.warning ?? TROUBLES[report?.lifecycle ?? ""]}</Notice>}
        <Card>
          <p>
            While this tab is open, it works on the fleet's jobs with the cores that you choose. That uses
            power, and can make a laptop warm. It reads nothing of yours, and you can stop or close it at any
            moment.
          </p>
          {isOff && !isKnown && (
            <label class="field">
              A name for it, which the operator sees
              <input value={name} maxLength={60} onInput={(event) => setName(event.currentTarget.value)} />
            </label>
          )}
          <label class="field">
            <span class="row apart">
              Cores{" "}
              <strong>
                {cores} of {navigator.hardwareConcurrency}
              </strong>
            </span>
            <input
              type="range"
              aria-label="Cores"
              min={1}
              max={navigator.hardwareConcurrency}
              value={cores}
              onInput={(event) => lentCores.set(event.currentTarget.valueAsNumber)}
            />
          </label>
          {isOff ? (
            <button
              class="primary"
              onClick={() => startLending(invitation ?? undefined, name.trim() || "A browser tab")}
            >
              Lend this computer
            </button>
          ) : (
            <button class="danger" disabled={phase === "stopping"} onClick={stopLending}>
              Stop
            </button>
          )}
        </Card>
        {report && (
          <Card title={isOff ? "Thank you" : plural(slots.length, "slot")}>
            {!isOff && (
              <div class="row" aria-label="Slots" role="group">
                {slots.map((state, index) => (
                  <Status key={index} status={state} />
                ))}
              </div>
            )}
            <Stats
              items={[
                ["Chunks done", count(report.chunks)],
                ["Iterations done", count(report.iterations)],
              ]}
            />
          </Card>
        )}
      </Page>
    </div>
  );
}
