import { useMemo } from "preact/hooks";

import type { Estimated, JobResult } from "../api/types";
import { Chart } from "../chart/chart";
import { type Driver, tornadoOf } from "../chart/tornado";
import { Card } from "../ui/basics";
import { type Column, Table } from "../ui/table";
import { Estimation } from "./explained";
import { headlineMetric } from "./objective";

const DRAWN_MAX = 16;
const OWN_DRAWS = "(model)";

const share = (figure?: Estimated | null) => figure && <Estimation of={figure} />;

function Name({ name, is_correlated }: Driver) {
  return (
    <>
      {name}
      {name === OWN_DRAWS && <span class="muted small block">what the model draws by itself</span>}
      {is_correlated && <span class="remark">correlated, so its share has part of the others' too</span>}
    </>
  );
}

export function Drivers({ result }: { result: JobResult }) {
  const rows = useMemo(
    () =>
      Object.entries(result.drivers ?? {})
        .map(([name, shares]): Driver => ({ name, ...shares }))
        .sort((a, b) => ((b.total ?? b.first).mean ?? 0) - ((a.total ?? a.first).mean ?? 0)),
    [result],
  );
  const drawing = useMemo(() => tornadoOf(rows.slice(0, DRAWN_MAX)), [rows]);
  // A lone input has all of the variance.
  if (rows.length < 2) return null;
  const columns: Column<Driver>[] = [
    { title: "Input", class: "name fill", cell: (driver) => <Name {...driver} /> },
    { title: "Alone (95%)", class: "number", cell: ({ first }) => share(first) },
  ];
  if (rows.some(({ total }) => total))
    columns.push({
      title: "With its interactions (95%)",
      class: "number",
      cell: ({ total }) => share(total),
    });
  const name = result.rare_event?.metric ?? headlineMetric(result);
  const whose = result.variants.length > 1 ? "the baseline's " : "";
  return (
    <Card title="Drivers" note={`Each input's share of the variance of ${whose}${name}, from 0 to 1`} isFlush>
      <div class="card-body">
        <Chart label={`What drives ${name}`} drawing={drawing} />
      </div>
      <Table label="Drivers" rows={rows} columns={columns} keyOf={({ name }) => name} pageSize={DRAWN_MAX} />
    </Card>
  );
}
