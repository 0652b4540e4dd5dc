// A metric's chance of being above each value, read from the outcomes, quantiles and bins that its result has.
import type { Estimated, Metric, Variant } from "../api/types";
import type { Span } from "../chart/axes";
import { between } from "./figures";
import { levelsOf } from "./levels";

/** The share of the iterations that lie above `x`. */
export interface Point {
  x: number;
  above: number;
}

export interface Curve {
  /** By ascending `x`. */
  points: Point[];
  /** The points from which no line can be drawn to the next. */
  gaps: Set<Point>;
  /** Where nearly all values lie. */
  span: Span;
  /** It has each value that came up, so nothing lies between two points. */
  isStepped: boolean;
  iterations: number;
}

/** What the curve says at one value. */
export type Reading =
  | { kind: "exact"; chance: Estimated }
  | { kind: "beyond"; side: "below" | "above" }
  | { kind: "between"; chance: number; most: number; least: number }
  | { kind: "gap"; most: number; least: number };

export function curveOf(variant: Variant, metric: Metric): Curve | undefined {
  const { min, max, histogram, outcomes = [] } = metric;
  if (min == null || max == null) return;
  const iterations =
    (variant.fresh_iterations ?? variant.iterations) - (metric.invalid ?? 0) - (metric.left_out ?? 0);
  if (outcomes.length > 0) {
    const points = outcomes.map(({ value, cumulative }) => ({ x: value, above: 1 - cumulative }));
    return {
      points: [{ x: min - 1, above: 1 }, ...points, { x: max + 1, above: 0 }],
      gaps: new Set(),
      span: { from: min, to: max },
      isStepped: true,
      iterations,
    };
  }
  const quantiles = levelsOf(metric.quantiles).flatMap((level) => {
    const x = metric.quantiles[level];
    return x == null ? [] : [{ x, above: 1 - Number(level) }];
  });
  const known = [{ x: min, above: 1 }, ...quantiles, { x: max, above: 0 }];
  const points = [...known, ...edgesOf(metric, iterations, known)].sort(
    (a, b) => a.x - b.x || b.above - a.above,
  );
  const span = { from: histogram?.low ?? min, to: Math.min(histogram?.high ?? max, max) };
  return { points, gaps: gapsOf(points, known), span, isStepped: false, iterations };
}

/** Two quantiles at one value show that many iterations have just that value, but not how many. */
function gapsOf(points: Point[], known: Point[]): Set<Point> {
  const masses = new Set(known.filter(({ x }, index) => x === known[index - 1]?.x).map(({ x }) => x));
  return new Set(
    points.filter(({ x, above }, index) => {
      const next = points[index + 1];
      return next && next.x > x && above - next.above > GAP_MIN && (masses.has(x) || masses.has(next.x));
    }),
  );
}

/** A smaller drop is as near as the line is anywhere. */
const GAP_MIN = 0.02;

/** The bins leave out far values without saying on which side. The quantiles settle that, to within their levels. */
function edgesOf({ histogram }: Metric, iterations: number, known: Point[]): Point[] {
  if (!histogram) return [];
  const { low, high, counts } = histogram;
  let inside = 0;
  const edges = [0, ...counts].map((inBin, index) => {
    const x = index === counts.length ? high : low + (index * (high - low)) / counts.length;
    inside += inBin / iterations;
    return {
      x,
      inside,
      most: known.findLast((point) => point.x < x)?.above ?? 1,
      least: known.find((point) => point.x > x)?.above ?? 0,
    };
  });
  const outside = 1 - inside;
  if (!(outside > -1e-9)) return [];
  const mostBelow =
    low <= known[0]!.x ? 0 : Math.min(outside, ...edges.map(({ inside, least }) => 1 - inside - least));
  const leastBelow = Math.max(0, ...edges.map(({ inside, most }) => 1 - inside - most));
  const below =
    high >= known.at(-1)!.x ? outside : Math.max(leastBelow, Math.min(outside / 2, mostBelow, OUTER_SHARE));
  return edges
    .filter(({ x }) => known[0]!.x < x && x < known.at(-1)!.x)
    .map(({ x, inside, most, least }) => ({ x, above: Math.max(least, Math.min(most, 1 - below - inside)) }));
}

/** What the bins leave out at an end that has no far outliers. */
const OUTER_SHARE = 0.001;

export function readAt({ points, gaps, isStepped }: Curve, { outcomes = [] }: Metric, x: number): Reading {
  const before = points.findLast((point) => point.x <= x);
  const after = points.find((point) => point.x > x);
  if (!before || (isStepped && before === points[0])) return { kind: "beyond", side: "below" };
  const outcome = isStepped ? outcomes.findLast(({ value }) => value <= x) : undefined;
  if (outcome)
    return {
      kind: "exact",
      chance: between(1 - outcome.cumulative, 1 - outcome.cumulative_high, 1 - outcome.cumulative_low),
    };
  if (!after) return { kind: "beyond", side: "above" };
  if (gaps.has(before)) return { kind: "gap", most: before.above, least: after.above };
  const chance = before.above + ((after.above - before.above) * (x - before.x)) / (after.x - before.x);
  return { kind: "between", chance, most: before.above, least: after.above };
}
