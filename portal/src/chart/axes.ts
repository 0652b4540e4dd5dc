// Axes whose labels fit and differ, for values of any size.
import type { PlotOptions } from "@observablehq/plot";

import { clock, type Figure, magnitude, round, scientific, significant } from "../lib/format";

export const CHAR_PIXELS = 7;
const ROW_PIXELS = 30;
const DIGITS = 15;
const CLOCK_PIXELS = 56;
const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300];

export interface Span {
  from: number;
  to: number;
}

/** It is never a single point. */
export function spanOf(figures: Figure[]): Span {
  const values = figures.filter((value): value is number => Number.isFinite(value));
  const from = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
  const to = values.reduce((a, b) => Math.max(a, b), from);
  const room = to - from > 1e-13 * Math.abs(to) ? 0 : Math.abs(to) / 10 || 1;
  return { from: from - room, to: to + room };
}

/** All in one notation, which is the shorter. */
export function formatOf(ticks: number[]): (tick: number) => string {
  const plain = (tick: number) => significant(tick, DIGITS);
  const brief = (tick: number) => (magnitude(tick) === 0 ? plain(tick) : scientific(tick));
  const longest = (format: typeof plain) => Math.max(...ticks.map((tick) => format(tick).length));
  const isExtreme = ticks.some((tick) => tick !== 0 && (magnitude(tick) > 6 || magnitude(tick) < -4));
  return isExtreme && longest(brief) < longest(plain) + 2 ? brief : plain;
}

const charsOf = (ticks: number[]): number =>
  Math.max(0, ...ticks.map(formatOf(ticks)).map((label) => label.length));

/** Round values within the span, as many as fit. */
function ticksOf({ from, to }: Span, isWhole: boolean, fits: (ticks: number[]) => boolean): number[] {
  let finer: number[] = [];
  for (let place = Math.max(magnitude(to - from) - 1, isWhole ? 0 : -Infinity); ; place++) {
    for (const step of [1, 2, 5].map((factor) => factor * 10 ** place)) {
      const least = Math.ceil(from / step);
      const length = Math.floor(to / step) - least + 1;
      const ticks = Array.from({ length }, (_, index) => round((least + index) * step, place) || 0);
      if (length < 2) return fewest(finer.length > 0 ? finer : ticks, fits);
      if (fits(ticks)) return ticks;
      finer = ticks;
    }
  }
}

/** The outer two if they fit, since one label alone gives no scale. */
function fewest(ticks: number[], fits: (ticks: number[]) => boolean): number[] {
  if (ticks.length < 2) return ticks;
  const ends = [ticks[0]!, ticks.at(-1)!];
  return fits(ends) ? ends : [ticks[ticks.length >> 1]!];
}

/** With margins for the labels at its ends. The margins that it is given are the least. */
export function xAxis(
  span: Span,
  width: number,
  { isWhole = false, marginLeft = 12, marginRight = 12 } = {},
): PlotOptions {
  const marginsOf = (ticks: number[]) => {
    const overhang = (charsOf(ticks) * CHAR_PIXELS) / 2;
    return { marginLeft: Math.max(marginLeft, overhang), marginRight: Math.max(marginRight, overhang) };
  };
  const fits = (ticks: number[]) => {
    const margins = marginsOf(ticks);
    const room = width - margins.marginLeft - margins.marginRight;
    const apart = (room * (ticks[1]! - ticks[0]!)) / (span.to - span.from);
    return ticks.length <= 12 && apart >= (charsOf(ticks) + 2) * CHAR_PIXELS;
  };
  const ticks = ticksOf(span, isWhole, fits);
  return {
    ...marginsOf(ticks),
    x: { label: null, domain: [span.from, span.to], ticks, tickFormat: formatOf(ticks) },
  };
}

/** For values that span several powers of ten. */
export function logXAxis(span: Span, width: number, marginLeft: number): PlotOptions {
  const powers = { from: Math.log10(span.from) - 1e-9, to: Math.log10(span.to) + 1e-9 };
  const fits = (ticks: number[]) => ticks.length * 9 * CHAR_PIXELS <= width - marginLeft;
  const ticks = ticksOf(powers, true, fits).map((power) => Number(`1e${power}`));
  return {
    marginLeft,
    marginRight: 32,
    x: { type: "log", label: null, domain: [span.from, span.to], ticks, tickFormat: formatOf(ticks) },
  };
}

/** The time in a fight, with labels at round minutes and seconds. */
export function clockAxis(secs: number, room: number): PlotOptions["x"] {
  const least = (secs * CLOCK_PIXELS) / room;
  const step = CLOCK_STEPS.find((step) => step >= least) ?? 600 * Math.ceil(least / 600);
  const ticks = Array.from({ length: Math.floor(secs / step) + 1 }, (_, index) => index * step);
  return { label: null, domain: [0, secs], ticks, tickFormat: clock };
}

export function yAxis(span: Span, height: number): Pick<PlotOptions, "y"> & { marginLeft: number } {
  const ticks = ticksOf(span, false, (ticks) => ticks.length * ROW_PIXELS <= height);
  return {
    marginLeft: 12 + charsOf(ticks) * CHAR_PIXELS,
    y: {
      label: null,
      grid: true,
      tickSize: 0,
      domain: [span.from, span.to],
      ticks,
      tickFormat: formatOf(ticks),
    },
  };
}

/** It loses its middle, since names that start alike tend to differ at the end. */
export function shortened(name: string, pixels: number): string {
  const chars = Math.max(2, Math.floor(pixels / CHAR_PIXELS));
  const letters = [...name];
  if (letters.length <= chars) return name;
  const head = Math.floor(chars / 2);
  return letters.toSpliced(head, letters.length - chars + 1, "…").join("");
}

/** Every so many, so that each has `pixels` of the `room`. */
function thinned(names: string[], pixels: number, room: number): number[] {
  const stride = Math.ceil((names.length * pixels) / room);
  return [...names.keys()].filter((index) => index % stride === 0);
}

/** A row for each name, by its position. Long names get a third of the width at most. */
export function rowsAxis(
  names: string[],
  width: number,
  height: number,
): Pick<PlotOptions, "y"> & { marginLeft: number } {
  const pixels = Math.min(
    names.reduce((most, name) => Math.max(most, name.length), 0) * CHAR_PIXELS,
    width * 0.36,
  );
  return {
    marginLeft: pixels + 12,
    y: {
      type: "band",
      label: null,
      tickSize: 0,
      domain: [...names.keys()],
      ticks: thinned(names, 14, height),
      tickFormat: (index: number) => shortened(names[index]!, pixels),
    },
  };
}

/** A column for each name, by its position. */
export function columnsAxis(names: string[], room: number, type: "band" | "point"): PlotOptions["x"] {
  const longest = names.reduce((most, name) => Math.max(most, name.length), 0) * CHAR_PIXELS;
  const ticks = thinned(names, Math.min(longest, 9 * CHAR_PIXELS) + 8, room);
  return {
    type,
    label: null,
    domain: [...names.keys()],
    ticks,
    tickFormat: (index: number) => shortened(names[index]!, room / ticks.length - 4),
  };
}
