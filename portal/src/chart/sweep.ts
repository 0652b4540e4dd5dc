// A figure over the values of a sweep: a curve for one key, and a heat map for two.
import { areaY, cell, dot, lineY, pointerX, ruleX, text, tip } from "@observablehq/plot";

import type { Estimated } from "../api/types";
import { compact, magnitude, round } from "../lib/format";
import { withError } from "../result/figures";
import { CHAR_PIXELS, columnsAxis, logXAxis, rowsAxis, shortened, spanOf, xAxis, yAxis } from "./axes";
import { ACCENT, type Drawing } from "./drawing";

const CURVE_HEIGHT = 260;
const DOTS_MAX = 150;
const OPACITY_MIN = 0.06;
const OPACITY_MAX = 0.85;

/** One key of a sweep. */
export interface Axis {
  key: string;
  labels: string[];
  /** Ascending, if all of its values are numbers. */
  numbers?: number[];
}

/** One variant. `column` and `row` are positions on the axes. */
export interface Point extends Estimated {
  column: number;
  row: number;
  /** Its name and its figure. */
  words: string;
  isLeader: boolean;
  hasDropped: boolean;
  failsConstraint: boolean;
}

const isGeometric = (numbers: number[]): boolean =>
  numbers[0]! > 0 &&
  numbers.at(-1)! >= 100 * numbers[0]! &&
  numbers[(numbers.length - 1) >> 1]! < numbers.at(-1)! / 10;

export function sweepCurveOf(points: Point[], { key, labels, numbers }: Axis): Drawing {
  const y = yAxis(spanOf(points.flatMap(({ mean, low, high }) => [mean, low, high])), CURVE_HEIGHT);
  const x = ({ column }: Point) => numbers?.[column] ?? column;
  const sorted = points.toSorted((a, b) => a.column - b.column);
  const place = { x, y: "mean" };
  const scale = (width: number) => {
    if (!numbers) return { marginRight: 20, x: columnsAxis(labels, width - y.marginLeft - 20, "point") };
    if (isGeometric(numbers)) return logXAxis(spanOf(numbers), width, y.marginLeft);
    return xAxis(spanOf(numbers), width, {
      marginLeft: y.marginLeft,
      isWhole: numbers.every(Number.isInteger),
    });
  };
  const marked = [
    {
      label: "dropped out, after fewer iterations",
      colour: "--muted",
      points: points.filter(({ hasDropped }) => hasDropped),
      r: 2.5,
    },
    {
      label: "fails a constraint",
      colour: "--bad",
      points: points.filter(({ failsConstraint }) => failsConstraint),
      r: 3,
    },
    { label: "ranks first", colour: "--third", points: points.filter(({ isLeader }) => isLeader), r: 5 },
  ].filter(({ points }) => points.length > 0);
  return {
    height: CURVE_HEIGHT,
    legend: [{ label: "95% interval", colour: "--accent", opacity: numbers ? 0.2 : 1 }, ...marked],
    options(width) {
      const scaled = scale(width);
      return {
        marginTop: 10,
        marginBottom: 40,
        ...y,
        ...scaled,
        x: {
          ...scaled.x,
          label: shortened(key, width - y.marginLeft),
          labelAnchor: "center",
          labelArrow: "none",
          inset: 8,
        },
        marks: [
          numbers
            ? [
                areaY(sorted, { x, y1: "low", y2: "high", fill: ACCENT, fillOpacity: 0.2 }),
                lineY(sorted, { ...place, stroke: ACCENT }),
              ]
            : ruleX(
                sorted.filter(({ low }) => low != null),
                { x, y1: "low", y2: "high", stroke: ACCENT, strokeWidth: 2 },
              ),
          !numbers || points.length <= DOTS_MAX ? dot(sorted, { ...place, fill: ACCENT, r: 2.5 }) : null,
          ...marked.map(({ points, colour, r }) => dot(points, { ...place, fill: `var(${colour})`, r })),
          tip(sorted, pointerX({ ...place, title: "words" })),
        ],
      };
    },
  };
}

export function heatMapOf(points: Point[], columns: Axis, rows: Axis): Drawing {
  const height = 64 + Math.min(480, 36 * rows.labels.length);
  const known = points.filter(({ mean }) => mean != null);
  const { from, to } = spanOf(known.map(({ mean }) => mean));
  const opacityAt = (share: number) => OPACITY_MIN + (OPACITY_MAX - OPACITY_MIN) * share;
  // Enough to tell a tenth of the span, and no more than the figure's own interval supports.
  const brief = (value: number, error = 0) =>
    compact(round(value, Math.max(magnitude(to - from) - 1, error ? magnitude(error) : -Infinity) - 1));
  const label = ({ mean, error, failsConstraint }: Point) =>
    (error == null ? withError(mean, null) : brief(mean!, error)) + (failsConstraint ? " ✕" : "");
  const longest = known.reduce((most, point) => Math.max(most, label(point).length), 0);
  const place = { x: "column", y: "row" };
  const leaders = known.filter(({ isLeader }) => isLeader);
  const failing = known.filter(({ failsConstraint }) => failsConstraint);
  return {
    height,
    legend: [
      ...[0, 0.5, 1].map((share) => ({
        label: brief(from + share * (to - from)),
        colour: "--accent",
        opacity: opacityAt(share),
      })),
      ...(leaders.length > 0 ? [{ label: "ranks first", colour: "--third" }] : []),
      ...(failing.length > 0 ? [{ label: "✕ fails a constraint", colour: "--text" }] : []),
    ],
    options(width) {
      const y = rowsAxis(rows.labels, width, height - 64);
      const room = width - y.marginLeft - 16;
      const fitsLabels =
        longest * CHAR_PIXELS + 4 <= room / columns.labels.length && rows.labels.length <= 30;
      return {
        marginTop: 24,
        marginBottom: 40,
        marginRight: 16,
        marginLeft: y.marginLeft,
        round: false,
        y: { ...y.y, reverse: true, padding: 0.04, label: shortened(rows.key, width), labelAnchor: "top" },
        x: {
          ...columnsAxis(columns.labels, room, "band"),
          padding: 0.02,
          label: shortened(columns.key, room),
        },
        opacity: { type: "identity" },
        marks: [
          cell(known, {
            ...place,
            fill: ACCENT,
            fillOpacity: ({ mean }: Point) => opacityAt((mean! - from) / (to - from)),
            title: "words",
            tip: true,
          }),
          cell(leaders, { ...place, fill: "none", stroke: "var(--third)", strokeWidth: 3 }),
          text(fitsLabels ? known : failing, {
            ...place,
            text: fitsLabels ? label : () => "✕",
            fill: "var(--text)",
          }),
        ],
      };
    },
  };
}
