import { useMemo, useState } from "preact/hooks";

import type { JobResult, Variant } from "../api/types";
import { Chart } from "../chart/chart";
import { type Axis, heatMapOf, type Point, sweepCurveOf } from "../chart/sweep";
import { compact, printable } from "../lib/format";
import { Card } from "../ui/basics";
import { Picker } from "../ui/picker";
import { figureOf, meanOf } from "./figures";
import { headlineName } from "./objective";
import { failsConstraint, isContender } from "./standing";

const NO_KEY = "nothing else";

const sweptOf = ({ swept }: Variant): Record<string, unknown> => swept ?? {};
const labelOf = (value: unknown): string =>
  typeof value === "number"
    ? compact(value)
    : printable(typeof value === "string" ? value : JSON.stringify(value));
const textAt = (variant: Variant, key: string): string => JSON.stringify(sweptOf(variant)[key]);

/** With the position of each value, by its text. */
function axisOf(variants: Variant[], key: string): Axis & { positions: Map<string, number> } {
  const values = [
    ...new Map(variants.map((variant) => [textAt(variant, key), sweptOf(variant)[key]])).values(),
  ];
  const numbers = values.every((value) => typeof value === "number")
    ? values.sort((a, b) => a - b)
    : undefined;
  const positions = new Map(values.map((value, position) => [JSON.stringify(value), position]));
  return { key: key.replace(/^inputs\./, ""), labels: values.map(labelOf), numbers, positions };
}

/** A variant of `[variants]` has swept values too, but differs in other ways. A sweep names its own after its keys. */
function isOfSweep(variant: Variant): boolean {
  const keys = Object.keys(sweptOf(variant));
  return keys.length > 0 && keys.every((key) => variant.name.includes(`${key.slice(key.indexOf(".") + 1)}=`));
}

/** A baseline that lies off a grid would add a row and a column for one cell. */
function sweptVariants({ variants }: JobResult): Variant[] {
  const baseline = variants[0]!;
  const others = variants.slice(1).filter(isOfSweep);
  const keys = Object.keys(sweptOf(baseline));
  const isOnGrid = keys.every((key) => others.some((other) => textAt(other, key) === textAt(baseline, key)));
  return keys.length === 1 || (keys.length > 1 && isOnGrid) ? [baseline, ...others] : others;
}

/** Keys that are on neither axis stay as the chosen variant has them. */
export function Sweep({ result, variant }: { result: JobResult; variant: Variant }) {
  const swept = useMemo(() => sweptVariants(result), [result]);
  const keys = useMemo(
    () =>
      Object.keys(swept[0]?.swept ?? {}).filter((key) =>
        swept.some((other) => textAt(other, key) !== textAt(swept[0]!, key)),
      ),
    [swept],
  );
  const [figure, setFigure] = useState(headlineName(result));
  const [across = keys[0], setAcross] = useState<string>();
  const [chosenUp, setUp] = useState<string>();
  const others = keys.filter((key) => key !== across);
  const up = [...others, NO_KEY].find((key) => key === chosenUp) ?? others[0] ?? NO_KEY;
  const anchor = swept.includes(variant) ? variant : swept[0];

  const drawing = useMemo(() => {
    if (across === undefined || !anchor) return;
    const held = keys.filter((key) => key !== across && key !== up);
    const slice = swept.filter((other) => held.every((key) => textAt(other, key) === textAt(anchor, key)));
    const columns = axisOf(slice, across);
    const rows = up === NO_KEY ? undefined : axisOf(slice, up);
    const points = slice.map((variant): Point => {
      const metric = variant.metrics[figure];
      const { mean, low, high, error } = metric ?? variant.objective ?? {};
      return {
        mean,
        low,
        high,
        error,
        column: columns.positions.get(textAt(variant, across))!,
        row: rows?.positions.get(textAt(variant, up)) ?? 0,
        words: `${variant.name}\n${metric ? meanOf(metric) : figureOf(variant.objective ?? {})}`,
        isLeader: variant.rank === 1 && isContender(result, variant),
        hasDropped: variant.dropped_after != null,
        failsConstraint: failsConstraint(variant),
      };
    });
    return rows ? heatMapOf(points, columns, rows) : sweepCurveOf(points, columns);
  }, [result, swept, keys, across, up, anchor, figure]);
  if (!drawing || across === undefined || !anchor) return null;

  const figures = [...new Set([headlineName(result), ...Object.keys(anchor.metrics)])];
  const held = others.filter((key) => key !== up).map((key) => `${key} = ${labelOf(sweptOf(anchor)[key])}`);
  const pickers = (
    <>
      <Picker label="Figure" value={figure} choices={figures} onChoose={setFigure} />
      by <Picker label="Across" value={across} choices={keys} onChoose={setAcross} />
      {others.length > 0 && (
        <>
          and <Picker label="Up" value={up} choices={[...others, NO_KEY]} onChoose={setUp} />
        </>
      )}
    </>
  );
  return (
    <Card
      title="The sweep"
      note={held.length > 0 && `With ${held.join(", ")}, as in ${anchor.name}`}
      actions={pickers}
    >
      <Chart label={`${figure} by ${across}${up === NO_KEY ? "" : ` and ${up}`}`} drawing={drawing} />
    </Card>
  );
}
