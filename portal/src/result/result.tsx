import { lazy, Suspense } from "preact/compat";
import { useCallback, useState } from "preact/hooks";

import type { JobResult, Variant } from "../api/types";
import { desk } from "../engine/desk";
import type { Work } from "../engine/work";
import { download } from "../lib/files";
import { count, percent, plural, withError } from "../lib/format";
import type { Action } from "../lib/load";
import { Card, Loading, Notice, Stats } from "../ui/basics";
import { Combat, type CombatTelemetry } from "./combat";
import { Distribution } from "./distribution";
import { headlineMetric } from "./estimates";
import { Ranking } from "./ranking";
import { StatWeights } from "./stat-weights";

const SceneReplay = lazy(async () => (await import("./scene-replay")).SceneReplay);

const STOPS: Record<string, string> = {
  iterations: "ran to the set count",
  target_error: "reached its target error",
  decided: "decided its tournament",
  cancelled: "was cancelled",
};
const METRICS_SHOWN = 12;

export type LoadWork = () => Promise<Omit<Work, "key">>;

export function Result({ result, loadWork }: { result: JobResult; loadWork: LoadWork }) {
  const [chosen, choose] = useState<string>();
  const [showsAll, showAll] = useState(false);
  const { variants, engine_version: version } = result;
  const best = variants.find((variant) => variant.rank === 1);
  const variant = variants.find(({ name }) => name === chosen) ?? best ?? variants[0]!;
  const headline = headlineMetric(result);
  const metrics = Object.entries(variant.metrics).sort(
    ([a], [b]) => Number(b === headline) - Number(a === headline),
  );
  const replay = useCallback(
    async (iteration: number) => desk().replay(await loadWork(), version, variant.name, iteration),
    [loadWork, version, variant.name],
  );
  return (
    <>
      <Summary result={result} best={best} />
      {result.warnings.map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
      {variants.length > 1 && <Ranking result={result} current={variant} onChoose={choose} />}
      <StatWeights result={result} />
      {variants.length > 1 && <h2 class="section-title">Variant: {variant.name}</h2>}
      <Invalid variant={variant} />
      <div class="grid">
        {metrics.slice(0, showsAll ? Infinity : METRICS_SHOWN).map(([name, metric]) => (
          <Distribution key={name} name={name} metric={metric} />
        ))}
      </div>
      {metrics.length > METRICS_SHOWN && !showsAll && (
        <button onClick={() => showAll(true)}>Show all {metrics.length} metrics</button>
      )}
      {version.startsWith("combat/") && variant.telemetry && (
        <Combat
          telemetry={variant.telemetry as unknown as CombatTelemetry}
          replay={result.provisional ? undefined : replay}
        />
      )}
      {version.startsWith("physics/") && !result.provisional && (
        <Suspense fallback={<Loading />}>
          <SceneReplay replay={replay} metric={headline} variant={variant} />
        </Suspense>
      )}
    </>
  );
}

function Summary({ result, best }: { result: JobResult; best?: Variant }) {
  const name = headlineMetric(result);
  const shown = best ?? result.variants[0]!;
  const ties = result.variants.filter((variant) => variant.tied_with_best && variant !== best).length;
  const { strangers_share = 0, unaudited_share = 0 } = result.audit ?? {};
  const items: Parameters<typeof Stats>[0]["items"] = [
    [
      `${name}${result.variants.length > 1 && !best ? ", baseline" : ""} (95%)`,
      withError(shown.metrics[name]?.mean, shown.metrics[name]?.error),
    ],
    ["Iterations", count(result.iterations)],
  ];
  if (best) items.unshift([ties ? `Best, tied with ${plural(ties, "other")}` : "Best", best.name]);
  if (strangers_share > 0) items.push(["By strangers, unaudited", percent(unaudited_share)]);
  return (
    <Card>
      <Stats items={items} />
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

function Invalid({ variant: { invalid, invalid_iterations } }: { variant: Variant }) {
  return invalid === 0 ? null : (
    <Notice>
      {plural(invalid, "iteration was", "iterations were")} invalid, and count for no metric. The first:{" "}
      {invalid_iterations.join(", ")}.
    </Notice>
  );
}

/** `json` gives the result's text. */
export function Downloads({
  name,
  json,
  action,
}: {
  name: string;
  json: () => Promise<string>;
  action: Action;
}) {
  return (
    <>
      <button onClick={() => action.run(async () => download(`${name}.csv`, await desk().csv(await json())))}>
        CSV
      </button>
      <button onClick={() => action.run(async () => download(`${name}.json`, await json()))}>JSON</button>
    </>
  );
}
