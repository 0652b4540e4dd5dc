import type { Figure } from "../lib/format";

/** The span that holds zero and all these intervals. */
export function spanOf(intervals: { mean?: Figure; error?: Figure }[]): [number, number] {
  return intervals.reduce<[number, number]>(
    ([least, most], { mean, error }) => [
      Math.min(least, (mean ?? 0) - (error ?? 0)),
      Math.max(most, (mean ?? 0) + (error ?? 0)),
    ],
    [0, 0],
  );
}

/** A bar from zero to a mean, with its interval as a line. Its figures stand beside it. */
export function Interval({
  mean,
  error,
  span: [least, most],
  isStrong,
}: {
  mean: Figure;
  error: Figure;
  span: [number, number];
  isStrong?: boolean;
}) {
  const between = (a: number, b: number) => {
    const [from, to] = [Math.min(a, b), Math.max(a, b)].map(
      (value) => (100 * (value - least)) / (most - least || 1),
    ) as [number, number];
    return { left: `${from}%`, width: `${to - from}%` };
  };
  return (
    <span class={`interval ${isStrong ? "strong" : ""}`} aria-hidden="true">
      <span class="zero" style={between(0, 0)} />
      {mean != null && <span class="amount" style={between(0, mean)} />}
      {mean != null && !!error && <span class="error" style={between(mean - error, mean + error)} />}
    </span>
  );
}
