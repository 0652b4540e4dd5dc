import { useMemo, useState } from "preact/hooks";

import type { JobResult, Variant } from "../api/types";
import { shortened } from "../chart/axes";
import { Chart } from "../chart/chart";
import { type Axis, heatMapOf, type Point, sweepCurveOf } from "../chart/sweep";
import { compact, printable } from "../lib/format";
import { Card } from "../ui/basics";
import { Picker } from "../ui/picker";
import { figureOf, meanOf } from "./figures";
import { headlineName } from "./objective";
import { byRank, failsConstraint, isContender } from "./standing";

const NO_KEY = "nothing else";
const LABEL_CHARS_MAX = 11;
const LABEL_DIGITS = 4;
const TIP_PART_PIXELS = 126;

const sweptOf = ({ swept }: Variant): Record<string, unknown> => swept ?? {};
const labelOf = (value: unknown): string =>
  typeof value === "number"
    ? compact(value)
    : printable(typeof value === "string" ? value : JSON.stringify(value));
const textAt = (variant: Variant, key: string): string => JSON.stringify(sweptOf(variant)[key]);

/** Even steps may give values such as 1.33333333333. They are rounded, if they then still differ. */
function numberLabels(numbers: number[]): string[] {
  const exact = numbers.map(compact);
  const brief = numbers.map((value, index) =>
    exact[index]!.length > LABEL_CHARS_MAX ? compact(Number(value.toPrecision(LABEL_DIGITS))) : exact[index]!,
  );
  return new Set(brief).size === numbers.length ? brief : exact;
}

/** With the position of each value, by its text. */
function axisOf(variants: Variant[], key: string): Axis & { positions: Map<string, number> } {
  const values = [
    ...new Map(variants.map((variant) => [textAt(variant, key), sweptOf(variant)[key]])).values(),
  ];
  const numbers = values.every((value) => typeof value === "number")
    ? values.sort((a, b) => a - b)
    : undefined;
  const positions = new Map(values.map((value, position) => [JSON.stringify(value), position]));
  return {
    key: key.replace(/^inputs\./, ""),
    labels: numbers ? numberLabels(numbers) : values.map(labelOf),
    numbers,
    positions,
  };
}

/** One line of a tip, which must fit a phone. A variant's whole name would not. */
const settingOf = ({ key, labels }: Axis, position: number): string =>
  [key, labels[position]!].map((text) => shortened(text, TIP_PART_PIXELS)).join(" = ");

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

/** The baseline may repeat a variant of the sweep. Drawn twice, its cell would be darker than its figure. */
function onePerPlace(variants: Variant[], keys: string[]): Variant[] {
  const places = Map.groupBy(byRank({ variants }), (variant) =>
    keys.map((key) => textAt(variant, key)).join(),
  );
  return [...places.values()].map(([first]) => first!);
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
    const points = onePerPlace(slice, keys).map((variant): Point => {
      const metric = variant.metrics[figure];
      const { mean, low, high, error } = metric ?? variant.objective ?? {};
      const column = columns.positions.get(textAt(variant, across))!;
      const row = rows?.positions.get(textAt(variant, up)) ?? 0;
      return {
        mean,
        low,
        high,
        error,
        column,
        row,
        words: [
          variant === result.variants[0] && variant.name,
          settingOf(columns, column),
          rows && settingOf(rows, row),
          metric ? meanOf(metric) : figureOf(variant.objective ?? {}),
        ]
          .filter(Boolean)
          .join("\n"),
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
