import { lazy, Suspense } from "preact/compat";
import { useCallback, useMemo, useState } from "preact/hooks";

import type { JobResult, Variant } from "../api/types";
import { desk } from "../engine/desk";
import type { Work } from "../engine/work";
import { download } from "../lib/files";
import { printable } from "../lib/format";
import type { Action } from "../lib/load";
import { Loading, Notice } from "../ui/basics";
import { Answers } from "./answers";
import { Combat, type CombatTelemetry } from "./combat";
import { Comparison, VariantHeading } from "./comparison";
import { Distribution } from "./distribution";
import { Invalid } from "./invalid";
import { headlineMetric } from "./objective";
import { Outcomes } from "./outcomes";
import { SeriesTable } from "./series";
import { SideBySide } from "./side-by-side";
import { leaderOf } from "./standing";
import { StatWeights } from "./stat-weights";
import { Summary } from "./summary";

const SceneReplay = lazy(async () => (await import("./scene-replay")).SceneReplay);

const METRICS_SHOWN = 12;

export type LoadWork = () => Promise<Omit<Work, "key">>;

export function Result({ result: stored, loadWork }: { result: JobResult; loadWork: LoadWork }) {
  const result = useMemo(() => withInvalidCounts(stored), [stored]);
  const [chosen, choose] = useState<string>();
  const [showsAll, showAll] = useState(false);
  const { variants, engine_version: version } = result;
  const variant = variants.find(({ name }) => name === chosen) ?? leaderOf(result) ?? variants[0]!;
  const headline = headlineMetric(result);
  const metrics = Object.entries(variant.metrics);
  const shown = metrics.filter(([name], index) => showsAll || index < METRICS_SHOWN || name === headline);
  const warnings = result.warnings.filter((warning) => warning !== result.why_no_winner);
  const replay = useCallback(
    async (iteration: number) => desk().replay(await loadWork(), version, variant.name, iteration),
    [loadWork, version, variant.name],
  );
  return (
    <>
      <Notice>{result.why_no_winner && printable(result.why_no_winner)}</Notice>
      <Summary result={result} />
      {warnings.map((warning) => (
        <Notice key={warning}>{printable(warning)}</Notice>
      ))}
      {variants.length > 1 && <Comparison result={result} current={variant} onChoose={choose} />}
      <StatWeights result={result} />
      {variants.length > 1 && <VariantHeading result={result} variant={variant} />}
      <Answers result={result} variant={variant} />
      <Invalid variant={variant} />
      <div class="grid">
        {shown.map(([name, metric]) => (
          <Distribution key={name} result={result} variant={variant} name={name} metric={metric} />
        ))}
      </div>
      {shown.length < metrics.length && (
        <button onClick={() => showAll(true)}>Show all {metrics.length} metrics</button>
      )}
      {Object.entries(variant.series ?? {}).map(([name, series]) => (
        <SeriesTable key={name} name={name} series={series} />
      ))}
      {shown.map(([name, metric]) => (
        <Outcomes key={name} name={name} metric={metric} />
      ))}
      {version.startsWith("combat/") && variant.telemetry && (
        <>
          <SideBySide result={result} variant={variant} />
          <Combat
            telemetry={variant.telemetry as unknown as CombatTelemetry}
            replay={result.provisional ? undefined : replay}
          />
        </>
      )}
      {version.startsWith("physics/") && !result.provisional && (
        <Suspense fallback={<Loading />}>
          <SceneReplay replay={replay} metric={headline} variant={variant} />
        </Suspense>
      )}
    </>
  );
}

/** Under the first method an invalid iteration was left out of every metric, and only variants had a count. */
function withInvalidCounts(result: JobResult): JobResult {
  if ((result.method ?? 1) > 1) return result;
  const counted = ({ metrics, invalid }: Variant) =>
    Object.fromEntries(Object.entries(metrics).map(([name, metric]) => [name, { ...metric, invalid }]));
  return {
    ...result,
    variants: result.variants.map((variant) => ({ ...variant, metrics: counted(variant) })),
  };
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
