import { barX, ruleX, ruleY } from "@observablehq/plot";

import type { Estimated, Schemas } from "../api/types";
import { rowsAxis, spanOf } from "./axes";
import { ACCENT, type Drawing } from "./drawing";

const ROW_PIXELS = 26;
const TOTAL_OPACITY = 0.3;

export type Driver = Schemas["Driver"] & { name: string };

/** A bar for each driver's share of the variance, with its interval as a line. */
export function tornadoOf(drivers: Driver[]): Drawing {
  const height = ROW_PIXELS * drivers.length + 36;
  const hasTotals = drivers.some(({ total }) => total);
  const figures = drivers.flatMap(({ first, total }) => [first, total ?? {}]);
  const { from, to } = spanOf([0, 0.01, ...figures.flatMap(({ mean, low, high }) => [mean, low, high])]);
  const marksOf = (of: (driver: Driver) => Estimated | null | undefined, fillOpacity: number, dy: number) => {
    const rows = drivers.map((driver, y) => ({ y, ...of(driver) }));
    return [
      barX(
        rows.filter(({ mean }) => mean != null),
        { y: "y", x1: 0, x2: "mean", fill: ACCENT, fillOpacity, rx: 2 },
      ),
      ruleY(
        rows.filter(({ low, high }) => low != null && high != null),
        { y: "y", x1: "low", x2: "high", stroke: "var(--text)", strokeWidth: 1.5, dy },
      ),
    ];
  };
  return {
    height,
    legend: [
      { label: "alone", colour: "--accent" },
      ...(hasTotals ? [{ label: "with its interactions", colour: "--accent", opacity: TOTAL_OPACITY }] : []),
      { label: "95% interval", colour: "--text" },
    ],
    options: (width) => ({
      marginTop: 4,
      marginRight: 20,
      ...rowsAxis(
        drivers.map(({ name }) => name),
        width,
        height,
      ),
      x: {
        label: null,
        grid: true,
        domain: [from, to],
        tickSpacing: 70,
      },
      marks: [
        marksOf(({ total }) => total, TOTAL_OPACITY, 4),
        marksOf(({ first }) => first, 0.9, hasTotals ? -4 : 0),
        ruleX([0]),
      ],
    }),
  };
}
