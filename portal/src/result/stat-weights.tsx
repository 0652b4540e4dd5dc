import type { JobResult } from "../api/types";
import { plain } from "../lib/format";
import { Card } from "../ui/basics";
import { type Column, Table } from "../ui/table";
import { Difference } from "./explained";
import { Interval, spanOf } from "./interval";

export function StatWeights({ result }: { result: JobResult }) {
  const rows = Object.entries(result.sensitivity ?? {})
    .map(([input, { slope, ...rest }]) => ({ input, mean: slope, ...rest }))
    .sort((a, b) => Math.abs(b.mean ?? 0) - Math.abs(a.mean ?? 0));
  const span = spanOf(rows);
  // A ratio to a weight that has no interval would pass for better known than that weight.
  const largest = rows[0]?.error == null ? 0 : Math.abs(rows[0].mean ?? 0);
  const columns: Column<(typeof rows)[number]>[] = [
    { title: "Input", class: "name", cell: ({ input }) => input },
    { title: "Weight", class: "number", cell: (row) => <Difference of={row} /> },
    {
      title: "Relative",
      class: "number",
      cell: ({ mean, error }) =>
        mean != null && error != null && largest
          ? (mean / largest).toFixed(error / largest < 0.1 ? 2 : 1)
          : "",
    },
    {
      title: "95% interval",
      class: "fill drawn",
      cell: ({ mean, error }) => <Interval mean={mean} error={error} span={span} isStrong />,
    },
    { title: "Step", class: "number", cell: ({ step }) => `± ${plain(step)}` },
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
