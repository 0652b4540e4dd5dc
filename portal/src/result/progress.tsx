import { areaY, lineY } from "@observablehq/plot";
import { useMemo } from "preact/hooks";

import type { Progress, Schemas } from "../api/types";
import { inPortalWords } from "../api/wording";
import { spanOf, yAxis } from "../chart/axes";
import { Chart } from "../chart/chart";
import { ACCENT, type Drawing } from "../chart/drawing";
import { count, duration, percent, short } from "../lib/format";
import { Card, Notice, Prose } from "../ui/basics";
import type { Estimate } from "./estimates";

const HEIGHT = 170;

export function ProgressCard({
  progress: { done, planned, ceiling, round, eta_secs },
}: {
  progress: Progress;
}) {
  const eta = eta_secs != null && Number.isFinite(eta_secs) ? `about ${duration(eta_secs)} left` : "";
  return (
    <Card>
      <div class="row apart">
        <span>
          <strong>{percent(done / planned || 0, 0)}</strong>{" "}
          <span class="muted">
            {count(done)} of {count(planned)} iterations
            {ceiling > planned && ` planned so far; round ${round + 1}, ${short(ceiling)} at most`}
          </span>
        </span>
        <span class="muted">{eta}</span>
      </div>
      <progress aria-label="Progress" value={done} max={planned || 1} />
    </Card>
  );
}

export function Convergence({ name, estimates }: { name: string; estimates: Estimate[] }) {
  const drawing = useMemo(
    (): Drawing => ({
      height: HEIGHT,
      options: () => ({
        x: { label: null, tickFormat: short, tickSpacing: 60 },
        ...yAxis(spanOf(estimates.flatMap(({ low, high }) => [low, high])), HEIGHT),
        marks: [
          areaY(estimates, { x: "iterations", y1: "low", y2: "high", fill: ACCENT, fillOpacity: 0.18 }),
          lineY(estimates, { x: "iterations", y: "mean", stroke: ACCENT, strokeWidth: 2 }),
        ],
      }),
    }),
    [estimates],
  );
  return estimates.length < 2 ? null : (
    <Card
      title="Convergence"
      note={`The baseline's ${name} and its 95% interval, by iterations, since this page was opened`}
    >
      <Chart label={`The estimate of ${name} as iterations come in`} drawing={drawing} />
    </Card>
  );
}

export function FailureNotice({
  failure: { message, variant, iteration, log },
}: {
  failure: Partial<Schemas["Failure"]>;
}) {
  const place = [variant && `variant ${variant}`, iteration != null && `iteration ${iteration}`]
    .filter(Boolean)
    .join(", ");
  return (
    <Notice tone="bad">
      <strong>The job failed{place && ` in ${place}`}.</strong> <Prose text={inPortalWords(message ?? "")} />
      {log && <pre tabIndex={0}>{log}</pre>}
    </Notice>
  );
}
