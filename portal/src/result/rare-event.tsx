import type { JobResult } from "../api/types";
import { count, percent, printable, significant } from "../lib/format";
import { Card, Notice, Stats } from "../ui/basics";
import { type Column, Table } from "../ui/table";
import { between, withBounds } from "./figures";

type RareEvent = NonNullable<JobResult["rare_event"]>;
type Way = RareEvent["ways"][number];

export function chanceOf({ probability, low, high }: RareEvent): string {
  if (probability == null && high != null) return `at most ${significant(high, 2)}`;
  return withBounds(between(probability, low, high), true);
}

const COLUMNS: Column<Way>[] = [
  { title: "Share", class: "number", cell: ({ share }) => percent(share, 0) },
  {
    title: "Inputs",
    class: "name fill",
    cell: ({ inputs }) =>
      Object.entries(inputs)
        .map(([name, value]) => `${name} = ${significant(value, 4)}`)
        .join("; "),
  },
  { title: "Iteration", class: "number", cell: ({ iteration }) => iteration },
];

export function RareEvent({ result: { rare_event: event } }: { result: JobResult }) {
  if (!event) return null;
  return (
    <Card title={`The rare event ${event.metric}`} isFlush>
      <div class="card-body">
        <Stats
          items={[
            ["Chance (95%)", chanceOf(event)],
            ["Runs", count(event.runs)],
          ]}
        />
        <Notice>{event.withheld && printable(event.withheld)}</Notice>
        {event.ways.length > 0 && (
          <p class="muted small">
            These are the likeliest ways in which it happens. <code>muster replay --iteration N</code> shows
            one.
          </p>
        )}
      </div>
      {event.ways.length > 0 && (
        <Table
          label="Ways to fail"
          rows={event.ways}
          columns={COLUMNS}
          keyOf={({ iteration }) => `${iteration}`}
        />
      )}
    </Card>
  );
}
