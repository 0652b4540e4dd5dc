import type { Metric, Schemas } from "../api/types";
import { plain } from "../lib/format";
import { Bar, Card } from "../ui/basics";
import { type Column, Table } from "../ui/table";
import { between, withBounds } from "./figures";

const PAGE_SIZE = 12;

const COLUMNS: Column<Schemas["OutcomeSummary"]>[] = [
  { title: "Value", class: "number", cell: ({ value }) => plain(value) },
  {
    title: "Chance (95%)",
    class: "number",
    cell: ({ chance, low, high }) => withBounds(between(chance, low, high), true),
  },
  {
    title: "This or less",
    class: "number",
    cell: (row) => withBounds(between(row.cumulative, row.cumulative_low, row.cumulative_high), true),
  },
];

/** The chance of each value of a metric that has only whole numbers. */
export function Outcomes({ name, metric: { outcomes = [] } }: { name: string; metric: Metric }) {
  const title = `Outcomes of ${name}`;
  const likeliest = outcomes.reduce((most, { chance }) => Math.max(most, chance), 0);
  const bar: Column<Schemas["OutcomeSummary"]> = {
    title: "Against the likeliest",
    class: "fill drawn",
    cell: ({ chance }) => <Bar share={chance / likeliest} />,
  };
  return outcomes.length < 2 ? null : (
    <Card title={title} isFlush>
      <Table
        label={title}
        rows={outcomes}
        columns={[...COLUMNS, bar]}
        keyOf={({ value }) => `${value}`}
        pageSize={PAGE_SIZE}
      />
    </Card>
  );
}
