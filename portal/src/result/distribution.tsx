import { useMemo } from "preact/hooks";

import type { JobResult, Metric } from "../api/types";
import { Bar, Card, Stats } from "../ui/basics";
import { Chart } from "../ui/chart";
import { Mean } from "./explained";
import { observed, quantileOf, stdDevOf } from "./figures";
import { histogramOf, MARKED } from "./histogram";

type Goal = JobResult["goal"];

/** `goal` is given for the objective. */
export function Distribution({ name, metric, goal }: { name: string; metric: Metric; goal?: Goal }) {
  const histogram = useMemo(() => histogramOf(metric), [metric]);
  if (metric.mean == null)
    return (
      <Card title={name}>
        <p class="muted">{metric.invalid ? "No valid iteration." : "No iteration so far."}</p>
      </Card>
    );
  if (metric.is_probability)
    return (
      <Card title={name} note="The chance that it is true, at 95%">
        <p class="figure">
          <Mean of={metric} />
        </p>
        <Bar share={metric.mean} />
        {goal && <Worst metric={metric} goal={goal} />}
      </Card>
    );
  const mean = (
    <strong class="mean">
      <Mean of={metric} />
    </strong>
  );
  return (
    <Card title={name} actions={mean}>
      {histogram && <Chart label={`The distribution of ${name}`} options={histogram} />}
      <div class="small-stats">
        <Stats
          items={[
            ["min", observed(metric.min, metric)],
            ...MARKED.map(([share, label]): [string, string] => [label, quantileOf(metric, share)]),
            ["max", observed(metric.max, metric)],
            ["std dev", stdDevOf(metric)],
          ]}
        />
      </div>
      {goal && <Worst metric={metric} goal={goal} />}
    </Card>
  );
}

function Worst({ metric, goal }: { metric: Metric; goal: Goal }) {
  const iteration = goal === "maximize" ? metric.min_iteration : metric.max_iteration;
  return iteration == null || metric.min === metric.max ? null : (
    <p class="muted small">
      The worst ({goal === "maximize" ? "lowest" : "highest"}) is iteration {iteration}, which{" "}
      <code>muster replay</code> shows.
    </p>
  );
}
