// Which quantiles to show. A level is a key of a result's `quantiles`, such as "0.975".

export const MEDIAN = "0.5";
/** The levels of a job that chooses none, and those of them that are shown. */
const USUAL = ["0.01", "0.025", "0.05", "0.25", MEDIAN, "0.75", "0.95", "0.975", "0.99"];
const USUAL_SHOWN = ["0.025", MEDIAN, "0.975"];

export const levelsOf = (byLevel: Record<string, unknown>): string[] =>
  Object.keys(byLevel).sort((a, b) => Number(a) - Number(b));

/** All that the job chose, or else three of the usual ones. */
export function shownLevels(quantiles: Record<string, unknown>): string[] {
  const levels = levelsOf(quantiles);
  return levels.join() === USUAL.join() ? USUAL_SHOWN : levels;
}

/** The point is moved in the text, where 0.995 is exactly 99.5%. */
const inPercent = (level: string): string => `${Number(`${level}e2`)}%`;

export const quantileLabel = (level: string): string => (level === MEDIAN ? "median" : inPercent(level));

export const tailLabel = (level: string): string =>
  `mean ${Number(level) < 0.5 ? "below" : "beyond"} ${inPercent(level)}`;
