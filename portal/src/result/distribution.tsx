import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";

import type { JobResult, Metric, Variant } from "../api/types";
import { Chart } from "../chart/chart";
import { histogramOf } from "../chart/histogram";
import { count, plain } from "../lib/format";
import { Bar, Card, Stats } from "../ui/basics";
import { Difference, Estimation, Mean } from "./explained";
import { observed, quantileOf, stdDevOf } from "./figures";
import { levelsOf, quantileLabel, shownLevels, tailLabel } from "./levels";

interface Props {
  result: JobResult;
  variant: Variant;
  name: string;
  metric: Metric;
}

type Stat = [label: string, value: ComponentChildren];

export function Distribution(props: Props) {
  const { name, metric } = props;
  const histogram = useMemo(() => histogramOf(metric), [metric]);
  if (metric.mean == null)
    return (
      <Card title={name}>
        <p class="muted">{whyEmpty(metric)}</p>
      </Card>
    );
  const notes = (
    <>
      <AgainstBaseline {...props} />
      <LeftOut {...props} />
      <Worst {...props} />
    </>
  );
  if (metric.is_probability)
    return (
      <Card title={name} note="The chance that it is true, at 95%">
        <p class="figure">
          <Mean of={metric} />
        </p>
        <Bar share={metric.mean} />
        {notes}
      </Card>
    );
  const mean = (
    <strong class="mean">
      <Mean of={metric} />
    </strong>
  );
  return (
    <Card title={name} actions={mean}>
      {histogram && <Chart label={`The distribution of ${name}`} drawing={histogram} />}
      <div class="small-stats">
        <Stats items={spreadOf(metric)} />
      </div>
      {notes}
    </Card>
  );
}

function whyEmpty({ invalid, left_out }: Metric): string {
  if (invalid) return "No valid iteration.";
  return left_out ? "Its condition never held." : "No iteration so far.";
}

function spreadOf(metric: Metric): Stat[] {
  const { min, max, quantiles, tail_means = {} } = metric;
  // Each figure would round the one value in its own way, and the least could come out above the median.
  if (min != null && min === max) return [["every value", plain(min)]];
  return [
    ["min", observed(min, metric)],
    ...shownLevels(quantiles).map((level): Stat => [quantileLabel(level), quantileOf(metric, level)]),
    ["max", observed(max, metric)],
    ["std dev", stdDevOf(metric)],
    ...levelsOf(tail_means).map((level): Stat => [tailLabel(level), <Estimation of={tail_means[level]!} />]),
  ];
}

function AgainstBaseline({ result, variant, metric: { delta } }: Props) {
  return variant === result.variants[0] || delta?.mean == null ? null : (
    <p class="muted small">
      Its mean against the baseline's, paired: <Difference of={delta} isSigned />
    </p>
  );
}

function LeftOut({ variant, metric: { left_out } }: Props) {
  const all = variant.fresh_iterations ?? variant.iterations;
  return left_out ? (
    <p class="muted small">
      It is of the {count(all - left_out)} in {count(all)} iterations where its condition held.
    </p>
  ) : null;
}

/** Only an objective that is to be high or low has a worse end. */
function Worst({ result: { objective, goal }, name, metric }: Props) {
  if (name !== objective || goal === "closest") return null;
  const iteration = goal === "maximize" ? metric.min_iteration : metric.max_iteration;
  return iteration == null || metric.min === metric.max ? null : (
    <p class="muted small">
      The worst ({goal === "maximize" ? "lowest" : "highest"}) is iteration {iteration}, which{" "}
      <code>muster replay</code> shows.
    </p>
  );
}
