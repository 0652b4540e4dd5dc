import type { JobResult } from "../api/types";

const ESTIMATES_MAX = 400;

/** The baseline's headline metric, at one moment of a job that was watched. */
export interface Estimate {
  iterations: number;
  mean: number;
  low: number;
  high: number;
}

export function headlineMetric(result: JobResult): string {
  return result.objective ?? Object.keys(result.variants[0]?.metrics ?? {})[0] ?? "";
}

export function withEstimate(earlier: Estimate[], result?: JobResult): Estimate[] {
  const baseline = result?.variants[0];
  const { mean, low, high } = (result && baseline?.metrics[headlineMetric(result)]) ?? {};
  if (
    !baseline ||
    mean == null ||
    low == null ||
    high == null ||
    baseline.iterations <= (earlier.at(-1)?.iterations ?? 0)
  )
    return earlier;
  const kept = earlier.length < ESTIMATES_MAX ? earlier : earlier.filter((_, index) => index % 2 === 0);
  return [...kept, { iterations: baseline.iterations, mean, low, high }];
}
