import { type PlotOptions, rectY, ruleX, ruleY, text } from "@observablehq/plot";
import { useMemo } from "preact/hooks";

import type { Metric } from "../api/types";
import { count, percent, plain, rounded, withError } from "../lib/format";
import { Bar, Card, Stats } from "../ui/basics";
import { Chart } from "../ui/chart";

const MARKED = [
  ["0.025", "2.5%"],
  ["0.5", "median"],
  ["0.975", "97.5%"],
] as const;

/** Only ones and zeros, so that its mean is a probability. */
function isShare({ min, max, histogram }: Metric): boolean {
  const isBit = (value?: number | null) => value === 0 || value === 1;
  return isBit(min) && isBit(max) && (histogram?.counts.slice(1, -1).every((inBin) => inBin === 0) ?? true);
}

interface Bin {
  from: number;
  to: number;
  inBin: number;
}

/** Whole numbers fill only every few narrow bins, so each gets a bar of its own. */
function widened(bins: Bin[]): Bin[] {
  const filled = bins.filter(({ inBin }) => inBin > 0);
  const isWhole = filled.every(({ from, to }) => to - from < 0.5 && Math.ceil(from - 1e-9) <= to + 1e-9);
  if (!isWhole) return bins;
  return filled.map(({ from, inBin }) => ({
    from: Math.round(from) - 0.5,
    to: Math.round(from) + 0.5,
    inBin,
  }));
}

function histogramOf({ histogram, quantiles }: Metric): PlotOptions | undefined {
  if (!histogram || histogram.high <= histogram.low) return;
  const { low, high, counts } = histogram;
  const width = (high - low) / counts.length;
  const bins = widened(
    counts.map((inBin, index) => ({ from: low + index * width, to: low + (index + 1) * width, inBin })),
  );
  const marks = MARKED.map(([share, label]) => ({ label, x: quantiles[share] })).filter(({ x }) => x != null);
  const apart = marks.filter(
    ({ label, x }) => label === "median" || Math.abs(x! - (quantiles["0.5"] ?? 0)) > 0.12 * (high - low),
  );
  const title = ({ from, to, inBin }: Bin) =>
    `${rounded(from, width)} to ${rounded(to, width)}: ${count(inBin)}`;
  return {
    height: 160,
    marginTop: 20,
    marginLeft: 24,
    marginRight: 24,
    marginBottom: 24,
    x: { label: null, tickSpacing: 80 },
    y: { axis: null },
    marks: [
      rectY(bins, {
        x1: "from",
        x2: "to",
        y: "inBin",
        fill: "var(--accent)",
        fillOpacity: 0.8,
        inset: 0.5,
        title,
        tip: true,
      }),
      ruleX(marks, { x: "x", strokeDasharray: "2 3" }),
      text(apart, { x: "x", text: "label", frameAnchor: "top", dy: -14 }),
      ruleY([0], { strokeOpacity: 0.4 }),
    ],
  };
}

export function Distribution({ name, metric }: { name: string; metric: Metric }) {
  const histogram = useMemo(() => histogramOf(metric), [metric]);
  const { mean, error, low, high, std_dev, min, max, quantiles } = metric;
  if (mean == null)
    return (
      <Card title={name}>
        <p class="muted">No valid iteration so far.</p>
      </Card>
    );
  if (isShare(metric)) {
    const digits = (share?: number | null) => `${rounded(100 * (share ?? 0), 100 * (error ?? 0))}%`;
    return (
      <Card title={name} note="The share of iterations in which it is true">
        <p class="figure">{error ? digits(mean) : percent(mean)}</p>
        <Bar share={mean} />
        {low != null && (
          <p class="muted">
            From {digits(low)} to {digits(high)}, at 95%
          </p>
        )}
      </Card>
    );
  }
  const figure = (value?: number | null) =>
    Number.isInteger(value) ? plain(value) : rounded(value, (std_dev ?? 0) / 10);
  return (
    <Card title={name} actions={<strong>{withError(mean, error)}</strong>}>
      {histogram && <Chart label={`The distribution of ${name}`} options={histogram} />}
      <div class="small-stats">
        <Stats
          items={[
            ["min", figure(min)],
            ...MARKED.map(([share, label]): [string, string] => [label, figure(quantiles[share])]),
            ["max", figure(max)],
            ["std dev", plain(std_dev, 3)],
          ]}
        />
      </div>
    </Card>
  );
}
