import type { JobResult } from "../api/types";
import { headlineOf } from "./objective";

const ESTIMATES_MAX = 400;

/** The baseline's headline figure, at one moment of a job that was watched. */
export interface Estimate {
  iterations: number;
  mean: number;
  low: number;
  high: number;
}

export function withEstimate(earlier: Estimate[], result?: JobResult): Estimate[] {
  const baseline = result?.variants[0];
  const { mean, low, high } = (result && baseline && headlineOf(result, baseline)) ?? {};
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
