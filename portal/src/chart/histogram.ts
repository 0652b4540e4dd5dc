import { rectY, ruleX, ruleY, text } from "@observablehq/plot";

import type { Metric, Schemas } from "../api/types";
import { count, plain, rounded } from "../lib/format";
import { MEDIAN, quantileLabel, shownLevels } from "../result/levels";
import { xAxis } from "./axes";
import { ACCENT, type Drawing } from "./drawing";

/** With more bars than this, gaps between them would be as wide as they are. */
const SPACED_BARS_MAX = 48;
/** As a share of the tallest, so that a bin with anything in it can be seen. */
const HEIGHT_MIN = 0.015;
/** The room for a quantile's label, which may stand at either end of the axis. */
const LABEL_PIXELS = 52;

type Histogram = Schemas["HistogramSummary"];

interface Bar {
  from: number;
  to: number;
  label: string;
  inBin: number;
}

interface Mark {
  label: string;
  x: number;
}

function barsOf({ low, high, counts, whole_numbers }: Histogram): Bar[] {
  const width = (high - low) / counts.length;
  return counts.map((inBin, index) => {
    const from = low + index * width;
    // Rounding must not leave the greatest value, and a quantile at it, outside the last bar.
    const to = index === counts.length - 1 ? high : low + (index + 1) * width;
    if (whole_numbers) return wholeBar(from, to - 1, inBin);
    return { from, to, label: `${rounded(from, width)} to ${rounded(to, width)}`, inBin };
  });
}

/** Centred on the numbers that it holds. */
function wholeBar(first: number, last: number, inBin: number): Bar {
  const label = first === last ? plain(first) : `${plain(first)} to ${plain(last)}`;
  return { from: first - 0.5, to: last + 0.5, label, inBin };
}

/** The first release put a few whole numbers into 24 narrow bins, and did not say that they were whole. */
function combOf(histogram: Histogram, { quantile_bounds = {} }: Metric): Bar[] | undefined {
  const { low, high } = histogram;
  if (Object.keys(quantile_bounds).length > 0 || !Number.isInteger(low) || !Number.isInteger(high)) return;
  const filled = barsOf(histogram).filter(({ inBin }) => inBin > 0);
  if (!filled.every(({ from, to }) => to - from < 0.5 && Math.ceil(from - 1e-9) <= to + 1e-9)) return;
  return filled.map(({ from, inBin }) => wholeBar(Math.round(from), Math.round(from), inBin));
}

/** The median, and then the outermost of the quantiles that are shown. */
function marksOf({ quantiles }: Metric): Mark[] {
  const levels = shownLevels(quantiles);
  return [...new Set([MEDIAN, ...levels.slice(-1), ...levels.slice(0, 1)])].flatMap((level) => {
    const x = quantiles[level];
    return x == null ? [] : [{ label: quantileLabel(level), x }];
  });
}

export function histogramOf(metric: Metric): Drawing | undefined {
  const { histogram } = metric;
  if (!histogram || histogram.high <= histogram.low) return;
  const comb = histogram.whole_numbers ? undefined : combOf(histogram, metric);
  const bars = comb ?? barsOf(histogram);
  const from = bars[0]!.from;
  const to = bars.at(-1)!.to;
  const lowest = HEIGHT_MIN * Math.max(...histogram.counts);
  const inset = bars.length > SPACED_BARS_MAX ? 0 : 0.5;
  const marks = marksOf(metric).filter(({ x }) => from <= x && x <= to);
  const options: Drawing["options"] = (width) => {
    const axis = xAxis({ from, to }, width, {
      isWhole: Boolean(histogram.whole_numbers || comb),
      marginLeft: LABEL_PIXELS / 2,
      marginRight: LABEL_PIXELS / 2,
    });
    const gap = ((to - from) * LABEL_PIXELS) / (width - axis.marginLeft! - axis.marginRight!);
    const apart = marks.filter(({ x }, index) =>
      marks.slice(0, index).every((earlier) => Math.abs(x - earlier.x) > gap),
    );
    return {
      marginTop: 20,
      marginBottom: 24,
      ...axis,
      y: { axis: null },
      marks: [
        rectY(bars, {
          x1: "from",
          x2: "to",
          y: ({ inBin }: Bar) => inBin && Math.max(inBin, lowest),
          fill: ACCENT,
          fillOpacity: 0.8,
          insetLeft: inset,
          insetRight: inset,
          // Smoothed edges would leave seams between bars that touch.
          shapeRendering: inset ? "auto" : "crispEdges",
          title: ({ label, inBin }: Bar) => `${label}: ${count(inBin)}`,
          tip: true,
        }),
        ruleX(apart, { x: "x", strokeDasharray: "2 3" }),
        text(apart, { x: "x", text: "label", frameAnchor: "top", dy: -14 }),
        ruleY([0], { strokeOpacity: 0.4 }),
      ],
    };
  };
  return { height: 160, options };
}
