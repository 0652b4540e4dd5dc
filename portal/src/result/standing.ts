// What may be said of a variant's place. Only a winner is "best".
import type { JobResult, Variant } from "../api/types";
import { count } from "../lib/format";
import { headlineOf } from "./objective";

export const leaderOf = (result: JobResult): Variant | undefined =>
  result.variants.find(({ rank }) => rank === 1);

/** Those without a rank keep their order, after the rest. */
export const byRank = ({ variants }: Pick<JobResult, "variants">): Variant[] =>
  variants.toSorted((a, b) => (a.rank ?? Infinity) - (b.rank ?? Infinity) || 0);

export const failsConstraint = ({ constraints = [] }: Variant): boolean =>
  constraints.some(({ holds }) => holds === false);

/** Any other has a rank, but cannot be said to lead or to be tied. */
export const isContender = (result: JobResult, variant: Variant): boolean =>
  result.objective != null && headlineOf(result, variant)?.mean != null && !failsConstraint(variant);

/** How many others were not shown to be worse than the first in rank, where that says that they are near it. */
export const tiesOf = (result: JobResult): number =>
  result.why_no_winner
    ? 0
    : result.variants.filter(({ rank, tied_with_best }) => rank !== 1 && tied_with_best).length;

/** Only then do their means compare. */
export const ranTogether = (one: Variant, other: Variant): boolean =>
  one.iterations === other.iterations && one.fresh_iterations === other.fresh_iterations;

export function standingOf(result: JobResult, variant: Variant): string | undefined {
  const leader = leaderOf(result);
  if (!isContender(result, variant)) return;
  if (variant.name === result.winner) return "best";
  if (variant === leader) return tiesOf(result) ? "tied" : "leads";
  if (variant.tied_with_best) return result.why_no_winner ? "not ruled out" : "tied";
  if (variant.dropped_after != null) return `dropped after ${count(variant.dropped_after)}`;
  if (leader && !ranTogether(variant, leader)) return "dropped early";
}
