// An input's first draws, for the editor. They belong to no result.
import { barX, rectY, ruleY } from "@observablehq/plot";

import { rowsAxis, spanOf, xAxis } from "./axes";
import { ACCENT, type Drawing } from "./drawing";

const HEIGHT = 96;
const BINS = 24;
const TEXTS_MAX = 8;
/** At each end, so that one far draw does not squeeze the rest into a bar. */
const LEFT_OUT = 0.005;

export function numbersOf(draws: number[]): Drawing {
  const sorted = draws.toSorted((a, b) => a - b);
  const isWhole = sorted.every(Number.isInteger) && sorted.at(-1)! - sorted[0]! <= 3 * BINS;
  const cut = Math.floor(LEFT_OUT * sorted.length);
  const inner =
    isWhole || sorted[cut] === sorted.at(-1 - cut) ? sorted : sorted.slice(cut, sorted.length - cut);
  const span = isWhole ? { from: sorted[0]! - 0.5, to: sorted.at(-1)! + 0.5 } : spanOf(inner);
  const bins = isWhole ? span.to - span.from : BINS;
  const step = (span.to - span.from) / bins;
  // Plot's own bins leave out the draws on the last edge, which may be one of only two values.
  const filled = Map.groupBy(inner, (draw) => Math.min(bins - 1, Math.floor((draw - span.from) / step)));
  const bars = [...filled].map(([bin, { length }]) => ({
    from: span.from + bin * step,
    to: span.from + (bin + 1) * step,
    length,
  }));
  return {
    height: HEIGHT,
    options: (width) => ({
      marginTop: 4,
      marginBottom: 22,
      ...xAxis(span, width, { isWhole }),
      y: { axis: null },
      marks: [
        rectY(bars, { x1: "from", x2: "to", y: "length", insetLeft: 1, fill: ACCENT, fillOpacity: 0.8 }),
        ruleY([0], { strokeOpacity: 0.4 }),
      ],
    }),
  };
}

/** The commonest first. */
export function textsOf(draws: string[]): Drawing {
  const rows = [...Map.groupBy(draws, (text) => text)]
    .map(([text, same]) => ({ text, share: same.length / draws.length }))
    .sort((a, b) => b.share - a.share)
    .slice(0, TEXTS_MAX);
  const height = Math.max(HEIGHT, 26 + 16 * rows.length);
  return {
    height,
    options: (width) => ({
      marginTop: 4,
      marginBottom: 22,
      ...rowsAxis(
        rows.map(({ text }) => text),
        width,
        height,
      ),
      x: { label: null, ticks: 3, tickFormat: "%" },
      marks: [barX(rows, { x: "share", y: [...rows.keys()], fill: ACCENT, fillOpacity: 0.8 })],
    }),
  };
}
