// The figure that a job is about. It is a metric's mean, or something else such as `quantile(loss, 0.99)`.
import type { Estimated, JobResult, Variant } from "../api/types";
import { plain } from "../lib/format";

/** The objective, or else the first metric. */
export function headlineName(result: JobResult): string {
  return result.objective ?? Object.keys(result.variants[0]?.metrics ?? {})[0] ?? "";
}

export function headlineOf(result: JobResult, variant: Variant): Estimated | undefined {
  return variant.objective ?? variant.metrics[headlineName(result)];
}

/** The metric that the headline is a figure of. For a ratio it is the upper one. */
export function headlineMetric(result: JobResult): string {
  const name = headlineName(result);
  return (result.variants[0]?.objective && /\(([^,)]+)/.exec(name)?.[1]) ?? name;
}

/** What comes first in the ranking. */
export function goalOf({ goal, closest_to }: JobResult): string {
  if (closest_to != null) return `closest to ${plain(closest_to)}`;
  return goal === "maximize" ? "highest" : "lowest";
}
