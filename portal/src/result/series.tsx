import { useMemo, useState } from "preact/hooks";

import type { Series } from "../api/types";
import { Chart } from "../chart/chart";
import { fanOf } from "../chart/fan";
import { count } from "../lib/format";
import { Card } from "../ui/basics";
import { type Column, Table } from "../ui/table";
import { meanAt, quantileAt } from "./figures";
import { quantileLabel, shownLevels } from "./levels";

const STEPS_MAX = 11;
const LEVELS_MAX = 9;

/** `most` of them at most, with the first and the last. */
function evenly<Item>(items: Item[], most: number): Item[] {
  const stride = Math.max(1, Math.ceil((items.length - 1) / (most - 1)));
  return items.filter((_, index) => index % stride === 0 || index === items.length - 1);
}

/** A series' mean and quantiles, step by step. A row is a position in the series' lists. */
export function SeriesCard({ name, series, baseline }: { name: string; series: Series; baseline?: Series }) {
  const fan = useMemo(() => fanOf(series, baseline), [series, baseline]);
  const [showsAll, showAll] = useState(false);
  const points = [...series.steps.keys()];
  const rows = showsAll ? points : evenly(points, STEPS_MAX);
  const columns: Column<number>[] = [
    { title: "Step", class: "number", cell: (point) => count(series.steps[point]!) },
    { title: "Mean (95%)", class: "number", cell: (point) => meanAt(series, point) },
    ...evenly(shownLevels(series.quantiles), LEVELS_MAX).map((level) => ({
      title: quantileLabel(level),
      class: "number",
      cell: (point: number) => quantileAt(series, level, point),
    })),
  ];
  const title = `${name} by step`;
  return (
    <Card title={title} isFlush>
      <div class="card-body">
        <Chart label={`The spread of ${name} at each step`} drawing={fan} />
      </div>
      <Table label={title} rows={rows} columns={columns} keyOf={(point) => `${point}`} />
      {rows.length < points.length && (
        <div class="card-foot">
          <span class="muted">
            {count(rows.length)} of {count(points.length)}
          </span>
          <button onClick={() => showAll(true)}>Show all</button>
        </div>
      )}
    </Card>
  );
}
