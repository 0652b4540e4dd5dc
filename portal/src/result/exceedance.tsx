import { useMemo, useState } from "preact/hooks";

import type { JobResult, Metric, Variant } from "../api/types";
import { Chart } from "../chart/chart";
import { COLOURS } from "../chart/drawing";
import { exceedanceOf } from "../chart/exceedance";
import { compact, count, magnitude, percent, round, significant } from "../lib/format";
import { Card } from "../ui/basics";
import { Numbers } from "../ui/numbers";
import { Picker } from "../ui/picker";
import { type Curve, curveOf, readAt, type Reading } from "./curve";
import { between, withBounds } from "./figures";
import { MEDIAN } from "./levels";
import { headlineMetric } from "./objective";
import { byRank } from "./standing";

const SIDES = ["above", "at or below"];

interface Props {
  result: JobResult;
  variant: Variant;
}

const hasCurve = ({ is_probability, min, max }: Metric): boolean =>
  !is_probability && min != null && min !== max;

/** The chance of exceeding a value: the chosen variant's, over the baseline's and those of the first in rank. */
export function Exceedance({ result, variant }: Props) {
  const [chosen, choose] = useState(headlineMetric(result));
  const names = Object.keys(variant.metrics).filter((name) => hasCurve(variant.metrics[name]!));
  const name = names.includes(chosen) ? chosen : names[0];
  if (name === undefined) return null;
  return (
    <Card
      title="The chance of exceeding"
      actions={<Picker label="Metric" value={name} choices={names} onChoose={choose} />}
    >
      <Curves key={name} result={result} variant={variant} name={name} />
    </Card>
  );
}

function Curves({ result, variant, name }: Props & { name: string }) {
  const [side, setSide] = useState(SIDES[0]!);
  const [typed, setTyped] = useState<string>();
  const curves = useMemo(
    () =>
      [...new Set([variant, result.variants[0]!, ...byRank(result)])]
        .slice(0, COLOURS.length)
        .flatMap((variant) => {
          const metric = variant.metrics[name];
          const curve = metric && curveOf(variant, metric);
          return curve ? [{ name: variant.name, metric, curve }] : [];
        }),
    [result, variant, name],
  );
  const text = typed ?? compact(suggested(curves[0]!.metric, curves[0]!.curve)).replaceAll(",", "");
  const x = text.trim() !== "" && Number.isFinite(Number(text)) ? Number(text) : undefined;
  const isAbove = side === SIDES[0];
  const read = useMemo(
    () =>
      curves.map((one) => {
        const reading = x === undefined ? undefined : readAt(one.curve, one.metric, x);
        return { ...one, reading, chance: reading && chanceOf(reading) };
      }),
    [curves, x],
  );
  const drawing = useMemo(() => exceedanceOf(read, x, isAbove), [read, x, isAbove]);
  const isRough = read.some(({ reading }) => reading?.kind === "between" || reading?.kind === "gap");
  return (
    <>
      <Chart label={`The chance that ${name} is ${side} each value`} drawing={drawing} />
      <div class="row">
        <span>The chance that {name} is</span>
        <Picker label="Side" value={side} choices={SIDES} onChoose={setSide} />
        <input
          class="figure-field"
          aria-label="Value"
          aria-invalid={x === undefined}
          value={text}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </div>
      <dl class="readings" aria-live="polite">
        {read.map(({ name, curve, reading }) => (
          <div key={name}>
            <dt>{result.variants.length > 1 ? <Numbers text={name} /> : "Chance"}</dt>
            <dd>{reading ? wordsOf(reading, curve, isAbove) : "Write a number, such as 1500.5 or 2e-6"}</dd>
          </div>
        ))}
      </dl>
      <p class="muted small">
        {result.variants.length > COLOURS.length &&
          "The chosen variant, the baseline and the first in rank are drawn. "}
        {read.some(({ metric }) => metric.invalid) && "Only valid iterations count. "}
        {curves.some(({ curve }) => curve.gaps.size > 0) &&
          "Beside a value that many iterations have, the curve is known only to lie in the shaded box. "}
        {isRough && (
          <>
            This is read off the curve, and has no interval. A metric{" "}
            <code>{`${name} ${isAbove ? ">" : "<="} ${x}`}</code> would have one.
          </>
        )}
      </p>
    </>
  );
}

/** A round value near the middle. */
function suggested({ quantiles }: Metric, { span }: Curve): number {
  return round(quantiles[MEDIAN] ?? (span.from + span.to) / 2, magnitude(span.to - span.from) - 1);
}

function chanceOf(reading: Reading): number | undefined {
  if (reading.kind === "beyond") return Number(reading.side === "below");
  if (reading.kind === "gap") return undefined;
  return reading.kind === "exact" ? (reading.chance.mean ?? undefined) : reading.chance;
}

function wordsOf(reading: Reading, { iterations }: Curve, isAbove: boolean): string {
  const side = (above: number) => (isAbove ? above : 1 - above);
  // The nearer end of the scale has the digits that matter.
  const rough = (above: number) => {
    const share = side(above);
    return share <= 0.9
      ? `${significant(100 * share, 2)}%`
      : percent(share, Math.min(6, Math.max(0, -1 - magnitude(1 - share || 1))));
  };
  if (reading.kind === "beyond")
    return `${(reading.side === "below") === isAbove ? "all" : "none"} of ${count(iterations)} iterations`;
  if (reading.kind === "exact") {
    const { mean, low, high } = reading.chance;
    return withBounds(between(side(mean!), side(isAbove ? low! : high!), side(isAbove ? high! : low!)), true);
  }
  const [from, to] = (isAbove ? [reading.least, reading.most] : [reading.most, reading.least]).map(rough);
  // A straight line to the farthest value says nothing of a tail.
  if (reading.kind === "gap" || reading.least === 0 || reading.most === 1)
    return `between ${from} and ${to} of the iterations`;
  return `about ${rough(reading.chance)}${from === to ? "" : ` (between points at ${from} and ${to})`}`;
}
