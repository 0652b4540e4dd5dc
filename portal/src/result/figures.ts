// A result's figures as text, each with the digits that its own interval supports.
// The command line's `render/figures.rs` keeps the same rules.
import type { Estimated, Metric, Series, Withheld } from "../api/types";
import { at, count, type Figure, magnitude, plain, round, rounded, significant } from "../lib/format";

const NOTHING = "–";
/** How far off its interval's centre a mean may lie, in half-widths, for ± to place the interval. */
const OFF_CENTRE_MAX = 0.1;
/** For a figure that is an end of its own interval, and so a value that came up again and again. */
const REPEATED_DIGITS = 6;
const CAUSES: Record<string, string> = {
  rare_draws: "rare draws",
  heavy_tail: "heavy tail",
  never_varied: "never varied",
  not_probed: "not probed yet",
  unsure_divisor: "unsure divisor",
};

export function meanOf(metric: Metric): string {
  const { mean, low, min, max, is_probability } = metric;
  if (mean != null && low == null && min === max) return unvaried(mean);
  return withBounds(metric, is_probability);
}

export function between(mean: Figure, low: Figure, high: Figure): Estimated {
  return { mean, low, high, error: low == null || high == null ? null : (high - low) / 2 };
}

/** `mean ± error`, `mean (low to high)` where that is uneven, or `~mean` where there is no interval. */
export function withBounds({ mean, low, high, error }: Estimated, isProbability = false): string {
  if (mean == null || low == null || high == null || error == null) return withError(mean, null);
  const isCentred = Math.abs(low + error - mean) <= OFF_CENTRE_MAX * error + Number.EPSILON * Math.abs(mean);
  const isPossible = !isProbability || (error <= mean && mean + error <= 1);
  if (isCentred && isPossible) return withError(mean, error);
  // A far end must not round the near one into the mean.
  const near = Math.min(mean - low, high - mean);
  const scale = near > 0 ? Math.min(Math.max(10 * near, error / 100), error) : error;
  const figure = (value: number) =>
    value === 0 || (value === mean && near === 0)
      ? repeated(value, magnitude(scale) - 1)
      : rounded(value, scale);
  return `${figure(mean)} (${figure(low)} to ${figure(high)})`;
}

export function withError(value: Figure, error: Figure): string {
  if (value == null) return NOTHING;
  return error == null ? `~${significant(value, 2)}` : `${rounded(value, error)} ± ${rounded(error, error)}`;
}

/** Why there is no interval, and what would give one. */
export function doubt(withheld?: Withheld | null): string | undefined {
  if (!withheld) return;
  const needed = withheld.iterations_needed;
  return `${CAUSES[withheld.cause] ?? "in doubt"}: ${needed == null ? "no interval" : `needs ${count(needed)} iterations`}`;
}

/** What invalid or left-out iterations mean for a metric's mean, if it has any. */
export function validity({ mean, invalid, left_out, is_probability }: Metric): string | undefined {
  if (!invalid) return mean == null && left_out ? "its condition never held" : undefined;
  if (mean == null) return "no valid iteration";
  return is_probability ? "valid iterations only; bounds cover the invalid" : "valid iterations only";
}

/** No ± stands beside a quantile, so it ends at the first digit of its interval's width. */
export function quantileOf(metric: Metric, level: string): string {
  const value = metric.quantiles[level];
  const bounds = metric.quantile_bounds?.[level];
  if (value == null || !bounds) return observed(value, metric);
  return bounded(value, bounds.low, bounds.high) ?? `~${observed(value, metric)}`;
}

/** Any figure but a metric's mean. */
export function figureOf(figure: Estimated): string {
  const { mean, withheld } = figure;
  return mean != null && withheld?.cause === "never_varied" ? unvaried(mean) : withBounds(figure);
}

export function meanAt(series: Series, point: number): string {
  const [mean, low, high] = [series.mean[point], series.low[point], series.high[point]];
  const isOnlyValue = Object.values(series.quantiles).some((values) => values[point] === mean);
  return mean != null && low == null && isOnlyValue ? unvaried(mean) : withBounds(between(mean, low, high));
}

/** It has no interval, and yet two digits would hide the value that came up every time. */
const unvaried = (value: number): string => `~${significant(value, REPEATED_DIGITS)}`;

export function quantileAt(series: Series, level: string, point: number): string {
  const value = series.quantiles[level]?.[point];
  if (value == null) return NOTHING;
  const bounds = series.quantile_bounds[level];
  return bounded(value, bounds?.low[point], bounds?.high[point]) ?? withError(value, null);
}

/** Undefined if it has no bound on either side. */
function bounded(value: number, low: Figure, high: Figure): string | undefined {
  if (low != null && high != null) return within(value, low, high);
  const end = low ?? high;
  if (end == null) return;
  const reach = Math.abs(value - end);
  return `~${within(value, value - reach, value + reach)}`;
}

function within(value: number, low: number, high: number): string {
  if (low === high) return plain(value);
  const coarsest = magnitude(high - low);
  if (value === low || value === high) return repeated(value, coarsest);
  // A wide, uneven interval would round 4.86 to 0, which it rules out.
  for (let place = coarsest; place >= coarsest - REPEATED_DIGITS; place--) {
    if (low <= round(value, place) && round(value, place) <= high) return at(value, place);
  }
  return at(value, coarsest);
}

/** In full if it is short, and at least down to `place`. */
function repeated(value: number, place: number): string {
  return significant(value, Math.max(REPEATED_DIGITS, magnitude(value) + 1 - place));
}

/** A value that has no interval: three digits, or as many as tell it from the metric's other values. */
export function observed(value: Figure, { std_dev }: Metric): string {
  if (value == null) return NOTHING;
  if (Number.isInteger(value) && Math.abs(value) < 1e12) return plain(value);
  if (!std_dev) return significant(value, REPEATED_DIGITS);
  return at(value, Math.min(magnitude(value) - 2, magnitude(std_dev) - 1));
}

/** It is known about as well as the mean, and gets two digits or three. */
export function stdDevOf({ std_dev, error }: Metric): string {
  if (std_dev == null) return NOTHING;
  if (std_dev === 0) return plain(std_dev);
  const third = magnitude(std_dev) - 2;
  return at(std_dev, error != null && magnitude(error) <= third ? third : third + 1);
}
