import { useState } from "preact/hooks";

import { count, plural } from "../lib/format";
import { useStore } from "../lib/store";
import { hasEnrolled, lending, lentCores, startLending, stopLending } from "../node/lending";
import { Card, Empty, Notice, Page, Stats, Status } from "../ui/basics";

const TROUBLES: Record<string, string> = {
  Unavailable: "The sentinel does not answer. Finished work is kept until it does.",
  NotFound: "The sentinel no longer knows this browser. Ask for a new invitation.",
};

export function Lend({ invitation }: { invitation?: string }) {
  const { phase, report, reason } = useStore(lending);
  const cores = useStore(lentCores);
  const isKnown = useStore(hasEnrolled);
  const [name, setName] = useState("A browser tab");
  const isOff = phase === "off";
  if (isOff && !invitation && !isKnown) {
    return (
      <Page title="Lend this computer">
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
  const badge =
    phase === "on" && report?.lifecycle === "Running" ? "online" : phase === "on" ? "starting" : phase;
  return (
    <div class="narrow">
      <Page
        title="Lend this computer"
        badge={isOff ? undefined : badge}
        note={`To the simulations of ${location.host}`}
      >
        {reason && <Notice tone="bad">Lending has stopped: {reason}.</Notice>}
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
            <button class="primary" onClick={() => startLending(invitation, name.trim() || "A browser tab")}>
              Lend this computer
            </button>
          ) : (
            <button class="danger" disabled={phase !== "on"} onClick={stopLending}>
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
