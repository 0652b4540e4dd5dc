import { dot, line, rect, ruleX } from "@observablehq/plot";

import { percent } from "../lib/format";
import type { Curve, Point } from "../result/curve";
import { type Span, spanOf, xAxis } from "./axes";
import { COLOURS, type Drawing } from "./drawing";

const MARGIN_LEFT = 44;

export interface Overlaid {
  name: string;
  curve: Curve;
  /** Where the curve meets the chosen value. */
  chance?: number;
}

/** A curve goes on level beyond its own values, where another's may lie. */
function across({ points, gaps }: Curve, { from, to }: Span): Point[] {
  return [
    { x: Math.min(from, points[0]!.x), above: 1 },
    ...points.flatMap((point) => (gaps.has(point) ? [point, { x: point.x, above: NaN }] : [point])),
    { x: Math.max(to, points.at(-1)!.x), above: 0 },
  ];
}

/** Each curve's chance of being above a value, or else of being at or below it. */
export function exceedanceOf(overlaid: Overlaid[], chosen: number | undefined, isAbove: boolean): Drawing {
  const span = spanOf(overlaid.flatMap(({ curve }) => [curve.span.from, curve.span.to]));
  const room = (span.to - span.from) / 50;
  const axis = { from: span.from - room, to: span.to + room };
  const y = (chance: number) => (isAbove ? chance : 1 - chance);
  const isInside = chosen !== undefined && span.from <= chosen && chosen <= span.to;
  const marksOf = ({ curve, chance }: Overlaid, index: number) => {
    const colour = `var(${COLOURS[index]})`;
    const strokeWidth = index === 0 ? 2.5 : 1.5;
    const shape = curve.isStepped ? "step-after" : "linear";
    const after = (point: Point) => curve.points[curve.points.indexOf(point) + 1]!;
    return [
      rect([...curve.gaps], {
        x1: (point: Point) => point.x,
        x2: (point: Point) => after(point).x,
        y1: (point: Point) => y(point.above),
        y2: (point: Point) => y(after(point).above),
        fill: colour,
        fillOpacity: 0.25,
        clip: true,
      }),
      line(
        across(curve, axis).map(({ x, above }) => [x, y(above)]),
        { stroke: colour, strokeWidth, curve: shape, clip: true },
      ),
      isInside && chance !== undefined ? dot([[chosen, y(chance)]], { fill: colour, r: 3.5 }) : null,
    ];
  };
  return {
    height: 240,
    legend:
      overlaid.length > 1
        ? overlaid.map(({ name }, index) => ({ label: name, colour: COLOURS[index]! }))
        : [],
    options: (width) => ({
      marginTop: 10,
      ...xAxis(axis, width, {
        marginLeft: MARGIN_LEFT,
        isWhole: overlaid.every(({ curve }) => curve.isStepped),
      }),
      y: {
        label: null,
        grid: true,
        tickSize: 0,
        inset: 2,
        domain: [0, 1],
        ticks: [0, 0.25, 0.5, 0.75, 1],
        tickFormat: (share: number) => percent(share, 0),
      },
      marks: [
        ruleX(isInside ? [chosen] : [], { strokeDasharray: "2 3" }),
        ...overlaid.map(marksOf).reverse(),
      ],
    }),
  };
}
