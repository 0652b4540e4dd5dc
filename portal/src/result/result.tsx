// A result, as the portal and the report both show it. Nothing here asks a sentinel or the engine for anything.
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";

import type { JobResult, Variant } from "../api/types";
import { printable } from "../lib/format";
import { Notice } from "../ui/basics";
import { useBeforePrint } from "../ui/printing";
import { Answers } from "./answers";
import { Combat, telemetryOf } from "./combat";
import { Comparison, VariantHeading } from "./comparison";
import { Distribution } from "./distribution";
import { Drivers } from "./drivers";
import { Exceedance } from "./exceedance";
import { Invalid } from "./invalid";
import { headlineMetric } from "./objective";
import { Outcomes } from "./outcomes";
import { RareEvents } from "./rare-event";
import { SeriesCard } from "./series";
import { SideBySide } from "./side-by-side";
import { leaderOf } from "./standing";
import { StatWeights } from "./stat-weights";
import { Summary } from "./summary";
import { Sweep } from "./sweep";

const METRICS_SHOWN = 12;

interface Props {
  result: JobResult;
  /** More about the chosen variant. */
  children?: (variant: Variant) => ComponentChildren;
}

export function Result({ result: stored, children }: Props) {
  const result = useMemo(() => withInvalidCounts(stored), [stored]);
  const [chosen, choose] = useState<string>();
  const [showsAll, showAll] = useState(false);
  useBeforePrint(() => showAll(true));
  const { variants } = result;
  const variant = variants.find(({ name }) => name === chosen) ?? leaderOf(result) ?? variants[0]!;
  const baseline = variant === variants[0] ? undefined : variants[0];
  const headline = headlineMetric(result);
  const metrics = Object.entries(variant.metrics);
  const shown = metrics.filter(([name], index) => showsAll || index < METRICS_SHOWN || name === headline);
  const warnings = result.warnings.filter((warning) => warning !== result.why_no_winner);
  return (
    <>
      <Notice>{result.why_no_winner && printable(result.why_no_winner)}</Notice>
      <Summary result={result} />
      {warnings.map((warning) => (
        <Notice key={warning}>{printable(warning)}</Notice>
      ))}
      <RareEvents result={result} variant={variant} />
      <Sweep result={result} variant={variant} />
      {variants.length > 1 && <Comparison result={result} current={variant} onChoose={choose} />}
      <Drivers result={result} />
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
      <Exceedance result={result} variant={variant} />
      {Object.entries(variant.series ?? {}).map(([name, series]) => (
        <SeriesCard key={name} name={name} series={series} baseline={baseline?.series?.[name]} />
      ))}
      {shown.map(([name, metric]) => (
        <Outcomes key={name} name={name} metric={metric} />
      ))}
      {result.engine_version.startsWith("combat/") && variant.telemetry && (
        <>
          <SideBySide result={result} variant={variant} />
          <Combat telemetry={telemetryOf(variant)} />
        </>
      )}
      {children?.(variant)}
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
