import type { JobResult } from "../api/types";
import { plain, withError } from "../lib/format";
import { Card } from "../ui/basics";
import { type Column, Table } from "../ui/table";
import { Interval, spanOf } from "./interval";

export function StatWeights({ result }: { result: JobResult }) {
  const rows = Object.entries(result.sensitivity ?? {})
    .map(([input, { slope, error, step }]) => ({ input, mean: slope, error, step }))
    .sort((a, b) => Math.abs(b.mean ?? 0) - Math.abs(a.mean ?? 0));
  const [span, largest] = [spanOf(rows), Math.abs(rows[0]?.mean ?? 0)];
  const columns: Column<(typeof rows)[number]>[] = [
    { title: "Input", class: "name", cell: ({ input }) => input },
    { title: "Weight", class: "number", cell: ({ mean, error }) => withError(mean, error) },
    {
      title: "Relative",
      class: "number",
      cell: ({ mean }) => (mean != null && largest ? (mean / largest).toFixed(2) : ""),
    },
    {
      title: "95% interval",
      class: "fill wide",
      cell: ({ mean, error }) => <Interval mean={mean} error={error} span={span} isStrong />,
    },
    { title: "Step", class: "number wide", cell: ({ step }) => `± ${plain(step)}` },
  ];
  return rows.length === 0 ? null : (
    <Card
      title="Stat weights"
      note={`The change in the baseline's ${result.objective} for one more of each input`}
      isFlush
    >
      <Table label="Stat weights" rows={rows} columns={columns} keyOf={({ input }) => input} pageSize={20} />
    </Card>
  );
}
