import { areaY, lineY, pointerX, tip } from "@observablehq/plot";

import type { Series } from "../api/types";
import { count, type Figure } from "../lib/format";
import { meanAt, quantileAt } from "../result/figures";
import { levelsOf, MEDIAN, quantileLabel, shownLevels } from "../result/levels";
import { spanOf, xAxis, yAxis } from "./axes";
import { ACCENT, type Drawing, type Swatch } from "./drawing";

const HEIGHT = 260;
const BANDS_MAX = 4;
const BAND_OPACITY = 0.16;

interface Band {
  low: string;
  high: string;
}

/** The levels below the median, each with one above it, from the outside in. */
function bandsOf({ quantiles }: Series): Band[] {
  const below = levelsOf(quantiles).filter((level) => Number(level) < 0.5);
  const above = levelsOf(quantiles)
    .filter((level) => Number(level) > 0.5)
    .reverse();
  const bands = below.slice(0, above.length).map((low, index) => ({ low, high: above[index]! }));
  const stride = Math.ceil(bands.length / BANDS_MAX);
  return bands.filter((_, index) => index % stride === 0);
}

/** A series' quantiles as bands around its median, with its mean, and the baseline's mean if there is another. */
export function fanOf(series: Series, baseline?: Series): Drawing {
  const { steps, mean, quantiles } = series;
  const bands = bandsOf(series);
  const lone =
    bands.length > 0 ? [MEDIAN].filter((level) => level in quantiles) : levelsOf(quantiles).slice(-BANDS_MAX);
  const drawn = [...bands.flatMap(({ low, high }) => [low, high]), ...lone].flatMap(
    (level) => quantiles[level]!,
  );
  const y = yAxis(spanOf([...drawn, ...mean, ...(baseline?.mean ?? [])]), HEIGHT);
  const curve = (values: Figure[]) => ({ x: steps, y: values });
  const words = (point: number) =>
    [
      `step ${count(steps[point]!)}`,
      `mean ${meanAt(series, point)}`,
      ...shownLevels(quantiles)
        .slice(0, 9)
        .map((level) => `${quantileLabel(level)} ${quantileAt(series, level, point)}`),
    ].join("\n");
  const legend: Swatch[] = [
    ...bands.map(({ low, high }, index) => ({
      label: `${quantileLabel(low)} to ${quantileLabel(high)}`,
      colour: "--accent",
      opacity: 1 - (1 - BAND_OPACITY) ** (index + 1),
    })),
    ...(lone.length > 0 ? [{ label: lone.map(quantileLabel).join(", "), colour: "--accent" }] : []),
    { label: "mean", colour: "--third" },
    ...(baseline ? [{ label: "the baseline's mean", colour: "--muted" }] : []),
  ];
  return {
    height: HEIGHT,
    legend,
    options: (width) => ({
      marginTop: 10,
      ...y,
      ...xAxis(spanOf(steps), width, { isWhole: true, marginLeft: y.marginLeft }),
      marks: [
        ...bands.map(({ low, high }) =>
          areaY(steps, {
            x: steps,
            y1: quantiles[low],
            y2: quantiles[high],
            fill: ACCENT,
            fillOpacity: BAND_OPACITY,
          }),
        ),
        baseline && lineY(baseline.steps, { x: baseline.steps, y: baseline.mean, strokeDasharray: "2 4" }),
        ...lone.map((level) => lineY(steps, { ...curve(quantiles[level]!), stroke: ACCENT, strokeWidth: 2 })),
        lineY(steps, { ...curve(mean), stroke: "var(--third)", strokeDasharray: "6 3" }),
        tip([...steps.keys()], pointerX({ ...curve(mean), title: words })),
      ],
    }),
  };
}
