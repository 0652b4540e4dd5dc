import type { JobResult, Variant } from "../api/types";
import { count, magnitude, percent, plural } from "../lib/format";
import { Card, Stats } from "../ui/basics";
import { Numbers } from "../ui/numbers";
import { Headline } from "./explained";
import { goalOf, headlineName } from "./objective";
import { chanceOf } from "./rare-event";
import { sentenceOf } from "./sentence";
import { isContender, leaderOf, tiesOf } from "./standing";

const STOPS: Record<string, string> = {
  iterations: "ran to the set count",
  target_error: "reached its target error",
  decided: "decided its tournament",
  undecidable: "could not decide its tournament",
  cancelled: "was cancelled",
};

export function Summary({ result }: { result: JobResult }) {
  const name = headlineName(result);
  const first = leaderOf(result);
  const leader = first && isContender(result, first) ? first : undefined;
  const { strangers_share = 0, unaudited_share = 0 } = result.audit ?? {};
  const items: Parameters<typeof Stats>[0]["items"] = [];
  const baseline = result.variants.length > 1 ? ", baseline" : "";
  if (result.rare_event)
    items.push([`Chance of ${result.rare_event.metric} < 0${baseline} (95%)`, chanceOf(result.rare_event)]);
  if (leader) items.push([titleOf(result), leader.name]);
  items.push([
    `${name}${leader ? "" : baseline} (95%)`,
    <Headline result={result} variant={leader ?? result.variants[0]!} />,
  ]);
  if (result.closest_to != null) items.push(["Goal", goalOf(result)]);
  items.push(["Iterations", count(result.iterations)]);
  if (result.probes) items.push(["Probes of the inputs' tails", count(result.probes)]);
  if (strangers_share > 0) items.push(["By strangers, unaudited", percent(unaudited_share)]);
  return (
    <Card>
      <p class="answer">
        <Numbers text={sentenceOf(result)} />
      </p>
      <Stats items={items} />
      <UnseenEvents variants={result.variants} />
      <p class="muted small">
        {result.digest ? (
          <>
            It {STOPS[result.stopped ?? ""] ?? "stopped"}. Digest{" "}
            <code data-testid="digest">{result.digest}</code> ({result.engine_version})
          </>
        ) : (
          "These figures are provisional: they have no digest, no ranks and no winner."
        )}
      </p>
    </Card>
  );
}

function titleOf(result: JobResult): string {
  if (result.winner != null) return "Best";
  const ties = tiesOf(result);
  return ties ? `Leads, tied with ${plural(ties, "other")}` : "Leads";
}

function UnseenEvents({ variants }: { variants: Variant[] }) {
  const overall = oneIn(variants);
  if (overall === undefined) return null;
  const stayed = oneIn(variants.filter(({ dropped_after }) => dropped_after == null)) ?? overall;
  return (
    <p class="muted small">
      An event inside the program rarer than 1 in {count(stayed)} may have been missed
      {overall < stayed && ` (1 in ${count(overall)} for variants that dropped out)`}.
    </p>
  );
}

/** For the variant that has seen least. Rounded down to two digits, so that it never claims too much. */
function oneIn(variants: Variant[]): number | undefined {
  const chance = variants.reduce((most, { unseen_chance }) => Math.max(most, unseen_chance ?? 0), 0);
  if (chance === 0) return;
  const odds = Math.max(1, Math.floor(1 / chance + 1e-6));
  return odds - (odds % 10 ** Math.max(0, magnitude(odds) - 1));
}
