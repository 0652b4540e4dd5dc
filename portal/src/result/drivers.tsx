import { useMemo } from "preact/hooks";

import type { Estimated, JobResult } from "../api/types";
import { Chart } from "../chart/chart";
import { type Driver, tornadoOf } from "../chart/tornado";
import { Card } from "../ui/basics";
import { type Column, Table } from "../ui/table";
import { Estimation } from "./explained";
import { headlineMetric } from "./objective";

const DRAWN_MAX = 16;

const share = (figure?: Estimated | null) => figure && <Estimation of={figure} />;

export function Drivers({ result }: { result: JobResult }) {
  const rows = useMemo(
    () =>
      Object.entries(result.drivers ?? {})
        .map(([name, shares]): Driver => ({ name, ...shares }))
        .sort((a, b) => ((b.total ?? b.first).mean ?? 0) - ((a.total ?? a.first).mean ?? 0)),
    [result],
  );
  const drawing = useMemo(() => tornadoOf(rows.slice(0, DRAWN_MAX)), [rows]);
  if (rows.length === 0) return null;
  const columns: Column<Driver>[] = [
    { title: "Input", class: "name fill", cell: ({ name }) => name },
    { title: "Alone (95%)", class: "number", cell: ({ first }) => share(first) },
  ];
  if (rows.some(({ total }) => total))
    columns.push({
      title: "With its interactions (95%)",
      class: "number",
      cell: ({ total }) => share(total),
    });
  const name = headlineMetric(result);
  return (
    <Card title="Drivers" note={`Each input's share of the variance of ${name}`} isFlush>
      <div class="card-body">
        <Chart label={`What drives ${name}`} drawing={drawing} />
      </div>
      <Table label="Drivers" rows={rows} columns={columns} keyOf={({ name }) => name} pageSize={DRAWN_MAX} />
    </Card>
  );
}
