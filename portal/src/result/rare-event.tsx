import type { JobResult, RareEvent, Schemas, Variant } from "../api/types";
import { count, printable, significant } from "../lib/format";
import { Card, Notice } from "../ui/basics";
import { type Column, Table } from "../ui/table";
import { between, withBounds } from "./figures";

const INPUT_DIGITS = 4;

export function chanceOf({ probability, low, high }: RareEvent): string {
  if (probability != null) return withBounds(between(probability, low, high), true);
  return high == null ? "not known yet" : `at most ${significant(high, 2)}`;
}

const valueOf = (value: unknown): string =>
  typeof value === "number" ? significant(value, INPUT_DIGITS) : printable(String(value));

const WAYS: Column<Schemas["FailureWay"]>[] = [
  {
    title: "Share (95%)",
    class: "number",
    cell: ({ share, low, high }) => withBounds(between(share, low, high), true),
  },
  {
    title: "The inputs that lie farthest out",
    class: "name fill",
    cell: ({ inputs }) =>
      Object.entries(inputs)
        .map(([name, value]) => `${name} = ${valueOf(value)}`)
        .join("; "),
  },
  { title: "Iteration", class: "number", cell: ({ iteration }) => iteration },
];

const CHANCES: Column<Variant>[] = [
  { title: "Variant", class: "name fill", cell: ({ name }) => name },
  { title: "Chance (95%)", class: "number", cell: ({ rare_event }) => rare_event && chanceOf(rare_event) },
  { title: "Runs", class: "number", cell: ({ rare_event }) => rare_event && count(rare_event.runs) },
];

/** Each variant's chance of the rare event, and the ways in which the chosen one comes to it. */
export function RareEvents({ result, variant }: { result: JobResult; variant: Variant }) {
  const event = variant.rare_event ?? result.rare_event;
  if (!event) return null;
  const isCompared = result.variants.length > 1;
  const title = `How ${event.metric} falls below zero${isCompared ? ` in ${variant.name}` : ""}`;
  return (
    <>
      {isCompared && (
        <Card title={`The chance that ${event.metric} is below zero`} isFlush>
          <Table
            label="Chances of the rare event"
            rows={result.variants}
            columns={CHANCES}
            keyOf={({ name }) => name}
            current={variant}
          />
        </Card>
      )}
      <Notice>{event.withheld && printable(event.withheld)}</Notice>
      {event.ways.length > 0 && (
        <Card
          title={title}
          note={
            <>
              From {count(event.runs)} runs, the likeliest way first. <code>muster replay</code> shows its
              iteration.
            </>
          }
          isFlush
        >
          <Table
            label="Ways to fail"
            rows={event.ways}
            columns={WAYS}
            keyOf={({ iteration }) => `${iteration}`}
          />
        </Card>
      )}
    </>
  );
}
